"""A video as a network of pixels, each of which may be driven by those within a radius."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.network.api import infer
from netid.network.result import Network
from netid.network.settings import whole_number
from netid.notebook import html_view
from netid.records import Record, as_record

MAX_PIXELS = 6400  # a network keeps several matrices of pixels x pixels


@dataclass(frozen=True, eq=False, repr=False)
class Video:
    """The result of `video`. Offsets and flows are (down, right), and a pixel is a block of the input's."""

    network: Network
    """Its channels are the pixels row by row: "r0c0", "r0c1" and so on."""
    frames: np.ndarray
    """As they were fitted: grey, and averaged over blocks."""
    block: int
    sources: tuple[Path, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.frames.shape[1:]

    @cached_property
    def pixels(self) -> pd.DataFrame:
        """By pixel: row, column, flow, strongest parent, and the share of its variance that is predicted."""
        rows, columns = np.indices(self.shape).reshape(2, -1)
        nodes, upstream = self.network.nodes.values(), self.upstream.reshape(-1, 2)
        parents = np.array(self.network.channels)[np.arange(len(rows)) + upstream @ [self.shape[1], 1]]
        table = {
            "row": rows,
            "column": columns,
            "down": self.flow[..., 0].ravel(),
            "right": self.flow[..., 1].ravel(),
            "parent": pd.Series(parents).where(upstream.any(axis=1)).to_numpy(),
            "explained": [node.diagnostics.explained for node in nodes],
        }
        return pd.DataFrame(table, pd.Index(self.network.channels, name="pixel"))

    @cached_property
    def upstream(self) -> np.ndarray:
        """The offset from each pixel to its strongest parent, as (rows, columns, 2); 0 if it has none.

        That is the parent whose last frame is most like the pixel's present one. An edge's weight says what
        a parent adds to the others, which in a blurred picture is least for the one in their midst.
        """
        series = np.nan_to_num(self.frames - self._mean).transpose(1, 2, 0).copy()
        series /= np.linalg.norm(series, axis=2, keepdims=True) + 1e-300
        offsets = np.zeros((*self.shape, 2), int)
        for place, around in zip(np.ndindex(self.shape), self._offsets, strict=True):
            if len(around) > 1:
                likeness = series[tuple((around[1:] + place).T)][:, :-1] @ series[place][1:]
                offsets[place] = around[1 + likeness.argmax()]
        return offsets

    @cached_property
    def flow(self) -> np.ndarray:
        """Pixels a frame, as (rows, columns, 2): the mean step over the mean delay of the positive taps.

        The pixel's own past counts as a step of 0, so motion slower than a pixel a frame is seen too.
        """
        flow = np.zeros((len(self.network), 2))
        for row, node, around in zip(flow, self.network.nodes.values(), self._offsets, strict=True):
            taps = node.coef.clip(0)
            if delay := taps.sum(axis=0) @ np.arange(1, node.lags + 1):
                row -= taps.sum(axis=1) @ around / delay
        return flow.reshape(*self.shape, 2)

    def predict(self, frames: Any) -> np.ndarray:
        """Predict each frame from those before it.

        Returns
        -------
        numpy.ndarray
            The predicted frames. The first ones are NaN, since they lack a history.
        """
        return self._predict(self._matching(frames))

    def next_frame(self, frames: Any = None) -> np.ndarray:
        """Predict the frame that follows the last of these, or of those that were fitted.

        Returns
        -------
        numpy.ndarray
            One frame, as (rows, columns).
        """
        values = self.frames if frames is None else self._matching(frames)
        if not np.isfinite(frame := self._predict(np.concatenate([values, values[-1:]]))[-1]).all():
            raise InputError(f"{len(values)} frames are too few to predict from; give more.")
        return frame

    def summary(self) -> str:
        """Describe the result in words.

        Returns
        -------
        str
            The size of the network, its typical flow, and how much of the picture it predicts.
        """
        down, right = np.median(self.flow, axis=(0, 1))
        unit = "pixels" if self.block == 1 else f"blocks of {self.block} x {self.block} pixels"
        moving = self.pixels["parent"].notna().mean()
        return (
            f"{len(self.network.edges):,} edges among {self.shape[0]} x {self.shape[1]} {unit} "
            f"({self.network.rows:,} frames); {moving:.0%} of them have a parent.\n"
            f"Median flow in {unit} a frame: {abs(right):.2f} {'left' if right < 0 else 'right'}, "
            f"{abs(down):.2f} {'up' if down < 0 else 'down'}.\n"
            f"The past predicts {self.pixels['explained'].mean():.0%} of a pixel's variance, on average."
        )

    def __repr__(self) -> str:
        return f"<Video: {self.shape[0]} x {self.shape[1]} pixels, {len(self.network.edges)} edges>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.pixels, self.summary().splitlines())

    @cached_property
    def _offsets(self) -> list[np.ndarray]:
        """For each pixel, the offsets to its sources."""
        places = dict(zip(self.network.channels, np.indices(self.shape).reshape(2, -1).T, strict=True))
        return [np.array([places[s] for s in self.network[name].sources]) - places[name] for name in places]

    @cached_property
    def _mean(self) -> np.ndarray:
        return np.nansum(self.frames, axis=0) / np.maximum(np.isfinite(self.frames).sum(axis=0), 1)

    def _matching(self, frames: Any) -> np.ndarray:
        values = _grey_blocks(frames, self.block)
        if values.shape[1:] != self.shape:
            raise InputError(
                f"These frames make {values.shape[1:]} pixels, and the fitted ones {self.shape}."
            )
        return values

    def _predict(self, values: np.ndarray) -> np.ndarray:
        record = _record(values)
        series = [node.predict(record) for node in self.network.nodes.values()]
        predicted = np.stack(series, axis=1).reshape(values.shape)
        still = np.array([bool(t.set_aside) for t in self.network.transforms.values()]).reshape(self.shape)
        return predicted + np.where(still, self._mean, 0)


def video(
    frames: Any,
    radius: float = 1.5,
    *,
    block: int = 1,
    lags: int | None = 2,
    raw: bool = True,
    **options: Any,
) -> Video:
    """Find which pixels of a video drive which, and from that how the picture moves.

    Parameters
    ----------
    frames
        An array of (frames, rows, columns), or the path of a .npy file. A last axis of 3 or 4 is
        colour, and is averaged to grey without its alpha. NaN is a missing value.
    radius
        How far from a pixel its parents may lie. It should cover the motion from one frame to the next;
        1.5 takes the eight neighbours.
    block
        Squares of this many pixels a side are averaged into one.
    lags
        The longest delay, in frames.
    raw
        Only centre and scale each pixel's series.
    **options
        Options of ``infer``.

    Returns
    -------
    Video
        The network of pixels, their flow, and a predictor of the next frame.

    References
    ----------
    Chiuso, A. and Pillonetto, G. (2012). A Bayesian approach to sparse dynamic network identification.
    Automatica 48(8), 1553-1565.
    """
    block = whole_number("block", block, 1, 10_000)
    if not isinstance(radius, int | float | np.number) or not 1 <= float(radius) <= 10:
        raise InputError(f"radius must be from 1 to 10 pixels; got {radius!r}. For fast motion, use block.")
    if "allow" in options:
        raise InputError("In a video, radius decides which pairs are allowed. Use forbid to rule out more.")
    values = _grey_blocks(frames, block)
    record, shape = _record(values), values.shape[1:]
    names = record.frame.columns.to_numpy()
    network = infer(record, lags, raw=raw, allow=names[_neighbours(shape, float(radius))], **options)
    return Video(network, values, block, (Path(frames),) if isinstance(frames, str | os.PathLike) else ())


def _neighbours(shape: tuple[int, ...], radius: float) -> np.ndarray:
    """The numbers of all pairs of pixels within a radius, as (pairs, 2)."""
    reach = int(radius)
    numbers = np.pad(np.arange(shape[0] * shape[1]).reshape(shape), reach, constant_values=-1)
    around = np.lib.stride_tricks.sliding_window_view(numbers, (2 * reach + 1,) * 2)
    distance = np.hypot(*np.indices(around.shape[2:]) - reach)
    sources = around[:, :, (distance > 0) & (distance <= radius)].reshape(shape[0] * shape[1], -1)
    return np.column_stack([sources[sources >= 0], np.nonzero(sources >= 0)[0]])


def _record(values: np.ndarray) -> Record:
    names = [f"r{row}c{column}" for row, column in np.ndindex(values.shape[1:])]
    return as_record(pd.DataFrame(values.reshape(len(values), -1), columns=names))


def _grey_blocks(frames: Any, block: int) -> np.ndarray:
    """Frames as floats. Rows and columns that do not fill a block are left out."""
    array = _array(frames)
    if array.ndim == 3:
        array = array[..., None]
    if array.ndim != 4 or array.shape[3] not in (1, 3, 4) or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(
            "A video is an array of numbers of shape (frames, rows, columns), with perhaps a last axis of "
            f"3 or 4 colours; got {array.dtype} of shape {np.shape(_array(frames))}."
        )
    height, width = array.shape[1:3]
    rows, columns = height // block, width // block
    if not 2 <= rows * columns <= MAX_PIXELS:
        fitting = int(np.ceil(np.sqrt(height * width / MAX_PIXELS)))
        raise InputError(
            f"A video may have from 2 to {MAX_PIXELS:,} pixels, and frames of {height} x {width} make "
            f"{rows * columns:,} at block={block}. Use block={fitting}, or other frames."
        )
    squares = array[:, : rows * block, : columns * block, :3].reshape(
        len(array), rows, block, columns, block, -1
    )
    return squares.mean(axis=(2, 4, 5), dtype=float)


def _array(frames: Any) -> np.ndarray:
    is_path = isinstance(frames, str | os.PathLike)
    try:
        return np.lib.format.open_memmap(frames, "r") if is_path else np.asarray(frames)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"Cannot read {frames if is_path else 'the frames'} ({error}). Give one array of frames, "
            "or a .npy file of it as numpy.save writes."
        ) from error
