"""The final fit of one channel on its chosen parents, and its statement in the channels' own units."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netid.nodes.decide import pose
from netid.nodes.design import Design
from netid.nodes.model import Diagnostics, NodeModel
from netid.nodes.screen import Screen
from netid.nodes.task import Finding, Task
from netid.nodes.weights import MIN_ROWS, effective_rows, innovations, row_weights, usable_rows
from netid.nodes.whiteness import fitted_parameters
from netid.preparation.prepare import Prepared
from netid.preparation.transform import Transform
from netid.regression.greedy.dictionary import Dictionary
from netid.regression.greedy.refine import refine
from netid.regression.greedy.search import search

_CHECKED_LAGS = 20


@dataclass(frozen=True, eq=False)
class Fit:
    """A predictor of standardised series."""

    sources: np.ndarray
    """The target, then its parents."""
    coef: np.ndarray
    """As (sources, lags); with one more column, the coefficient of the level, if ``level``."""
    level: bool
    std: np.ndarray | None
    """Of the filters that the coefficients stand for, which are one lag longer if ``level``."""
    intercept: float
    residuals: np.ndarray
    """0 in the rows that were not used."""
    diagnostics: Diagnostics
    details: dict[str, Any]


def fit_parents(
    shared: tuple[Task, Screen],
    dictionary: Dictionary,
    stable: Collection[int],
    findings: Sequence[Finding],
    parents: Sequence[np.ndarray],
) -> list[Fit]:
    """Refit targets on exactly these parents. Only the ``stable`` channels lend their levels."""
    task, prepared, fits = shared[0], shared[0].prepared, []
    prior = dictionary.starting_prior()
    prior *= 1 + 50 * dictionary.by_level  # a level that is lent has already earned its place
    for finding, chosen in zip(findings, parents, strict=True):
        target, sources = finding.target, np.append(finding.target, chosen)
        weights = row_weights(task, target, dictionary.lags, finding.residuals, finding) * (
            finding.residuals != 0
        )
        if np.count_nonzero(weights) < MIN_ROWS:
            fits.append(without_past(prepared, target, dictionary.lags))
            continue
        levels = {place: prepared.levels[source] for place, source in enumerate(sources) if source in stable}
        design = Design(
            [prepared.values[source] for source in sources], dictionary.lags, dictionary.level, levels
        )
        gram, rows = design.gram(design.series[0], weights), effective_rows(prepared, target, weights)
        problem = pose(
            gram,
            rows,
            dictionary,
            prior,
            np.full(len(sources), np.inf),
            np.isin(sources, list(stable)),
            0 in levels,
        )
        refined = refine(gram, rows, dictionary, search(problem))
        maps = [_to_filter(dictionary.lags, dictionary.level, source in stable) for source in sources]
        variances = [np.sum(m @ c * m, axis=1) for m, c in zip(maps, refined.covariance, strict=True)]
        atoms = refined.described([str(prepared.names[source]) for source in sources])
        std, own = np.sqrt(np.abs(variances)), refined.covariance[0]
        fits.append(conclude(design, gram, weights, sources, refined.coef, std, {"atoms": atoms}, own))
    return fits


def fit_rival(
    shared: tuple[Task, None], lags: int, options: dict[str, Any], targets: np.ndarray
) -> list[Fit]:
    """Fit targets by a method that chooses its own parents."""
    from netid.nodes import rivals

    task, fits = shared[0], []
    prepared = task.prepared
    for target in targets.tolist():
        sources = np.append(target, np.flatnonzero(task.allowed[:, target]))
        weights = row_weights(task, target, lags, innovations(prepared.values[target]), None)
        if np.count_nonzero(weights) < MIN_ROWS:
            fits.append(without_past(prepared, target, lags))
            continue
        series = [prepared.values[source] for source in sources]
        matrix = np.hstack([block for _, block in Design(series, lags).stretches()]).T
        found = rivals.fit(design=matrix, y=series[0], weights=weights, lags=lags, own=0, **options)
        kept = np.append(0, 1 + np.flatnonzero(found.coef[1:].any(axis=1)))
        design = Design([series[place] for place in kept], found.coef.shape[1])
        std = None if found.std is None else found.std[kept]
        fit = conclude(design, None, weights, sources[kept], found.coef[kept], std, found.details)
        if options["method"] == "pem":  # its long own filter has the parameters of an ARMA model
            parameters = 2.0 * int(found.details["order"])
            fit = replace(fit, diagnostics=replace(fit.diagnostics, own_parameters=parameters))
        fits.append(fit)
    return fits


def without_past(prepared: Prepared, target: int, lags: int) -> Fit:
    """The fit of a channel that was set aside, or is never measured twice running: its mean."""
    rows, series = usable_rows(prepared, target, 0), prepared.values[target]
    residuals = np.where(rows, series - series[rows].sum() / max(rows.sum(), 1), 0).astype(np.float32)
    zeros = np.zeros((1, lags))
    return Fit(np.array([target]), zeros, False, zeros, 0.0, residuals, Diagnostics(), {})


def conclude(
    design: Design,
    gram: np.ndarray | None,
    weights: np.ndarray,
    sources: np.ndarray,
    coef: np.ndarray,
    std: np.ndarray | None,
    details: dict[str, Any],
    own_covariance: np.ndarray | None = None,
) -> Fit:
    """Add to a set of filters their intercept, residuals and diagnostics."""
    target, rows = design.series[0], int(np.count_nonzero(weights))
    residuals = target - design.outputs(coef[None])[0]
    intercept = float(residuals[weights > 0].mean())
    residuals = np.where(weights > 0, residuals - intercept, 0)
    scaled = residuals * np.sqrt(weights)
    correlation = np.correlate(np.append(scaled, np.zeros(min(_CHECKED_LAGS, len(scaled) // 4))), scaled)
    autocorrelation = correlation[1:] / (correlation[0] + 1e-300)
    if gram is None:  # PEM's filters can have hundreds of lags, too many for a Gram matrix of them all
        gram = Design([target], min(design.lags, _CHECKED_LAGS)).gram(target, weights)
    left = correlation[0] - (weights @ residuals) ** 2 / weights.sum()
    diagnostics = replace(
        diagnose(gram, coef, rows, left),
        autocorrelation=autocorrelation,
        own_parameters=fitted_parameters(coef[0, : design.lags], own_covariance, autocorrelation, rows),
    )
    return Fit(
        sources, coef, design.level, std, intercept, residuals.astype(np.float32), diagnostics, details
    )


def diagnose(gram: np.ndarray, coef: np.ndarray, rows: int, left: float) -> Diagnostics:
    """How much of the target the filters explain, given the sum of squares that they have ``left``."""
    width, total = min(coef.shape[1], len(gram) - 1), gram[-1, -1] + 1e-300
    by_own = explained = float(np.clip(1 - left / total, 0, 1))
    if len(coef) > 1:
        own = gram[:width, :width] + 1e-9 * total * np.eye(width)
        by_own = gram[-1, :width] @ np.linalg.solve(own, gram[-1, :width]) / total
    return Diagnostics(rows, float(min(by_own, explained)), explained)


def _to_filter(lags: int, level: bool, stable: bool) -> np.ndarray:
    """The map from a group's coefficients to the filter of its series: its level, if it is ``stable``."""
    matrix = np.diag([1.0] * lags + [0.0] * level)
    if stable:
        matrix -= np.eye(lags + 1, k=-1)
        matrix[0, lags] = 1
    return matrix


