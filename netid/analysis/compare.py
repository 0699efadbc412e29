"""Fit several methods on the first part of a record, and score them on the rest."""

import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.names import labels
from netid.errors import InputError
from netid.network.api import identify, infer
from netid.network.parallel.workers import Progress
from netid.network.settings import Settings, check_share, whole_number
from netid.nodes import rivals
from netid.nodes.model import NodeModel
from netid.notebook import html_view
from netid.records import Record, as_record
from netid.wording import counted

_MAX_STEPS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The tables of `compare`."""

    scores: pd.DataFrame
    """By method: edges, seconds, and held-out COD_k, as a mean over the channels that all could score."""
    edges: pd.DataFrame
    """A row for each edge and a column for each method: the weight, or NaN if the method lacks the edge."""
    agreement: pd.DataFrame
    """For two methods, the edges of both as a share of the edges of either; 1 if neither has any."""
    cod: pd.DataFrame
    """The held-out COD for each channel, method and k, or NaN where the channel cannot be scored."""
    fitted_rows: int
    held_out_rows: int

    def summary(self) -> str:
        """Describe the comparison.

        Returns
        -------
        str
            The scores and the agreement, as text.
        """
        return (
            f"Fitted on {self.fitted_rows:,} rows, scored on the last {self.held_out_rows:,}.\n\n"
            f"{self.scores.to_string(float_format='%.3f')}\n\n"
            f"Share of edges in common:\n{self.agreement.to_string(float_format='%.2f')}"
        )

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return html_view(self.summary().partition("\n")[0], self.scores)


def compare(
    data: Any,
    methods: str | Sequence[str] | Mapping[str, Mapping[str, Any]] | None = None,
    target: Hashable | None = None,
    *,
    train: float = 0.7,
    steps: int | Sequence[int] = (1, 5),
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Fit several methods on the first part of a record, and score their predictions on the rest.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes.
    methods
        Names of methods, or a mapping from a label to options of ``infer``. By default all methods run,
        but "pem" only with a ``target``. The mapping ``{"default": {}, "ard": {"gamma": 0}}`` compares
        two settings of one method.
    target
        The one channel to compare on. By default the whole network is fitted.
    train
        The share of the rows, from the first, to fit on.
    steps
        The values of ``steps`` at which ``NodeModel.cod`` scores the predictions.
    jobs
        The number of threads.
    progress
        As in ``infer``. Each stage is named with its method.
    **options
        Options of ``infer``. ``kernel``, ``gamma``, ``order`` and ``start`` go to the methods that have
        them, and the rest to all.

    Returns
    -------
    Comparison
        Tables of each method's scores and edges, and of how far the methods agree.

    References
    ----------
    Aravkin, A., Burke, J. V., Chiuso, A. and Pillonetto, G. (2014). Convex vs non-convex estimators for
    regression and sparse estimation: the mean squared error properties of ARD and GLasso. Journal of
    Machine Learning Research 15, 217-252.

    Yuan, M. and Lin, Y. (2006). Model selection and estimation in regression with grouped variables.
    Journal of the Royal Statistical Society B 68(1), 49-67.
    """
    check_share("train", train, 0.7)
    horizons = sorted({whole_number("steps", k, 1, _MAX_STEPS) for k in np.ravel(steps).tolist()})
    plans = _plans(methods, target, options)
    record = as_record(data)
    rows, cut = len(record.frame), round(train * len(record.frame))
    if not horizons or min(cut, rows - cut) < 2:
        raise InputError(
            f"Nothing to score: give steps, and a train that leaves rows of the {rows} on both sides."
        )
    early = record.part(0, cut)

    seconds, weights, cods = {}, {}, {}
    for label, plan in plans.items():
        start, report = time.perf_counter(), _labelled(progress, label)
        if target is None:
            nodes = list(infer(early, jobs=jobs, progress=report, **plan).nodes.values())
        else:
            nodes = [identify(early, target, progress=report, **plan)]
        seconds[label] = time.perf_counter() - start
        weights[label] = {
            (row["source"], row["target"]): row["weight"] for node in nodes for row in node.links()
        }
        for k in horizons:
            cods[label, k] = [_held_out(node, record, cut, k) for node in nodes]

    titles = labels(list(plans), "method")
    channels = labels([node.name for node in nodes], "channel")
    cod = pd.DataFrame(cods, channels).rename_axis(columns=["method", "k"])
    scores = pd.DataFrame({"edges": [len(found) for found in weights.values()], "seconds": seconds}, titles)
    scores = scores.assign(**{f"COD_{k}": _mean_cod(cod, k) for k in horizons})
    return Comparison(scores, *_edge_tables(weights, titles), cod, cut, rows - cut)


