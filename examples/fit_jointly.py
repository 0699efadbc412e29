"""Predict six outputs of one second-order system from 100 rows, together and one by one.

python examples/fit_jointly.py
"""

import numpy as np

import netid

frame = netid.simulate.shared_dynamics(seed=1, outputs=6, order=2, samples=1100)
short, later = frame[:100], frame[100:]

together = netid.joint(short, inputs="u0")
print(together.summary())

apart = netid.infer(short, inputs="u0", raw=True)
print(f"Mean COD on later rows, together: {together.cod(later).mean():.3f}")
print(
    f"Mean COD on later rows, one by one: {np.mean([apart[name].cod(later) for name in together.nodes]):.3f}"
)
