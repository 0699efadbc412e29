"""Terms that are offered only where an earlier round suggests them: curves, products and predictions."""

from collections.abc import Mapping

import numpy as np

from netid.network.study import Study
from netid.nodes.nonlinearity import propose_nonlinear
from netid.nodes.task import Selection
from netid.terms.own import OwnPast
from netid.terms.prediction import Prediction

_NONLINEAR_ROUNDS = 3  # each finds what the stronger terms of the last one hid
_AVERAGING = 2.0  # deviations by which a channel's older values must count, for its sensor to be noisy


def find_nonlinear(study: Study) -> None:
    """Offer the curves and products that the residuals suggest, for as long as new ones prove real."""
    members = 0
    for _ in range(_NONLINEAR_ROUNDS):
        found = study.run("Screening curves", propose_nonlinear, (study.hyper, members > 0), study.selections)
        study.search("Searching curves", study.propose(found))
        members, before = sum(each.nonlinear for each in study.selections), members
        if members <= before:
            return


def allow_for_sensor_noise(study: Study) -> list[int]:
    """Offer a noisy parent's prediction too, where one of its ancestors seems to drive the target."""
    parents = {each.target: set(study.supported(each).tolist()) for each in study.selections}
    noisy = {each.target: each for each in study.selections if _averages(each)}
    if 2 * len(noisy) >= len(parents):  # sensors of one kind
        noisy = {each.target: each for each in study.selections}
    offers = [
        [
            Prediction(source)
            for source in sorted(found)
            if source in noisy and found & _ancestors(parents, source)
        ]
        for found in parents.values()
    ]
    values, needed = study.task.prepared.values, {term.source for terms in offers for term in terms}
    study.predictions = {each: (values[each] - noisy[each].residuals).astype(np.float32) for each in needed}
    return study.propose(offers)


def _ancestors(parents: Mapping[int, set[int]], channel: int) -> set[int]:
    """Its parents and theirs."""
    return parents[channel].union(*(parents[each] for each in parents[channel])) - {channel}


def _averages(selection: Selection) -> bool:
    """Whether a model averages its channel's past, as it must if the last value is noisy."""
    own = [coef for term, coef in selection.filters if isinstance(term, OwnPast)]
    return bool(own and own[0][1:].sum() * np.sqrt(selection.rows) > _AVERAGING)
