"""From a record to series that a linear, stationary model suits, and back."""
