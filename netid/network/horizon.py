"""How far back the data asks the search to look: a longer horizon for all, or a long delay for one pair."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netid.network.study import Study
from netid.nodes.task import Selection
from netid.preparation.persistence import own_innovations, quantile
from netid.terms.delayed import Delayed
from netid.terms.term import Role, longest_lag

_LONGEST_RESPONSE = 40  # lags; the cost of a search grows with their cube
_WORTH_DOUBLING = 0.02  # the fall in the logarithm of the residual variance that justifies a further doubling
_CLEAR_GAIN = 4.0  # nats that some target must gain, or the longer horizon only blurs the evidence
_TAIL = 0.7  # of the horizon: filters should have died out from here on
_TAIL_POWER = (0.001, 0.015)  # over the noise; the second under a diffuse background, whose stand-ins linger
_LOUDEST_TAIL = 0.03  # so that one node cannot decide for all
_CHANCE_TAIL = 0.6  # over the rows: the power that estimation errors alone leave in a tail
_DELAYS = (128, 500)  # how far delays are sought in the widest records, and in others
_DELAY_CELLS = 2e6  # pairs x delays, which the second limit must keep to
_BATCH = 32  # targets
_CLIP = 4.0  # deviations
_EVENTS = 3.0  # any two events are some delay apart
_BULK = (0.85, 1.5)  # a quantile of the sizes of a pair's cross-correlations, and its value for white noise


def extend_horizon(study: Study) -> bool:
    """Double the lags for as long as the filters have not died out and the last doubling paid."""
    start, most = study.horizon.lags, min(_LONGEST_RESPONSE, longest_lag(study.task.prepared.runs))
    while study.horizon.lags < most and _still_alive(study.selections):
        study.learn()
        earlier = study.horizon, study.hyper, study.selections
        study.look_back(replace(study.horizon, lags=min(2 * study.horizon.lags, most)))
        study.search(f"Searching {study.horizon.lags} lags")
        gains, rows = _gains(earlier[2], study.selections)
        if np.max(0.5 * rows * gains) < _CLEAR_GAIN + np.log(len(gains)):
            study.horizon, study.hyper, study.selections = earlier
            break
        if np.median(gains) < _WORTH_DOUBLING:
            break
    return study.horizon.lags > start


def _gains(earlier: Sequence[Selection], later: Sequence[Selection]) -> tuple[np.ndarray, np.ndarray]:
    """For each target, the fall in the logarithm of its residual variance, and the rows compared."""
    gains, rows = np.zeros((2, len(earlier)))
    for place, (before, after) in enumerate(zip(earlier, later, strict=True)):
        both = before.used & after.used
        squares = [np.sum(each.residuals[both] ** 2) + 1e-30 for each in (before, after)]
        gains[place], rows[place] = np.log(squares[0] / squares[1]), both.sum()
    return gains, rows


def _still_alive(selections: Sequence[Selection]) -> bool:
    """Whether the fitted filters, taken together, have not died out by the end of the horizon.

    A lone target's own past counts too; in a network that would mostly measure leftover slow movement.
    """
    powers, alone = [], len(selections) == 1
    for selection in selections:
        counted = [
            coef for term, coef in selection.filters if term.first == 1 and (term.role is Role.LINK or alone)
        ]
        tails = sum(np.sum(coef[int(_TAIL * len(coef)) :] ** 2) for coef in counted)
        powers.append(min(tails / (selection.noise**2 + 1e-30), _LOUDEST_TAIL))
    chance = _CHANCE_TAIL / max(1, *(selection.rows for selection in selections))
    return bool(np.mean(powers) > max(chance, _TAIL_POWER[selections[0].innovations is not None]))


def find_delays(study: Study, afresh: bool = False) -> bool:
    """Offer a window at each lag beyond the horizon where a source stands out in a target's residuals.

    Cross-correlations come from the spectra of blocks of rows: one product for each frequency.
    """
    prepared, lags, allowed = study.task.prepared, study.horizon.lags, study.task.allowed[:, study.targets]
    pairs, rows = max(int(allowed.sum()), 1), prepared.values.shape[1]
    reach = min(int(np.clip(_DELAY_CELLS / pairs, *_DELAYS)), longest_lag(prepared.runs))
    if reach <= lags:
        return False
    threshold, found = np.sqrt(2 * np.log(pairs * (reach - lags))) + 1, []
    sources = np.stack(
        [_spectra(own_innovations(x), reach, before=True) for x in prepared.values], axis=2
    ).conj()
    for start in range(0, len(study.targets), _BATCH):
        batch = study.selections[start : start + _BATCH]
        spectra = np.stack([_spectra(each.residuals, reach, before=False) for each in batch], axis=1)
        cross = np.abs(np.fft.irfft(spectra @ sources, axis=0)[lags + 1 : reach + 1])
        cross *= np.sqrt(rows) * allowed[:, start : start + _BATCH].T
        for place, source in np.argwhere(cross.max(axis=0) > threshold).tolist():
            pair = cross[:, place, source]
            lag, peak = (
                lags + 1 + int(pair.argmax()),
                pair.max() > threshold * quantile(pair, _BULK[0]) / _BULK[1],
            )
            products = batch[place].residuals[lag:] * own_innovations(prepared.values[source])[:-lag]
            if peak and products.sum() ** 2 > _EVENTS * (products @ products):  # no cycle, and no coincidence
                found.append((source, batch[place].target, lag))
    for target in {target for _, target, _ in found}:  # or a follower would stand in for a repeating target
        own = _spectra(own_innovations(prepared.values[target]), reach, before=False)
        echoes = np.abs(np.fft.irfft(np.sum(own * sources[:, :, target], axis=1))[lags + 1 : reach + 1])
        if echoes.max() * np.sqrt(rows) > threshold:
            found.append((target, target, lags + 1 + int(echoes.argmax())))
    return study.propose(
        "Searching long delays",
        [
            [Delayed.around(source, lag) for source, to, lag in found if to == target]
            for target in study.targets
        ],
        afresh,
    )


def _spectra(series: np.ndarray, reach: int, before: bool) -> np.ndarray:
    """Of blocks of rows, each after the block ``before`` it or after zeros, as (frequencies, blocks)."""
    clipped = np.clip(series / (series.std() + 1e-30), -_CLIP, _CLIP)
    blocks = np.zeros((-(-len(series) // reach) + 1, reach), np.float32)
    blocks.ravel()[reach : reach + len(series)] = clipped / (np.linalg.norm(clipped) + 1e-30)
    return np.fft.rfft(np.hstack([blocks[:-1] * before, blocks[1:]])).T
