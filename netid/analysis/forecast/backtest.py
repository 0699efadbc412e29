"""``backtest``: forecasts from past origins, scored beside simple rivals."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.dynamics import MAX_STEPS
from netid.analysis.common.names import fitted_end, labels, listed, matching_record, places
from netid.analysis.forecast.api import forecast
from netid.analysis.forecast.rivals import AUTOREGRESSION, Rivals, outages
from netid.analysis.forecast.single import fit_for_forecast
from netid.errors import InputError
from netid.network.result import Network
from netid.network.settings import check_share, whole_number
from netid.notebook import html_view
from netid.records import Record, as_record
from netid.wording import counted

_FEWEST_ROWS, _FEWEST_ORIGINS = 20, 3  # to fit on, and to score
_GOLDEN = (np.sqrt(5) - 1) / 2  # origins that are staggered by it keep step with no cycle


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """Errors on rows that no method had seen. The methods are netid and then its rivals."""

    errors: pd.DataFrame
    """Root mean square errors in the channels' own units, as [(channel, step), method]."""
    coverage: pd.Series
    """For each (channel, step), the share of the outcomes that lay in netid's interval."""
    level: float
    origins: pd.Index
    """The last row that each forecast knew."""
    notes: tuple[str, ...] = ()

    @property
    def relative(self) -> pd.DataFrame:
        """[step, method]: the error over the autoregression's, as a geometric mean over the channels."""
        errors = self.errors[(self.errors > 0).all(axis=1)]
        return np.exp(np.log(errors.div(errors[AUTOREGRESSION], axis=0)).groupby(level="step").mean())

    def table(self) -> pd.DataFrame:
        """List channel, step, each method's error, and the coverage.

        Returns
        -------
        pandas.DataFrame
            A row for each channel and step.
        """
        return self.errors.assign(coverage=self.coverage).reset_index()

    def summary(self) -> str:
        """Say in a sentence how netid did against its best rival.

        Returns
        -------
        str
            The text, ready to print.
        """
        start = f"Over {counted(len(self.origins), 'origin')} and {counted(len(self.relative), 'step')}"
        if self.relative.empty:
            return "Every channel was forecast without error by some method, so there is nothing to compare."
        overall = np.exp(np.log(self.relative).mean())
        rival = overall.drop("netid").idxmin()
        return (
            f"{start}, netid's error is {overall['netid'] / overall[rival]:.2f} times that of the best rival "
            f"({rival}), and its {100 * self.level:.4g} % intervals held {100 * self.coverage.mean():.0f} % "
            "of the outcomes."
        )

    def __repr__(self) -> str:
        return f"<Backtest: {self.summary()}>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(), self.relative, self.notes)


