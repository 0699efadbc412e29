"""Checks that the evidence for a parent is what the Gaussian likelihood says."""
