"""How many lags the data asks for."""

from collections.abc import Sequence

import numpy as np

from netid.nodes.task import Selection
from netid.preparation.persistence import quantile
from netid.preparation.prepared import Prepared
from netid.terms.term import Role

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
    lags: int,
    delay: int,
    prepared: Prepared,
    selections: Sequence[Selection],
    earlier: Sequence[Selection] | None,
) -> int:
    """The next horizon: past a long ``delay``, or doubled if filters go on and the last doubling paid."""
    doubled = min(2 * lags, _LONGEST_RESPONSE, longest(prepared.runs))
    if delay > lags:
        return delay + 2
    if doubled <= lags or (earlier is not None and _gain(earlier, selections) < 0.02):
        return lags
    return doubled if _still_alive(lags, selections) else lags


def _gain(earlier: Sequence[Selection], later: Sequence[Selection]) -> float:
    """The median fall in the logarithm of the residual variance."""
    gains = []
    for before, after in zip(earlier, later, strict=True):
        both = before.used & after.used
        gains.append(
            np.log(
                (np.sum(before.residuals[both] ** 2) + 1e-30) / (np.sum(after.residuals[both] ** 2) + 1e-30)
            )
        )
    return float(np.median(gains))


def _still_alive(lags: int, selections: Sequence[Selection]) -> bool:
    """Whether the fitted filters, taken together, have not died out by the end of the horizon.

    A lone target's own past counts too; in a network that would mostly measure leftover slow movement.
    """
    powers, rows = [], 1
    for selection in selections:
        rows = max(rows, selection.rows)
        counted = [coef for term, coef in selection.filters if term.role is Role.LINK or len(selections) == 1]
        tails = sum(np.sum(coef[int(0.7 * lags) :] ** 2) for coef in counted)
        powers.append(min(tails / (selection.noise**2 + 1e-30), 0.03))
    least = (
        0.001 if selections[0].innovations is None else 0.015
    )  # stand-ins for a background have long tails too
    return bool(np.mean(powers) > max(0.6 / rows, least))


def longest_delay(prepared: Prepared, allowed: np.ndarray, lags: int, selections: Sequence[Selection]) -> int:
    """The longest lag beyond ``lags`` at which a source stands out in a target's residuals, or 0.

    Cross-correlations come from the spectra of blocks of rows: one product for each frequency.
    """
    reach = min(_LONGEST_DELAY, longest(prepared.runs))
    targets = np.array([selection.target for selection in selections])
    if reach <= lags or not allowed[:, targets].any():
        return 0
    threshold = np.sqrt(2 * np.log(allowed[:, targets].sum() * (reach - lags))) + 1
    sources = np.stack([_spectra(series, reach, before=True) for series in prepared.values], axis=2).conj()
    delay = 0
    for start in range(0, len(selections), 32):
        spectra = [
            _spectra(selection.residuals, reach, before=False) for selection in selections[start : start + 32]
        ]
        cross = np.fft.irfft(np.stack(spectra, axis=1) @ sources, axis=0)[lags + 1 : reach + 1]
        cross = np.abs(cross) * (
            np.sqrt(prepared.values.shape[1]) * allowed[:, targets[start : start + 32]].T
        )
        for place, source in np.argwhere(cross.max(axis=0) > threshold):
            pair = cross[:, place, source]
            lag = lags + 1 + int(pair.argmax())
            if lag > delay and pair.max() > threshold * quantile(pair, 0.85) / 1.5:  # a peak, not a cycle
                products = selections[start + place].residuals[lag:] * prepared.values[source, :-lag]
                if abs(products.sum()) > threshold * np.linalg.norm(products):  # nor a few loud rows
                    delay = lag
    return delay


def _spectra(series: np.ndarray, reach: int, before: bool) -> np.ndarray:
    """Of blocks of rows, each after the block ``before`` it or after zeros, as (frequencies, blocks)."""
    clipped = np.clip(series / (series.std() + 1e-30), -4, 4)
    blocks = np.zeros((-(-len(series) // reach) + 1, reach), np.float32)
    blocks.ravel()[reach : reach + len(series)] = clipped / (np.linalg.norm(clipped) + 1e-30)
    return np.fft.rfft(np.hstack([blocks[:-1] * before, blocks[1:]])).T
