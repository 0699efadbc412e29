"""A graph for each window of a record."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.online import OnlineNetwork
from netid.analysis.spillovers import spillovers
from netid.errors import InputError
from netid.network import volatility
from netid.network.api import infer
from netid.network.parallel.workers import Progress
from netid.network.result import Network
from netid.network.settings import whole_number
from netid.notebook import html_view
from netid.records import Record, as_record, parse_step
from netid.wording import counted, when

_SHORTEST = 20
_MONTH = pd.Timedelta(days=365.25 / 12)
_MOST_WINDOWS = 10_000
_MOST_PAIRS = 100_000_000  # over all windows; each takes 17 bytes


@dataclass(frozen=True, eq=False, repr=False)
class Rolling:
    """The result of `rolling`."""

    windows: pd.DataFrame
    """By window: the times ``start`` and ``end`` of its first and last row, their numbers ``first_row`` and
    ``last_row``, its count of ``edges``, and a ``note`` if it could not be fitted."""
    networks: tuple[Network | None, ...]
    """The network of each window, or None for a window that could not be fitted."""
    record: Record
    stride: int

    @property
    def slots(self) -> np.ndarray:
        """Row numbers that give each window a span of its own: from the end of the one before to its end."""
        ends = self.windows["last_row"].to_numpy()
        return np.append(max(ends[0] - self.stride, 0), ends)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The edge tables one after another, each row led by its window, start and end."""
        tables = {number: network.edges for number, network in enumerate(self.networks) if network}
        table = pd.concat(tables, names=["window"]).reset_index("window")
        return self.windows[["start", "end"]].reset_index().merge(table, on="window")

    @cached_property
    def weights(self) -> pd.DataFrame:
        """A table of weights, with a row for each window and a column for each pair that is ever an edge.

        The strongest pair is first. A cell is 0 where the pair is no edge, and NaN where it was not judged.
        """
        places = {name: place for place, name in enumerate(self.record.frame.columns)}
        found = list(zip(self.edges["source"], self.edges["target"], strict=True))
        pairs = {pair: column for column, pair in enumerate(dict.fromkeys(found))}
        sources, targets = ([places[pair[end]] for pair in pairs] for end in (0, 1))
        values = np.full((len(self.networks), len(pairs)), np.nan)
        for row, network in zip(values, self.networks, strict=True):
            if network:
                row[network.judged[sources, targets]] = 0
        values[self.edges["window"], [pairs[pair] for pair in found]] = self.edges["weight"]
        columns = pd.MultiIndex.from_tuples(list(pairs), names=["source", "target"])
        table = pd.DataFrame(values, pd.Index(self.windows["end"]), columns)
        return table.iloc[:, np.argsort(-np.nansum(values, axis=0), kind="stable")]

    @cached_property
    def changes(self) -> pd.DataFrame:
        """By pair: the ``share`` of the windows that have it, the ends of the ``first`` and the ``last`` of
        them, and the ``range`` of its weight; the widest range first, among pairs that come or go."""
        weights = self.weights
        present, ends = weights.to_numpy() > 0, weights.index
        table = pd.DataFrame(
            {
                "share": present.sum(axis=0) / weights.count().to_numpy(),
                "first": ends[present.argmax(axis=0)],
                "last": ends[::-1][present[::-1].argmax(axis=0)],
                "range": np.nanmax(weights, axis=0) - np.nanmin(weights, axis=0),
            },
            weights.columns,
        )
        return table.iloc[np.lexsort([-table["range"], table["share"] == 1])]

    @cached_property
    def connectedness(self) -> pd.DataFrame:
        """By end of window, in per cent: the ``total`` spillover ten rows ahead, and the ``contemporaneous``
        part, which correlated shocks give without any edge. NaN for a window without a model."""
        values = np.full((len(self.networks), 2), np.nan)
        for row, network in zip(values, self.networks, strict=True):
            if network:
                with suppress(InputError):  # fewer than two of its channels have a model
                    found = spillovers(network)
                    row[:] = found.total, found.contemporaneous
        return pd.DataFrame(values, pd.Index(self.windows["end"]), ["total", "contemporaneous"])

    def summary(self, strongest: int = 10) -> str:
        """Describe the windows in words, with at most ``strongest`` edges.

        Returns
        -------
        str
            The windows, and the edges that come or go most clearly.
        """
        fitted = self.windows[self.windows["note"] == ""]
        changing = self.changes[self.changes["share"] < 1]
        lines = [
            f"{counted(len(self.windows), 'window')}, {counted(self.stride, 'row')} apart, with "
            f"{fitted['edges'].min():,} to {fitted['edges'].max():,} edges.",
            f"In every window: {counted(len(self.changes) - len(changing), 'edge')}. "
            f"In some only: {len(changing):,}.",
        ]
        if len(index := self.connectedness["total"].dropna()):
            lines.append(
                f"Connectedness runs from {index.min():.1f} % to {index.max():.1f} %, "
                f"and is highest in the window that ends at {when(index.idxmax())}."
            )
        if any(network and network.settings.volatility for network in self.networks):
            lines.append(volatility.NOTE)
        if failed := len(self.windows) - len(fitted):
            reason = next(note for note in self.windows["note"] if note)
            lines.append(f"Not fitted: {counted(failed, 'window')}. {reason}")
        for source, target, share, first, last, size in (
            changing.head(strongest).reset_index().itertuples(index=False)
        ):
            ends = f"at {when(last)}" if first == last else f"from {when(first)} to {when(last)}"
            lines.append(
                f"  {source} -> {target}: in {share:.0%} of the windows, ending {ends} "
                f"(weight up to {size:.3g})"
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Rolling: {len(self.windows)} windows, {len(self.changes)} pairs>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.changes)


