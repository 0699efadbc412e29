"""``OnlineNetwork``."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from netid.analysis.online.nodes import Nodes, set_aside
from netid.analysis.online.rows import Intake, as_rows, first_record
from netid.analysis.online.sums import Sums
from netid.analysis.online.tracker import Tracker
from netid.errors import InputError
from netid.network.knowledge import candidates
from netid.network.result import Network
from netid.network.settings import Settings
from netid.records import Record
from netid.terms.dictionary import Dictionary
from netid.terms.term import Horizon, starting_lags

_BATCH = 256  # rows that wait to be summed together
_SHORTEST_MEMORY = 20


class OnlineNetwork:
    """A network that takes rows as they come, at a cost per row that does not grow with the past.

    The data is only centred and scaled, as by ``infer(raw=True)``: give returns, not prices.

    Parameters
    ----------
    forgetting
        A row of age k weighs ``forgetting**k``. The *memory* is ``1 / (1 - forgetting)`` rows, and a row
        that is two memories old no longer counts. With 1, nothing is forgotten.
    lags
        The longest delay, in samples. By default 10, or a tenth of a memory under 100 rows.
    fdr, kernel, inputs, forbid, require, allow
        As in `netid.infer`.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.switching().frame
    >>> online = netid.OnlineNetwork(forgetting=0.999)
    >>> online.update(frame[:4000]).network.graph.has_edge("c0", "c1")
    False
    >>> online.update(frame[4000:5000]).network.graph.has_edge("c0", "c1")
    True
    """

    def __init__(
        self,
        forgetting: float = 0.999,
        lags: int | None = None,
        fdr: float = 0.05,
        kernel: str | Sequence[str] | None = None,
        *,
        inputs: Any = None,
        forbid: Any = None,
        require: Any = None,
        allow: Any = None,
    ) -> None:
        self.forgetting = float(forgetting) if isinstance(forgetting, int | float | np.floating) else np.nan
        if not 1 - 1 / _SHORTEST_MEMORY <= self.forgetting <= 1:
            raise InputError(
                f"forgetting must lie from {1 - 1 / _SHORTEST_MEMORY} to 1; 0.999 remembers about 1,000 "
                f"rows. Got {forgetting!r}."
            )
        self.memory = np.inf if self.forgetting == 1 else 1 / (1 - self.forgetting)
        self.settings = Settings(lags, fdr, kernel=kernel, raw=True)
        self.lags = self.settings.lags or starting_lags([slice(0, round(min(self.memory, 1e9)))])
        if self.lags > self.memory / 2:
            raise InputError(
                f"lags={lags} is too many for a memory of {self.memory:.0f} rows. Use fewer, or a forgetting "
                "nearer to 1."
            )
        self.rows = 0
        """How many rows have been taken."""
        self._knowledge = (inputs, forbid, require, allow)
        self._intake: Intake | None = None
        self._last: np.datetime64 | None = None
        self._waiting: list[np.ndarray] = []
        self._new_run, self._learnt = False, 0
        self._network: Network | None = None

    def update(self, data: Any, new_run: bool = False) -> Self:
        """Take the next rows, oldest first: a frame, an array, a Record, or one row.

        The first call fixes the channels. NaN is a missing value. With ``new_run``, no lag reaches back from
        these rows to earlier ones. Rows that are refused change nothing.
        """
        data, intake = as_rows(data), self._intake
        if not isinstance(data, Record) and not len(data):
            return self
        if intake is None:
            data = first_record(data)
            intake = self._start(data)
        runs, last = intake.runs(data, None if new_run else self._last)
        for values in runs:
            self._sums.check_room(values)
        self._intake, self._last, self._network = intake, last, None
        for number, values in enumerate(runs):
            if new_run or number:
                self._sum_up()
                self._new_run = True
            self._waiting.append(values)
            self.rows += values.shape[1]
        if self.rows - self._sums.rows >= _BATCH:
            self._sum_up()
        return self

    @property
    def network(self) -> Network:
        """The network now; later rows do not change the object that is returned.

        With forgetting, every filter is brought up to date, but only the channels whose evidence has moved
        are searched again. Without, this is :meth:`refit`. Until there are rows enough, it has no edges.
        """
        if self._network is None:
            self._network = self._read(afresh=self.forgetting == 1)
        return self._network

    def refit(self) -> Network:
        """The network now, with every pair decided afresh: it does not depend on earlier readings."""
        self._network = self._read(afresh=True)
        return self._network

    def _start(self, first: Record) -> Intake:
        names = first.frame.columns
        if len(names) < 2:
            raise InputError(f"There is only one channel, {names[0]!r}; a graph needs at least two.")
        self._sums = Sums(len(names), self.lags, self.forgetting)
        self._places = {name: place for place, name in enumerate(names)}
        dictionary = Dictionary(Horizon(self.lags, self.settings.families))
        self._tracker = Tracker(dictionary, self.settings.fdr, *candidates(names, *self._knowledge))
        return Intake(first, self.lags)

    def _sum_up(self) -> None:
        if self._waiting:
            self._sums.add(np.hstack(self._waiting), self._new_run)
            self._waiting, self._new_run = [], False

    def _read(self, afresh: bool) -> Network:
        if self._intake is None:
            raise InputError("There is no network yet. Call update with some rows first.")
        self._sum_up()
        moments, tracker, intake = self._sums.moments(), self._tracker, self._intake
        learn = afresh or self.rows - self._learnt >= min(self._learnt, self.memory)
        self._learnt = self.rows if learn else self._learnt
        if afresh:
            tracker.refit(moments)
        else:
            tracker.follow(moments, learn)
        notes = [
            f"Set aside ({set_aside(moments, place)}): {intake.columns[place]}."
            for place in np.flatnonzero(~moments.usable).tolist()
        ]
        if not moments.enough.any():
            notes = ["Too few rows so far to judge any pair."]
        memory = "nothing is forgotten" if self.forgetting == 1 else f"the memory is {self.memory:,.0f} rows"
        rows = int(min(self.rows, self._sums.horizon))
        nodes = Nodes(self._places, moments, tracker, intake.clock, intake.step, rows)
        return Network(
            nodes=nodes,
            log_odds=tracker.odds.copy(),
            judged=np.outer(moments.usable, moments.usable),
            shock_correlation=nodes.shock_correlation,
            settings=self.settings,
            lags=self.lags,
            rows=rows,
            step=intake.step,
            clock=intake.clock,
            notes=(*notes, f"On line: the data was only centred and scaled, and {memory}."),
        )

    def __repr__(self) -> str:
        return f"<OnlineNetwork: forgetting {self.forgetting:g}, {self.rows:,} rows taken>"
