"""MKL stated as a convex program: the reference that the sweeps of `scales` are held to."""

import numpy as np

from netid.regression.classic.gram import Gram


def convex_program(gram: Gram, gamma: float, noise: float) -> np.ndarray:
    """MKL's lambdas, from cvxpy's solution of the equivalent group lasso

        minimise |y - sum X_i w_i|^2 / (2 s2) + sqrt(2 gamma) sum |w_i|,   lambda_i = |w_i| / sqrt(2 gamma).

    A conic solver returns small numbers for zeros, so the optimality conditions decide which groups are
    zero: small ones whose pull |X_i'r| / s2 is clearly below sqrt(2 gamma).
    """
    import cvxpy as cp

    price = np.sqrt(2 * gamma)
    energy, size = gram.energy or 1.0, gram.matrix.diagonal().max() or 1.0
    unit = np.sqrt(energy / size)  # of w; in it the solver sees numbers near 1, whatever the data's units
    w = cp.Variable(len(gram.cross))
    misfit = cp.quad_form(w, cp.psd_wrap(gram.matrix / size)) / 2 - (gram.cross * unit / energy) @ w
    lengths = cp.hstack([cp.norm(w[part], 2) for part in gram.groups])
    problem = cp.Problem(cp.Minimize(misfit + price * noise * unit / energy * cp.sum(lengths)))
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-9, tol_gap_rel=1e-9)

    pull = (gram.cross - gram.matrix @ w.value * unit) / noise
    slack = 1 - np.array([np.linalg.norm(pull[part]) for part in gram.groups]) / price
    return np.where(lengths.value < np.minimum(slack, 1e-4), 0.0, lengths.value * unit / price)
