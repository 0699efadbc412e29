"""One round of the search for a batch of targets: screen all sources, then select among a short list."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netid.nodes.consistency import inflation, temper
from netid.nodes.precision import MIN_ROWS, effective_rows, own_innovations, row_precision
from netid.nodes.regression import Regression
from netid.nodes.shortlist import needs_screening, overlapping, screened_evidence, short_list
from netid.nodes.statistics import RecordStatistics
from netid.nodes.task import Hyperparameters, Selection, Task
from netid.regression.greedy.diffuse import Integrated, integrate_out
from netid.regression.greedy.evidence import group_evidence
from netid.regression.greedy.search import Problem, search, stack
from netid.terms.term import Role

_LONG_RECORD = 10_000  # rows; in the first round on a longer one, every indirect link would be hopeful
_FIRST_SCORE = 5e-4  # a row, which a source then needs
_STRONG = 10.0  # the log likelihood ratio of a parent that a diffuse background is fitted beside
_TRUSTED = 2  # parents of a plain search that it is first fitted beside
_ATOM_PRICE = 2.5  # nats, for naming a shape and a scale


def search_nodes(
    shared: tuple[Task],
    hyper: Hyperparameters,
    targets: np.ndarray,
    earlier: Sequence[Selection | None],
    shocks: Sequence[np.ndarray | None],
) -> list[Selection]:
    """``shocks`` holds, for each target, the part of its noise that the other channels' residuals show."""
    (task,), lags = shared, hyper.dictionary.horizon.lags
    values, signals = task.prepared.values, hyper.background.signals(task.prepared)
    precisions = np.zeros((len(targets), values.shape[1]), np.float32)
    weighted = np.zeros_like(precisions)
    for place, (target, before, shock) in enumerate(zip(targets, earlier, shocks, strict=True)):
        common = 0 if shock is None else shock
        own = own_innovations(values[target]) - common
        precisions[place] = row_precision(task, target, lags, own, before)
        weighted[place] = precisions[place] * (own if before is None else before.residuals - common)
        weighted[place] /= weighted[place].std() + 1e-30
    candidates = task.allowed[:, targets].T & overlapping(task.prepared, precisions > 0)
    scores = np.zeros(candidates.shape)
    if needs_screening(candidates):
        scores = hyper.dictionary.screen(signals, targets, weighted)
    scores[~candidates] = np.nan
    selections = []
    for place, (target, before, shock) in enumerate(zip(targets.tolist(), earlier, shocks, strict=True)):
        least = (
            _FIRST_SCORE * values.shape[1] if before is None and values.shape[1] > _LONG_RECORD else -np.inf
        )
        listed = short_list(hyper, task.required[:, target], scores[place], before, least)
        precision = precisions[place].astype(float)
        response = values[target] if shock is None else values[target] - shock
        statistics = RecordStatistics(
            signals, response, precision, effective_rows(task.prepared, target, precision)
        )
        selections.append(
            select_terms(task, hyper, statistics, target, listed, screened_evidence(scores[place]), before)
        )
    return selections


def select_terms(
    task: Task,
    hyper: Hyperparameters,
    statistics: RecordStatistics,
    target: int,
    listed: np.ndarray,
    screened: np.ndarray,
    before: Selection | None,
) -> Selection:
    """Search among the ``listed`` channels and the background, and give the evidence for each channel."""
    dictionary, diffuse, used = hyper.dictionary, hyper.background.diffuse, statistics.precision > 0
    if np.count_nonzero(used) < MIN_ROWS:
        ratios, zeros = (
            np.zeros((len(listed), *hyper.prior.shape), np.float32),
            np.zeros(len(used), np.float32),
        )
        return Selection(target, (), (), listed, ratios, screened[listed], screened, zeros, zeros > 0)

    groups = [dictionary.offer(statistics.signals, source, target) for source in [target, *listed.tolist()]]
    regression = Regression(dictionary, groups + dictionary.nuisances(statistics.signals))
    odds = np.full(len(regression.groups), 0.0 if diffuse is None else np.inf)
    odds[regression.links] = np.where(task.required[listed, target], np.inf, hyper.odds)
    gram = statistics.gram(regression.terms, diffuse)
    problem, integrated = (
        regression.problem(gram, statistics.rows, odds, hyper.prior),
        Integrated(gram, np.zeros(0)),
    )
    if diffuse is not None:
        trusted = np.zeros(len(odds), bool)
        trusted[regression.links] = np.isin(listed, _trusted(before))
        integrated = _beside_diffuse(problem, len(diffuse), hyper.background.ceiling, trusted)
        problem = problem._replace(gram=integrated.gram)
    atoms = search(problem)
    evidence, members = group_evidence(problem, atoms), atoms.lambdas[:, 0] > 0
    selection = regression.selection(members, evidence, screened)

    # The first output is the whole prediction; the others are what each parent alone adds to it.
    parents = members & regression.links & (not task.raw)
    sets, innovations = np.concatenate([evidence.coef[None], evidence.unique[parents]]), None
    series, (model, columns) = task.prepared.values[target], regression.subset(members)
    outputs = statistics.design(model.terms).outputs(sets[:, columns])
    if diffuse is not None:
        measured, columns = regression.subset(
            members & [group.role is not Role.NUISANCE for group in regression.groups]
        )
        explained = statistics.design(measured.terms).outputs(evidence.coef[None, columns])[0]
        innovations = statistics.centred(series - explained).astype(np.float32)
        coef = -sets @ integrated.coef[:, :-1].T
        coef[0] += integrated.coef[:, -1]
        outputs += coef.astype(np.float32) @ diffuse
    errors = statistics.centred(statistics.response - outputs[0])
    factors = inflation(outputs[1:].astype(np.float32, copy=False), errors, statistics.precision)
    for place, factor in zip(np.flatnonzero(parents[regression.links]), factors, strict=True):
        selection.log_ratios[place] = temper(selection.log_ratios[place], factor)
    price, response = integrated.price + _ATOM_PRICE * np.count_nonzero(atoms.lambdas), regression.columns[-1]
    return replace(
        selection,
        residuals=(errors + (series - statistics.response) * used).astype(np.float32),
        used=used,
        cost=(evidence.objective + price) / statistics.rows - 0.5 * np.log(gram[response, response]),
        innovations=innovations,
        diffuse_lambda=integrated.size,
        diffuse_log_ratio=integrated.log_ratio,
    )


def _trusted(before: Selection | None) -> np.ndarray:
    """The earlier parents that are too well supported to be part of the background."""
    if before is None:
        return np.zeros(0, np.int64)
    strong = before.listed[before.log_ratios.max(axis=(1, 2), initial=0) > _STRONG]
    return np.intersect1d(before.parents[: _TRUSTED if before.innovations is None else None], strong)


def _beside_diffuse(problem: Problem, count: int, ceiling: float, trusted: np.ndarray) -> Integrated:
    """Size the diffuse background by what the own past, the factors and the trusted sources leave."""
    odds = np.where(trusted, np.inf, np.where(problem.links == 1, -np.inf, problem.odds))
    atoms = search(problem._replace(gram=problem.gram[:-count, :-count].copy(), odds=odds))
    prior = stack(atoms, problem.shapes, problem.offsets, problem.columns)
    return integrate_out(problem.gram, count, prior.loadings, problem.rows, ceiling)
