"""Write the sample market's graph for Gephi, into the current folder.

python examples/export_gephi.py
"""

from pathlib import Path

import networkx as nx
import pandas as pd

import netid

network = netid.infer(Path(__file__).parents[1] / "datasets" / "market.csv")

# Any table of node attributes goes along, and shows in Gephi's data laboratory.
attributes = pd.DataFrame({"reach": {name: len(nx.descendants(network.graph, name)) for name in network}})

for name in ("market.graphml", "market.gexf"):
    netid.write(network, name, nodes=attributes)
    print(f"Wrote {name}: {len(network)} nodes and {len(network.edges)} edges. Open it with File > Open.")
