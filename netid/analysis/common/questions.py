"""What the questions about links share: the study of the data, and one target's regression in it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from netid.analysis.common.addition import Addition, Prior
from netid.analysis.common.names import labels
from netid.errors import InputError
from netid.network.api import studied
from netid.network.knowledge import candidates
from netid.network.result import Network
from netid.network.settings import QUESTION_SETTINGS, Settings
from netid.network.study import Study
from netid.network.unmeasured.background import factor_background
from netid.nodes.search import errors_and_precision, search_nodes, target_statistics
from netid.nodes.statistics import RecordStatistics
from netid.nodes.task import Hyperparameters, Selection
from netid.records import Record, as_record
from netid.terms.dictionary import Group
from netid.terms.lags import Lags
from netid.terms.level import SPURIOUS, Level
from netid.terms.prediction import Prediction
from netid.terms.term import Role, Term

_SETTINGS = {each.name for each in fields(Settings) if each.name in QUESTION_SETTINGS}
_KNOWLEDGE, _WORK = ("inputs", "forbid", "require", "allow"), ("jobs", "progress")
_ROWS_PER_COLUMN = 3  # with fewer, the terms that are not tested keep the shape that the search gave them
_TILT = 1.5  # a higher power gains little at lag 1, and loses the test's lead at later lags
_FREE_LAGS = 2  # of such a term, which can still change


def record_and_options(data: Any, options: Mapping[str, Any], question: str) -> tuple[Record, dict[str, Any]]:
    """The rows to study and the options to study them with. A network brings both, with its known pairs."""
    known = sorted({*_SETTINGS, *_KNOWLEDGE, *_WORK})
    if foreign := sorted(options.keys() - set(known)):
        raise InputError(f"{question} has no option {foreign[0]!r}. It takes {', '.join(known)}.")
    saved = isinstance(data, str | PurePath) and str(data).lower().endswith(".npz")
    if saved or (isinstance(data, Network) and data.record is None):
        raise InputError(f"{question} tests on the rows, and a saved model holds none. Give it the record.")
    if isinstance(data, Network):
        if data.settings.volatility:
            raise InputError(f"{question} tests links in the level, not in volatility. Give it the record.")
        fitted = {name: getattr(data.settings, name) for name in _SETTINGS}
        if not options.keys() & _KNOWLEDGE:
            names = labels(data.channels)
            pairs = {"forbid": data.ruled_out, "require": data.required}
            fitted |= {key: pd.DataFrame(m, names, names) for key, m in pairs.items() if m is not None}
        return as_record(data.record), fitted | dict(options)
    return as_record(data), dict(options)


def settings_of(options: Mapping[str, Any]) -> Settings:
    return Settings(**{name: options[name] for name in _SETTINGS & options.keys()})


def study_of(record: Record, options: Mapping[str, Any]) -> AbstractContextManager[Study]:
    known = candidates(record.frame.columns, *map(options.get, _KNOWLEDGE))
    return studied(record, settings_of(options), known, options.get("jobs"), options.get("progress"))


@dataclass(frozen=True, eq=False)
class Trial:
    """One target's regression on the terms that are given, and then on those that are tested."""

    statistics: RecordStatistics
    terms: Sequence[Term]
    basis: np.ndarray
    """From the terms' columns and the response to the columns that are fitted and the response."""
    given: int
    """The number of fitted columns that are not tested."""
    priors: Sequence[Prior]

    @classmethod
    def of(
        cls,
        hyper: Hyperparameters,
        statistics: RecordStatistics,
        model: Mapping[Term, np.ndarray],
        tested: Sequence[Group],
        rows: float,
    ) -> "Trial":
        """``model`` holds the given terms with their coefficients, and ``rows`` are those of one fit."""
        crowded = _ROWS_PER_COLUMN * sum(term.width for term in model) > rows
        blocks = [
            np.column_stack([np.eye(term.width, _FREE_LAGS), coef])
            if crowded and term.width > _FREE_LAGS + 1
            else np.eye(term.width)
            for term, coef in model.items()
        ]
        basis = block_diag(*blocks, np.eye(sum(group.width for group in tested) + 1))
        terms = [*model, *(term for group in tested for term in group.terms)]
        given = sum(block.shape[1] for block in blocks)
        return cls(statistics, terms, basis, given, _priors(hyper, statistics, tested))

    def gram(self, precision: np.ndarray) -> np.ndarray:
        return self.basis.T @ replace(self.statistics, precision=precision).gram(self.terms) @ self.basis

    def rows(self, precision: np.ndarray) -> float:
        """The degrees of freedom in the rows that have a precision."""
        return (
            self.statistics.rows * np.count_nonzero(precision) / np.count_nonzero(self.statistics.precision)
        )

    def addition(self, precision: np.ndarray | None = None) -> Addition:
        precision = self.statistics.precision if precision is None else precision
        return Addition.of(self.gram(precision), self.given, self.rows(precision), self.priors)

    def errors(self, coef: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """In all rows, with the constant that suits those that have a precision."""
        fitted = self.statistics.design(self.terms).outputs((self.basis[:-1, :-1] @ coef)[None])[0]
        errors = self.statistics.response - fitted
        return errors - np.average(errors, weights=precision)


def selection_of(study: Study, target: int) -> Selection:
    return study.selections[int(np.flatnonzero(study.targets == target)[0])]


def statistics_of(study: Study, hyper: Hyperparameters, target: int) -> RecordStatistics:
    """Under the study's row weights. The shocks that channels share stay in, as they do in a forecast."""
    _, precision = errors_and_precision(study.task, hyper, target, selection_of(study, target), None)
    return target_statistics(study.task, hyper, target, precision, None)


def offered(study: Study, sources: Sequence[int], target: int) -> list[Group]:
    """All terms by which these channels may act on a target, products with others too."""
    signals = replace(study.hyper.signals(study.task.prepared), proposed=_proposed(study, ()))
    dictionary = study.hyper.dictionary
    joint = [group for group in dictionary.joint(signals, target) if {*group.terms[0].sources} & {*sources}]
    return [dictionary.offer(signals, source, target) for source in sources] + joint


def given_the_rest(study: Study, sources: Sequence[int], target: int) -> Trial:
    """The sources, beside the best model that the search finds when it may not use them."""
    allowed, required = study.task.allowed.copy(), study.task.required.copy()
    allowed[sources, target] = required[sources, target] = False
    task, hyper = replace(study.task, allowed=allowed, required=required), _without(study, sources)
    (reduced,) = search_nodes(
        (task,), hyper, np.array([target]), [selection_of(study, target)], [None], [False]
    )
    statistics = statistics_of(study, hyper, target)
    tested = offered(study, sources, target)
    # What preparation took from a source may have left its error there, as the search allows for too.
    model = {
        term: np.ones(term.width)
        for group in hyper.dictionary.nuisances(statistics.signals, [target, *sources])
        for term in group.terms
        if term in selection_of(study, target).terms and term.role is Role.NUISANCE and term.width == 1
    } | dict(zip(reduced.terms, reduced.coef, strict=True))
    return Trial.of(_favouring_short_lags(hyper), statistics, model, tested, statistics.rows)


def _favouring_short_lags(hyper: Hyperparameters) -> Hyperparameters:
    """With each filter's prior divided by a power of its mean lag.

    A test of one pair looks for fainter links than the search does, and cannot afford as many lags for them.
    """
    packed, filters = hyper.dictionary.packed, hyper.dictionary.of_kind(Lags)
    power = np.add.reduceat(packed.basis**2, packed.bounds[:-1])
    tilted = filters * hyper.prior / (power @ np.arange(1, power.shape[1] + 1))[:, None].clip(1) ** _TILT
    return replace(
        hyper, prior=np.where(filters, tilted * (filters * hyper.prior).sum() / tilted.sum(), hyper.prior)
    )


def _without(study: Study, sources: Collection[int]) -> Hyperparameters:
    """The study's prior, with common factors and proposed terms that hold nothing of these channels."""
    background = replace(study.hyper.background, diffuse=None)
    if (factors := study.factors) is not None and len(background.factors):
        weights = factors.weights * ~np.isin(np.arange(len(factors.followers)), list(sources))
        others = replace(factors, weights=weights, series=weights @ factors.innovations)
        others = replace(others, series=others.series / (others.series.std(axis=1, keepdims=True) + 1e-30))
        background = replace(background, factors=factor_background(study.task.prepared, others).factors)
    return replace(study.hyper, background=background, proposed=_proposed(study, sources))


def _proposed(study: Study, without: Collection[int]) -> dict[int, list[Term]]:
    """Without predictions too: that of one channel holds the past of others."""
    return {
        target: [term for term in terms if not (isinstance(term, Prediction) or {*term.sources} & {*without})]
        for target, terms in study.hyper.proposed.items()
    }


def _priors(hyper: Hyperparameters, statistics: RecordStatistics, tested: Sequence[Group]) -> list[Prior]:
    """The study's shapes for each source alone, and for what several sources have in common."""
    dictionary, starts = hyper.dictionary, np.cumsum([0, *(group.width for group in tested)])
    # The level of one random walk seems to explain another far too often.
    chances = (hyper.prior * np.exp(-SPURIOUS * dictionary.of_kind(Level))).sum(axis=1)
    packed, priors = dictionary.packed, []
    channels = [group.source for group in tested if group.role is not Role.JOINT]
    series = statistics.signals.prepared.values[channels]
    loadings = np.linalg.eigh(series @ series.T)[1][:, -1]
    for shape, (_, width) in enumerate(dictionary.kernels):
        factor = packed.basis[packed.bounds[shape] : packed.bounds[shape + 1], :width].T
        alone = [
            Prior(chances[shape] / len(channels), factor, start + group.offsets[shape])
            for start, group in zip(starts, tested, strict=False)
            if group.offsets[shape] >= 0
        ]
        priors += alone
        if len(alone) == len(channels) > 1 and dictionary.of_kind(Lags)[shape, 0]:
            common = np.zeros((starts[-1], factor.shape[1]))
            for loading, each in zip(loadings, alone, strict=True):
                common[each.columns] = loading * factor
            priors.append(Prior(chances[shape], common))
    return priors
