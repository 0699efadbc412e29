"""How often diagnose puts the faulty channel first, beside z-scores, and how often it cries wolf.

python examples/benchmarks/diagnosis.py simulated awkward --seeds 100 120
python examples/benchmarks/diagnosis.py plant real
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import links
import numpy as np
import pandas as pd

import netid
from netid import simulate
from netid.analysis.diagnose.views import learn_usual

UNITS = {
    4: {"v_reactor_cw", "reactor_T", "reactor_cw_T"},
    5: {"v_cond_cw", "cond_cw_T", "sep_T"},
    6: {"A_feed", "v_A_feed"},
    14: {"v_reactor_cw", "reactor_T", "reactor_cw_T"},
}
PLANT_ONSET = 160
SHOCKS = {
    "Student's t(3)": lambda rng, shape: rng.standard_t(3, shape),
    "Laplace": lambda rng, shape: rng.laplace(size=shape),
    "log-normal": lambda rng, shape: rng.lognormal(0, 0.7, shape),
}


def by_z_score(normal: pd.DataFrame, faulty: pd.DataFrame) -> str:
    """The channel with the largest mean squared z-score. Unlike diagnose, it is told the onset."""
    return (((faulty - normal.mean()) / normal.std()) ** 2).mean().idxmax()


def simulated(seeds: range) -> pd.DataFrame:
    rows = []
    for seed in seeds:
        for kind in simulate.BREAKDOWNS:
            case = simulate.breakdown(kind, seed=seed, shared=0.4 * (seed % 2))
            if kind == simulate.BREAKDOWNS[0]:  # the kinds of one seed share their normal record
                network = netid.infer(case.normal)
                network = replace(network, usual=learn_usual(network, network.record))
            found = netid.diagnose(network, case.frame)
            miss = abs(case.frame.index.get_loc(found.onset) - case.onset) if found.root else np.nan
            rows.append(
                {
                    "kind": kind,
                    "alarm": found.root is not None,
                    "root first": found.root == case.root,
                    "z-score": by_z_score(case.normal, case.frame.iloc[case.onset :]) == case.root,
                    "onset within 10": miss <= 10,
                    "oscillation": found.oscillation is not None,
                    "period and source": found.oscillation is not None
                    and found.oscillation.source == case.root
                    and abs(found.oscillation.period / case.period - 1) < 0.05,
                }
            )
    return pd.DataFrame(rows).groupby("kind", sort=False).mean()


def shocked(draw: Callable[..., np.ndarray], seed: int, rows: int) -> pd.DataFrame:
    """A sparse network of eight channels with shocks of this kind."""
    rng = np.random.default_rng(seed)
    system = simulate.linear.sparse_system(rng, 8).stabilised()
    return pd.DataFrame(system.run(draw(rng, (simulate.linear.WARM_UP + rows, 8))))


def awkward(seeds: range) -> pd.DataFrame:
    """The share of fault-free stretches of 500 rows with any alarm. Ten follow each 1,500 normal rows."""
    rows = []
    for kind in (*simulate.NUISANCES, *SHOCKS):
        for seed in seeds:
            if kind in SHOCKS:
                frame = shocked(SHOCKS[kind], seed, 6500)
            else:
                frame = simulate.nuisance(kind, seed=seed, channels=8, samples=6500).frame
            network = netid.infer(frame.iloc[:1500])
            network = replace(network, usual=learn_usual(network, network.record))  # once, as a saved model
            for start in range(1500, len(frame), 500):
                found = netid.diagnose(network, frame.iloc[start : start + 500])
                alarm = float(found.alarms.any())
                first = alarm if start == 1500 else np.nan
                rows.append(
                    {"kind": kind, "any alarm": alarm, "first stretch": first, "rows": found.alarms.mean()}
                )
    return pd.DataFrame(rows).groupby("kind", sort=False).mean()


def plant() -> pd.DataFrame:
    folder, rows = links.FOLDER / "benchmarks" / "tennessee_eastman", {}
    network = netid.infer(folder / "normal.csv")
    for fault, unit in UNITS.items():
        frame = netid.read(folder / f"fault_{fault}.csv").frame
        found = netid.diagnose(network, frame)
        rows[fault] = {
            "root": found.root,
            "right": found.root in unit,
            "onset": frame.index.get_loc(found.onset),
            "alarms before": found.alarms.iloc[:PLANT_ONSET].sum(),
            "oscillation": found.oscillation,
            "z-score": by_z_score(network.record.frame, frame.iloc[PLANT_ONSET:]),
        }
    return pd.DataFrame(rows).T


def real() -> pd.DataFrame:
    """Learn from two thirds of a record with no known fault, and score the rest."""
    rows = {}
    for name in ("tennessee_eastman/normal.csv", "water_network/data.csv"):
        record = netid.read(links.FOLDER / "benchmarks" / name)
        cut = 2 * len(record.frame) // 3
        found = netid.diagnose(record.part(0, cut), record.part(cut, len(record.frame)))
        rows[name] = {"episodes": len(found.episodes), "rows in alarm": found.alarms.mean()}
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="+", choices=["simulated", "awkward", "plant", "real"])
    parser.add_argument("--seeds", nargs=2, type=int, default=[100, 120], metavar=("FIRST", "END"))
    given = parser.parse_args()
    runs = {
        "simulated": lambda: simulated(range(*given.seeds)),
        "awkward": lambda: awkward(range(*given.seeds)),
        "plant": plant,
        "real": real,
    }
    for part in given.parts:
        print(runs[part]().to_string(float_format="{:.3f}".format), flush=True)
