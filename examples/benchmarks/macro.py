"""Measure forecasts of short economic records beside an autoregression and a Minnesota BVAR.

    python examples/benchmarks/macro.py FOLDER [--records us_monetary ... fred_md]

FOLDER holds benchmarks/known/NAME/data.csv for each name, and files/fred_md.csv.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import tables

import netid

LAGS, STEPS, SHOWN = 4, 8, (1, 2, 4, 8)
RECORDS = ("us_monetary", "canada", "us_consumption", "german_consumption", "fred_md")


def regress(values: np.ndarray, precision: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """A VAR's coefficients, shrunk toward a random walk, and the deviations of its residuals."""
    past = [values[LAGS - lag : -lag] for lag in range(1, LAGS + 1)]
    design = np.column_stack([*past, np.ones(len(values) - LAGS)])
    walk = np.eye(design.shape[1], values.shape[1])
    changes, ridge = values[LAGS:] - design @ walk, np.diag(np.append(precision * np.ones(len(walk) - 1), 0))
    coef = np.linalg.lstsq(design.T @ design + ridge, design.T @ changes)[0]
    return walk + coef, (changes - design @ coef).std(axis=0)


def run(coef: np.ndarray, values: np.ndarray) -> np.ndarray:
    rows = list(values[-LAGS:])
    for _ in range(STEPS):
        rows.append(np.append(rows[: -LAGS - 1 : -1], 1) @ coef)
    return np.array(rows[LAGS:])


def rivals(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An AR(4), and a BVAR(4) whose tightness is 0.2 for few channels and 0.05 for many."""
    center, scale = values.mean(axis=0), values.std(axis=0)
    values = (values - center) / scale
    own = [regress(series[:, None]) for series in values.T]
    alone = np.hstack([run(coef, series[:, None]) for (coef, _), series in zip(own, values.T, strict=True)])
    tightness = 0.2 if len(own) < 20 else 0.05
    precision = (np.outer(np.arange(1, LAGS + 1), [size[0] for _, size in own]).ravel() / tightness) ** 2
    return center + scale * alone, center + scale * run(regress(values, precision)[0], values)


def record(folder: Path, name: str) -> pd.DataFrame:
    if name != "fred_md":
        return netid.read(folder / "benchmarks/known" / name / "data.csv").frame.dropna()
    return netid.read(folder / "files/fred_md.csv").frame.loc["1960":"2019"].dropna(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", nargs="+", default=RECORDS)
    parser.add_argument(
        "--train", type=float, default=0.5, help="the share of the rows before the first origin"
    )
    parser.add_argument("--origins", type=int, default=80)
    parser.add_argument("--fits", type=int, default=4, help="of netid; the rivals are fitted at every origin")
    options = parser.parse_args()
    title = "Root mean square error over an AR(4)'s, as a geometric mean over the channels"
    tables.header(title, "Record", "Method", *(f"{step} ahead" for step in SHOWN), "In the 90 % interval")
    for name in options.records:
        frame, missed, inside = record(options.folder, name), [], []
        values = frame.to_numpy()
        origins = np.unique(
            np.linspace(options.train * len(frame), len(frame) - STEPS, options.origins, dtype=int)
        )
        for part in np.array_split(origins, options.fits):
            network = netid.infer(frame.iloc[: part[0]], jobs=1)
            for origin in part:
                result, truth = netid.forecast(network, frame.iloc[:origin], STEPS), values[origin:][:STEPS]
                missed.append(np.array([result.mean, *rivals(values[:origin])]) - truth)
                inside.append((result.lower <= truth) & (truth <= result.upper))
        ours, alone, bayesian = np.sqrt(np.mean(np.square(missed), axis=0))
        for method, errors, held in (("netid", ours, f"{np.mean(inside):.0%}"), ("BVAR", bayesian, "")):
            ratios = np.exp(np.log(errors / alone).mean(axis=1))
            tables.row(name, method, *(f"{ratios[step - 1]:.3f}" for step in SHOWN), held)


if __name__ == "__main__":
    main()
