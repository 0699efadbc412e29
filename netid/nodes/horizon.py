"""How many lags the data asks for."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.design import Design
from netid.nodes.examine import effective_rows, pose, row_weights
from netid.nodes.screen import Screen
from netid.nodes.task import Finding, Task
from netid.nodes.weights import MIN_ROWS
from netid.preparation.prepare import Prepared
from netid.regression.dictionary import dictionary
from netid.regression.search import search

_START = 10
LONGEST_RESPONSE = 40
_LONGEST_DELAY = 128


def longest(runs: Sequence[slice]) -> int:
    """A tenth of the length of the run that a typical row lies in."""
    lengths = np.sort([run.stop - run.start for run in runs])
    return max(int(lengths[np.searchsorted(np.cumsum(lengths), lengths.sum() / 2)]) // 10, 1)


def starting_lags(runs: Sequence[slice]) -> int:
    return min(_START, longest(runs))


def goes_on(shared: tuple[Task, Screen], lags: int, findings: Sequence[Finding]) -> list[bool]:
    """For each target, whether one of its filters has a tail between ``lags`` and twice as many."""
    task, words, answers = shared[0], dictionary(lags), []
    for finding in findings:
        target, values = finding.target, task.prepared.values
        sources = finding.members[finding.members < len(values)]
        weights = row_weights(task, target, 2 * lags, finding.residuals, finding) * (finding.residuals != 0)
        if np.count_nonzero(weights) < 5 * MIN_ROWS:
            answers.append(False)
            continue
        gram = Design([values[source] for source in sources], 2 * lags).gram(values[target], weights)
        odds = np.tile([np.inf, -np.log(2 * len(sources))], len(sources))
        rows = effective_rows(task.prepared, target, weights)
        atoms = search(pose(gram, rows, words, words.starting_prior(), odds, odds < 0))
        answers.append(bool(atoms.lambdas[1::2].any()))
    return answers


def longest_delay(prepared: Prepared, allowed: np.ndarray, lags: int, findings: Sequence[Finding]) -> int:
    """The longest lag beyond ``lags`` at which a source stands out in a target's residuals, or 0.

    Cross-correlations come from the spectra of blocks of rows: one product for each frequency.
    """
    reach = min(_LONGEST_DELAY, longest(prepared.runs))
    targets = np.array([finding.target for finding in findings])
    if reach <= lags or not allowed[:, targets].any():
        return 0
    threshold = np.sqrt(2 * np.log(allowed[:, targets].sum() * (reach - lags))) + 1
    sources = np.stack([_spectra(series, reach, before=True) for series in prepared.values], axis=2).conj()
    delay = 0
    for start in range(0, len(findings), 32):
        spectra = [
            _spectra(finding.residuals, reach, before=False) for finding in findings[start : start + 32]
        ]
        cross = np.fft.irfft(np.stack(spectra, axis=1) @ sources, axis=0)[lags + 1 : reach + 1]
        cross = np.abs(cross) * (
            np.sqrt(prepared.values.shape[1]) * allowed[:, targets[start : start + 32]].T
        )
        for pair in cross[:, cross.max(axis=0) > threshold].T:
            if pair.max() > threshold * np.median(pair) / 0.7:  # a peak, not a cycle or a drift
                delay = max(delay, lags + 1 + int(pair.argmax()))
    return delay


def _spectra(series: np.ndarray, reach: int, before: bool) -> np.ndarray:
    """Of blocks of ``reach`` rows, each after the block ``before`` it or after zeros: (frequencies, blocks)."""
    clipped = np.clip(series / (series.std() + 1e-30), -4, 4)
    blocks = np.zeros((-(-len(series) // reach) + 1, reach), np.float32)
    blocks.ravel()[reach : reach + len(series)] = clipped / (np.linalg.norm(clipped) + 1e-30)
    return np.fft.rfft(np.hstack([blocks[:-1] * before, blocks[1:]])).T
