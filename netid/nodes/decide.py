"""Which of the listed sources drive one target, on exact and weighted evidence."""

import numpy as np

from netid.nodes.consistency import inflation, temper
from netid.nodes.design import Design
from netid.nodes.task import Finding, Round, Task
from netid.nodes.weights import MIN_ROWS, effective_rows
from netid.preparation.prepare import Prepared
from netid.regression.greedy.dictionary import Dictionary, scales
from netid.regression.greedy.evidence import weigh
from netid.regression.greedy.ridge import Absorbed, absorb
from netid.regression.greedy.search import Problem, search, stack

_STRONG = 10.0  # the drop of a parent that a diffuse background is fitted beside
_TRUSTED = 2  # parents of a plain search that a diffuse background is first fitted beside
_ATOM_PRICE = 2.5  # nats, for naming a shape and a scale
_ANCHOR = 0.05  # the prior variance of a differenced target's pull toward its own level


def pose(
    gram: np.ndarray,
    rows: float,
    dictionary: Dictionary,
    prior: np.ndarray,
    odds: np.ndarray,
    links: np.ndarray,
    anchored: bool = False,
) -> Problem:
    """The regression of one target. Groups marked in ``links`` take ``prior``, the rest the starting one."""
    priors = np.log(np.array([dictionary.starting_prior(), prior])) - _level_price(dictionary, anchored)
    anchor = min(_ANCHOR, 1e4 * rows / gram[dictionary.width - 1, dictionary.width - 1]) if anchored else 0.0
    return Problem(gram, rows, dictionary.shapes, scales(rows), priors, links.astype(np.int64), odds, anchor)


def _level_price(dictionary: Dictionary, anchored: bool) -> np.ndarray:
    """Regressions of one random walk on the level of another look better than they are."""
    return 3.5 * anchored * dictionary.by_level


def decide(
    task: Task,
    this: Round,
    target: int,
    listed: np.ndarray,
    rough: np.ndarray,
    weights: np.ndarray,
    before: Finding | None,
    shock: np.ndarray | None,
) -> Finding:
    """Search among the ``listed`` channels and the background, and weigh the evidence for each channel."""
    prepared, background, channels = task.prepared, this.background, len(rough)
    tables = np.zeros((len(listed), *this.prior.shape), np.float32)
    if np.count_nonzero(weights) < MIN_ROWS:
        coef, residuals = np.zeros((1, this.dictionary.width)), np.zeros(len(weights), np.float32)
        return Finding(target, np.array([target]), coef, residuals, listed, tables, rough[listed], rough)

    sources = np.concatenate([[target], listed, channels + np.arange(len(background.factors))])
    design, links = _design(prepared, this, sources), (sources != target) & (sources < channels)
    series, diffuse = design.series[0], background.diffuse
    goal = series if shock is None else series - shock
    odds = np.full(len(sources), 0.0 if diffuse is None else np.inf)
    odds[links] = np.where(task.required[listed, target], np.inf, np.log(this.share / (1 - this.share)))
    odds[0] = np.inf
    gram, rows = design.gram(goal, weights, diffuse), effective_rows(prepared, target, weights)
    problem = pose(gram, rows, this.dictionary, this.prior, odds, links, target in prepared.levels)
    diffused = Absorbed(gram, np.zeros(0))
    if diffuse is not None:
        diffused = _beside_diffuse(
            problem, len(diffuse), background.ceiling, np.isin(sources, _trusted(before))
        )
        problem = problem._replace(gram=diffused.gram)
    atoms = search(problem)
    evidence = weigh(problem, atoms)

    # The first output is the whole prediction; the others are what each parent alone adds to it.
    members = np.flatnonzero(atoms.lambdas[:, 0])
    parents = members[:0] if task.raw else members[links[members]]
    sets, news = np.concatenate([evidence.coef[None], evidence.unique[parents]]), None
    outputs = design.subset(members).outputs(sets[:, members])
    if diffuse is not None:
        measured = members[sources[members] < channels]
        news = _centred(series - design.subset(measured).outputs(evidence.coef[None, measured])[0], weights)
        news = news.astype(np.float32)
        coef = -sets.reshape(len(sets), -1) @ diffused.coef[:, :-1].T
        coef[0] += diffused.coef[:, -1]
        outputs += coef.astype(np.float32) @ diffuse
    errors = _centred(goal - outputs[0], weights)
    tables[:] = evidence.tables[links] - _level_price(this.dictionary, problem.anchor > 0)
    factors = inflation(outputs[1:].astype(np.float32, copy=False), errors, weights)
    for parent, factor in zip(parents, factors, strict=True):
        tables[parent - 1] = temper(tables[parent - 1], factor)
    residuals = (errors if shock is None else errors + shock * (weights > 0)).astype(np.float32)
    column = len(problem.gram) - 1
    price = diffused.price + _ATOM_PRICE * np.count_nonzero(atoms.lambdas)
    return Finding(
        target=target,
        members=sources[members],
        coef=evidence.coef[members],
        residuals=residuals,
        listed=listed,
        tables=tables,
        rivalry=evidence.rivalry[links],
        rough=rough,
        cost=(evidence.objective + price) / rows - 0.5 * np.log(gram[column, column]),
        news=news,
        diffuse_lambda=diffused.size,
        diffuse_drop=diffused.drop,
    )


def _centred(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (errors - weights @ errors / weights.sum()) * (weights > 0)


def _trusted(before: Finding | None) -> np.ndarray:
    """The earlier parents that are too well supported to be part of the background."""
    if before is None:
        return np.zeros(0, np.int64)
    strong = before.listed[before.tables.max(axis=(1, 2), initial=0) > _STRONG]
    return np.intersect1d(before.parents[: _TRUSTED if before.news is None else None], strong)


def _design(prepared: Prepared, this: Round, sources: np.ndarray) -> Design:
    words, background = this.dictionary, this.background
    channels = dict(enumerate(sources[sources < len(prepared.values)].tolist()))
    levels = {
        place: prepared.levels[channel] for place, channel in channels.items() if channel in prepared.levels
    }
    news = {} if background.news is None else {p: background.news[c] for p, c in channels.items() if p}
    series = [prepared.values[channel] for channel in channels.values()] + list(background.factors)
    return Design(series, words.lags, words.level, levels, words.news, news)


def _beside_diffuse(problem: Problem, count: int, ceiling: float, trusted: np.ndarray) -> Absorbed:
    """Size the diffuse background by what the own past, the factors and the trusted sources leave."""
    odds = np.where(trusted, np.inf, np.where(problem.links == 1, -np.inf, problem.odds))
    atoms = search(problem._replace(gram=problem.gram[:-count, :-count].copy(), odds=odds))
    factors, owners, _ = stack(atoms, problem.shapes)
    return absorb(problem.gram, count, factors, owners, problem.rows, ceiling)
