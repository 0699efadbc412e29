"""How many lags the data asks for."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.task import Finding
from netid.preparation.persistence import quantile
from netid.preparation.prepare import Prepared

_START = 10
_LONGEST_RESPONSE = 40
_LONGEST_DELAY = 128


def longest(runs: Sequence[slice]) -> int:
    """A tenth of the length of the run that a typical row lies in."""
    lengths = np.sort([run.stop - run.start for run in runs])
    return max(int(lengths[np.searchsorted(np.cumsum(lengths), lengths.sum() / 2)]) // 10, 1)


def starting_lags(runs: Sequence[slice]) -> int:
    return min(_START, longest(runs))


def extend(
    lags: int, delay: int, prepared: Prepared, findings: Sequence[Finding], earlier: Sequence[Finding] | None
) -> int:
    """The next horizon: past a long ``delay``, or doubled if filters go on and the last doubling paid."""
    doubled = min(2 * lags, _LONGEST_RESPONSE, longest(prepared.runs))
    if delay > lags:
        return delay + 2
    if doubled <= lags or (earlier is not None and _gain(earlier, findings) < 0.02):
        return lags
    return doubled if _still_alive(lags, findings, len(prepared.values)) else lags


def _gain(earlier: Sequence[Finding], later: Sequence[Finding]) -> float:
    """The median fall in the logarithm of the residual variance."""
    gains = []
    for before, after in zip(earlier, later, strict=True):
        both = (before.residuals != 0) & (after.residuals != 0)
        gains.append(
            np.log(
                (np.sum(before.residuals[both] ** 2) + 1e-30) / (np.sum(after.residuals[both] ** 2) + 1e-30)
            )
        )
    return float(np.median(gains))


def _still_alive(lags: int, findings: Sequence[Finding], channels: int) -> bool:
    """Whether the fitted filters, taken together, have not died out by the end of the horizon.

    A lone target's own past counts too; in a network that would mostly measure leftover slow movement.
    """
    powers, rows = [], 1
    for finding in findings:
        rows = max(rows, int(np.count_nonzero(finding.residuals)))
        counted = (finding.members < channels) & ((finding.members != finding.target) | (len(findings) == 1))
        tails = finding.coef[counted, int(0.7 * lags) : lags]
        powers.append(min((tails**2).sum() / (finding.noise**2 + 1e-30), 0.03))
    least = 0.001 if findings[0].news is None else 0.015  # stand-ins for a background have long tails too
    return bool(np.mean(powers) > max(0.6 / rows, least))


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
        for place, source in np.argwhere(cross.max(axis=0) > threshold):
            pair = cross[:, place, source]
            lag = lags + 1 + int(pair.argmax())
            if lag > delay and pair.max() > threshold * quantile(pair, 0.85) / 1.5:  # a peak, not a cycle
                products = findings[start + place].residuals[lag:] * prepared.values[source, :-lag]
                if abs(products.sum()) > threshold * np.linalg.norm(products):  # nor a few loud rows
                    delay = lag
    return delay


def _spectra(series: np.ndarray, reach: int, before: bool) -> np.ndarray:
    """Of blocks of rows, each after the block ``before`` it or after zeros, as (frequencies, blocks)."""
    clipped = np.clip(series / (series.std() + 1e-30), -4, 4)
    blocks = np.zeros((-(-len(series) // reach) + 1, reach), np.float32)
    blocks.ravel()[reach : reach + len(series)] = clipped / (np.linalg.norm(clipped) + 1e-30)
    return np.fft.rfft(np.hstack([blocks[:-1] * before, blocks[1:]])).T
