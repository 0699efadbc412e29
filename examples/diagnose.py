"""Find the source of an oscillation in a simulated plant, and draw the result as diagnosis.png.

python examples/diagnose.py
"""

from matplotlib.figure import Figure

import netid

case = netid.simulate.breakdown("oscillation", channels=12)
found = netid.diagnose(case.normal, case.frame)
print(found.summary())
print(found.table().head().to_string(index=False))
print(
    f"In truth: {case.root}, from {case.frame.index[case.onset]}, with a period of {case.period:.3g} samples."
)

figure = Figure((10, 5), layout="constrained")
netid.plot.diagnosis(found, figure.add_subplot())
figure.savefig("diagnosis.png")
