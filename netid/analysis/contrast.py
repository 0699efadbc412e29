"""Which links changed between two periods."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp

from netid.analysis.common.addition import LEVEL, Addition, Prior
from netid.analysis.common.names import listed
from netid.analysis.common.questions import (
    Trial,
    offered,
    record_and_options,
    selection_of,
    settings_of,
    statistics_of,
    study_of,
)
from netid.errors import InputError
from netid.network.pooling import choose_edges
from netid.network.result import Origin
from netid.network.study import Study
from netid.nodes.checks.discount import discount
from netid.notebook import html_view
from netid.preparation.notes import describe_preparation
from netid.preparation.standards import STEPS
from netid.records import Record, describe_step
from netid.records.frames import same_step, stack_runs
from netid.records.period import split_at
from netid.terms.term import Role
from netid.wording import counted, first_few

_SHORTEST = 30  # rows of a period; fewer cannot fit a target's own past and one link
_CHANGING = 0.1  # the share of links that is expected to change
_PSEUDO_LINKS = 10.0  # the links that this expectation is worth
_KINDS = (0.5, 0.25, 0.25)  # the chances that a link which changes gets another filter, vanishes or appears
_SHIFT_PRICE = 1.5  # times the log of the rows, in nats: Schwarz's for a size, and twice that for a place
_COLUMNS = ["source", "target", "probability", "weight_before", "weight_after", "change"]


@dataclass(frozen=True, eq=False, repr=False)
class Contrast:
    """The result of `contrast`."""

    changes: pd.DataFrame
    """The rows of :attr:`links` that pass ``fdr``."""
    links: pd.DataFrame
    """Every pair that may be a link in either period, the likeliest change first.

    The columns are source, target, the probability of a change, weight_before, weight_after and change.
    """
    unplaced: tuple[Hashable, ...]
    """Driven channels whose relation changed, though no single link can be named; the likeliest first.

    Their own dynamics changed, or their sources are too much alike to tell apart.
    """
    rows: tuple[int, int]
    """The lengths of the two periods."""
    notes: tuple[str, ...] = ()
    dates: tuple[str, ...] = ("", "")
    """The first and last date of each period in words; empty for one without dates."""

    @property
    def periods(self) -> str:
        """The lengths and dates of the two periods in one sentence."""
        first, second = (
            counted(rows, "row") + f" ({dates})" * bool(dates)
            for rows, dates in zip(self.rows, self.dates, strict=True)
        )
        return f"The first period has {first}, and the second {second}."

    @property
    def answer(self) -> str:
        """The changes in one sentence."""
        if not len(self.links):
            return "No link is seen to change: there is none to test in both periods."
        changes = self.changes[["source", "target", "change"]].to_numpy()
        words = first_few([f"{source} -> {target} {change}" for source, target, change in changes], 3)
        found = f"{len(changes):,} changed: {words}" if words else "none is seen to change"
        if self.unplaced:
            others = first_few(list(map(str, self.unplaced)), 4)
            found += f"; the behaviour of {others} changed in a way that no single link accounts for"
        return f"Of {counted(len(self.links), 'link')} tested, {found}."

    def summary(self, strongest: int = 10) -> str:
        """Give the answer, and a line for each of the ``strongest`` changes.

        Returns
        -------
        str
            The text, ready to print.
        """
        lines = [
            f"  {source} -> {target} {change}: weight {before:.3g} before and {after:.3g} after "
            f"(probability {probability:.2f})"
            for source, target, probability, before, after, change in self.changes.head(strongest).to_numpy()
        ]
        return "\n".join([self.answer, *lines, self.periods])

    def __repr__(self) -> str:
        return f"<Contrast: {counted(len(self.changes), 'change')} among {counted(len(self.links), 'link')}>"

    def _repr_html_(self) -> str:
        return html_view(self.answer, self.changes, self.notes)


def contrast(before: Any, after: Any = None, *, split: Any = None, **options: Any) -> Contrast:
    """Find the links that changed between two periods.

    Both periods are prepared as one record, and each link is tested for a change of its filter. A change in a
    channel's level or noise does not count.

    Parameters
    ----------
    before
        The first period, in any form that ``infer`` takes, or a network that still has its record.
    after
        The second period, with the same channels and step.
    split
        In place of ``after``, the time at which the second period starts within ``before``.
    **options
        Options of ``infer`` that belong to its default method, such as ``lags``, ``transform`` and
        ``inputs``. Here ``fdr`` is the share of the changes that may be false.

    Returns
    -------
    Contrast
        The ``answer`` in a sentence, the ``changes``, and all ``links`` that were tested.

    References
    ----------
    Chow, G. C. (1960). Tests of equality between sets of coefficients in two linear regressions.
    Econometrica 28(3), 591-605.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.switching(channels=6, samples=2000).frame
    >>> sorted(netid.contrast(frame[:1000], frame[1000:]).changes["change"])
    ['appeared', 'vanished']
    """
    if (after is None) == (split is None):
        raise InputError("contrast needs two periods. Give two records, or one and the time to split it at.")
    first, chosen = record_and_options(before, options, "contrast")
    periods = (
        split_at(first, split)
        if after is None
        else (first, record_and_options(after, options, "contrast")[0])
    )
    record, middle = _joined(*periods), len(periods[0].frame)
    spans, names = (slice(0, middle), slice(middle, len(record.frame))), list(record.frame.columns)
    with study_of(record, chosen) as study:
        prepared, tests, wholes, unjudged = study.task.prepared, {}, {}, []
        for done, (target, sources) in enumerate(_candidates(study, spans).items(), 1):
            for source, test in _tests(study, target, sources, spans).items():
                if test is None:
                    unjudged.append(f"{names[source]} -> {names[target]}")
                elif source == target:
                    wholes[names[target]] = test.changed
                else:
                    tests[names[source], names[target]] = test
            study.workers.progress("Testing for changes", done, len(study.targets))
    notes = describe_preparation(prepared.names, prepared.transforms, record)
    if unjudged:
        notes.append(
            f"Not tested, for lack of measurements that vary in one period: {first_few(unjudged, 6)}."
        )
    fdr = settings_of(chosen).fdr
    links, passing = _judged(tests, study.hyper.odds, fdr)
    changes = links[passing].reset_index(drop=True)
    named = set(changes["target"])
    rest = sorted((name for name in wholes if name not in named), key=lambda name: -wholes[name])
    changed = choose_edges(np.array([wholes[name] for name in rest]) + logit(_CHANGING), fdr)
    unplaced = tuple(compress(rest, changed))
    dates = tuple(Origin.of(period).span for period in periods)
    return Contrast(changes, links, unplaced, (middle, len(record.frame) - middle), tuple(notes), dates)


def _joined(before: Record, after: Record) -> Record:
    """The two periods as independent runs of one record."""
    for name, period, other in (("first", before, after), ("second", after, before)):
        if absent := [each for each in other.frame.columns if each not in period.frame.columns]:
            raise InputError(f"The {name} period lacks {listed(absent)}. Give both the same channels.")
        if len(period.frame) < _SHORTEST:
            raise InputError(
                f"The {name} period is too short: it has {counted(len(period.frame), 'row')}, and "
                f"{_SHORTEST} are needed. Use a longer one."
            )
    if not same_step(before, after):
        raise InputError(
            f"The periods have different steps, {describe_step(before.step)} and "
            f"{describe_step(after.step)}. Read both with one step (step=, --step)."
        )
    return stack_runs([before, after])


def _candidates(study: Study, spans: tuple[slice, slice]) -> dict[int, list[int]]:
    """Each target's sources in the whole record, and in either period, where a reversed link shows."""
    found = {
        each.target: {*study.supported(each).tolist(), *each.discounted, *each.joint}
        for each in study.selections
    }
    for span in spans:
        part = study.on(replace(study.task, prepared=study.task.prepared.part(span)))
        part.search("Searching each period")
        for each in part.selections:
            found[each.target].update(part.supported(each).tolist())
    return {target: sorted(sources) for target, sources in found.items()}


