"""The fitted predictor of one channel."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.nodes.curves import Nonlinear, form
from netid.nodes.instant import Instant
from netid.nodes.predict import predict_run
from netid.nodes.response import gain, timing
from netid.notebook import html_view
from netid.preparation.clock import Clock
from netid.preparation.transform import Transform
from netid.records import Record, as_record

ONLY_TURBULENCE = (
    "A network fitted with volatility says whose turbulence passes to whom, and cannot predict values or "
    "trace shocks to them. Fit one without volatility for that."
)


@dataclass(frozen=True)
class Diagnostics:
    """How well a predictor fits the prepared series that it was fitted to."""

    rows: int = 0
    """The number of rows that the fit used."""
    explained_by_own_past: float = 0.0
    """The share of the variance that the channel's own past predicts."""
    explained: float = 0.0
    """The share that its own past and its parents predict together."""
    autocorrelation: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """The autocorrelation of the weighted prediction errors, from lag 1."""
    own_parameters: float = 0.0
    """The effective number of parameters in the channel's own filter, which the test does not count."""

    @property
    def whiteness(self) -> float:
        """The p-value of the Box-Pierce test. Below 0.01, the errors hold a pattern that was missed."""
        from scipy.special import chdtrc

        freedom = max(len(self.autocorrelation) - self.own_parameters, 1)
        return float(chdtrc(freedom, self.rows * np.sum(self.autocorrelation**2)))


class Equation(NamedTuple):
    """Filters on prepared channels."""

    sources: tuple[Hashable, ...]
    coef: np.ndarray
    """As (sources, lags)."""
    transforms: tuple[Transform, ...]


