"""Trace shocks through the sample market, and draw the results as spillovers.png.

python examples/spillovers.py
"""

from pathlib import Path

from matplotlib.figure import Figure

import netid

network = netid.infer(Path(__file__).parents[1] / "datasets" / "market.csv")

responses = netid.responses(network, steps=6, sources="crude_oil", cumulative=True)
change = (responses["crude_oil"].iloc[-1] / responses.deviations).loc[lambda size: size != 0]
print("Change of price six days after a shock to crude oil alone, in each price's own daily shocks:")
print(change.round(2).to_string())

table = netid.spillovers(network, horizon=10)
print(f"Total spillover: {table.total:.1f} %; correlated shocks alone give {table.contemporaneous:.1f} %")
print(f"The largest net giver is {table.directional['net'].idxmax()}")

figure = Figure((16, 7), layout="constrained")
axes = figure.subplot_mosaic("AB;AC")
netid.plot.spillovers(table, axes["A"])
netid.plot.responses(responses, axes["B"])
netid.plot.spectra(netid.spectra(network), axes["C"])
figure.savefig("spillovers.png")
