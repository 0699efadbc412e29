"""The terms of one target in a record, and the evidence for each source."""

from dataclasses import replace

import numpy as np

from netid.nodes.checks.discount import discount
from netid.nodes.precision import MIN_ROWS, unevenness
from netid.nodes.regression import Regression
from netid.nodes.statistics import RecordStatistics
from netid.nodes.task import Hyperparameters, Selection, Task
from netid.preparation.standards import DECISIVE
from netid.regression.greedy.diffuse import Integrated, integrate_out
from netid.regression.greedy.evidence import Evidence
from netid.regression.greedy.search import Problem, search, stack
from netid.terms.factor import Factor
from netid.terms.level import SPURIOUS
from netid.terms.term import Role

_TRUSTED = 2  # parents of a plain search that a diffuse background is first fitted beside
_ATOM_PRICE = 2.5  # nats, for naming a shape and a scale


def select_terms(
    task: Task,
    hyper: Hyperparameters,
    statistics: RecordStatistics,
    sources: np.ndarray,
    screened: np.ndarray,
    before: Selection | None,
) -> Selection:
    """Search among the nuisances and the ``sources``, of which the first is the target."""
    dictionary, diffuse, used = hyper.dictionary, hyper.background.diffuse, statistics.precision > 0
    prepared, signals, target, listed = task.prepared, statistics.signals, int(sources[0]), sources[1:]
    if np.count_nonzero(used) < MIN_ROWS:
        ratios, zeros = (
            np.zeros((len(listed), *hyper.prior.shape), np.float32),
            np.zeros(len(used), np.float32),
        )
        return Selection(target, (), (), listed, ratios, screened[listed], screened, zeros, zeros > 0)

    groups = [dictionary.offer(signals, source, target) for source in sources.tolist()]
    groups += dictionary.joint(signals, target)
    regression = Regression(dictionary, groups + dictionary.nuisances(signals, sources.tolist()))
    firsts = [group.terms[0] for group in regression.groups]
    forced = [term.forced or (diffuse is not None and isinstance(term, Factor)) for term in firsts]
    odds = np.where(forced, np.inf, 0.0)
    spurious = SPURIOUS * (not task.raw and prepared.wandering[target]) * prepared.wandering[listed]
    odds[regression.joint] = hyper.joint_odds
    odds[regression.links] = np.where(task.required[listed, target], np.inf, hyper.odds - spurious)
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
    atoms, evidence = regression.solve(problem)
    members = atoms.lambdas[:, 0] > 0
    selection = regression.selection(problem, members, evidence, screened)

    # The first output is the whole prediction; the others are what each parent alone adds to it.
    parents, joint = members & regression.links, np.flatnonzero(members & regression.joint)
    sets = np.concatenate(
        [evidence.coef[None], evidence.unique[parents & (not task.raw)], evidence.unique[joint]]
    )
    (model, columns), series = regression.subset(members), prepared.values[target]
    outputs = statistics.design(model.terms).outputs(sets[:, columns])
    if diffuse is not None:
        coef = -sets @ integrated.coef[:, :-1].T
        coef[0] += integrated.coef[:, -1]
        outputs += coef.astype(np.float32) @ diffuse
    errors, shock = (
        statistics.centred(statistics.response - outputs[0]),
        (series - statistics.response) * used,
    )
    if not task.raw:
        _discount(
            selection,
            outputs[1 : len(outputs) - len(joint)],
            errors,
            statistics.precision,
            prepared.tied[target],
            shock,
            hyper,
        )
    for group, effect in zip(joint.tolist(), outputs[len(outputs) - len(joint) :], strict=True):
        worth = discount(effect, errors, statistics.precision, prepared.tied[target], 0.0)
        total = worth.applied(evidence.odds[group] - hyper.joint_odds) + hyper.joint_odds
        for source in set(regression.groups[group].terms[0].sources) - {target}:
            selection.joint[source] = selection.joint.get(source, 0.0) + float(np.logaddexp(0, total))
    selection.log_ratios[:] -= spurious[:, None, None]
    price, response = integrated.price + _ATOM_PRICE * np.count_nonzero(atoms.lambdas), regression.columns[-1]
    return replace(
        selection,
        residuals=(errors + shock).astype(np.float32),
        used=used,
        unevenness=unevenness(statistics.precision),
        cost=(evidence.objective + price) / statistics.rows - 0.5 * np.log(gram[response, response]),
        complexity=evidence.occam + price - hyper.odds * np.count_nonzero(parents),
        innovations=None
        if diffuse is None
        else _innovations(regression, members, evidence, statistics, series),
        diffuse_lambda=integrated.size,
        diffuse_log_ratio=integrated.log_ratio,
    )


def _discount(
    selection: Selection,
    effects: np.ndarray,
    errors: np.ndarray,
    precision: np.ndarray,
    tied: bool,
    shock: np.ndarray,
    hyper: Hyperparameters,
) -> None:
    """Lower each parent's evidence to what it is worth, and note why where it seemed certain."""
    removed = shock @ shock / np.count_nonzero(precision)
    for place, effect in zip(np.flatnonzero(selection.in_model), effects, strict=True):
        source, ratios = int(selection.listed[place]), selection.log_ratios[place]
        shared = 0.0 if hyper.reach is None else removed * hyper.reach[source] ** 2
        found = discount(effect.astype(np.float32, copy=False), errors, precision, tied, shared)
        if ratios.max() > DECISIVE and found.factor > 2:
            selection.discounted[source] = found.reason
        selection.log_ratios[place] = found.applied(ratios)
        selection.competition[place] /= found.factor


def _innovations(
    regression: Regression,
    members: np.ndarray,
    evidence: Evidence,
    statistics: RecordStatistics,
    series: np.ndarray,
) -> np.ndarray:
    """What the target's own past and its parents do not explain."""
    measured, columns = regression.subset(
        members & [group.role is not Role.NUISANCE for group in regression.groups]
    )
    explained = statistics.design(measured.terms).outputs(evidence.coef[None, columns])[0]
    return statistics.centred(series - explained).astype(np.float32)


def _trusted(before: Selection | None) -> np.ndarray:
    """The earlier parents that are too well supported to be part of the background."""
    if before is None:
        return np.zeros(0, np.int64)
    strong = before.listed[before.log_ratios.max(axis=(1, 2), initial=0) > DECISIVE]
    return np.intersect1d(before.parents[: _TRUSTED if before.innovations is None else None], strong)


def _beside_diffuse(problem: Problem, count: int, ceiling: float, trusted: np.ndarray) -> Integrated:
    """Size the diffuse background by what the own past, the nuisances and the trusted sources leave."""
    odds = np.where(trusted, np.inf, np.where(problem.links == 1, -np.inf, problem.odds))
    atoms = search(problem._replace(gram=problem.gram[:-count, :-count].copy(), odds=odds))
    prior = stack(atoms, problem.shapes, problem.offsets, problem.columns)
    return integrate_out(problem.gram, count, prior.loadings, problem.rows, ceiling)
