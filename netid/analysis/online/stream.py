"""``OnlineNetwork``."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from netid.analysis.online.raw.follower import RawFollower
from netid.analysis.online.review import Reviewer
from netid.analysis.online.rows import Intake, as_rows, first_record
from netid.errors import InputError
from netid.network.knowledge import candidates
from netid.network.result import Network
from netid.network.settings import Settings
from netid.records import Record
from netid.terms.term import starting_lags

_SHORTEST_MEMORY = 20


class OnlineNetwork:
    """A network that takes rows as they come, at a cost per row that does not grow with the past.

    Its networks are those of `netid.infer` on the latest rows, so trends, cycles and prices give no edges.

    Parameters
    ----------
    forgetting
        The *memory* is ``1 / (1 - forgetting)`` rows. The last one and a half memories are judged, and a
        row that is two memories old never counts. With 1, the last 100,000 rows are judged.
    lags
        The longest delay, in samples. By default the data decides; with ``raw`` it is 10, or a tenth of a
        memory under 100 rows.
    raw
        Only centre and scale the data, which is several times quicker. A row of age k then weighs
        ``forgetting**k``, and with 1 nothing is forgotten.
    fdr, kernel, inputs, forbid, require, allow
        As in `netid.infer`.

    References
    ----------
    Ljung, L. (1999). System Identification: Theory for the User, second edition. Prentice Hall.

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
        raw: bool = False,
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
        self.settings = Settings(lags, fdr, kernel=kernel, raw=raw)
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
        self._network: Network | None = None

    def update(self, data: Any, new_run: bool = False) -> Self:
        """Take the next rows of the stream. Rows that are refused change nothing.

        Parameters
        ----------
        data
            A frame, an array, a Record or one row, oldest first. NaN is a missing value. The first call
            fixes the channels.
        new_run
            Start an independent run, so that no lag reaches back from these rows to earlier ones.

        Returns
        -------
        OnlineNetwork
            This object, so that calls can be chained.
        """
        data, intake = as_rows(data), self._intake
        if not len(data.frame if isinstance(data, Record) else data):
            return self
        if intake is None:
            data = first_record(data)
            intake = self._start(data)
        runs, last = intake.runs(data, new_run, self._last)
        self._follower.add(runs)
        self._intake, self._last, self._network = intake, last, None
        self.rows += sum(int(rows.places[-1]) + 1 for rows in runs)
        return self

    @property
    def network(self) -> Network:
        """The network now; later rows do not change the object that is returned.

        The rows are judged again once a quarter of them are new, or sooner if the new ones contradict the
        network. With ``raw``, every filter is brought up to date, but only the channels whose evidence has
        moved are searched again. Until there are rows enough, it has no edges.
        """
        if self._network is None:
            self._network = self._read(afresh=False)
        return self._network

    def refit(self) -> Network:
        """Decide every pair afresh on the latest rows.

        Returns
        -------
        Network
            The network now. It does not depend on when earlier ones were read.
        """
        self._network = self._read(afresh=True)
        return self._network

    def _start(self, first: Record) -> Intake:
        intake = Intake(first, self.lags)
        known = candidates(intake.columns, *self._knowledge)
        self._follower = (
            RawFollower(intake, self.settings, known, self.forgetting)
            if self.settings.raw
            else Reviewer(intake, self.settings, known, self.memory)
        )
        return intake

    def _read(self, afresh: bool) -> Network:
        if self._intake is None:
            raise InputError("There is no network yet. Call update with some rows first.")
        return self._follower.read(afresh)

    def __repr__(self) -> str:
        return f"<OnlineNetwork: forgetting {self.forgetting:g}, {self.rows:,} rows taken>"
