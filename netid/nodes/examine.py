"""One round of the search for a batch of targets: screen all sources, then decide on a short list."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.consistency import inflation, temper
from netid.nodes.design import Design
from netid.nodes.screen import Screen, rough_evidence
from netid.nodes.task import Finding, Round, Task
from netid.nodes.weights import MIN_ROWS, innovations, precisions, supported_rows, usable_rows
from netid.preparation.prepare import Prepared
from netid.regression.dictionary import Dictionary, scales
from netid.regression.evidence import weigh
from netid.regression.ridge import absorb
from netid.regression.search import Problem, search, stack

_FEWEST, _MOST = 3, 24  # sources on a short list, besides earlier parents
_HOPE = -3.5  # the rough log-odds that put a source on it
_ALL_COLUMNS, _THOROUGH_COLUMNS = 100, 900  # all sources are listed if they take no more columns than this
_OVERLAP = 30
_STRONG = 10.0  # the drop of a parent that a diffuse background is fitted beside
_TRUSTED = 2  # parents of a plain search that a diffuse background is first fitted beside
_ANCHOR = 0.05  # the prior variance of a differenced target's pull toward its own level


def examine(
    shared: tuple[Task, Screen],
    this: Round,
    targets: np.ndarray,
    earlier: Sequence[Finding | None],
    shocks: Sequence[np.ndarray | None],
) -> list[Finding]:
    """``shocks`` holds, for each target, the part of its noise that the other channels' residuals show."""
    task, screen = shared
    values, lags = task.prepared.values, this.dictionary.lags
    weights = np.zeros((len(targets), values.shape[1]), np.float32)
    weighted = np.zeros_like(weights)
    for place, (target, before, shock) in enumerate(zip(targets, earlier, shocks, strict=True)):
        own = innovations(values[target]) - (0 if shock is None else shock)
        weights[place] = row_weights(task, target, lags, own, before)
        weighted[place] = weights[place] * (
            own if before is None else before.residuals - (0 if shock is None else shock)
        )
        weighted[place] /= weighted[place].std() + 1e-30
    candidates = task.allowed[:, targets].T & _overlapping(task.prepared, weights)
    scores = np.zeros(candidates.shape)
    if candidates.sum(axis=1).max() > _FEWEST:
        scores = screen.scores(targets, weighted)
    scores[~candidates] = np.nan
    return [
        _decide(task, this, *job)
        for job in zip(targets.tolist(), weights, scores, earlier, shocks, strict=True)
    ]


def row_weights(
    task: Task, target: int, lags: int, residuals: np.ndarray, before: Finding | None
) -> np.ndarray:
    usable = usable_rows(task.prepared, target, lags, padded=before is not None and not task.raw)
    if task.raw or usable.sum() < MIN_ROWS:
        return usable.astype(np.float64)
    if before is not None and before.residuals.any():
        noise = np.sqrt((before.residuals**2).sum() / np.count_nonzero(before.residuals))
        usable = supported_rows(task.prepared, usable, before.members.tolist(), before.coef[:, :lags] / noise)
    return precisions(task.prepared, target, residuals, usable)


def effective_rows(prepared: Prepared, target: int, weights: np.ndarray) -> float:
    """The rows used, less the share that preparation spent on the target's baseline."""
    spent = min(prepared.fitted[target] / prepared.measured(target).sum(), 0.6)
    return float(np.count_nonzero(weights) * (1 - spent) - 1)


def pose(
    gram: np.ndarray,
    rows: float,
    dictionary: Dictionary,
    prior: np.ndarray,
    odds: np.ndarray,
    links: np.ndarray,
    anchored: bool = False,
) -> Problem:
    """The regression of one target. Groups marked in ``links`` take ``prior``, the others the starting one."""
    priors = np.log(np.array([dictionary.starting_prior(), prior])) - _level_price(dictionary, anchored)
    return Problem(
        gram, rows, dictionary.shapes, scales(rows), priors, links.astype(np.int64), odds, _ANCHOR * anchored
    )


def _level_price(dictionary: Dictionary, anchored: bool) -> np.ndarray:
    """Regressions of one random walk on the level of another look better than they are."""
    return 3.5 * anchored * dictionary.by_level


