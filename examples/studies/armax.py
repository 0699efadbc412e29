"""The ARMAX case study: find which of 20 inputs drive a random system, and predict its output.

With --cache, each fit's scores are kept in a folder, a run fits only what is missing there, and the tables
cover everything in it. --again fits the chosen methods anew.
"""

import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import options, panels, save, show
from threadpoolctl import threadpool_limits

import netid

LAGS, MAX_ORDER, SCORED = 40, 30, 1000
HORIZONS = [1, 2, 3, 4, 5, 7, 10, 15, 20]
HISTORY = 1020  # test rows before the scored ones: enough for the longest predictor
RIVALS = {
    "ard": {"gamma": 0},
    "pard-validate": {"gamma": "validate"},
    "mkl": {"method": "mkl"},
    "ss-glar": {"method": "ss-glar"},
    "glar": {"method": "glar"},
    "pem-bic": {"method": "pem", "order": "bic"},
    "pem-validate": {"method": "pem", "order": "validate"},
}
METHODS = [
    "default",
    *RIVALS,
    "pem-bic-true",
    "pem-validate-true",
    "oracle",
]  # the last three know the inputs
PUBLISHED = {
    "default": (98.80, 98.64, 95.05),
    "ss-glar": (45.93, 49.76, 56.58),
    "glar": (63.41, 70.09, 67.16),
}


def cod(node, case, steps):
    """COD_k on the last rows of the test record, the same rows for every method."""
    actual, predicted = case.test.y[-SCORED:], node.predict(case.test, steps)[-SCORED:]
    return float(1 - np.mean((actual.to_numpy() - predicted.to_numpy()) ** 2) / actual.var(ddof=0))


def identify(case, method):
    if method == "default":
        return netid.identify(case.train, "y")
    told = method == "oracle" or method.endswith("-true")
    data = case.train[["y", *case.parents]] if told else case.train
    if method != "oracle":
        return netid.identify(data, "y", lags=LAGS, raw=True, **RIVALS[method.removesuffix("-true")])
    orders = range(1, MAX_ORDER + 1)
    nodes = (netid.identify(data, "y", lags=LAGS, raw=True, method="pem", order=order) for order in orders)
    return max(nodes, key=lambda node: cod(node, case, 1))


def score(case, method):
    start = time.process_time()
    node = identify(case, method)
    seconds = time.process_time() - start
    true, found, inputs = set(case.parents), set(node.parents), case.train.shape[1] - 1
    return {
        "zeros": inputs - len(true),
        "zeros found": inputs - len(true | found),
        "links": len(true),
        "links kept": len(true & found),
        "seconds": seconds,
        **{f"COD_{k}": cod(node, case, k) for k in HORIZONS},
    }


def study(systems, methods, cache=None, again=False, inputs=20):
    """One row of scores for each experiment, system and method."""
    stored = (json.loads(path.read_text()) for path in cache.glob(f"{inputs}-*.json")) if cache else ()
    rows = {(row["experiment"], row["system"], row["method"]): row for row in stored}
    warm = set()
    for system in range(systems):
        for experiment in (1, 2, 3):
            wanted = [method for method in methods if again or (experiment, system, method) not in rows]
            if not wanted:
                continue
            case = netid.simulate.armax(experiment, inputs=inputs, test_samples=HISTORY + SCORED, seed=system)
            for method in wanted:
                if method not in warm:  # imports and compilation are not the method's time
                    identify(netid.simulate.armax(inputs=1, test_samples=HISTORY + SCORED), method)
                    warm.add(method)
                row = {"experiment": experiment, "system": system, "method": method, **score(case, method)}
                rows[experiment, system, method] = row
                if cache:
                    cache.mkdir(parents=True, exist_ok=True)
                    (cache / f"{inputs}-{experiment}-{system}-{method}.json").write_text(json.dumps(row))
    results = pd.DataFrame(rows.values())
    results["method"] = pd.Categorical(results.method, METHODS).remove_unused_categories()
    return results


def table(results):
    """Scores of one experiment. The default's COD_1 is repeated on each method's own systems."""
    default = results[results.method == "default"].set_index("system").COD_1.rename("default")
    groups = results.join(default, on="system").groupby("method", observed=True)
    sums, medians, experiment = groups.sum(), groups.median(), results.experiment.iloc[0]
    selects = ~sums.index.astype(str).str.match("pem|oracle")
    published = pd.Series({method: values[experiment - 1] for method, values in PUBLISHED.items()})
    return pd.DataFrame(
        {
            "systems": groups.size(),
            "zeros found, %": (100 * sums["zeros found"] / sums.zeros).where(selects),
            "published, %": published.reindex(sums.index),
            "links kept, %": (100 * sums["links kept"] / sums.links).where(selects),
            "median COD_1": medians.COD_1,
            "default's, same systems": medians.default,
            "CPU ms a fit": (1000 * groups.seconds.mean()).round().astype(int),
        }
    )


def figures(results):
    """Box plots of COD_1, and mean COD_k, on the systems that every method covers."""
    methods = list(results.method.cat.categories)
    results = results[results.groupby(["experiment", "system"]).method.transform("size") == len(methods)]
    boxes, box_axes = panels(1, 3, sharey=True, sharex=True)
    curves, curve_axes = panels(1, 3, sharey=True)
    for (experiment, part), left, right in zip(
        results.groupby("experiment"), box_axes, curve_axes, strict=False
    ):
        title = f"experiment {experiment}, {part.system.nunique()} systems"
        by_method = [part[part.method == method] for method in methods]
        left.boxplot([1 - rows.COD_1 for rows in by_method], orientation="horizontal", sym=".")
        left.set_yticks(range(1, len(methods) + 1), methods)
        left.set(
            title=title, xscale="log", xlabel="1 - COD_1 (left is better)", ylim=(len(methods) + 0.6, 0.4)
        )
        for index, (method, rows) in enumerate(zip(methods, by_method, strict=True)):
            style = (
                {"color": "black", "linewidth": 2, "zorder": 3} if index == 0 else {"color": f"C{index - 1}"}
            )
            means = [rows[f"COD_{k}"].mean() for k in HORIZONS]
            right.plot(HORIZONS, means, "--" if method.startswith("pem") else "-", label=method, **style)
        right.set(title=title, xlabel="steps ahead, k", ylim=(0.65, 1), xticks=[1, 5, 10, 15, 20])
    curve_axes[0].set_ylabel("mean COD_k")
    curves.legend(*curve_axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return boxes, curves


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--systems", type=int, default=200, help="how many (default 200)")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS, metavar="METHOD")
    parser.add_argument("--cache", type=Path, metavar="DIR")
    parser.add_argument("--again", action="store_true")
    arguments = parser.parse_args()
    systems, inputs = (1, 2) if arguments.quick else (arguments.systems, 20)
    with threadpool_limits(1):
        results = study(systems, arguments.methods, arguments.cache, arguments.again, inputs)
    for experiment, part in results.groupby("experiment"):
        show(f"Experiment {experiment}", table(part))
    for name, figure in zip(("armax_cod1", "armax_codk"), figures(results), strict=True):
        save(figure, arguments.figures, name)
