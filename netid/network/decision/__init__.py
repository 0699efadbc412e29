"""From the evidence of all pairs to the edges."""
