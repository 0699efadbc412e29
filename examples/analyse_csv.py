"""Find what drives what in a file of sensor readings.

python examples/analyse_csv.py [FILE]
"""

import sys
from pathlib import Path

import netid

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "datasets" / "building.csv"

record = netid.read(path)
for note in record.notes:
    print(note)

network = netid.infer(record, stability=10)
print(network.summary(strongest=5))

print("\nThe main drivers, by the summed weight of their edges:")
print(network.edges.groupby("source")["weight"].sum().nlargest(3).round(2).to_string(header=False))

print("\nHow many edges does this record invite by itself?")
print(netid.placebo(record).summary())
