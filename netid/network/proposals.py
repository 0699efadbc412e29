"""Preparation proposes, and the search decides.

One channel alone cannot tell a recalibration from a step test, a glitch from a response, or a cycle from a
repeated excitation. So each target is modelled twice: cleaned, from cleaned sources, and as measured, from
sources as measured. The cleaned model pays for all that was taken out. Where one link explains eight steps,
the other is the likelier, and the target and its parents are left as they were measured.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netid.network.horizon import find_delays
from netid.network.study import Study
from netid.nodes.checks.discount import ONE_EVENT
from netid.nodes.shortlist import hopeful
from netid.nodes.statistics import RecordStatistics
from netid.nodes.task import Selection
from netid.preparation.prepare import Proposal
from netid.preparation.prepared import Prepared
from netid.preparation.standards import MANY, STEPS
from netid.terms.lags import lag_scores
from netid.terms.term import Signals

_STAGE = "Trying the data as measured"
_FREEDOM = 4.0  # of the Student-t errors by which models are compared: a glitch costs about 2.5 log(rows)
_EXACT = 1e-3  # of the errors' deviation: an exact fit of most rows counts as no better than this
# Nats by which the measured model must win, since the two are fitted under different precisions.
_MARGIN = 1.0


def decide_proposals(study: Study, proposal: Proposal, seek_delays: bool) -> Study:
    """The study of the record with only those proposals that no link explains. ``study`` has all of them."""
    if not proposal.changed:
        return study
    plain = _declining(study, proposal, proposal.changed)
    places = _affected(study, plain.task.prepared, proposal.changed)
    plain.search(_STAGE, places, afresh=True)
    undelayed = plain.selections, plain.hyper.dictionary
    if seek_delays:
        find_delays(plain, places, afresh=True)  # rows must weigh as they did on the cleaned data
    if kept := _explained(proposal, study, plain, places):
        study, unknown = _declining(study, proposal, kept), []
        for place, measured in enumerate(study.restated(*undelayed)):
            either = _channels(measured) | _channels(study.selections[place])
            if either & proposal.changed <= kept:
                study.selections[place] = measured
            elif either & kept:  # neither model is of the series that it now has
                unknown.append(place)
        study.search(_STAGE, unknown, afresh=True)
    study.unanswered = {pair: why for pair, why in plain.discounted.items() if why == ONE_EVENT}
    return study


def _declining(study: Study, proposal: Proposal, channels: set[int]) -> Study:
    """A study with these channels as measured, which starts from the models of the given one."""
    new = study.on(replace(study.task, prepared=proposal.declined(channels)))
    new.selections = new.restated(study.selections, study.hyper.dictionary)
    return new


def _explained(proposal: Proposal, cleaned: Study, plain: Study, places: Sequence[int]) -> set[int]:
    """The changed channels that the models of the targets at these places would rather have as measured."""
    gains, kept = np.zeros(len(proposal.cleaned)), set[int]()
    for models in [(cleaned.selections[place], plain.selections[place]) for place in places]:
        if models[0].rows and models[1].rows:
            costs = _costs(proposal, (cleaned.task.prepared, plain.task.prepared), models)
            gains[models[0].target] = costs[0] - costs[1]
    for model in [plain.selections[place] for place in places]:
        target, parents = model.target, set(plain.supported(model).tolist())
        # A part that the target's parents are cleaned of too is cheap: its price must pay for what they lose.
        losses = sum(min(gains[source], 0) for source in parents & proposal.changed)
        saved = proposal.cleaned[target].price - proposal.measured[target].price
        if parents and gains[target] + max(saved + losses, 0) > _MARGIN:
            kept |= {target, *parents} & proposal.changed
    trended = {place for place in proposal.changed if proposal.cleaned[place].degree}
    if 2 * len(trended) > len(gains) and len(kept & trended) >= MANY * len(trended):
        kept |= trended  # a trend that was taken out of all alike goes back into all
    return kept


def _channels(selection: Selection) -> set[int]:
    return {selection.target, *selection.parents.tolist()}


def _affected(study: Study, measured: Prepared, changed: set[int]) -> list[int]:
    """The places of the targets whose models hold a changed channel, or might hold one as it was measured."""
    affected = np.array([bool(_channels(each) & changed) for each in study.selections])
    if not affected.all():
        others, sources = [study.selections[place] for place in np.flatnonzero(~affected)], sorted(changed)
        residuals = np.array([each.residuals / (each.residuals.std() + 1e-30) for each in others])
        scores = lag_scores(measured, sources, residuals, study.horizon.lags)
        affected[~affected] = hopeful(scores, study.hyper.share).any(axis=1)
    return np.flatnonzero(affected).tolist()


def _costs(proposal: Proposal, views: Sequence[Prepared], models: Sequence[Selection]) -> list[float]:
    """Minus the log posterior of the target's measured values, under the cleaned and the measured model."""
    target, rows = models[1].target, models[1].used.copy()
    channels, errors = (proposal.cleaned[target], proposal.measured[target]), []
    for channel, prepared, model in zip(channels, views, models, strict=True):
        predicted = np.zeros(len(rows))
        if model.terms:
            design = RecordStatistics(Signals(prepared, prepared.levels), predicted, rows, 0).design(
                model.terms
            )
            predicted = design.outputs(np.concatenate(model.coef)[None])[0]
        errors.append(channel.series - np.nanstd(np.delete(channel.series, channel.spikes)) * predicted)
        rows &= np.isfinite(errors[-1])
    floor = _EXACT * min(np.std(each[rows]) for each in errors) + 1e-300
    return [
        _student_misfit(each[rows] - np.median(each[rows]), floor) + model.complexity
        for each, model in zip(errors, models, strict=True)
    ]


def _student_misfit(errors: np.ndarray, floor: float) -> float:
    """Minus the log-likelihood at the best scale, up to a constant."""
    squares = (errors / floor) ** 2
    variance = max(np.median(squares), 1.0)
    for _ in range(STEPS // 2):
        variance = max(np.mean((_FREEDOM + 1) * squares / (_FREEDOM + squares / variance)), 1.0)
    return float(np.sum((_FREEDOM + 1) * np.log1p(squares / (_FREEDOM * variance)) + np.log(variance)) / 2)
