"""The classic estimators: plain PARD, MKL, group LARS, the group lasso and the Hankel prior."""