@dataclass(frozen=True)
class _Test:
    """Log Bayes factors for a link with one filter in both periods, and for a difference between them."""

    shared: float
    changed: float
    before: float
    """The weight in the first period."""
    after: float
    word: Callable[[], str]


def _tests(
    study: Study, target: int, sources: list[int], spans: tuple[slice, slice]
) -> dict[int, _Test | None]:
    """For each source, or None if a period cannot judge it; and under the target, for all terms at once."""
    hyper, selection, prepared = study.hyper, selection_of(study, target), study.task.prepared
    if not sources:
        return {}
    statistics = statistics_of(study, hyper, target)
    precisions = np.zeros((2, len(statistics.precision)))
    for precision, span in zip(precisions, spans, strict=True):
        precision[span] = statistics.precision[span]
    fitted = dict(zip(selection.terms, selection.coef, strict=True))
    terms = [term for term in fitted if term.role is not Role.LINK]
    terms += [term for group in offered(study, [target, *sources], target) for term in group.terms]
    model = {term: fitted.get(term, np.ones(term.width)) for term in terms}

    columns = np.vstack([statistics.design(list(fitted) or terms).matrix(), statistics.response]).T
    periods = [_steady_stretches(columns, precision) for precision in precisions]

    def tested(channels: list[int]) -> _Test:
        groups = offered(study, channels, target)
        given = {term: coef for term, coef in model.items() if not any(term in each.terms for each in groups)}
        trial = Trial.of(hyper, statistics, given, groups, np.count_nonzero(precisions, axis=1).min())
        return _test(trial, periods, bool(prepared.tied[target]))

    tests: dict[int, _Test | None] = dict.fromkeys(sources)
    for source in sources:
        rows = [(precision > 0) & np.roll(prepared.measured(source), 1) for precision in precisions]
        enough = min(map(np.count_nonzero, rows)) >= _SHORTEST // 2
        if enough and all(np.ptp(prepared.values[source, each]) for each in rows):
            tests[source] = tested([source])
    if judged := [source for source, test in tests.items() if test]:
        tests[target] = tested([target, *judged])
    return tests


