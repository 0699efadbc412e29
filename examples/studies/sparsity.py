"""Sparsity against shrinkage: PARD and MKL on two groups, the first zero and the second all ones."""

import numpy as np
import pandas as pd
from common import options, panels, save, show

import netid
from netid import theory

ESTIMATORS = {"pard": netid.PARD, "mkl": netid.MKL}
CASES = [(1, 0.005, (0, 100)), (1, 0.1, (0, 5)), (10, 0.5, (0,))]  # group size, noise variance, PARD's gammas


def exact(size, noise, gamma, method):
    """The chance that the first group is found to be zero, and each group's MSE per coefficient."""
    zero, one = np.zeros(size), np.ones(size)
    errors = [theory.orthogonal_risk(theta, noise, gamma, method) / size for theta in (zero, one)]
    return [theory.zero_probability(zero, noise, gamma, method), *errors]


def simulated(size, noise, gamma, method, draws):
    """The same, by fitting the estimator to noisy data."""
    theta, model = np.repeat([0.0, 1.0], size), ESTIMATORS[method](size, gamma, noise, fit_intercept=False)
    records = np.random.default_rng(0).normal(theta, np.sqrt(noise), (draws, 2 * size))
    estimates = np.array([model.fit(np.eye(2 * size), y).coef_ for y in records])
    errors = ((estimates - theta) ** 2).reshape(draws, 2, size).mean(axis=(0, 2))
    return [np.mean(~estimates[:, :size].any(axis=1)), *errors]


def table(draws):
    """Each of PARD's gammas, beside the gamma that makes MKL equally sparse."""
    rows = {}
    for size, noise, gammas in CASES:
        for gamma in gammas:
            for method, used in (("pard", float(gamma)), ("mkl", theory.matching_gamma(gamma, size, noise))):
                case = (size, noise, used, method)
                rows[case] = exact(*case) + simulated(*case, draws)
    scores = ["P(zero)", "MSE 1", "MSE 2"]
    frame = pd.DataFrame(rows, index=scores + [f"{name}, fitted" for name in scores]).T
    return frame.rename_axis(["size", "noise", "gamma", "method"])


def figure(points):
    drawing, axes = panels(1, len(CASES))
    for ax, (size, noise, _) in zip(axes, CASES, strict=True):
        top = 3 * np.sqrt(size) / noise
        for method, lowest in (("pard", 0), ("mkl", top / 1000)):
            gammas = lowest + top * np.linspace(0, 1, points) ** 2
            zero, _, error = np.array([exact(size, noise, gamma, method) for gamma in gammas]).T
            ax.plot(zero, error, label=method.upper())
        ax.set(title=f"groups of {size}, noise variance {noise}", xlabel="chance of finding the zero group")
        ax.set(xlim=(0, 1), ylim=(0, None))
    axes[0].set_ylabel("MSE of the other group")
    axes[0].legend(frameon=False)
    return drawing


if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    show("PARD and MKL at equal sparsity", table(20 if arguments.quick else 2000))
    save(figure(2 if arguments.quick else 30), arguments.figures, "sparsity")
