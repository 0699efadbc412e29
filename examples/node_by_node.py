"""Identify single channels on three weeks of the sample building, and predict the fourth.

python examples/node_by_node.py
"""

from pathlib import Path

import netid

frame = netid.read(Path(__file__).parents[1] / "datasets" / "building.csv").frame
cut = 3 * len(frame) // 4
early, late = frame.iloc[:cut], frame.iloc[cut:]

for target in ("kitchen", "server_room", "meeting_co2"):
    node = netid.identify(early, target)
    print(f"{target} is driven by {', '.join(node.parents) or 'nothing'}")
    for parent in node.parents:
        lag = node.filters[parent].abs().idxmax()
        value, error = node.filters.loc[lag, parent], node.filter_std.loc[lag, parent]
        print(f"  the filter from {parent} peaks at lag {lag}: {value:.3g} +- {error:.2g}")
    print(f"  held-out COD: {node.cod(late):.3f} one step ahead, {node.cod(late, steps=8):.3f} eight ahead")
