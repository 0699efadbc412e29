"""Tell netid what is already known of a short record, and count the pairs that it then gets wrong.

python examples/use_knowledge.py
"""

import networkx as nx

import netid

case = netid.simulate.one_lag(channels=40, samples=200)
undriven = [name for name, parents in case.truth.in_degree if not parents]
wiring = nx.Graph(case.truth)  # which channels are connected, but not which way

for known, options in {
    "nothing": {},
    "the inputs": {"inputs": undriven},
    "the wiring": {"allow": wiring},
}.items():
    network = netid.infer(case.frame, **options)
    print(f"Knowing {known}: {netid.simulate.score(network.graph, case.truth).wrong} wrong pairs")

try:
    netid.infer(case.frame, inputs=["c1"], require=[("c0", "c1")])
except netid.InputError as error:
    print(f"Refused: {error}")
