"""One round of the search for a batch of targets: screen all sources, then decide on a short list."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.decide import decide
from netid.nodes.screen import Screen, rough_evidence
from netid.nodes.task import Finding, Round, Task
from netid.nodes.weights import MIN_ROWS, innovations, row_weights
from netid.preparation.prepare import Prepared

_FEWEST, _MOST = 3, 24  # sources on a short list, besides earlier parents
_FIRST_SCORE = 5e-4  # a row; in the first round on a long record, every indirect link would be hopeful
_HOPE = -3.5  # the rough log-odds that put a source on it
_ALL_COLUMNS, _THOROUGH_COLUMNS = 100, 520  # all sources are listed if they take no more columns than this
_OVERLAP = 30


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
    findings = []
    for place, (target, before) in enumerate(zip(targets.tolist(), earlier, strict=True)):
        least = _FIRST_SCORE * values.shape[1] if before is None and values.shape[1] > 10_000 else -np.inf
        required, width = task.required[:, target], this.dictionary.width
        listed = short_list(required, width, scores[place], before, this.share, this.thorough, least)
        rough, precision = rough_evidence(scores[place]).astype(np.float32), weights[place].astype(float)
        findings.append(decide(task, this, target, listed, rough, precision, before, shocks[place]))
    return findings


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
    least: float = -np.inf,
) -> np.ndarray:
    """The sources whose evidence is worked out exactly. A score of NaN rules a source out."""
    ranked = np.flatnonzero(~np.isnan(scores))
    ranked = ranked[np.argsort(-scores[ranked])]
    if len(scores) * width <= (_THOROUGH_COLUMNS if thorough or width <= 3 else _ALL_COLUMNS):
        return ranked
    kept, fewest = required.copy(), _FEWEST * (3 if thorough and width < 30 else 1)
    hopeful = np.count_nonzero(scores > max(_HOPE - np.log(share), least))
    kept[ranked[: max(fewest, min(hopeful, _MOST, 40 * _MOST // width))]] = True
    if before is not None:
        kept[before.members[before.members < len(kept)]] = True
        kept[before.listed[before.rivalry > -3]] = True  # those that could stand in for a member
    return ranked[kept[ranked]]