@dataclass(frozen=True, eq=False, repr=False)
class NodeModel:
    """The fitted predictor of one channel, from ``identify`` or ``network[name]``.

    Its linear part is
    ``target(t) = intercept + sum over sources and lags k of filter[k] * source(t - k) + noise``.
    The equation relates the prepared series, such as logarithms or changes, in their own units.
    ``transforms`` says how each was prepared.
    """

    name: Hashable
    """The name of the channel that is predicted, the target."""
    channels: tuple[Hashable, ...]
    """Every channel of the record."""
    sources: tuple[Hashable, ...]
    """The channel itself, then its parents."""
    coef: np.ndarray
    """The filters of the sources, of shape (sources, lags)."""
    std: np.ndarray | None
    """The posterior standard deviations of ``coef``, or None if the method has no posterior."""
    intercept: float
    """The constant of the equation."""
    noise_variance: float
    """The variance of the one-step prediction errors."""
    weights: np.ndarray
    """Geweke's conditional measure for each source, which `netid.network.weights` fills in."""
    evidence: np.ndarray | None
    """The log-odds of a link for each source (NaN for the channel itself); None if the method has none."""
    transforms: tuple[Transform, ...]
    """The preparation of each source."""
    clock: Clock
    step: Any
    diagnostics: Diagnostics
    """How much of the channel's variance is predicted, and whether the errors still hold a pattern."""
    details: dict[str, Any] = field(default_factory=dict)
    """What the method chose (kernels, lambda, rho, gamma, order), as numbers, text and lists of them."""
    notes: tuple[str, ...] = ()
    """From ``identify``: what preparation did."""
    parts: tuple["NodeModel", ...] = ()
    """Of a copy or a total in a network: the models of the channels that it equals."""
    alternatives: dict[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    """For a parent, the channels that could each be the driver instead."""
    drivers: Equation | None = None
    """If it follows an unmeasured driver, the filters on the channels that show that driver first.
    These channels help to predict it, but have no edges to it.
    """
    curves: tuple[Nonlinear, ...] = ()
    """The nonlinear parts, which are added to the filters' prediction. Each reads the prepared values of
    its ``sources``, which are among the node's own, and never more than ``lags`` rows earlier.
    """
    spread: np.ndarray | None = None
    """The joint posterior of the filters, as (latents, sources, lags): ``coef`` plus a sum of these, each
    times a standard normal number, is a draw from it. None if the method or the model file has none."""
    volatility: bool = False
    """Whether the equation relates the channels' turbulence, so that it cannot predict their values."""
    instant: dict[Hashable, Instant] = field(default_factory=dict)
    """With ``instant=True``, the sources that are tied to it within a sample."""
    predictor: "NodeModel | None" = None
    """With ``instant=True``, its model from the past alone, which ``predict`` uses."""

    @property
    def equation(self) -> Equation:
        """All delayed filters, those through drivers last. A channel may have one of each kind."""
        if self.drivers is None:
            return Equation(self.sources, self.coef, self.transforms)
        further = np.pad(self.drivers.coef, ((0, 0), (0, self.lags - self.drivers.coef.shape[1])))
        return Equation(
            self.sources + self.drivers.sources,
            np.vstack([self.coef, further]),
            self.transforms + self.drivers.transforms,
        )

    @property
    def parents(self) -> list[Hashable]:
        """The channels that drive this one."""
        return list(self.sources[1:])

    @property
    def differenced(self) -> set[Hashable]:
        """The sources whose change, and not whose level, is in the equation."""
        return {name for name, each in zip(self.sources, self.transforms, strict=True) if each.differenced}

    @property
    def lags(self) -> int:
        """The length of the filters, in samples."""
        return self.coef.shape[1]

    @property
    def filters(self) -> pd.DataFrame:
        """A table of filter coefficients, with a row for each lag and a column for each channel.

        The columns of channels that are not parents are zero. The lags start at 1, or with
        ``instant=True`` at 0.
        """
        return self._by_lag(self.coef, "coef")

    @property
    def filter_std(self) -> pd.DataFrame | None:
        """The posterior standard deviations of ``filters``, or None if the method has no posterior."""
        return None if self.std is None else self._by_lag(self.std, "std")

    def taps(self, index: int) -> tuple[int, np.ndarray, np.ndarray | None]:
        """The first lag of one source's filter, which is 0 for a directed tie; its taps; their deviations."""
        coef, std = self.coef[index], None if self.std is None else self.std[index]
        if (tie := self.instant.get(self.sources[index])) and tie.directed:
            return 0, np.append(tie.coef, coef), None if std is None else np.append(tie.std, std)
        return 1, coef, std

    def links(self) -> list[dict[str, Any]]:
        """List the edges that reach this channel.

        Returns
        -------
        list of dict
            One for each parent, with the columns of ``Network.edges`` as keys.
        """
        rows = []
        for index in range(1, len(self.sources)):
            row = {"source": self.sources[index], "target": self.name, "weight": float(self.weights[index])}
            if self.evidence is not None:
                row["probability"] = float(np.exp(-np.logaddexp(0, -self.evidence[index])))
                row["evidence"] = float(self.evidence[index])
            response = timing(
                self.coef[0], self.coef[index], self._tap_std(index), self.transforms[index].memory
            )
            rows.append(row | response._asdict() | {"gain": gain(self.coef[index])})
            rows[-1]["alternatives"] = self.alternatives.get(self.sources[index], ())
            rows[-1] |= self._nonlinear(index)
            if tie := self.instant.get(self.sources[index]):
                rows[-1] |= tie.facts(self.coef[0], self.coef[index], cast(float, rows[-1]["weight"]))
        return rows

    def _nonlinear(self, index: int) -> dict[str, Any]:
        """A parent's kind and form. Its curves add to its weight, and set its timing if they dominate."""
        source, linear = self.sources[index], float(self.weights[index])
        if not (parts := [part for part in self.curves if source in part.sources]):
            return {"kind": "linear", "form": ""}
        main, strength = max(parts, key=lambda part: part.strength), sum(part.strength for part in parts)
        sign, words = form(main, source, main.slope(source, self.coef[index]), self.differenced)
        facts = {"kind": "nonlinear", "form": f"{'rises' if sign > 0 else 'falls'} {words}"}
        weight = float(np.logaddexp(linear, np.log(strength + 1e-300)))
        timing = {"sign": sign, "lag": main.lag, "delay": min(part.lag for part in parts)}
        return facts | {"weight": weight} | (timing if weight > 2 * linear else {})

    def _tap_std(self, index: int) -> np.ndarray:
        """Without a posterior: the error of least squares, were the source a first-order autoregression."""
        if self.std is not None:
            return self.std[index]
        source = self.transforms[index]
        innovation = source.scale * np.sqrt(max(1 - source.memory**2, 1e-6))
        return np.full(self.lags, np.sqrt(self.noise_variance / max(self.diagnostics.rows, 1)) / innovation)

    def predict(self, data: Any, steps: int = 1) -> pd.Series:
        """Predict each row of the target from the rows before it.

        This is no forecast: the parents' measured values are used up to one row earlier.

        Parameters
        ----------
        data
            A record that holds the target and its parents, in any form that ``infer`` takes.
        steps
            The target's own values are used only up to this many rows earlier.

        Returns
        -------
        pandas.Series
            The prediction in the target's own units. It is NaN in the first rows of a run.
        """
        record = as_record(data, all_fields=True)
        return pd.Series(self._predict(record, steps)[0], record.frame.index, name=self.name)

    def residuals(self, data: Any) -> pd.Series:
        """Compute the one-step prediction errors.

        Parameters
        ----------
        data
            A record that holds the target and its parents, in any form that ``infer`` takes.

        Returns
        -------
        pandas.Series
            The errors of the prepared series, so in logarithms if the target has them.
        """
        record = as_record(data, all_fields=True)
        positions, own = self.clock.positions(record), self.transforms[0]
        predicted = self._predict(record, 1)[0]
        errors = own.level(record.frame[self.name].to_numpy(), positions) - own.level(predicted, positions)
        return pd.Series(errors, record.frame.index, name=self.name)

    def cod(self, data: Any, steps: int = 1) -> float:
        """Score ``predict`` by its coefficient of determination (COD).

        Parameters
        ----------
        data
            A record that holds the target and its parents, in any form that ``infer`` takes.
        steps
            As for ``predict``.

        Returns
        -------
        float
            The share of the target's variance that is predicted: 1 is perfect, and 0 is no better than its
            mean. For a differenced channel it is the share of the variance of its changes.
        """
        record = as_record(data, all_fields=True)
        predicted, actual = self._predict(record, steps)
        scored = actual - np.roll(actual, steps) if self._wanders else actual
        known = np.isfinite(predicted) & np.isfinite(scored)
        if known.sum() < 2 or np.ptp(scored[known]) == 0:
            raise InputError(
                f"Cannot score {self.name!r}: it must vary, in a run of over {self.lags + steps + 1} rows."
            )
        size = np.ptp(scored[known])  # so that no square overflows
        return float(1 - np.mean(((actual - predicted)[known] / size) ** 2) / np.var(scored[known] / size))

    @property
    def _wanders(self) -> bool:
        return self.transforms[0].differenced or any(part._wanders for part in self.parts)

    def _predict(self, record: Record, steps: int) -> tuple[np.ndarray, np.ndarray]:
        if self.volatility:
            raise InputError(ONLY_TURBULENCE)
        if self.predictor is not None:
            return self.predictor._predict(record, steps)
        if not isinstance(steps, int | np.integer) or steps < 1:
            raise InputError(f"steps must be a whole number of at least 1; got {steps!r}.")
        sources, coef, transforms = self.equation
        absent = [name for name in dict.fromkeys(sources) if name not in record.frame.columns]
        if absent:
            raise InputError(
                f"The data lacks {', '.join(map(repr, absent))}, needed to predict {self.name!r}."
            )
        values, own = record.frame[list(sources)].to_numpy().T, self.transforms[0]
        actual = np.where(np.isin(values[0], own.codes), np.nan, values[0])
        if own.equals and self.parts:
            return own.equals([part._predict(record, steps)[0] for part in self.parts]), actual
        positions = self.clock.positions(record)
        curves = [(part, [sources.index(name) for name in part.sources]) for part in self.curves]
        runs = [
            predict_run(coef, self.intercept, transforms, values[:, run], positions[run], steps, curves)
            for run in record.runs
        ]
        return np.concatenate(runs), actual

    def _by_lag(self, values: np.ndarray, figure: str) -> pd.DataFrame:
        columns = pd.Index(self.channels, name="source", tupleize_cols=False)
        table = np.zeros((self.lags + 1, len(columns)))
        table[1:, [self.channels.index(name) for name in self.sources]] = values.T
        for name, tie in self.instant.items():
            table[0, self.channels.index(name)] = getattr(tie, figure)
        first = int(self.predictor is None)
        return pd.DataFrame(table[first:], pd.RangeIndex(first, self.lags + 1, name="lag"), columns)

    def __repr__(self) -> str:
        return f"<NodeModel {self.name!r}: parents {self.parents}, {self.lags} lags>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), pd.DataFrame(self.links()), self.notes)
