"""Watch one link switch on and another off, by windows and as a stream. Writes into the current folder.

python examples/follow_change.py
"""

import netid

case = netid.simulate.switching(channels=6)
print(f"At row {case.switch}, c0 starts to drive c1, and c2 stops driving c3.\n")

windows = netid.rolling(case.frame, window=1000)
print(windows.summary(strongest=2), end="\n\n")
for name in ("change.gexf", "change.png"):
    netid.write(windows, name)

online, known = netid.OnlineNetwork(forgetting=0.999), set()
for start in range(0, len(case.frame), 200):
    edges = set(online.update(case.frame[start : start + 200]).network.graph.edges)
    for source, target in sorted(edges ^ known) if online.rows > 1000 else ():
        event = "appears" if (source, target) in edges else "vanishes"
        print(f"Row {online.rows}: {source} -> {target} {event}")
    known = edges
