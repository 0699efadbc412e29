"""What can be done with a fitted network."""
