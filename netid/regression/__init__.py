"""Grouped linear regression on arrays: kernels, marginal likelihood, PARD and its rivals."""