def _mean_cod(cod: pd.DataFrame, steps: int) -> pd.Series:
    """By method, over the channels that every method could score at this horizon."""
    scored = pd.DataFrame(cod.xs(steps, axis=1, level="k")).dropna()
    if scored.empty:
        raise InputError(
            f"No channel can be scored {counted(steps, 'step')} ahead: that needs held-out rows that vary, "
            "with more rows of the same run before them. Use fewer steps, or a lower train."
        )
    return scored.mean()


def _labelled(progress: Progress | None, label: str) -> Progress | None:
    return (lambda stage, done, total: progress(f"{stage} ({label})", done, total)) if progress else None


def _plans(methods: Any, target: Hashable | None, options: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each label's options, all checked before any work starts."""
    if methods is None:
        methods = [name for name in rivals.METHODS if name != "pem" or target is not None]
    if not isinstance(methods, Mapping):
        methods = {name: {"method": name} for name in ([methods] if isinstance(methods, str) else methods)}
    if not methods:
        raise InputError(f"Name at least one method of {', '.join(rivals.METHODS)}.")
    given = {name: value for name, value in options.items() if value is not None}
    particular = {name for names in rivals.OPTIONS.values() for name in names}
    plans, unused = {}, set(given)
    for label, own in methods.items():
        method = Settings(method=own.get("method", "pard")).method
        shared = {k: v for k, v in given.items() if k not in particular or k in rivals.OPTIONS[method]}
        plans[label], unused = {**shared, **own}, unused - set(shared)
        chosen = Settings.among(plans[label])
        if chosen.volatility:
            raise InputError(
                "compare scores predictions of values, which volatility does not give. Leave it out."
            )
        if target is None and (method == "pem" or chosen.order is not None):
            raise InputError(
                "Method pem and the option order are for one channel. Give a target, or drop them."
            )
    if unused:
        raise InputError(f"None of these methods has {' or '.join(sorted(unused))}. Leave it out.")
    return plans


def _held_out(node: NodeModel, record: Record, cut: int, steps: int) -> float:
    """COD_k of the rows from ``cut`` on. Earlier rows serve only as the history of a prediction."""
    if node.transforms[0].set_aside:
        return np.nan
    history = node.lags + steps - 1 + any(transform.differenced for transform in node.transforms)
    try:
        return node.cod(record.part(max(cut - history, 0), len(record.frame)), steps)
    except InputError:  # the channel is constant or missing there, or the runs are too short for this k
        return np.nan


def _edge_tables(
    weights: dict[str, dict[tuple[Hashable, Hashable], float]], titles: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The weights, with the edges that most methods found first, and the methods' agreement."""
    pairs = list(dict.fromkeys(pair for found in weights.values() for pair in found))
    pairs.sort(key=lambda pair: -sum(pair in found for found in weights.values()))
    index = pd.MultiIndex.from_tuples(pairs, names=["source", "target"])
    edges = pd.DataFrame(
        [[found.get(pair) for found in weights.values()] for pair in pairs], index, titles, float
    )
    sets = [set(found) for found in weights.values()]
    shares = [[len(a & b) / len(a | b) if a | b else 1.0 for b in sets] for a in sets]
    return edges, pd.DataFrame(shares, titles, titles)