def backtest(
    data: Any,
    network: Network | None = None,
    steps: int = 12,
    origins: int = 40,
    train: float = 0.7,
    fits: int = 4,
    level: float = 0.9,
    targets: Any = None,
    **options: Any,
) -> Backtest:
    """Score forecasts from past origins beside those of four simple rivals.

    The rivals are the last value, the last cycle, an autoregression of each channel, and a VAR of all
    channels. No method sees a row after its origin.

    Parameters
    ----------
    data
        The record, which may be a single series.
    network
        A model to test as it is, on the rows after those that it was fitted to. By default netid fits its
        own.
    steps
        How many rows each forecast reaches.
    origins
        The most origins to forecast from.
    train
        The share of the rows that come before the first origin.
    fits
        How often all methods are fitted, each time on every row so far.
    level
        The probability that a value lies in its interval.
    targets
        The names or patterns of the channels to score. By default all are scored.
    **options
        Options of ``infer``.

    Returns
    -------
    Backtest
        Each method's ``errors``, and the ``coverage`` of netid's intervals.

    References
    ----------
    Tashman, L. J. (2000). Out-of-sample tests of forecasting accuracy: an analysis and review. International
    Journal of Forecasting 16(4), 437-450.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.one_lag(channels=3, samples=300).frame
    >>> netid.backtest(frame, steps=2, origins=5, fits=1).relative.shape
    (2, 4)
    """
    check_share("level", level, 0.9)
    check_share("train", train, 0.7)
    steps, fits = whole_number("steps", steps, 1, MAX_STEPS), whole_number("fits", fits, 1, MAX_STEPS)
    if isinstance(data, Network):  # the order in which forecast takes the two
        data, network = data.record if network is None else network, data
    if network is not None and options:
        raise InputError(
            f"{next(iter(options))} has no effect on a network that is already fitted. Leave it out."
        )
    if network is not None and not isinstance(network, Network):
        raise InputError(f"network must come from netid.infer or netid.load; got {type(network).__name__}.")
    record = as_record(data) if network is None else matching_record(network, data)
    names, values = list(record.frame.columns), record.frame.to_numpy()
    scored = list(range(len(names))) if targets is None else places(names, targets, "targets")
    cuts = _origins(
        record, network, steps, whole_number("origins", origins, _FEWEST_ORIGINS, MAX_STEPS), train
    )

    guesses, inside, outcomes = list[dict[str, np.ndarray]](), [], []
    for part in np.array_split(cuts, min(fits, len(cuts))):
        known = _until(record, part[0])
        model = network or fit_for_forecast(known, **options)
        rivals = Rivals.fit(known)
        for cut in part:
            result, outcome = forecast(model, _until(record, cut), steps, level), values[cut : cut + steps]
            outcome = np.where(outages(outcome, rivals.codes), np.nan, outcome)
            guesses.append({"netid": result.mean.to_numpy(), **rivals.forecast(_until(record, cut), steps)})
            inside.append((result.lower.to_numpy() <= outcome) & (outcome <= result.upper.to_numpy()))
            outcomes.append(outcome)
    methods = [method for method in guesses[0] if all(method in each for each in guesses)]
    missed = np.array([[each[method] for each in guesses] for method in methods]) - outcomes
    errors, coverage = _scores(missed[..., scored], np.array(inside)[..., scored], [names[i] for i in scored])
    notes = rivals.notes(methods)
    if unscored := list(errors.index[errors[0].isna()].unique("channel")):
        notes += (f"Without an outcome or a forecast to compare at some step: {listed(unscored)}.",)
    errors = errors.set_axis(labels(methods, "method"), axis=1)
    return Backtest(errors, coverage, float(level), record.frame.index[cuts - 1], notes)


def _origins(record: Record, network: Network | None, steps: int, most: int, train: float) -> np.ndarray:
    """For each origin, the number of rows up to it. Its outcomes lie in the same run."""
    rows = len(record.frame)
    first = max(int(train * rows), _FEWEST_ROWS)
    if network is not None:
        seen = network.clock.positions(record) < fitted_end(network)
        first = max(int(np.flatnonzero(seen).max(initial=-1)) + 1, _FEWEST_ROWS) if seen.any() else first
    cuts = np.concatenate([np.arange(max(run.start + 1, first), run.stop - steps + 1) for run in record.runs])
    if len(cuts) < _FEWEST_ORIGINS:
        remedy = "a lower train" if network is None else "leave the model out"
        raise InputError(
            f"Too few rows to test on: of {rows:,}, the first {min(first, rows):,} are for fitting, and "
            f"{_FEWEST_ORIGINS} forecasts of {counted(steps, 'step')} must follow in one run. Use a longer "
            f"record or fewer steps, or {remedy}."
        )
    parts = np.array_split(cuts, min(most, len(cuts)))
    return np.array([part[int(number * _GOLDEN % 1 * len(part))] for number, part in enumerate(parts)])


def _until(record: Record, rows: int) -> Record:
    runs = tuple(slice(run.start, min(run.stop, rows)) for run in record.runs if run.start < rows)
    return replace(record, frame=record.frame.iloc[:rows], runs=runs)


def _scores(missed: np.ndarray, inside: np.ndarray, names: list[Hashable]) -> tuple[pd.DataFrame, pd.Series]:
    """``missed`` is (methods, origins, steps, channels). A case counts only if every method has an error."""
    known = ~np.isnan(missed).any(axis=0)
    counts = np.where(known.any(axis=0), known.sum(axis=0), np.nan)
    sizes = np.hypot.reduce(np.where(known, missed, 0), axis=1) / np.sqrt(counts)
    index = pd.MultiIndex.from_product(
        [labels(names), range(1, missed.shape[2] + 1)], names=["channel", "step"]
    )
    coverage = pd.Series(((inside & known).sum(axis=0) / counts).T.ravel(), index, name="coverage")
    return pd.DataFrame(sizes.T.reshape(len(index), -1), index), coverage
