"""Ask three questions of records whose answer is known, and draw the answers as questions.png.

python examples/ask_questions.py
"""

from pathlib import Path

from matplotlib.figure import Figure

import netid

building = netid.read(Path(__file__).parents[1] / "datasets" / "building.csv")
test = netid.granger(building, "server_power", "server_room")
print(test.summary())

sectors = netid.simulate.leading_group(samples=600).frame
leads = netid.group_graph(sectors, {"a?": "energy", "b?": "transport", "c?": "banks", "d?": "food"})
print(leads.summary())

plant = netid.simulate.switching(channels=6, samples=2000)
changed = netid.contrast(plant.frame[: plant.switch], plant.frame[plant.switch :])
print(changed.summary())

figure = Figure((16, 7), layout="constrained")
axes = figure.subplot_mosaic("AB;CB", height_ratios=(1, 4), width_ratios=(4, 3))
netid.plot.granger(test, axes["A"])
netid.plot.group_graph(leads, axes["B"])
netid.plot.contrast(changed, axes["C"])
figure.savefig("questions.png")
