"""Checks of a model: whether its evidence is what the Gaussian likelihood says, and its residuals white."""
