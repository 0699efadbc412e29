"""A switch for each mechanism of the default method: `with off("pooling"): netid.infer(...)`."""

from contextlib import AbstractContextManager
from unittest.mock import patch

import numpy as np

from netid.terms import dictionary


def _returning(value):
    return lambda *arguments: value


def _first(first, *others):
    return first


def _no_pairs(odds, *others):
    return np.zeros(odds.shape, bool)


def _without(name):
    return "terms.dictionary.KINDS", tuple(kind for kind in dictionary.KINDS if kind.__name__ != name)


SWITCHES = {
    "pooling": ("network.study.pool", lambda selections, prior, share: (prior, share)),
    "few pairs": ("network.decision.edges.passing_among_few", _no_pairs),
    "proposals": ("network.rounds.decide_proposals", _first),
    "treating alike": ("preparation.prepare.treat_alike", _first),
    "row precision": ("nodes.precision.precisions", lambda prepared, target, errors, rows, cap: 1.0 * rows),
    "variance by time of day": ("nodes.precision._by_phase", _returning(np.zeros(0))),
    "rows beside gaps": ("nodes.precision.supported_rows", lambda prepared, usable, filters: usable),
    "drifting cycles": ("preparation.baseline.cycles._drifting", lambda cycle, *others: (cycle, 0)),
    "steady phase": ("preparation.baseline.cycles._keeps_phase", _returning(True)),
    "abrupt shifts": ("preparation.baseline.trend._is_abrupt", _returning(True)),
    "excursions": ("preparation.spikes._excursions", lambda known, large, usual: large[:0]),
    "consistency": ("nodes.checks.discount.inflation", _returning(1.0)),
    "coincidence": ("nodes.checks.discount.coincidence", _returning(1.0)),
    "one event": ("nodes.checks.discount.largest_event", _returning(0.0)),
    "loose own past": ("nodes.regression.LOOSE_KERNEL", None),
    "loose parents": ("nodes.regression.BROAD_KERNEL", None),
    "credible sets": (
        "nodes.regression.stand_ins",
        lambda problem, found: np.zeros(found.instead.shape, bool),
    ),
    "twin readings": (
        "network.decision.edges.twin_readings",
        lambda prepared, linked, residuals: linked & False,
    ),
    "background": ("network.rounds.allow_for_background", _returning(None)),
    "shared shocks": (
        "network.study.Study.shocks",
        property(lambda study: [None] * len(study.targets), _returning(None)),
    ),
    "diffuse background": ("network.rounds.crowded", _returning(False)),
    "stand-in penalty": ("network.decision.edges.stand_in_penalty", _returning(0.0)),
    "prior by ties": ("network.decision.edges.reweigh", _first),
    "curves and products": ("network.rounds.find_nonlinear", _returning(None)),
    "noisy sensors": ("network.rounds.allow_for_sensor_noise", _returning([])),
    "shortcuts": ("network.decision.edges.without_shortcuts", _first),
    "hubs": ("network.decision.edges.with_hubs", _first),
    "Delayed term": ("network.horizon._DELAYS", (1, 1)),
    "longer horizon": ("network.rounds.extend_horizon", _returning(False)),
    **{
        f"{name} term": _without(name)
        for name in ("Level", "Innovations", "Factor", "Removed", "Memory", "Season")
    },
}


def off(mechanism: str) -> AbstractContextManager:
    place, replacement = SWITCHES[mechanism]
    return patch(f"netid.{place}", replacement, create=isinstance(replacement, property))
