"""The result of a diagnosis, and its account in words."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from netid.notebook import html_view
from netid.records.steps import describe_span
from netid.wording import counted, first_few, when

BROKE, FOLLOWED, NORMAL = "broke", "followed", "normal"
_NAMED = 6


class Oscillation(NamedTuple):
    source: Hashable
    period: float
    """In rows."""


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The result of :func:`diagnose`. Times are labels of the new data's rows."""

    ranking: pd.DataFrame
    """A row for each channel, the likeliest root first: channel, score, onset, status and path.

    The status is "broke" if the channel's own relation failed, "followed" if its values are unusual but
    explained, and otherwise "normal". The path leads from the root to the channel.
    """
    scores: pd.DataFrame
    """As [time, channel]: the evidence, in nats, that the channel's own relation has broken by then."""
    threshold: float
    """The score that raises an alarm."""
    rate: float
    """The highest accepted chance of any alarm in normal data of this length."""
    episodes: pd.DataFrame
    """first, last and channel of each stretch in alarm, the gravest first. The ranking is about that one."""
    oscillation: Oscillation | None
    """The likely ``source`` and the ``period``, in rows, of a sustained oscillation; None without one."""
    step: Any
    notes: tuple[str, ...] = ()

    @property
    def alarms(self) -> pd.Series:
        """Whether each row is in alarm."""
        return (self.scores > self.threshold).any(axis=1).rename("alarm")

    @property
    def root(self) -> Hashable | None:
        """The channel in which the fault likeliest started; None if there is no alarm."""
        return self.ranking["channel"].iloc[0] if len(self.episodes) else None

    @property
    def onset(self) -> Any:
        """The time at which the fault started; None if there is no alarm."""
        return self.ranking["onset"].iloc[0] if len(self.episodes) else None

    def table(self) -> pd.DataFrame:
        """Give the ranking, with its paths as text.

        Returns
        -------
        pandas.DataFrame
            A row for each watched channel, the likeliest root first.
        """
        return self.ranking.assign(path=[" -> ".join(map(str, path)) for path in self.ranking["path"]])

    def summary(self) -> str:
        """Give the verdict in a sentence, and then any oscillation, other channels and other alarms.

        Returns
        -------
        str
            The text, ready to print.
        """
        if self.episodes.empty:
            return (
                f"Nothing left the normal model in {counted(len(self.scores), 'row')} "
                f"(false-alarm rate {self.rate:g} for the whole record)."
            )
        first, last = self.episodes["first"].iloc[0], self.episodes["last"].iloc[0]
        until = "the end" if last == self.scores.index[-1] else self._when(last)
        lines = [
            f"Behaviour left the normal model at {self._when(self.onset)}, most likely starting in "
            f"{self.root}.",
            f"The alarm lasts from {self._when(first)} to {until}.",
        ]
        if self.oscillation:
            source, period = self.oscillation
            span = "" if self.step is None else f", {describe_span(period, self.step)}"
            lines.append(
                f"There is a sustained oscillation with a period of {period:.3g} samples{span}; its "
                f"likely source is {source}."
            )
        rest = self.ranking.iloc[1:]
        for status, words in ((BROKE, "Own relation broke too"), (FOLLOWED, "Only followed")):
            if names := [str(name) for name in rest.loc[rest["status"] == status, "channel"]]:
                lines.append(f"{words}: {first_few(names, _NAMED)}.")
        others = self.episodes.iloc[1:]
        if alarms := [
            f"{c} at {self._when(t)}" for c, t in zip(others["channel"], others["first"], strict=True)
        ]:
            lines.append(f"Lesser alarms: {first_few(alarms, _NAMED)}.")
        return "\n".join(lines)

    def _when(self, label: Any) -> str:
        if isinstance(label, pd.Timestamp):
            return when(label)
        return f"{'row' if self.step is None else 'time'} {label:.10g}"

    def __repr__(self) -> str:
        return f"<Diagnosis: {self.summary().splitlines()[0]}>"

    def _repr_html_(self) -> str:
        verdict, *more = self.summary().splitlines()
        return html_view(verdict, self.table(), [*more, *self.notes])
