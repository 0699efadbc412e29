"""The Monte Carlo study of Aravkin, Burke, Chiuso and Pillonetto (2014): ARD, PARD and the group lasso."""

import numpy as np
import pandas as pd
from common import options, panels, save, show

import netid

ROWS, GROUPS, SIZE = 100, 10, 4
METHODS = ["ARD", "PARD", "GLasso"]
PUBLISHED = pd.DataFrame(
    {"error": [0.097, 0.090, 0.138, 0.151, 0.144, 0.197], "zeros": [66.7, 74.5, 35.5, 66.6, 74.6, 39.7]},
    pd.MultiIndex.from_product([[1, 2], METHODS], names=["experiment", "method"]),
)


def draw(experiment, rng):
    """Five groups are zero, one is not, and four are zero half of the time."""
    present = np.concatenate([np.zeros(5), [1], rng.integers(2, size=4)])
    theta = (rng.uniform(-1, 1, (SIZE, GROUPS)) * rng.uniform(0, 100, GROUPS) * present).T.ravel()
    design = rng.standard_normal((ROWS, GROUPS * SIZE))
    if experiment == 2:
        design[:, 1:] *= 0.2
        design = design.cumsum(axis=1)
    signal = design @ theta
    return design, signal + rng.normal(0, signal.std(ddof=1) / 5, ROWS), theta


def run(experiment, seed):
    design, y, theta = draw(experiment, np.random.default_rng([experiment, seed]))
    noise = np.linalg.lstsq(design, y)[1][0] / (ROWS - GROUPS * SIZE)
    models = [
        netid.PARD(SIZE, 0.0, noise, fit_intercept=False, start="common"),
        netid.PARD(SIZE, "validate", noise, fit_intercept=False, start="common"),
        netid.MKL(SIZE, "validate", noise, fit_intercept=False),
    ]
    absent = ~theta.reshape(GROUPS, SIZE).any(axis=1)
    for method, model in zip(METHODS, models, strict=True):
        error = np.linalg.norm(model.fit(design, y).coef_ - theta) / np.linalg.norm(theta)
        yield experiment, seed, method, error, np.sum(model.lambda_[absent] == 0), absent.sum()


def study(runs, experiments=(1, 2)):
    rows = [row for experiment in experiments for seed in range(runs) for row in run(experiment, seed)]
    return pd.DataFrame(rows, columns=["experiment", "seed", "method", "error", "found", "absent"])


def table(results):
    lasso = results[results.method == "GLasso"].set_index(["experiment", "seed"]).error.rename("lasso")
    results = results.join(lasso, on=["experiment", "seed"]).eval("wins = error < lasso")
    means = results.groupby(["experiment", "method"], sort=False).mean()
    published = PUBLISHED.loc[means.index]
    return pd.DataFrame(
        {
            "relative error": means.error.round(3),
            "published error": published.error,
            "zeros found, %": (100 * means.found / means.absent).round(1),
            "published zeros, %": published.zeros,
            "runs that beat GLasso, %": (100 * means.wins).round(1).drop("GLasso", level="method"),
        },
        means.index,
    )


def figure(results):
    drawing, axes = panels(1, 2)
    for ax, (experiment, part) in zip(axes, results.groupby("experiment"), strict=True):
        ax.boxplot([part.error[part.method == name] for name in METHODS], tick_labels=METHODS, sym=".")
        ax.set(title=f"experiment {experiment}", ylabel="relative error", ylim=(0, None))
    return drawing


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each experiment (default 1000)")
    arguments = parser.parse_args()
    runs = 3 if arguments.quick else arguments.runs
    results = study(runs)
    show(f"{runs} runs an experiment", table(results))
    save(figure(results), arguments.figures, "monte_carlo")