def _overlapping(prepared: Prepared, weights: np.ndarray) -> np.ndarray:
    """Whether each source was measured just before enough of each target's rows, as (targets, channels)."""
    used = weights > 0
    counts = np.repeat(used.sum(axis=1)[:, None], len(prepared.values), axis=1)
    if prepared.doubts:
        rows = used[:, 1:].astype(np.float32)
        for source in prepared.doubts:
            counts[:, source] = rows @ prepared.measured(source)[:-1].astype(np.float32)
    return counts >= max(min(_OVERLAP, weights.shape[1] // 4), MIN_ROWS)


def short_list(
    required: np.ndarray,
    width: int,
    scores: np.ndarray,
    before: Finding | None,
    share: float,
    thorough: bool = False,
) -> np.ndarray:
    """The sources whose evidence is worked out exactly. A score of NaN rules a source out."""
    ranked = np.flatnonzero(~np.isnan(scores))
    ranked = ranked[np.argsort(-scores[ranked])]
    if len(scores) * width <= (_THOROUGH_COLUMNS if thorough or width <= 3 else _ALL_COLUMNS):
        return ranked
    kept, fewest = required.copy(), _FEWEST * (3 if thorough else 1)
    hopeful = np.count_nonzero(scores > _HOPE - np.log(share))
    kept[ranked[: max(fewest, min(hopeful, _MOST, 40 * _MOST // width))]] = True
    if before is not None:
        kept[before.members[before.members < len(kept)]] = True
    return ranked[kept[ranked]]


def _decide(
    task: Task,
    this: Round,
    target: int,
    weights: np.ndarray,
    scores: np.ndarray,
    before: Finding | None,
    shock: np.ndarray | None,
) -> Finding:
    prepared, dictionary, channels = task.prepared, this.dictionary, len(scores)
    listed = short_list(task.required[:, target], dictionary.width, scores, before, this.share, this.thorough)
    weights = weights.astype(float)
    tables = np.zeros((len(listed), *this.prior.shape), np.float32)
    rough = rough_evidence(scores).astype(np.float32)
    if np.count_nonzero(weights) < MIN_ROWS:
        nothing = np.zeros((1, dictionary.width))
        return Finding(
            target,
            np.array([target]),
            nothing,
            np.zeros(len(weights), np.float32),
            listed,
            tables,
            rough[listed],
            rough,
        )

    background = this.background
    sources = np.concatenate([[target], listed, channels + np.arange(len(background.factors))])
    design = _design(prepared, this, sources)
    goal = design.series[0] if shock is None else design.series[0] - shock
    odds = np.where(task.required[listed, target], np.inf, np.log(this.share / (1 - this.share)))
    odds = np.concatenate(
        [[np.inf], odds, np.full(len(background.factors), 0 if background.diffuse is None else np.inf)]
    )
    rows, links = effective_rows(prepared, target, weights), (sources != target) & (sources < channels)
    gram = design.gram(goal, weights, background.diffuse)
    problem = pose(gram, rows, dictionary, this.prior, odds, links, target in prepared.levels)
    size, drop, mixing = 0.0, 0.0, None
    if background.diffuse is not None and before is not None:
        trusted = before.parents[: _TRUSTED if before.news is None else None]
        strong = before.listed[before.tables.max(axis=(1, 2), initial=0) > _STRONG]
        trusted = np.intersect1d(trusted, strong)
        problem, mixing, size, drop = _beside_diffuse(
            problem, len(background.diffuse), background.ceiling, links & np.isin(sources, trusted)
        )
    atoms = search(problem)
    evidence = weigh(problem, atoms)

    members = np.flatnonzero(atoms.lambdas[:, 0])
    parents = members[links[members]] if not task.raw else members[:0]
    sets, news = np.concatenate([evidence.coef[None], evidence.unique[parents]]), None
    outputs = design.subset(members).outputs(sets[:, members])
    if mixing is not None and background.diffuse is not None:
        own = members[sources[members] < channels]
        news = design.series[0] - design.subset(own).outputs(evidence.coef[None, own])[0]
        news = np.where(weights > 0, news - weights @ news / weights.sum(), 0).astype(np.float32)
        coef = -sets.reshape(len(sets), -1) @ mixing[:, :-1].T
        coef[0] += mixing[:, -1]
        outputs += coef @ background.diffuse
    residuals = goal - outputs[0]
    residuals -= weights @ residuals / weights.sum()
    tables[:] = evidence.tables[1 : 1 + len(listed)] - _level_price(dictionary, problem.anchor > 0)
    for parent, factor in zip(
        parents, inflation(outputs[1:].astype(np.float32, copy=False), residuals, weights), strict=True
    ):
        tables[parent - 1] = temper(tables[parent - 1], factor)
    residuals = np.where(weights > 0, residuals + (design.series[0] - goal), 0).astype(np.float32)
    rivalry, coef = evidence.rivalry[1 : 1 + len(listed)], evidence.coef[members]
    return Finding(
        target, sources[members], coef, residuals, listed, tables, rivalry, rough, news, size, drop
    )


def _design(prepared: Prepared, this: Round, sources: np.ndarray) -> Design:
    words, background = this.dictionary, this.background
    channels = dict(enumerate(sources[sources < len(prepared.values)].tolist()))
    levels = {
        place: prepared.levels[channel] for place, channel in channels.items() if channel in prepared.levels
    }
    news = {} if background.news is None else {p: background.news[c] for p, c in channels.items() if p}
    series = [prepared.values[channel] for channel in channels.values()] + list(background.factors)
    return Design(series, words.lags, words.level, levels, words.news, news)


def _beside_diffuse(
    problem: Problem, count: int, ceiling: float, trusted: np.ndarray
) -> tuple[Problem, np.ndarray, float, float]:
    """Size the diffuse background by what the own past, the factors and the trusted sources leave."""
    odds = np.where(trusted, np.inf, np.where(problem.links == 1, -np.inf, problem.odds))
    atoms = search(problem._replace(gram=problem.gram[:-count, :-count].copy(), odds=odds))
    factors, owners, _ = stack(atoms, problem.shapes)
    gram, mixing, size, drop = absorb(problem.gram, count, factors, owners, problem.rows, ceiling)
    return problem._replace(gram=gram), mixing, size, drop
