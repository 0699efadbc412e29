"""One channel's predictor: its regressors, row weights, fit and k-step prediction."""
