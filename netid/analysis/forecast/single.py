"""The network that a forecast runs, also where the data has a single series and so no graph."""

from dataclasses import replace
from typing import Any

import numpy as np

from netid.network.api import infer
from netid.network.result import Network
from netid.preparation.notes import describe_preparation
from netid.records import Record

_STAND_IN = "\0 no channel"


def fit_for_forecast(record: Record, **options: Any) -> Network:
    """As ``infer``. A lone series is fitted beside noise that may not drive it, which is then dropped."""
    if np.count_nonzero(record.frame.max() > record.frame.min()) != 1:
        return infer(record, **options)
    frame = record.frame.copy()
    frame[_STAND_IN] = np.random.default_rng(0).standard_normal(len(frame))
    options["allow"] = []
    pair = infer(replace(record, frame=frame), **options).granger
    names, kept = tuple(record.frame.columns), np.s_[:-1, :-1]
    return replace(
        pair,
        nodes={name: replace(pair[name], channels=names) for name in names},
        log_odds=pair.log_odds[kept],
        judged=pair.judged[kept],
        shock_correlation=pair.shock_correlation[kept],
        notes=tuple(describe_preparation(names, [pair.transforms[name] for name in names], record)),
        record=record,
    )
