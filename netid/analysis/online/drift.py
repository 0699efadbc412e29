"""Whether a network still describes new rows.

While it does, its prediction errors are uncorrelated with the past of every channel. A link that comes, goes
or changes breaks that, and so does a level, trend or cycle that has left its baseline.
"""

import numpy as np

from netid.network.result import Network
from netid.preparation.fill import fill
from netid.records import Record
from netid.regression.lags import Design

_ALARM_RATE = 0.02  # Bonferroni's bound on the chance of an alarm from a right model; one costs only time


def has_drifted(network: Network, record: Record) -> bool:
    """A score test of every pair and lag, in the rows of the last run after the first ``network.lags + 1``.

    Each score is divided by its own standard error (White's), so that a glitch raises no alarm.
    """
    run, lags = record.runs[-1], network.lags
    places = {name: place for place, name in enumerate(network)}
    usable = {name: each for name, each in network.transforms.items() if not each.set_aside}
    if not usable or run.stop - run.start <= lags + 1:
        return False
    values, positions = record.frame.to_numpy()[run].T, network.clock.positions(record)[run]
    prepared = {name: each.apply(values[places[name]], positions) for name, each in usable.items()}
    filled = {name: fill(series, usable[name].memory)[0] for name, series in prepared.items()}
    errors = np.array([prepared[name] - network[name].intercept for name in usable])
    for error, name in zip(errors, usable, strict=True):
        sources, coef, _ = network[name].equation
        for source, taps in zip(sources, coef, strict=True):
            error[1:] -= np.convolve(filled[source], taps)[: len(error) - 1]
    errors[:, : lags + 1] = 0
    errors[np.isnan(errors)] = 0
    scores, variances = np.zeros((2, len(usable) * lags, len(usable)))
    for rows, past in Design(list(filled.values()), lags).stretches():
        scores += past @ errors[:, rows].T
        variances += past**2 @ errors[:, rows].T ** 2
    return bool((scores**2 > 2 * np.log(scores.size / _ALARM_RATE) * variances).any())