def final_transforms(prepared: Prepared, stable: Collection[int]) -> tuple[Transform, ...]:
    """The transforms of the result: a channel whose links run through its level is not differenced."""
    transforms = list(prepared.transforms)
    for channel in stable:
        scale = transforms[channel].scale * float(prepared.levels[channel].std())
        center = prepared.level_centers[channel]
        transforms[channel] = replace(
            transforms[channel], differenced=False, center=center, scale=scale, memory=0.9999
        )
    return tuple(transforms)


def node_model(
    prepared: Prepared, transforms: Sequence[Transform], fit: Fit, evidence: np.ndarray | None, step: Any
) -> NodeModel:
    """A fit in the units of the prepared series. ``evidence`` has the log-odds of every channel."""
    searched = [prepared.transforms[source] for source in fit.sources]
    final = tuple(transforms[source] for source in fit.sources)
    units = searched[0].scale / np.array([[transform.scale] for transform in searched])
    coef, intercept, lags = fit.coef * units, fit.intercept * searched[0].scale, fit.coef.shape[1] - fit.level
    stable = [
        before.differenced and not after.differenced for before, after in zip(searched, final, strict=True)
    ]
    for place in np.flatnonzero(stable):
        intercept -= searched[place].center * coef[place, :lags].sum()
        coef[place] = _to_filter(lags, True, True) @ coef[place] if fit.level else coef[place]
    diagnostics = fit.diagnostics
    if stable[0]:
        coef[0, 0] += 1
        intercept += searched[0].center
        share = (searched[0].scale / final[0].scale) ** 2
        diagnostics = replace(
            diagnostics,
            explained=1 - share * (1 - diagnostics.explained),
            explained_by_own_past=1 - share * (1 - diagnostics.explained_by_own_past),
        )
    length = lags + (fit.level and any(stable))
    noise = np.square(fit.residuals, dtype=float).sum() / diagnostics.rows if diagnostics.rows else 1.0
    return NodeModel(
        name=prepared.names[fit.sources[0]],
        channels=prepared.names,
        sources=tuple(prepared.names[source] for source in fit.sources),
        coef=coef[:, :length],
        std=None if fit.std is None else (fit.std * units)[:, :length],
        intercept=float(intercept),
        noise_variance=0.0 if final[0].set_aside else float(noise * searched[0].scale ** 2),
        weights=np.full(len(fit.sources), np.nan),  # see netid.network.weights
        evidence=None if evidence is None else evidence[fit.sources],
        transforms=final,
        clock=prepared.clock,
        step=step,
        diagnostics=diagnostics,
        details=fit.details,
    )
