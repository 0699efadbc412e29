"""What the evidence for one parent is worth."""

from typing import NamedTuple

import numpy as np

from netid.nodes.checks.coincidence import coincidence, largest_event
from netid.nodes.checks.consistency import inflation
from netid.preparation.standards import LIKELY, MIN_VALUES
from netid.terms.term import STARTING_LAGS

ONE_EVENT = "it rests on one event"
FEW_EVENTS = "it rests on a few events"
INCONSISTENT = "it changes sign, or comes and goes"
SHARED = "it may be one coincidence that many channels share"

_OCCAM = LIKELY  # nats, the usual price of a filter, which no discount lowers
_EVENT_SHARE = 0.9  # a gain that falls so wholly within the first horizon's rows is one event's


class Discount(NamedTuple):
    factor: float
    """By how much the likelihood overstates the evidence; infinite if it counts for nothing."""
    reason: str

    def applied(self, log_ratios: np.ndarray) -> np.ndarray:
        """Divide the part of the log likelihood ratios that comes from the fit."""
        return np.minimum((log_ratios + _OCCAM) / self.factor - _OCCAM, log_ratios)


def discount(
    effect: np.ndarray, errors: np.ndarray, precision: np.ndarray, tied: bool, shared: float
) -> Discount:
    """The largest discount that any check asks for.

    ``effect`` is what the parent alone adds to the prediction. ``shared`` is the variance of the noise that
    was taken out through channels with the same parent: they show its chance fit too, so that noise is still
    in its way.
    """
    if largest_event(effect, errors, precision, min(STARTING_LAGS, len(errors) // MIN_VALUES)) > _EVENT_SHARE:
        return Discount(np.inf, ONE_EVENT)
    return max(
        Discount(inflation(effect, errors, precision), INCONSISTENT),
        Discount(coincidence(effect, errors, precision, tied), FEW_EVENTS),
        Discount(
            1 + shared * np.count_nonzero(precision) / (errors @ errors + 1e-300) if shared else 1.0, SHARED
        ),
    )
