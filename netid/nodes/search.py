"""One round of the search for a batch of targets: screen all sources, then select among a short list."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netid.nodes.precision import effective_rows, row_precision, unevenness
from netid.nodes.select import select_terms
from netid.nodes.shortlist import hopeful, needs_screening, overlapping, screened_evidence, short_list
from netid.nodes.statistics import RecordStatistics
from netid.nodes.task import Hyperparameters, Selection, Task
from netid.preparation.prepared import Prepared
from netid.preparation.standards import DECISIVE, MOST_ROWS, SLIGHT

_EVEN = SLIGHT  # precisions so near to 1 move the evidence for a borderline link by about half a nat
_REOPENING = 2.0  # nats more than put a source on a list; nearly every target has one that hopeful by chance


def search_nodes(
    shared: tuple[Task],
    hyper: Hyperparameters,
    targets: np.ndarray,
    earlier: Sequence[Selection | None],
    shocks: Sequence[np.ndarray | None],
    settled: Sequence[bool],
) -> list[Selection]:
    """``shocks`` holds, for each target, the part of its noise that the other channels' residuals show.

    A ``settled`` target keeps its earlier model, unless a new source is hopeful or its rows weigh unevenly.
    """
    (task,), rows = shared, shared[0].prepared.values.shape[1]
    jobs = list(zip(targets.tolist(), earlier, shocks, strict=True))
    precisions, weighted = np.zeros((2, len(targets), rows), np.float32)
    noises = np.zeros(len(targets))
    for place, job in enumerate(jobs):
        errors, precisions[place] = errors_and_precision(task, hyper, *job)
        weighted[place] = precisions[place] * errors
        noises[place] = weighted[place] @ errors / rows
        weighted[place] /= weighted[place].std() + 1e-30
    candidates = task.allowed[:, targets].T & overlapping(task.prepared, precisions > 0)
    scores = np.zeros(candidates.shape)
    if needs_screening(candidates):
        scores = hyper.dictionary.screen(hyper.signals(task.prepared), targets, weighted)
    scores[~candidates] = np.nan
    selections = []
    for (target, before, shock), precision, noise, score, stays in zip(
        jobs, precisions, noises, scores, settled, strict=True
    ):
        if stays and before and not _reopened(before, precision, score, hyper.share):
            selections.append(replace(before, screened=screened_evidence(score)))
            continue
        # In the first round on a long record, every indirect link would be hopeful.
        least = DECISIVE * rows / MOST_ROWS if before is None and 2 * rows > MOST_ROWS else -np.inf
        wanted = task.required[:, target].copy()
        wanted[[source for term in hyper.proposed.get(target, ()) for source in term.sources]] = True
        sources = np.append(target, short_list(hyper, wanted, score, before, least))
        statistics = target_statistics(task, hyper, target, precision.astype(float), shock)
        finest, largest = task.prepared.once(_variances)
        statistics = replace(
            statistics, resolution=min(noise, finest[sources].min()) / largest[sources].max()
        )
        selections.append(select_terms(task, hyper, statistics, sources, screened_evidence(score), before))
    return selections


def _reopened(before: Selection, precision: np.ndarray, scores: np.ndarray, share: float) -> bool:
    new = np.delete(hopeful(scores - _REOPENING, share), before.listed)
    return bool(new.any()) or before.unevenness + unevenness(precision) >= _EVEN


def _variances(prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
    """For each channel, the variance of its innovations, and the largest of any of its series."""
    largest = np.ones(len(prepared.values))
    largest[list(prepared.levels)] = [max(level.var(), 1) for level in prepared.levels.values()]
    return np.vecdot(prepared.innovations, prepared.innovations) / len(prepared.positions), largest


def errors_and_precision(
    task: Task, hyper: Hyperparameters, target: int, before: Selection | None, shock: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """What the latest model leaves of a target, or else its own past, and the precision of each row."""
    horizon, errors = hyper.dictionary.horizon, task.prepared.innovations[target]
    if before is not None:
        errors = np.where(before.used, before.residuals, errors)
    if shock is not None:
        errors = errors - shock
    reach = max([horizon.lags, *(term.first for term in hyper.proposed.get(target, ()))])
    return errors, row_precision(task, target, reach, errors, before)


def target_statistics(
    task: Task, hyper: Hyperparameters, target: int, precision: np.ndarray, shock: np.ndarray | None
) -> RecordStatistics:
    prepared = task.prepared
    response = prepared.values[target] if shock is None else prepared.values[target] - shock
    rows = effective_rows(prepared, target, precision)
    return RecordStatistics(hyper.signals(prepared), response, precision, rows)
