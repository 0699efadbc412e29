"""A check on the user's own record: move half of the channels in time, and count the edges across.

Then plant links between the halves, and count those that come back.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.placebo.planting import STRENGTH, plant
from netid.errors import InputError
from netid.network.api import checked_preparation, infer
from netid.network.knowledge import candidates
from netid.network.parallel.workers import Workers
from netid.network.result import Network
from netid.network.settings import Settings
from netid.network.summary import describe_link
from netid.notebook import html_view
from netid.preparation.prepared import Prepared
from netid.records import Record, as_record, describe_lag
from netid.wording import counted, first_few

_SHOWN = 10
_PLANTED = 10  # links at most: enough for a rough share, and too few to change what the record is like
_TRIES = 3  # sources for each target


@dataclass(frozen=True, eq=False, repr=False)
class Placebo:
    """The result of ``placebo``: the false edges that were drawn, and the planted links that were found."""

    network: Network
    """The graph of the record with its halves moved apart; it has about half of the rows."""
    shifted: tuple[Hashable, ...]
    """The channels that were moved."""
    shift: int
    """How many samples they were moved by."""
    planted: pd.DataFrame
    """The links that were then planted between the halves: source, target, and whether each was found."""

    @property
    def crossing(self) -> pd.DataFrame:
        """The rows of the edge table that join the halves. All of them are false."""
        edges = self.network.edges
        across = edges["source"].isin(self.shifted) != edges["target"].isin(self.shifted)
        return edges[across].reset_index(drop=True)

    @property
    def share(self) -> float:
        """The share of the edges that cross; 0 if there are no edges."""
        return len(self.crossing) / max(len(self.network.edges), 1)

    def summary(self) -> str:
        """Describe the check in words.

        Returns
        -------
        str
            The count of false edges, the strongest of them, and how many planted links were found.
        """
        return f"{self._false_edges()}\n{self._planted_links()}"

    def _planted_links(self) -> str:
        if self.network.settings.volatility:
            return "The edges are about turbulence, not level, so no link was planted."
        if self.planted.empty:
            return "No link could be planted: too few rows are complete, or no pair across is allowed."
        missed = [f"{source} -> {target}" for source, target, found in self.planted.to_numpy() if not found]
        return (
            f"{len(self.planted) - len(missed)} of {counted(len(self.planted), 'planted link')} came back, "
            f"each of a weight near {STRENGTH / self.network.rows:.2g}."
            + (
                f" Missed: {first_few(missed, _SHOWN // 2)}. Real links as strong may be missed too."
                if missed
                else ""
            )
        )

    def _false_edges(self) -> str:
        crossing, step = self.crossing, self.network.step
        distance = describe_lag(self.shift, step)
        lines = [
            f"{len(crossing):,} of {len(self.network.edges):,} edges cross ({self.share:.1%}), with "
            f"{len(self.shifted):,} of {len(self.network):,} channels moved by {distance}."
        ]
        if crossing.empty:
            return f"{lines[0]}\nChance, trends and cycles made no edge between the halves."
        lines.append(
            "These edges are false. About half of all pairs cross, so expect some "
            f"{2 * len(crossing):,} such edges in the record's real graph."
        )
        shown = crossing.head(_SHOWN).to_dict("records")
        about = self.network.differenced, self.network.settings.volatility
        lines += [f"  {describe_link(link, step, *about)}" for link in shown]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Placebo: {len(self.crossing)} of {len(self.network.edges)} edges cross>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.crossing, [self._planted_links()])


def placebo(data: Any, **options: Any) -> Placebo:
    """Check on your own record how many false edges netid draws, and how many real links it finds.

    Half of the channels are taken from the first half of the record, and the others from the second half,
    a whole number of cycles later. They still share their daily and weekly rhythms, but no real link can
    join the two halves, so every edge between them is false. Up to ten links of a known strength are then
    planted between the halves, and the graph is inferred again.

    The check cannot show the false edges that an unmeasured driver causes, because the shift moves that
    driver apart too.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes. It is not changed.
    **options
        Options of ``infer``.

    Returns
    -------
    Placebo
        The false edges in ``crossing``, and the planted links in ``planted``.

    References
    ----------
    Quian Quiroga, R., Kraskov, A., Kreuz, T. and Grassberger, P. (2002). Performance of different
    synchronization measures in real data: a case study on electroencephalographic signals. Physical
    Review E 65, 041903.
    """
    record = as_record(data)
    with Workers(options.get("jobs"), options.get("progress")) as workers:
        prepared = checked_preparation(record, Settings(), workers)[0]
    moved = _half(prepared)
    periods = _periods(prepared)
    shift = choose_shift(len(record.frame), periods)
    if isinstance(lags := options.get("lags"), int | np.integer) and lags >= shift:
        raise InputError(f"lags={lags} would reach across a shift of {shift} rows. Use fewer lags.")
    network = infer(_move(record, prepared, moved, shift, round(max(periods, default=1))), **options)
    planted = _planted(network, moved, list(periods), options)
    return Placebo(network, tuple(prepared.names[channel] for channel in moved), shift, planted)


def _planted(
    network: Network, moved: list[int], periods: list[float], options: Mapping[str, Any]
) -> pd.DataFrame:
    """Plant links from the channels that stayed to those that moved, and look for them."""
    record, names, rng = as_record(network.record), network.channels, np.random.default_rng(0)
    allowed, required = candidates(names, *map(options.get, ("inputs", "forbid", "require", "allow")))
    scales = [
        replace(each, baselines=()) for each in network.transforms.values()
    ]  # a price is planted in logs
    values, positions = record.frame.to_numpy(copy=True), np.arange(len(record.frame))
    used = [channel for channel, each in enumerate(scales) if not each.set_aside]
    order = rng.permutation(sorted(used, key=lambda channel: str(names[channel]))).tolist()
    sources, links = [channel for channel in order if channel not in moved], list[tuple[Hashable, Hashable]]()
    most = 0 if network.settings.volatility else _PLANTED  # they are links in the level
    for target in [channel for channel in order if channel in moved]:
        free = [source for source in sources if allowed[source, target] and not required[source, target]]
        for source in free[:_TRIES] if len(links) < most else ():
            cause, effect = (scales[each].level(values[:, each], positions) for each in (source, target))
            sources.append(sources.pop(sources.index(source)))  # the next target tries another first
            if (driven := plant(rng, cause, effect, periods)) is not None:
                values[:, target] = np.where(
                    np.isnan(driven), values[:, target], scales[target].restore(driven, positions)
                )
                links.append((names[source], names[target]))
                break
    found = []
    if links:
        frame = pd.DataFrame(values, record.frame.index, record.frame.columns)
        plain = {name: value for name, value in options.items() if name not in ("checkpoint", "stability")}
        again = infer(replace(record, frame=frame), **plain)
        found = [
            source in chain(again[target].parents, *again[target].alternatives.values())
            for source, target in links
        ]
    return pd.DataFrame(links, columns=["source", "target"]).assign(found=np.array(found, bool))


def _half(prepared: Prepared) -> list[int]:
    """Every second channel in order of persistence, so that channels that look alike are set apart."""
    order = sorted(
        np.flatnonzero(prepared.usable).tolist(),
        key=lambda channel: (round(prepared.transforms[channel].memory, 5), str(prepared.names[channel])),
    )
    return sorted(order[1::2])


def _periods(prepared: Prepared) -> dict[float, int]:
    """The periods that a shift can span, each with the number of channels that follow it."""
    periods = Counter(prepared.clock.periods().keys())
    for transform in prepared.transforms:
        periods.update({round(c.period, 3) for baseline in transform.baselines for c in baseline.cycles})
    lengths = {run.stop - run.start for run in prepared.runs}
    if len(lengths) == 1:  # repeats of one experiment: pair whole runs
        periods[lengths.pop()] += len(prepared.names)
    return {
        period: count for period, count in sorted(periods.items()) if 1.5 * period <= len(prepared.positions)
    }


def choose_shift(rows: int, periods: Mapping[float, int]) -> int:
    """The shift near half of the rows that best keeps the phases of the cycles."""
    shifts = np.arange(rows // 3, 2 * rows // 3 + 1)
    cost = 0.05 * np.abs(2 * shifts / rows - 1)
    for period, count in periods.items():
        cost += np.abs(shifts / period - np.rint(shifts / period)) * count / sum(periods.values())
    return int(shifts[cost.argmin()])


def _move(record: Record, prepared: Prepared, moved: list[int], shift: int, period: int) -> Record:
    """The early rows, with the values that ``moved`` have ``shift`` samples later.

    No row serves both halves: a cycle fitted to it would carry a real link across, with its sign reversed.
    """
    skipped = np.diff(prepared.positions, prepend=prepared.positions[0] - 1) - 1
    positions = np.cumsum(1 + skipped % period)  # whole cycles of an outage do not count
    _, early, late = np.intersect1d(positions + shift, positions, assume_unique=True, return_indices=True)
    if 5 * len(early) < len(positions):  # the runs are short, and lie at odd phases
        early, late = np.arange(len(positions) - shift), np.arange(shift, len(positions))
    early, late = early[early < late[0]], late[early < late[0]]
    original = record.frame.to_numpy()
    values = original[early]
    values[:, moved] = original[np.ix_(late, moved)]
    values[:, ~prepared.usable] = np.nan  # a duplicate would become a channel of its own
    firsts = [run.start for run in record.runs]
    first = np.isin(early, firsts) | np.isin(late, firsts) | (np.diff(early, prepend=-2) > 1)
    starts = np.flatnonzero(first).tolist()
    frame = pd.DataFrame(values, record.frame.index[early], record.frame.columns, copy=False)
    return replace(record, frame=frame, runs=tuple(map(slice, starts, [*starts[1:], len(early)])))