def rolling(
    data: Any,
    window: int | str | pd.Timedelta | None = None,
    stride: int | str | pd.Timedelta | None = None,
    *,
    forgetting: float | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Rolling:
    """Find the graph of each window of a record, to see how it changes over time.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes.
    window
        A number of rows, or a duration such as "30D". By default it is a fifth of the record. Each
        window is prepared and fitted by itself, and the last ends with the record.
    stride
        The rows, or the duration, from one window to the next. By default it is a quarter of the
        window, or of the memory.
    forgetting
        In place of ``window``, follow the record with an ``OnlineNetwork``. That is quicker, and far
        quicker with ``raw``.
    progress
        As in ``infer``.
    **options
        Options of ``infer``, or with ``forgetting`` of ``OnlineNetwork``.

    Returns
    -------
    Rolling
        Each window's network, and tables of the edges over time.

    References
    ----------
    Diebold, F. X. and Yilmaz, K. (2014). On the network topology of variance decompositions: measuring
    the connectedness of financial firms. Journal of Econometrics 182(1), 119-134.
    """
    record = as_record(data)
    rows = len(record.frame)
    if forgetting is None:
        length = reach = max(rows // 5, min(rows, 100)) if window is None else _rows("window", window, record)
        if not _SHORTEST <= length <= rows:
            raise InputError(
                f"window must hold from {_SHORTEST} rows to the record's {rows:,}; got {length:,}."
            )
        fit = _fitter(record, length, options)
    else:
        online = _stream(forgetting, window, options)
        length, reach = round(min(online.memory, max(rows / 5, 1))), round(min(2 * online.memory, rows))
        fit = _follower(online, record)
    hop = max(length // 4, 1) if stride is None else _rows("stride", stride, record)
    stops = np.arange(rows, length - 1, -hop)[::-1]
    if len(stops) > (most := max(min(_MOST_WINDOWS, _MOST_PAIRS // record.frame.shape[1] ** 2), 20)):
        raise InputError(
            f"That makes {len(stops):,} windows, and the limit is {most:,}. Use a longer stride."
        )

    networks: list[Network | None] = []
    notes = [""] * len(stops)
    for number, stop in enumerate(stops.tolist()):
        try:
            networks.append(fit(stop))
        except InputError as error:  # an outage may spoil some windows; a bad option spoils all
            networks.append(None)
            notes[number] = str(error)
        if progress:
            progress("Fitting windows", number + 1, len(stops))
    if not any(networks):
        raise InputError(notes[0])
    starts, index = np.maximum(stops - reach, 0), record.frame.index
    counts = [sum(len(node.parents) for node in n.nodes.values()) if n else 0 for n in networks]
    windows = {"start": index[starts], "end": index[stops - 1], "first_row": starts, "last_row": stops - 1}
    table = pd.DataFrame(windows | {"edges": counts, "note": notes}).rename_axis("window")
    return Rolling(table, tuple(networks), record, hop)


def _fitter(record: Record, length: int, options: dict[str, Any]) -> Callable[[int], Network]:
    """A function that fits the window that ends before ``stop``."""
    return lambda stop: infer(record.part(stop - length, stop), **options)


def _stream(forgetting: float, window: Any, options: dict[str, Any]) -> OnlineNetwork:
    if window is not None:
        raise InputError("Give window or forgetting, not both; forgetting=0.999 remembers about 1,000 rows.")
    own = {name: value for name, value in options.items() if name != "jobs"}
    if foreign := sorted(own.keys() - signature(OnlineNetwork).parameters.keys()):
        raise InputError(f"A stream has no {' or '.join(foreign)}. Leave it out, or use window.")
    return OnlineNetwork(forgetting, **own)


def _follower(online: OnlineNetwork, record: Record) -> Callable[[int], Network]:
    """A function that feeds the rows before ``stop``, and reads the network."""
    firsts, fed = {run.start for run in record.runs}, 0

    def fit(stop: int) -> Network:
        nonlocal fed
        network = online.update(record.part(fed, stop), new_run=fed in firsts).network
        fed = stop
        return replace(network, nodes=dict(network.nodes))  # lets go of the stream's Gram matrix

    return fit


def _rows(name: str, span: Any, record: Record) -> int:
    """A count of rows, or a duration as the nearest count."""
    if isinstance(span, int | float | np.number):
        return whole_number(name, span, 1, len(record.frame))
    index = record.frame.index
    if not isinstance(index, pd.DatetimeIndex):
        raise InputError(f"The record has no dates, so {name} must be a number of rows; got {span!r}.")
    try:
        step = parse_step(span)
        duration = step.n * _MONTH if isinstance(step, pd.offsets.MonthBegin) else pd.Timedelta(step)
    except ValueError:
        duration = pd.NaT
    spent = sum((index[run.stop - 1] - index[run.start] for run in record.runs), pd.Timedelta(0))
    count = duration / spent * (len(index) - len(record.runs)) if spent else np.nan
    if not count >= 0.5:
        raise InputError(
            f"{name} must be a number of rows, or a duration of at least one step, such as 12h, 30D or "
            f"'1 month'; got {span!r}."
        )
    return round(count)
