"""How rho and lambda of the diagonal kernel converge, by marginal likelihood and by weighted MSE."""

import numpy as np
import pandas as pd
from common import options, panels, save, show

import netid
from netid import theory

LAGS = 20
SIZES = [10, 20, 50, 100, 200, 500]


def estimates(theta, s, draws):
    """The median (rho, lambda) that PARD finds from an orthogonal design, where s = noise variance / rows."""
    model = netid.PARD(len(theta), noise_variance=s, kernel="diagonal", fit_intercept=False)
    records = np.random.default_rng(0).normal(theta, np.sqrt(s), (draws, len(theta)))
    fits = (model.fit(np.eye(len(theta)), y) for y in records)
    return np.median([(fit.rho_, fit.lambda_[0]) for fit in fits], axis=0)


def study(precisions, draws):
    rows = {}
    for name in theory.EXAMPLES:
        theta = theory.example_response(name, LAGS)
        limit = theory.shape_limit(theta)
        for precision in precisions:
            s = 1 / precision
            rows[name, precision] = [
                *limit,
                *estimates(theta, s, draws),
                *theory.wmse_shape(theta, s, limit[0]),
            ]
    columns = [f"{value}, {way}" for way in ("limit", "PARD", "WMSE") for value in ("rho", "lambda")]
    return pd.DataFrame(rows, index=columns).T.rename_axis(["response", "rows / noise"])


def figure(results):
    drawing, axes = panels(2, 3)
    for (left, right, far), value in zip(axes, ("rho", "lambda"), strict=True):
        for index, (name, formula) in enumerate(theory.EXAMPLES.items()):
            part, colour = results.loc[name], f"C{index}"
            for ax, way in ((left, "PARD"), (right, "WMSE")):
                ax.semilogx(part[f"{value}, {way}"], color=colour, label=formula)
                ax.axhline(part[f"{value}, limit"].iloc[0], color=colour, linestyle=":", linewidth=1)
                ax.set(xlabel="rows / noise variance", ylabel=value)
            limits = [theory.shape_limit(theory.example_response(name, size)) for size in SIZES]
            far.semilogx(SIZES, np.array(limits)[:, int(value == "lambda")], "o-", color=colour, markersize=3)
        far.set(xlabel="lags", ylabel=f"limit of {value}")
        right.sharey(left)
        left.autoscale()
    for ax, title in zip(axes[0], ("marginal likelihood", "weighted MSE", "the limit, by lags"), strict=True):
        ax.set_title(title)
    axes[0, 0].legend(frameon=False)
    return drawing


if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    precisions = np.logspace(2, 12, 2 if arguments.quick else 11)
    results = study(precisions, 1 if arguments.quick else 25)
    show(f"{LAGS} lags, noise variance / rows = {1 / precisions[-1]:g}", results.xs(precisions[-1], level=1))
    save(figure(results), arguments.figures, "convergence")
