"""Fit three weeks of the sample building, forecast a working day of the fourth, and draw it as forecast.png.

python examples/forecast.py
"""

from pathlib import Path

import netid

frame = netid.read(Path(__file__).parents[1] / "datasets" / "building.csv").frame
network = netid.infer(frame.loc[:"2018-01-21"])

result = netid.forecast(network, frame.loc[:"2018-01-24 05:45"], steps=48)
actual = frame.loc[result.mean.index]
inside = (result.lower <= actual) & (actual <= result.upper)
repeated = frame.shift(96).loc[actual.index]

print(f"{result.mean.index[0]} to {result.mean.index[-1]}: {inside.mean(axis=None):.0%} lie in the interval")
for name, guess in (("forecast", result.mean), ("yesterday's values", repeated)):
    print(f"Error of {name}: {((guess - actual) / frame.std()).abs().mean(axis=None):.2f} deviations")
netid.plot.forecast(result, channel="office_co2", actual=actual).figure.savefig("forecast.png")
