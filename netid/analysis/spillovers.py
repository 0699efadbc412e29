"""The variance decomposition, and the spillover table of Diebold and Yilmaz (2012)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.dynamics import MAX_STEPS, Dynamics, growth_notes, impacts, network_from
from netid.analysis.common.names import labels, listed
from netid.analysis.common.unknown import linear_notes, modelled, unknown_links, unknown_notes
from netid.analysis.common.weak import weak_links, with_weak_links
from netid.errors import InputError
from netid.network.result import Network
from netid.network.settings import MAX_LAGS, whole_number
from netid.notebook import html_view
from netid.records import as_record

_SHOCKS = ("generalized", "orthogonal")
_EDGES_ONLY = (
    "Links too weak to be edges count as 0, so the total may be too low. Only the default method estimates "
    "them, and a model file of version 1 lacks them."
)
_UNKNOWN = "The total counts the known pairs only."


@dataclass(frozen=True, eq=False, repr=False)
class Spillovers:
    """Whose shocks make up the error of each channel's forecast. Shares are in per cent."""

    decomposition: pd.DataFrame
    """[source, target], as fractions. Shocks are correlated, so a target's column need not sum to 1.

    NaN for a pair whose link is unknown; the sums and the total count the known pairs.
    """
    horizon: int
    contemporaneous: float
    """:attr:`total` at horizon 1: what correlated shocks give without any edge."""
    notes: tuple[str, ...] = ()
    shock: str = "generalized"

    def summary(self) -> str:
        """Give the total and the largest net giver in a sentence.

        Returns
        -------
        str
            The text, ready to print.
        """
        net = self.directional["net"]
        return (
            f"At horizon {self.horizon}, {self.total:.1f} % of a channel's forecast error comes from "
            f"the others' shocks; {net.index[net.argmax()]} gives most on balance "
            f"({net.max():+.1f} points)."
        )

    @property
    def shares(self) -> pd.DataFrame:
        """The decomposition as [source, target], with each target's column scaled to 100."""
        return 100 * self.decomposition / self.decomposition.sum()

    @property
    def total(self) -> float:
        """The spillover index: the mean share that a channel owes to the others."""
        return _total(self.decomposition.to_numpy())

    @property
    def directional(self) -> pd.DataFrame:
        """For each channel: own, to_others, from_others, and net, which is to less from."""
        shares = self.shares.to_numpy()
        own, given = shares.diagonal(), np.nansum(shares, axis=1) - shares.diagonal()
        table = {"own": own, "to_others": given, "from_others": 100 - own, "net": given - (100 - own)}
        return pd.DataFrame(table, self.decomposition.index.rename("channel"))

    def table(self) -> pd.DataFrame:
        """Give ``shares`` with the sums to and from others as margins, and ``total`` in the corner.

        Returns
        -------
        pandas.DataFrame
            Sources as rows and targets as columns.
        """
        sums, names = self.directional, list(self.decomposition.index)
        values = np.vstack(
            [np.column_stack([self.shares, sums["to_others"]]), np.append(sums["from_others"], self.total)]
        )
        rows, columns = labels([*names, "from others"], "source"), labels([*names, "to others"], "target")
        return pd.DataFrame(values, rows, columns)

    def __repr__(self) -> str:
        return f"<Spillovers: {self.total:.1f} % at horizon {self.horizon}>"

    def _repr_html_(self) -> str:
        return html_view(self.summary(), self.table(), self.notes)


