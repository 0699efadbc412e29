"""What a network's errors were like in its own record. A model file keeps this in the record's place."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Usual:
    """`netid.analysis.diagnose.views` explains the views, and fills this in."""

    holds: np.ndarray
    """For each channel, the rows for which it keeps a reading."""
    counts: np.ndarray
    """For each channel, the errors that were seen."""
    centers: np.ndarray
    """As (views, channels)."""
    scales: np.ndarray
    swells: np.ndarray
    """For each channel, the shock and carry of its errors' GARCH model."""
    dispersions: np.ndarray
    """As (views, channels, kinds, windows): what the evidence for each kind of change is divided by."""