def _steady_stretches(columns: np.ndarray, precision: np.ndarray) -> list[np.ndarray]:
    """A period's row weights, parted where the constant of the last column's regression on the others shifts.

    With one constant for all, the filters would bend to follow the shift.
    """
    rows = np.flatnonzero(precision)
    if len(rows) < 2 * (_SHORTEST + columns.shape[1]):
        return [precision]
    root = np.sqrt(precision[rows, None])
    basis = np.linalg.qr(np.hstack([root, root * columns[rows]]))[0]
    along = (root * basis).cumsum(axis=0) ** 2  # of a step at each row; the last is along the errors
    shares = along[:, -1] / np.maximum((root**2).cumsum() - along[:, :-1].sum(axis=1), 1e-6)
    cut = _SHORTEST + int(shares[_SHORTEST - 1 : -_SHORTEST].argmax())
    if shares[cut - 1] * (len(rows) - basis.shape[1]) / 2 <= _SHIFT_PRICE * np.log(len(rows)):
        return [precision]
    later = np.arange(len(precision)) >= rows[cut]
    return [each for side in (~later, later) for each in _steady_stretches(columns, precision * side)]


def _test(trial: Trial, periods: list[list[np.ndarray]], tied: bool) -> _Test:
    """The noise and all other terms are free to differ between the periods, and the constant by stretch."""
    precisions = np.array([np.sum(stretches, axis=0) for stretches in periods])
    grams = [np.sum([trial.gram(each) for each in stretches], axis=0) for stretches in periods]
    rows = [trial.rows(each) for each in precisions]
    alone = [
        Addition.of(gram, trial.given, each, trial.priors) for gram, each in zip(grams, rows, strict=True)
    ]
    noises = [each.noise for each in alone]
    # The joint columns: the other terms in each period, the link in both, its change, and the response.
    given, width = trial.given, len(grams[0]) - trial.given - 1
    link, maps = slice(given, given + width), np.zeros((2, len(grams[0]), 2 * (given + width) + 1))
    for period, sign in enumerate((-0.5, 0.5)):
        maps[period, :given, period * given : (period + 1) * given] = np.eye(given)
        maps[period, link, 2 * given : -1] = np.hstack([np.eye(width), sign * np.eye(width)])
    maps[:, -1, -1] = 1
    joint = (maps.transpose(0, 2, 1) @ np.array(grams) @ maps).T @ np.reciprocal(noises)
    unchanged = np.r_[: 2 * given + width, -1]
    shared = Addition.of(joint[np.ix_(unchanged, unchanged)], 2 * given, sum(rows), trial.priors)
    # A link that grows or fades keeps its shape, which the two periods together show.
    same_shape = Prior(sum(prior.chance for prior in trial.priors), shared.coef[-width:, None])
    change = Addition.of(joint, 2 * given + width, sum(rows), [*trial.priors, same_shape])
    # One that acts in a single period needs no further coefficient, so that change is the easiest to see.
    kinds = [change.log_factor, *(each.log_factor - shared.log_factor for each in alone)]
    changed = float(logsumexp(kinds, b=_KINDS))
    if changed > 0:
        with_it, without = np.zeros((2, precisions.shape[1]))
        for each, stretches in zip(maps[:, :-1, :-1], periods, strict=True):
            for weights in stretches:
                with_it += trial.errors(each @ change.coef, weights) * (weights > 0)
                without += trial.errors(each @ change.reduced, weights) * (weights > 0)
        precision = precisions.T @ np.reciprocal(noises)
        precision *= np.count_nonzero(precision) / precision.sum()
        effect = (without - with_it).astype(np.float32)
        changed = float(discount(effect, with_it, precision, tied, 0.0).applied(np.array(changed)))
    first, second = (each.coef[link] for each in alone)
    word = partial(_word, alone, first, second, (grams[0] + grams[1])[link, link].copy())
    return _Test(shared.log_factor, changed, alone[0].weight(), alone[1].weight(), word)


