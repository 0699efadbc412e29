"""Several outputs of one system of low order."""

import numpy as np
import pandas as pd

from netid.simulate.linear import WARM_UP
from netid.simulate.simulation import require


def shared_dynamics(
    *,
    seed: int = 0,
    outputs: int = 6,
    inputs: int = 1,
    order: int = 2,
    samples: int = 100,
    noise: float = 0.5,
) -> pd.DataFrame:
    """Simulate inputs u0, u1, ... and outputs y0, y1, ..., noisy mixtures of ``order`` shared states.

    The poles have radius U(.7, .95) and angle U(.1, 1.2). White inputs drive the states, and so does
    unmeasured noise of 0.3 times their size. Each output has variance 1 before ``noise`` is added.

    Returns
    -------
    pandas.DataFrame
        A column for each input and output.
    """
    require(outputs=(outputs, 1), inputs=(inputs, 0), order=(order, 1), samples=(samples, 1))
    rng = np.random.default_rng(seed)
    transition = np.diag(rng.uniform(0.7, 0.95, order))
    for k in range(0, order - 1, 2):
        pole = transition[k, k] * np.exp(1j * rng.uniform(0.1, 1.2))
        transition[k : k + 2, k : k + 2] = [[pole.real, -pole.imag], [pole.imag, pole.real]]
    gains, mixing = rng.standard_normal((inputs, order)), rng.standard_normal((order, outputs))
    drive = rng.standard_normal((WARM_UP + samples, inputs))
    states = 0.3 * rng.standard_normal((len(drive), order))
    for t in range(1, len(states)):
        states[t] += transition @ states[t - 1] + drive[t - 1] @ gains
    clean = states @ mixing
    measured = clean / clean.std(axis=0) + noise * rng.standard_normal(clean.shape)
    names = [f"u{k}" for k in range(inputs)] + [f"y{k}" for k in range(outputs)]
    return pd.DataFrame(np.hstack([drive, measured])[WARM_UP:], columns=names)
