"""Choose four of the sample building's sensors, reconstruct a later week from them, and draw placement.png.

python examples/place_sensors.py
"""

from pathlib import Path

import netid

frame = netid.read(Path(__file__).parents[1] / "datasets" / "building.csv").frame
survey, later = frame.loc[:"2018-01-21"], frame.loc["2018-01-22":]

placement = netid.place(survey, 4)
print(placement.errors.round(3))

rebuilt = placement.predict(later[placement.sensors])
errors = ((rebuilt - later[rebuilt.columns]) ** 2).mean() / later[rebuilt.columns].var()
print(f"In the next week, the virtual sensors explain {1 - errors.mean():.0%} of the variance.")
print(f"The best is {errors.idxmin()}, with these filters:")
print(placement.virtual[errors.idxmin()].filters.round(3))
netid.plot.placement(placement).figure.savefig("placement.png")
