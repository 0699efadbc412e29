"""The final fit of one channel on its chosen parents."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from netid.nodes.checks.whiteness import CHECKED_LAGS, fitted_parameters, residual_autocorrelation
from netid.nodes.curves import Nonlinear, nonlinear_parts
from netid.nodes.instant import Instant
from netid.nodes.model import Diagnostics
from netid.nodes.precision import MIN_ROWS, effective_rows, row_precision, usable_rows
from netid.nodes.regression import Regression
from netid.nodes.statistics import RecordStatistics, Statistics
from netid.nodes.task import Selection, Task
from netid.preparation.prepared import Prepared
from netid.regression.greedy.refine import Estimate, Refined, estimate, refine
from netid.regression.greedy.search import search
from netid.regression.lags import Design
from netid.terms.curve import Curve
from netid.terms.delayed import Delayed
from netid.terms.dictionary import Dictionary
from netid.terms.factor import Factor
from netid.terms.lags import Lags
from netid.terms.level import Level
from netid.terms.present import Present
from netid.terms.product import Product
from netid.terms.term import Horizon, Role, Signals, Term

_LENT_LEVEL = 50.0  # the prior of a level that has already earned its place, over its starting one


@dataclass(frozen=True, eq=False)
class Fit:
    """A predictor of standardised series. An undifferenced source is on the scale of its changes."""

    sources: np.ndarray
    """The target, then its parents."""
    coef: np.ndarray
    """The filters, as (sources, lags)."""
    std: np.ndarray | None
    intercept: float = 0.0
    noise_variance: float = 1.0
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    details: dict[str, Any] = field(default_factory=dict)
    residuals: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """0 in the rows that were not used."""
    driver_sources: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """The channels that show first an unmeasured driver of the target."""
    driver_coef: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """Their filters."""
    curves: tuple[Nonlinear, ...] = ()
    spread: np.ndarray | None = None
    """See :attr:`NodeModel.spread`."""
    present: dict[int, tuple[float, float]] = field(default_factory=dict)
    """For a source whose present value is a term, its coefficient and the deviation of that."""
    instant: dict[int, Instant] = field(default_factory=dict)


def fit_parents(
    shared: tuple[Task],
    horizon: Horizon,
    undifferenced: Collection[int],
    selections: Sequence[Selection],
    parents: Sequence[np.ndarray],
    drivers: Sequence[np.ndarray],
) -> list[Fit]:
    """Refit targets on exactly these parents. Only the ``undifferenced`` channels lend their levels.

    ``drivers`` has, for each target, the sums of channels that it follows, as (drivers, channels).
    """
    (task,), fits = shared, []
    prepared = task.prepared
    signals = Signals(prepared, {channel: prepared.levels[channel] for channel in undifferenced})
    for selection, chosen, sums in zip(selections, parents, drivers, strict=True):
        target = selection.target
        precision = row_precision(task, target, horizon.lags, selection.residuals, selection) * selection.used
        if np.count_nonzero(precision) < MIN_ROWS:
            fits.append(without_past(prepared, target, horizon.lags))
            continue
        signals = replace(signals, proposed={target: _kept_proposals(selection, chosen)})
        dictionary = Dictionary.of(signals, horizon, nuisances=False)
        groups = [dictionary.offer(signals, source, target) for source in [target, *chosen.tolist()]]
        groups += dictionary.joint(signals, target)
        signals = replace(signals, factors=sums @ prepared.values if len(sums) else sums)
        groups += [dictionary.group([term]) for term in Present.nuisances(signals, horizon, [target])]
        groups += [dictionary.group([term]) for term in Factor.nuisances(signals, horizon, [target])]
        regression, rows = Regression(dictionary, groups), effective_rows(prepared, target, precision)
        statistics = RecordStatistics(signals, prepared.values[target], precision, rows)
        fit, posterior = filters(
            Settled.of(regression, statistics), statistics, prepared.names, undifferenced
        )
        residuals = statistics.response - statistics.design(regression.terms).outputs(posterior.coef[None])[0]
        own = slice(horizon.lags)
        fit = with_residuals(fit, residuals, precision, posterior.coef[own], posterior.covariance[own, own])
        parts = regression.by_term(posterior.coef)
        curves = tuple(nonlinear_parts(regression.terms, parts, prepared.values, fit.noise_variance + 1e-300))
        fit = replace(fit, curves=curves, intercept=fit.intercept + sum(each.offset for each in curves))
        if len(sums):
            taps = posterior.coef[-len(sums) * horizon.lags :].reshape(len(sums), -1)
            fit = replace(
                fit,
                driver_sources=np.flatnonzero(sums.any(axis=0)),
                driver_coef=sums[:, sums.any(axis=0)].T @ taps,
            )
        fits.append(_by_levels(prepared, fit, regression, posterior.coef, undifferenced))
    return fits


def _kept_proposals(selection: Selection, parents: np.ndarray) -> list[Term]:
    """The long delays, curves and products that earned a place, and whose sources are all edges."""
    sources = {selection.target, *parents.tolist()}
    return [
        term
        for term, coef in zip(selection.terms, selection.coef, strict=True)
        if coef.any() and sources.issuperset(term.sources)
        if isinstance(term, Delayed | Curve | Product)
    ]


class Settled(NamedTuple):
    """A regression whose groups are all in the model, with its refined prior."""

    regression: Regression
    refined: Refined

    @classmethod
    def of(cls, regression: Regression, statistics: Statistics) -> "Settled":
        dictionary, forced = regression.dictionary, np.full(len(regression.groups), np.inf)
        prior = dictionary.starting_prior * (1 + _LENT_LEVEL * dictionary.of_kind(Level))
        problem = regression.problem(
            statistics.gram(regression.terms), statistics.rows, forced, prior, loose=False
        )
        return cls(regression, refine(problem, dictionary.kernels, search(problem)))


def filters(
    settled: Settled, statistics: Statistics, names: Sequence[Any], undifferenced: Collection[int] = ()
) -> tuple[Fit, Estimate]:
    """A filter for each source from its terms, and how much of the target they explain."""
    (regression, refined), gram = settled, statistics.gram(settled.regression.terms)
    posterior = estimate(gram, regression.columns, statistics.rows, refined.prior)
    groups = [group for group in regression.groups if group.role in (Role.OWN, Role.LINK)]
    sources, bounds = [group.source for group in groups], regression.columns.tolist()
    length = max(term.lags[-1] for term in regression.terms) + 1
    shortest = regression.dictionary.horizon.lags + any(each in undifferenced for each in sources)
    coef = np.zeros((len(sources), length))
    spread = np.zeros((len(posterior.spread), *coef.shape))
    for place, group in enumerate(groups):
        own = slice(bounds[place], bounds[place + 1])
        to_filter = np.hstack([term.to_filter(length, group.source in undifferenced) for term in group.terms])
        coef[place] = to_filter @ posterior.coef[own]
        spread[:, place] = posterior.spread[:, own] @ to_filter.T
    reach = max(np.flatnonzero(coef.any(axis=0)).max(initial=0) + 1, shortest)
    coef, spread = coef[:, :reach], spread[:, :, :reach]
    atoms = [
        {
            "source": str(names[sources[group]]),
            "kernel": kernel.family,
            "rho": kernel.rho,
            "delay": kernel.delay,
            "lambda": float(size * posterior.noise),
        }
        for group, kernel, size in refined.atoms
        if group < len(groups)
    ]
    error = np.append(-posterior.coef, 1)
    left = error @ gram @ error
    diagnostics = _explained(gram, bounds[1] if len(bounds) > 2 else 0, left)
    std = np.linalg.norm(spread, axis=0)
    present = {
        group.source: (float(posterior.coef[column]), float(np.linalg.norm(posterior.spread[:, column])))
        for group, column in zip(regression.groups, bounds, strict=False)
        if isinstance(group.terms[0], Present)
    }
    fit = Fit(np.array(sources), coef, std, diagnostics=diagnostics, spread=spread, present=present)
    noise = max(left / (statistics.rows + 1), 0)
    return replace(fit, noise_variance=noise, details={"atoms": atoms}), posterior


def _by_levels(
    prepared: Prepared, fit: Fit, regression: Regression, coef: np.ndarray, undifferenced: Collection[int]
) -> Fit:
    """Restate the intercept and the target of a fit whose undifferenced sources entered by their changes."""
    drifts = {
        each: prepared.transforms[each].center / prepared.transforms[each].scale for each in undifferenced
    }
    intercept = fit.intercept + drifts.get(fit.sources[0], 0.0)
    for term, part in zip(regression.terms, regression.by_term(coef), strict=True):
        if term.source in drifts and isinstance(term, Lags):
            intercept -= drifts[term.source] * part.sum()
    fit.coef[0, 0] += fit.sources[0] in drifts
    return replace(fit, intercept=intercept)


def fit_rival(shared: tuple[Task], lags: int, options: Mapping[str, Any], targets: np.ndarray) -> list[Fit]:
    """Fit targets by a method that chooses its own parents."""
    from netid.nodes import rivals

    (task,), fits = shared, []
    prepared = task.prepared
    for target in targets.tolist():
        sources = np.append(target, np.flatnonzero(task.allowed[:, target]))
        precision = row_precision(task, target, lags, prepared.innovations[target], None)
        if np.count_nonzero(precision) < MIN_ROWS:
            fits.append(without_past(prepared, target, lags))
            continue
        matrix = Design(list(prepared.values[sources]), lags).matrix().T
        found = rivals.fit(
            design=matrix, y=prepared.values[target], weights=precision, lags=lags, own=0, **options
        )
        kept = np.append(0, 1 + np.flatnonzero(found.coef[1:].any(axis=1)))
        std = None if found.std is None else found.std[kept]
        fit = given_filters(
            prepared, Fit(sources[kept], found.coef[kept], std, details=found.details), precision
        )
        if options["method"] == "pem":  # its long own filter has the parameters of an ARMA model
            parameters = 2.0 * int(found.details["order"])
            fit = replace(fit, diagnostics=replace(fit.diagnostics, own_parameters=parameters))
        fits.append(fit)
    return fits


def given_filters(prepared: Prepared, fit: Fit, precision: np.ndarray) -> Fit:
    """Complete a fit of which only the filters are known."""
    series, lags = [prepared.values[source] for source in fit.sources], fit.coef.shape[1]
    residuals = series[0] - Design(series, lags).outputs(fit.coef[None])[0]
    gram = Design(series[:1], min(lags, CHECKED_LAGS)).gram(series[0], precision)  # PEM has hundreds of lags
    left = precision @ residuals**2 - (precision @ residuals) ** 2 / precision.sum()
    diagnostics = _explained(gram, len(gram) - 1 if len(series) > 1 else 0, left)
    return with_residuals(replace(fit, diagnostics=diagnostics), residuals, precision, fit.coef[0], None)


def without_past(prepared: Prepared, target: int, lags: int) -> Fit:
    """The fit of a channel that was set aside, or has too few usable rows: its mean."""
    rows, series = usable_rows(prepared, target, 0), prepared.values[target]
    residuals = np.where(rows, series - series[rows].sum() / max(rows.sum(), 1), 0).astype(np.float32)
    return Fit(np.array([target]), np.zeros((1, lags)), np.zeros((1, lags)), residuals=residuals)


def with_residuals(
    fit: Fit, errors: np.ndarray, precision: np.ndarray, own: np.ndarray, own_covariance: np.ndarray | None
) -> Fit:
    """Add the intercept, the noise and the test of the residuals. ``own`` is the target's own filter."""
    used, rows = precision > 0, int(np.count_nonzero(precision))
    intercept = float(errors[used].mean())
    residuals = np.where(used, errors - intercept, 0)
    autocorrelation = residual_autocorrelation(residuals * np.sqrt(precision))
    parameters = fitted_parameters(own, own_covariance, autocorrelation, rows)
    return replace(
        fit,
        intercept=intercept,
        noise_variance=float(residuals @ residuals / rows),
        diagnostics=replace(
            fit.diagnostics, rows=rows, autocorrelation=autocorrelation, own_parameters=parameters
        ),
        residuals=residuals.astype(np.float32),
    )


def _explained(gram: np.ndarray, own_columns: int, left: float) -> Diagnostics:
    """From the sum of squares that the filters have ``left``. Without parents, ``own_columns`` is 0."""
    total, own = gram[-1, -1] + 1e-300, slice(own_columns)
    by_own = explained = float(np.clip(1 - left / total, 0, 1))
    if own_columns:
        ridge = 1e-9 * total * np.eye(own_columns)
        by_own = gram[-1, own] @ np.linalg.solve(gram[own, own] + ridge, gram[-1, own]) / total
    return Diagnostics(0, float(min(by_own, explained)), explained)