def spillovers(
    network: Any, horizon: int = 10, var: int | None = None, shock: str = "generalized"
) -> Spillovers:
    """Split the variance of each channel's forecast error among the channels whose shocks cause it.

    With moving-average matrices A_h and shock covariance S, the part of target i that source j explains is
    ``sum_h (A_h S)[i, j]**2 / S[j, j] / sum_h (A_h S A_h')[i, i]``, for h below ``horizon``. It depends
    neither on the order of the channels nor on their units. Links too weak to be edges count by their
    posterior mean.

    Parameters
    ----------
    network
        The result of ``infer`` or ``load``. A record will do too, and is fitted with the defaults of
        ``infer``.
    horizon
        How many rows ahead the forecast is.
    var
        A number of lags. If it is given, a least-squares VAR of the unprepared data takes the place of the
        network.
    shock
        "generalized", or "orthogonal" for the Cholesky form. There a channel owns what its shocks share with
        later columns.

    Returns
    -------
    Spillovers
        The ``total`` index, the ``shares`` of each pair, and the ``directional`` sums, in per cent.

    References
    ----------
    Diebold, F. X. and Yilmaz, K. (2012). Better to give than to receive: predictive directional measurement
    of volatility spillovers. International Journal of Forecasting 28(1), 57-66.

    Pesaran, M. H. and Shin, Y. (1998). Generalized impulse response analysis in linear multivariate models.
    Economics Letters 58(1), 17-29.

    Examples
    --------
    >>> import netid
    >>> netid.spillovers(netid.infer(netid.simulate.market().frame)).shares.shape
    (12, 12)
    """
    horizon = whole_number("horizon", horizon, 1, MAX_STEPS)
    if shock not in _SHOCKS:
        raise InputError(f"shock must be one of {', '.join(_SHOCKS)}; got {shock!r}.")
    if var is None:
        network = network_from(network).granger
        dynamics, notes = Dynamics.of(network), unknown_notes(network, _UNKNOWN)
        notes += linear_notes(network.nodes.values())
        if (weak := weak_links(network)) is None:
            notes += (_EDGES_ONLY,)
        else:
            dynamics = with_weak_links(network, dynamics, weak)
        known = replace(dynamics, deviations=dynamics.deviations * modelled(network))
        return decompose(known, network.channels, horizon, unknown_links(network), notes, shock)
    lags = whole_number("var", var, 1, MAX_LAGS)
    data = network.record if isinstance(network, Network) else network
    if data is None:
        raise InputError(
            "var needs data, and a network that was loaded from a file has none. Give the record."
        )
    record = as_record(data)
    names = list(record.frame.columns)
    unknown = np.zeros((len(names),) * 2, bool)
    return decompose(Dynamics.least_squares(record, lags), names, horizon, unknown, shock=shock)


def decompose(
    dynamics: Dynamics,
    names: Sequence[Hashable],
    horizon: int,
    unknown: np.ndarray,
    notes: tuple[str, ...] = (),
    shock: str = "generalized",
) -> Spillovers:
    """The spillovers among the channels that have shocks, but for the ``unknown`` pairs [source, target]."""
    active = np.flatnonzero(dynamics.deviations > 0)
    if len(active) < 2:
        raise InputError(
            "Spillovers need at least two channels that vary, and are measured in consecutive rows. "
            "Add columns or files, or use a longer step."
        )
    orthogonal = shock == "orthogonal"
    shocks, partners = (
        impacts(dynamics, kind)[:, active] for kind in (shock, shock if orthogonal else "own")
    )
    explained, variance = [], np.zeros(len(names))
    with np.errstate(over="ignore", invalid="ignore"):
        # (A S A')[i, i] is the sum over j of generalized[i, j] * own[i, j], so no factor of S is needed.
        pairs = zip(*map(dynamics.batches, (shocks, partners)), strict=True)
        for together, alone in pairs:
            explained.append(np.zeros_like(together))
            for first, second in zip(*(dynamics.respond(s, horizon) for s in (together, alone)), strict=True):
                explained[-1] += first**2
                variance += np.einsum("ij,ij->i", first, second)
        parts = np.hstack(explained)[active].T / variance[active]
    notes, kept = growth_notes(dynamics, parts) + notes, [names[place] for place in active.tolist()]
    if len(kept) < len(names):
        notes += (f"Left out, for lack of a model: {listed([name for name in names if name not in kept])}.",)
    among = np.ix_(active, active)
    parts[unknown[among]] = np.nan
    frame = pd.DataFrame(parts, labels(kept, "source"), labels(kept, "target"))
    at_once = (shocks[active].T / dynamics.deviations[active]) ** 2 * ~unknown[among]
    return Spillovers(frame, horizon, _total(at_once), notes, shock)


def _total(parts: np.ndarray) -> float:
    return float(100 * (1 - np.mean(parts.diagonal() / np.nansum(parts, axis=0))))