def _word(alone: list[Addition], first: np.ndarray, second: np.ndarray, overlap: np.ndarray) -> str:
    """What became of a filter, if it changed. ``overlap`` is the Gram matrix of its columns."""
    before, after = (each.p_value < LEVEL for each in alone)
    if before != after:
        return "vanished" if before else "appeared"
    sizes = np.sqrt([first @ overlap @ first, second @ overlap @ second])
    likeness = first @ overlap @ second / (sizes.prod() + 1e-300)
    if likeness < -0.5:
        return "reversed"
    # The part of the squared difference that lies in the sizes, against the part that lies in the shapes.
    if (sizes[1] - sizes[0]) ** 2 < 2 * sizes.prod() * (1 - likeness):
        return "changed shape"
    return "strengthened" if sizes[1] > sizes[0] else "weakened"


def _judged(
    tests: Mapping[tuple[Hashable, Hashable], _Test], link_odds: float, fdr: float
) -> tuple[pd.DataFrame, np.ndarray]:
    """The table of links and the rows that pass. Only a link can change; EM learns what share of them do."""
    shared, changed = (
        np.array([getattr(test, name) for test in tests.values()]) for name in ("shared", "changed")
    )
    share = _CHANGING
    for _ in range(STEPS):
        steady = expit(link_odds + shared + np.log1p(-share))
        odds = logit(share) + changed - np.logaddexp(0, -link_odds - shared - np.log1p(-share))
        links = expit(odds) + expit(-odds) * steady
        share = (expit(odds).sum() + _CHANGING * _PSEUDO_LINKS) / (links.sum() + _PSEUDO_LINKS)
    passing = choose_edges(odds, fdr)
    table = [
        (*pair, expit(each), test.before, test.after, test.word() if passes else "")
        for (pair, test), each, passes in zip(tests.items(), odds, passing, strict=True)
    ]
    order = np.argsort(-odds, kind="stable")
    frame = pd.DataFrame(table, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[2:5], float))
    return frame.iloc[order].reset_index(drop=True), passing[order]
