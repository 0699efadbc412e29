"""Can the forecast of a room be trusted, and do the other channels help it?"""

from pathlib import Path

import netid

frame = netid.read(Path(__file__).parents[1] / "datasets" / "building.csv").frame

for title, data in (("With all channels", frame), ("Alone", frame["server_room"])):
    result = netid.backtest(data, steps=4, origins=8, fits=1, targets="server_room")
    print(f"{title}: {result.summary()}\n{result.table().round(3).to_string(index=False)}\n")
netid.plot.backtest(result, channel="server_room").figure.savefig("backtest.png")
