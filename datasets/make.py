"""Remake the sample records and their true graphs: python datasets/make.py [FOLDER]"""

import sys
from pathlib import Path

import networkx as nx

from netid import simulate

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
folder.mkdir(parents=True, exist_ok=True)
for name, case in {
    "building": simulate.building(),
    "market": simulate.market(),
    "plant": simulate.plant(),
}.items():
    case.frame.to_csv(folder / f"{name}.csv", float_format="%g")
    nx.to_pandas_edgelist(case.truth).to_csv(folder / f"{name}_truth.csv", index=False)
simulate.plant(fault=True).frame.to_csv(folder / "plant_fault.csv", float_format="%g")
