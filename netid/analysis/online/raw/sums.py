"""Discounted Gram sums of a stream, whose columns are every channel's lags, every channel, and a constant.

A row of age k weighs ``forgetting**k``, and nothing once it is two memory lengths old. Without that cut, a
strong link would outlive its end for ever longer as it is stronger, and so would a glitch.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from netid.analysis.online.raw.moments import Moments
from netid.errors import InputError
from netid.preparation.fill import fill
from netid.preparation.persistence import memory
from netid.regression.lags import Design

MAX_COLUMNS = 2000
_GAP_BYTES = 1 << 31
_CANCELLED = 1e-7  # a sum that falls to this share of its peak has lost too many digits


class _Chunk(NamedTuple):
    values: np.ndarray
    """As (channels, lags + rows): the rows, filled and less their offsets, after the lags that they need."""
    usable: np.ndarray
    """As (channels, rows): whether the row counts for each target."""
    first: int
    """How many rows came before it."""


class Sums:
    """The cost of a row, and the memory held, do not grow with the past."""

    def __init__(self, channels: int, lags: int, forgetting: float) -> None:
        if channels * lags > MAX_COLUMNS:
            raise InputError(
                f"A stream takes at most {MAX_COLUMNS:,} channels x lags, and this one has {channels:,} x "
                f"{lags}. Use fewer of either, or fit windows with netid.rolling."
            )
        self.lags, self.forgetting, self.rows = lags, forgetting, 0
        self.horizon = math.inf if forgetting == 1 else round(2 / (1 - forgetting))
        size = channels * (lags + 1) + 1
        self._total, self._peak = np.zeros((size, size)), np.zeros(size)
        self._missed: dict[int, np.ndarray] = {}  # for a target with gaps, the part of the total in them
        self._gaps = np.zeros(channels, np.int64)
        self._squares = np.zeros(channels)  # of each target's weights
        self._offsets = np.full(channels, np.nan)
        self._tail, self._measured, self._run = np.zeros((channels, lags)), np.zeros(channels, bool), 0
        self._kept: deque[_Chunk] = deque()

    def check_room(self, values: np.ndarray) -> None:
        """Refuse rows, as (channels, rows), whose gaps would take too much memory."""
        if len(values) * self._total.nbytes > _GAP_BYTES:
            missing = np.isnan(values)
            count = np.count_nonzero((missing & ~missing.all(axis=0)).any(axis=1) | (self._gaps > 0))
            if count * self._total.nbytes > _GAP_BYTES:
                raise InputError(
                    f"Gaps in {count} channels would take over 2 GB to follow, so these rows were not taken. "
                    "Use fewer channels or lags, or fill the gaps first."
                )

    def add(self, values: np.ndarray, new_run: bool) -> None:
        """Take in rows, as (channels, rows), with NaN where a value is missing."""
        chunk = self._chunk(values, new_run)
        count = chunk.usable.shape[1]
        self.rows += count
        if self.forgetting == 1:
            self._accumulate(chunk, 1)
            return
        for matrix in (self._total, self._peak, *self._missed.values()):
            matrix *= self.forgetting**count
        self._squares *= self.forgetting ** (2 * count)
        oldest = self.rows - int(self.horizon)
        if oldest >= chunk.first:
            self._kept = deque([self._split(chunk, oldest)[1]])
            self._recount()
            return
        self._kept.append(chunk)
        self._accumulate(chunk, 1)
        np.maximum(self._peak, self._total.diagonal(), out=self._peak)
        while self._kept[0].first < oldest:
            leaving, staying = self._split(self._kept.popleft(), oldest)
            self._accumulate(leaving, -1)
            if staying.usable.size:
                self._kept.appendleft(staying)
        if (self._total.diagonal() < _CANCELLED * self._peak).any():
            self._recount()

    def moments(self) -> Moments:
        return Moments(self._total, self._missed, self._squares, np.nan_to_num(self._offsets), self.lags)

    def _chunk(self, values: np.ndarray, new_run: bool) -> _Chunk:
        measured = ~np.isnan(values)
        for channel in np.flatnonzero(np.isnan(self._offsets) & measured.any(axis=1)).tolist():
            self._offsets[channel] = np.nanmedian(values[channel])
        filled = np.hstack([self._tail, values - self._offsets[:, None]])
        for channel in np.flatnonzero(~measured.all(axis=1)).tolist():
            series = filled[channel, self.lags - (not new_run) :]
            mean, decay = self._habit(channel, series[~np.isnan(series)])
            series[:] = mean + fill(series - mean, decay)[0]
        usable = measured & np.hstack([self._measured[:, None], measured[:, :-1]])
        self._run *= not new_run
        usable[:, : max(self.lags - self._run, 0)] = False
        self._run += values.shape[1]
        self._tail, self._measured = filled[:, -self.lags :].copy(), measured[:, -1].copy()
        return _Chunk(filled, usable, self.rows)

    def _habit(self, channel: int, known: np.ndarray) -> tuple[float, float]:
        """A channel's mean and lag-one autocorrelation: from the sums, unless the new rows are more."""
        total, now = self._total, len(self._offsets) * self.lags + channel
        if total[-1, -1] <= max(len(known), 1):
            return (float(known.mean()), memory(known - known.mean())) if len(known) else (0.0, 0.0)
        mean, square, product = total[now, [-1, now, channel * self.lags]] / total[-1, -1]
        return mean, float(np.clip((product - mean**2) / max(square - mean**2, 1e-300), 0, 0.9999))

    def _split(self, chunk: _Chunk, row: int) -> tuple[_Chunk, _Chunk]:
        cut = min(row - chunk.first, chunk.usable.shape[1])
        return (
            _Chunk(chunk.values[:, : cut + self.lags], chunk.usable[:, :cut], chunk.first),
            _Chunk(chunk.values[:, cut:], chunk.usable[:, cut:], chunk.first + cut),
        )

    def _recount(self) -> None:
        self._total[:] = self._squares[:] = self._gaps[:] = 0
        self._missed.clear()
        for chunk in self._kept:
            self._accumulate(chunk, 1)
        self._peak = self._total.diagonal().copy()

    def _accumulate(self, chunk: _Chunk, sign: int) -> None:
        """Add or take away a chunk's rows, at the weights of their present ages."""
        channels, count = chunk.usable.shape
        used = chunk.usable.any(axis=0)
        weights = used * self.forgetting ** (self.rows - chunk.first - 1.0 - np.arange(count))
        self._squares += sign * (chunk.usable @ weights**2)
        gaps = used & ~chunk.usable
        self._gaps += sign * gaps.sum(axis=1)
        gappy, roots = np.flatnonzero(gaps.any(axis=1)).tolist(), np.sqrt(weights)
        combine = np.add if sign > 0 else np.subtract
        for rows, block in Design(list(chunk.values), self.lags).stretches(spare=channels + 1):
            block[-1 - channels : -1], block[-1] = chunk.values[:, rows], 1
            part = slice(max(rows.start - self.lags, 0), rows.stop - self.lags)
            block = block[:, max(self.lags - rows.start, 0) :] * roots[part]
            combine(self._total, block @ block.T, out=self._total)
            for target in gappy:
                lost = block[:, gaps[target, part]]
                self._missed[target] = combine(self._missed.get(target, 0), lost @ lost.T)
        for target in gappy:
            if not self._gaps[target]:
                del self._missed[target]
