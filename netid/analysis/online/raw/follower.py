"""A stream that is only centred and scaled."""

from collections.abc import Sequence

import numpy as np

from netid.analysis.online.raw.nodes import Nodes, set_aside
from netid.analysis.online.raw.sums import Sums
from netid.analysis.online.raw.tracker import Tracker
from netid.analysis.online.rows import BATCH, Intake, Rows
from netid.network.result import Network
from netid.network.settings import Settings
from netid.terms.dictionary import Dictionary
from netid.terms.term import Horizon


class RawFollower:
    """``known`` has the allowed and the required pairs."""

    def __init__(
        self, intake: Intake, settings: Settings, known: tuple[np.ndarray, np.ndarray], forgetting: float
    ) -> None:
        self._intake, self._settings = intake, settings
        self._memory = np.inf if forgetting == 1 else 1 / (1 - forgetting)
        self._sums = Sums(len(intake.columns), intake.lags, forgetting)
        self._places = {name: place for place, name in enumerate(intake.columns)}
        self._tracker = Tracker(Dictionary(Horizon(intake.lags, settings.families)), settings.fdr, *known)
        self._waiting: list[np.ndarray] = []
        self._new_run, self._rows, self._learnt = False, 0, 0

    def add(self, runs: Sequence[Rows]) -> None:
        for rows in runs:
            self._sums.check_room(rows.spaced)
        for rows in runs:
            if rows.new_run:
                self._sum_up()
                self._new_run = True
            self._waiting.append(rows.spaced)
            self._rows += rows.spaced.shape[1]
        if self._rows - self._sums.rows >= BATCH:
            self._sum_up()

    def _sum_up(self) -> None:
        if self._waiting:
            self._sums.add(np.hstack(self._waiting), self._new_run)
            self._waiting, self._new_run = [], False

    def read(self, afresh: bool) -> Network:
        """Without forgetting, every reading decides afresh."""
        self._sum_up()
        moments, tracker, intake = self._sums.moments(), self._tracker, self._intake
        afresh |= self._memory == np.inf
        learn = afresh or self._rows - self._learnt >= min(self._learnt, self._memory)
        self._learnt = self._rows if learn else self._learnt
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
        memory = (
            "nothing is forgotten" if self._memory == np.inf else f"the memory is {self._memory:,.0f} rows"
        )
        rows = int(min(self._rows, self._sums.horizon))
        nodes = Nodes(self._places, moments, tracker, intake.clock, intake.step, rows)
        return Network(
            nodes=nodes,
            log_odds=tracker.odds.copy(),
            judged=np.outer(moments.usable, moments.usable),
            shock_correlation=nodes.shock_correlation,
            settings=self._settings,
            lags=intake.lags,
            rows=rows,
            step=intake.step,
            clock=intake.clock,
            notes=(*notes, f"On line: the data was only centred and scaled, and {memory}."),
        )
