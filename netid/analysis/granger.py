"""Does one channel, or a list of channels, help to predict another?"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.addition import LEVEL
from netid.analysis.common.names import places
from netid.analysis.common.questions import Trial, given_the_rest, record_and_options, settings_of, study_of
from netid.errors import InputError
from netid.network.decision.edges import Choice, choose
from netid.network.study import Study
from netid.network.summary import weight_text
from netid.notebook import html_view
from netid.preparation.notes import describe_preparation
from netid.wording import counted, first_few

_LEAST_STATED = 1e-16  # no model of real data is exact enough to tell smaller p-values apart
_FOLDS = 5  # stretches of the record, each predicted from the others


@dataclass(frozen=True, eq=False, repr=False)
class Granger:
    """The result of `granger`. With several targets, the sizes are means over them."""

    sources: tuple[Hashable, ...]
    """The channels whose past was tested."""
    table: pd.DataFrame
    """A row for each target, with the figures below; ``lower`` and ``upper`` are the interval.

    ``alternatives`` are channels that the data cannot tell from a source. They are tested with it, as they
    count with it in an edge, and ``p_alone`` is the p-value when they are given instead.
    """
    others: int
    """How many further channels the test was given."""
    lags: int
    """The longest delay that was tested, in rows."""
    notes: tuple[str, ...] = ()

    @property
    def targets(self) -> tuple[Hashable, ...]:
        """The channels that were predicted."""
        return tuple(self.table["target"])

    @property
    def alternatives(self) -> tuple[Hashable, ...]:
        """The channels that could take a source's place, and so were tested with the sources."""
        return tuple(dict.fromkeys(name for names in self.table["alternatives"] for name in names))

    @property
    def p_value(self) -> float:
        """The chance of evidence as strong if no source helps to predict any target (by Simes's rule)."""
        return _simes(self.table["p_value"])

    @property
    def probability(self) -> float:
        """The probability that at least one of the pairs is a link, as ``infer`` judges it."""
        return float(1 - np.prod(1 - self.table["probability"]))

    @property
    def weight(self) -> float:
        """Geweke's measure: ln(the error variance without the sources / with them)."""
        return float(self.table["weight"].mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95 % interval of the weight."""
        return float(self.table["lower"].mean()), float(self.table["upper"].mean())

    @property
    def held_out_gain(self) -> float:
        """The share by which the sources lower the squared error on rows that were not fitted."""
        return float(self.table["held_out_gain"].mean())

    @property
    def detectable(self) -> float:
        """The smallest weight that gives a p-value under .05 four times in five."""
        return float(self.table["detectable"].mean())

    @property
    def answer(self) -> str:
        """The verdict in one sentence."""
        sources, twins, targets = (
            first_few(list(map(str, names)), 4) for names in (self.sources, self.alternatives, self.targets)
        )
        targets = f"at least one of {targets}" if len(self.targets) > 1 else targets
        sources = f"the past of {sources}" if len(self.sources) > 1 else sources
        claim = f"{sources}{f' (or {twins})' if twins else ''} helps to predict {targets}"
        given = f", given {counted(self.others, 'other channel')}" if self.others else ""
        verdict = "Yes:" if self.p_value < LEVEL else "There is no evidence that"
        return f"{verdict} {claim}{given} ({_stated(self.p_value)})."

    def summary(self) -> str:
        """Give the answer, and then its figures in words.

        Returns
        -------
        str
            The text, ready to print.
        """
        (lower, upper), percent = self.interval, round(100 * self.held_out_gain, 1)
        change = (
            f"{'falls' if percent > 0 else 'rises'} by {abs(percent):.1f} %" if percent else "stays the same"
        )
        lines = [
            self.answer,
            f"The weight is {weight_text(self.weight)} (95 % interval {lower:.3g} to {upper:.3g}), "
            f"looking {counted(self.lags, 'row')} back.",
            f"On held-out rows, the squared error {change}.",
            f"A weight of {self.detectable:.2g} would be seen four times in five."
            if np.isfinite(self.detectable)
            else "No weight could have been seen: the other channels hold the same past.",
            f"The probability of a link is {self.probability:.2f}.",
        ]
        if self.p_value < LEVEL and self.probability < 0.5:
            lines[-1] += " It is stricter: few pairs are links, and a driver may be unmeasured."
        elif self.p_value >= LEVEL and self.probability >= 0.5:
            lines[-1] += " So infer may draw the edge, but in this test other terms could take its place."
        if self.alternatives:
            twins, alone = first_few(list(map(str, self.alternatives)), 4), _simes(self.table["p_alone"])
            lines.insert(1, f"The data cannot tell which of them acts: given {twins} too, {_stated(alone)}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Granger: {self.answer}>"

    def _repr_html_(self) -> str:
        return html_view(self.answer, self.table, self.notes)


def granger(data: Any, source: Any, target: Any, **options: Any) -> Granger:
    """Test whether the past of one channel helps to predict another, given all other channels.

    The p-value is for a pair that you chose beforehand. To screen all pairs, use ``infer``.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes, or a network that still has its record. A network brings
        its settings and known pairs.
    source
        A name, a pattern such as "temp*", or a list of them. Several sources are tested together.
    target
        The channels to predict, in the same forms. Each target is tested by itself.
    **options
        Options of ``infer`` that belong to its default method, such as ``lags``, ``transform`` and
        ``inputs``.

    Returns
    -------
    Granger
        The ``answer`` in a sentence, with the ``p_value``, the ``weight`` and its ``interval``.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral methods.
    Econometrica 37(3), 424-438.

    Geweke, J. (1984). Measures of conditional linear dependence and feedback between time series. Journal of
    the American Statistical Association 79(388), 907-915.

    Simes, R. J. (1986). An improved Bonferroni procedure for multiple tests of significance. Biometrika
    73(3), 751-754.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.delayed(channels=3, samples=500, lag=2).frame
    >>> netid.granger(frame, "c0", "c1").p_value < 0.001
    True
    """
    record, options = record_and_options(data, options, "granger")
    names = list(record.frame.columns)
    sources, targets = places(names, source, "source"), places(names, target, "target")
    if both := [names[place] for place in sources if place in targets]:
        raise InputError(
            f"{both[0]!r} is both a source and a target, but a channel's own past is always given. "
            "Leave it out of one."
        )
    with study_of(record, options) as study:
        prepared, choice = study.task.prepared, choose(study, settings_of(options).fdr)
        notes = describe_preparation(prepared.names, prepared.transforms, record)
        sources, targets = _usable(study, sources, notes), _usable(study, targets, notes)
        rows = [_row(study, choice, sources, each) for each in targets]
    others = int(prepared.usable.sum()) - len(sources) - 1 - max(len(row["alternatives"]) for row in rows)
    delays = [
        term.lags[-1] for end in targets for term in study.proposed.get(end, ()) if term.source in sources
    ]
    lags = max([study.horizon.lags, *delays])
    return Granger(tuple(names[each] for each in sources), pd.DataFrame(rows), others, lags, tuple(notes))


def _simes(p_values: pd.Series) -> float:
    ranked = np.sort(p_values)
    return float(np.min(ranked * len(ranked) / np.arange(1, len(ranked) + 1)))


def _stated(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value > _LEAST_STATED else f"p < {_LEAST_STATED:g}"


def _usable(study: Study, channels: Sequence[int], notes: list[str]) -> list[int]:
    """Without those that were set aside, if any others are left."""
    prepared = study.task.prepared
    aside = [
        f"{prepared.names[each]!r} is not tested: {prepared.transforms[each]}."
        for each in channels
        if not prepared.usable[each]
    ]
    if len(aside) == len(channels):
        raise InputError(f"{aside[0]} Name another channel, or exclude one that it depends on.")
    notes += aside
    return [each for each in channels if prepared.usable[each]]


def _row(study: Study, choice: Choice, sources: Sequence[int], target: int) -> dict[str, Any]:
    names, odds = study.task.prepared.names, choice.odds
    judged = sorted(
        (each for each in sources if not np.isnan(odds[each, target])), key=lambda each: str(names[each])
    )
    if not judged:
        reason = (
            "they are too seldom measured at the same time"
            if study.task.allowed[sources[0], target]
            else "inputs, forbid or allow rules it out"
        )
        raise InputError(f"{names[sources[0]]!r} -> {names[target]!r} cannot be tested: {reason}.")
    twins = sorted(twins_of(choice, judged, target), key=lambda each: str(names[each]))
    trial = given_the_rest(study, judged + twins, target)
    addition = trial.addition()
    return {
        "target": names[target],
        "p_value": addition.p_value,
        "probability": -np.expm1(-np.logaddexp(0, odds[judged + twins, target]).sum()),
        "weight": addition.weight(),
        "lower": addition.weight(LEVEL / 2),
        "upper": addition.weight(1 - LEVEL / 2),
        "held_out_gain": _held_out_gain(trial),
        "detectable": addition.detectable,
        "alternatives": tuple(names[each] for each in twins),
        "p_alone": (given_the_rest(study, judged, target).addition() if twins else addition).p_value,
    }


def twins_of(choice: Choice, sources: Sequence[int], target: int) -> set[int]:
    """The other channels that could start an edge into the target in place of one of the sources."""
    sets = [{first, *others} for (first, to), others in choice.alternatives.items() if to == target]
    return {each for members in sets if members.intersection(sources) for each in members} - set(sources)


def _held_out_gain(trial: Trial) -> float:
    precision, squares = trial.statistics.precision, np.zeros(2)
    for fold in np.array_split(np.flatnonzero(precision), _FOLDS):
        training = precision.copy()
        training[fold] = 0
        addition = trial.addition(training)
        squares += [
            precision[fold] @ trial.errors(coef, training)[fold] ** 2
            for coef in (addition.coef, addition.reduced)
        ]
    return float(1 - squares[0] / squares[1])
