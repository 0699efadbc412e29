"""A stream under the default method, which reviews the latest rows whenever enough has changed.

Baselines, row precisions, unmeasured drivers and the checks of evidence all need the rows themselves, so
running sums cannot stand in for them. Between reviews, a cheap test watches the new rows.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from netid.analysis.online.drift import has_drifted
from netid.analysis.online.rows import Intake, Rows
from netid.analysis.online.window import Window
from netid.errors import InputError
from netid.network.api import infer
from netid.network.parallel.memory import check_memory
from netid.network.result import Network
from netid.network.settings import Settings
from netid.nodes.fit import Fit
from netid.nodes.units import Units
from netid.preparation.redundancy import unusable
from netid.preparation.transform import Transform
from netid.records import Record

_WINDOW = 1.5  # memories: so many equal rows tell as much as the discounted ones of a raw stream (Kish)
LONGEST_WINDOW = 100_000  # rows, without forgetting
_STALE = 0.25  # of the rows last judged: so many new ones call for a review, well before two memories are up
_UNTESTED = 1 / 32  # of those rows: fewer new ones are not tested, which bounds the cost of a row


class Reviewer:
    """``known`` has the allowed and the required pairs."""

    def __init__(
        self, intake: Intake, settings: Settings, known: tuple[np.ndarray, np.ndarray], memory: float
    ) -> None:
        self._intake, self._settings, self._known = intake, settings, known
        self._window = Window(intake, LONGEST_WINDOW if memory == np.inf else round(_WINDOW * memory))
        self._network: Network | None = None
        self._reviewed = self._tested = 0  # the count of rows when each was last done

    def add(self, runs: Sequence[Rows]) -> None:
        for rows in runs:
            self._window.add(rows)

    def read(self, afresh: bool) -> Network:
        if self._network is None or afresh or self._outdated(self._network):
            self._network = self._review(self._window.record())
            self._reviewed = self._tested = self._window.rows
        return self._network

    def _outdated(self, network: Network) -> bool:
        window = self._window
        judged = min(network.rows, window.length)
        if window.rows - self._reviewed >= _STALE * judged:
            return True
        if window.rows - self._tested < _UNTESTED * judged:
            return False
        self._tested = window.rows
        return has_drifted(network, window.record(self._reviewed - network.lags - 1))

    def _review(self, record: Record) -> Network:
        settings, names, (allowed, required) = self._settings, record.frame.columns, self._known
        check_memory(record, settings, 1, targets=len(names))
        if required.any():  # a required pair waits while either end is out
            usable = np.array([not unusable(series, raw=False) for series in record.frame.to_numpy().T])
            required = required & np.outer(usable, usable)
        forbid, require = (pd.DataFrame(pairs, names, names) for pairs in (~allowed, required))
        try:
            network = infer(
                record,
                settings.lags,
                settings.fdr,
                kernel=settings.kernel,
                jobs=1,
                forbid=forbid,
                require=require,
            )
        except InputError as error:  # the options were checked, so it is these rows: too few, or an outage
            return self._unjudged(len(record.frame), f"No pair can be judged for now. {error}")
        last = self._window.rows
        note = (
            f"On line: judged on rows {max(last - self._window.length, 0) + 1:,} to {last:,} of the stream."
        )
        return replace(network, notes=(*network.notes, note), record=None)

    def _unjudged(self, rows: int, note: str) -> Network:
        intake = self._intake
        names, zeros = tuple(intake.columns), np.zeros((1, intake.lags))
        transforms, shape = [Transform(set_aside="not judged for now")] * len(names), (len(names),) * 2
        units, odds = Units(names, transforms, transforms, intake.clock, intake.step), np.full(shape, np.nan)
        return Network(
            nodes={
                name: units.model(Fit(np.array([i]), zeros, zeros), odds[i]) for i, name in enumerate(names)
            },
            log_odds=odds,
            judged=np.zeros(shape, bool),
            shock_correlation=np.eye(len(names)),
            settings=self._settings,
            lags=intake.lags,
            rows=rows,
            step=intake.step,
            clock=intake.clock,
            notes=(note,),
        )
