"""How far back the data asks the search to look: a longer horizon for all, or a long delay for one pair."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from scipy import fft

from netid.network.settings import MAX_LAGS
from netid.network.study import BATCH, Study
from netid.network.unmeasured.components import unit_rows
from netid.nodes.task import Selection
from netid.preparation.persistence import TYPICAL, agreement, quantile
from netid.preparation.standards import LIKELY, SLIGHT
from netid.terms.delayed import Delayed
from netid.terms.term import Role, longest_lag

_LONGEST_RESPONSE = 40  # lags; the cost of a search grows with their cube
_TAIL = 0.7  # of the horizon: filters should have died out from here on
_TAIL_POWER = (0.001, 0.015)  # over the noise; the second under a diffuse background, whose stand-ins linger
_LOUDEST_TAIL = 2 * _TAIL_POWER[1]  # so that one node cannot decide for all
_CHANCE_TAIL = 2 * (1 - _TAIL)  # over the rows: the power that estimation errors alone leave in a tail
_DELAYS = (128, MAX_LAGS)  # how far delays are sought in the widest records, and in others
_DELAY_CELLS = 2e6  # pairs x delays, which the second limit must keep to
_EVENTS = 3.0  # any two events are some delay apart
_WHITE_BULK = NormalDist().inv_cdf((1 + TYPICAL) / 2)  # the typical size of the cross-correlations of noise


def extend_horizon(study: Study) -> bool:
    """Double the lags for as long as the filters have not died out and the last doubling paid."""
    start, most = study.horizon.lags, min(_LONGEST_RESPONSE, longest_lag(study.task.prepared.runs))
    while study.horizon.lags < most and _still_alive(study.selections):
        earlier = study.horizon, study.hyper, study.selections
        study.look_back(replace(study.horizon, lags=min(2 * study.horizon.lags, most)))
        study.search(f"Searching {study.horizon.lags} lags")
        gains, rows = _gains(earlier[2], study.selections)
        if np.max(0.5 * rows * gains) < LIKELY + np.log(2 * len(gains)):
            study.horizon, study.hyper, study.selections = earlier  # more lags only blur the evidence
            break
        study.learn()
        if np.median(gains) < SLIGHT:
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


def find_delays(study: Study, places: Sequence[int], afresh: bool = False) -> None:
    """Offer a window at each lag beyond the horizon where a source stands out in these targets' residuals.

    Cross-correlations come from the spectra of blocks of rows: one product for each frequency.
    """
    prepared, lags, allowed = study.task.prepared, study.horizon.lags, study.task.allowed[:, study.targets]
    pairs, (_, rows), shocks = max(int(allowed.sum()), 1), prepared.values.shape, prepared.innovations
    reach = min(int(np.clip(_DELAY_CELLS / pairs, *_DELAYS)), longest_lag(prepared.runs))
    if reach <= lags:
        return
    threshold = np.sqrt(2 * np.log(pairs * (reach - lags))) + 1
    windows: list[list[Delayed]] = [[] for _ in study.targets]
    sources = np.ascontiguousarray(_spectra(shocks, reach, before=True).conj().T)
    for start in range(0, len(places), BATCH):
        batch = list(places[start : start + BATCH])
        residuals = np.array([study.selections[place].residuals for place in batch])
        spectra = np.ascontiguousarray(_spectra(residuals, reach, before=False).transpose(2, 0, 1))
        cross = np.abs(fft.irfft(spectra @ sources, 2 * reach, axis=0)[lags + 1 : reach + 1])
        cross *= np.float32(np.sqrt(rows))
        for row, source in np.argwhere((cross.max(axis=0) > threshold) & allowed[:, batch].T).tolist():
            pair = cross[:, row, source]
            lag = lags + 1 + int(pair.argmax())
            products = residuals[row, lag:] * shocks[source, :-lag]
            peak = pair.max() > threshold * quantile(pair, TYPICAL) / _WHITE_BULK
            if peak and agreement(products) ** 2 > _EVENTS:  # no cycle, and no coincidence
                windows[batch[row]].append(Delayed.around(source, lag))
    for target, found in zip(study.targets.tolist(), windows, strict=True):
        if found:  # or a follower would stand in for a target that repeats itself
            own = np.sum(_spectra(shocks[[target]], reach, before=False)[0].T * sources[:, :, target], axis=1)
            echoes = np.abs(fft.irfft(own)[lags + 1 : reach + 1])
            if echoes.max() * np.sqrt(rows) > threshold:
                found.append(Delayed.around(target, lags + 1 + int(echoes.argmax())))
    study.search("Searching long delays", study.propose(windows), afresh)


def _spectra(series: np.ndarray, reach: int, before: bool) -> np.ndarray:
    """Of blocks, each after the one ``before`` it or after zeros, as (series, blocks, frequencies)."""
    count, rows = series.shape
    blocks = np.zeros((count, -(-rows // reach) + 1, reach), np.float32)
    blocks.reshape(count, -1)[:, reach : reach + rows] = unit_rows(series)
    return fft.rfft(np.concatenate([blocks[:, :-1] * before, blocks[:, 1:]], axis=2))
