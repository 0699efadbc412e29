"""``joint``."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.joint.result import Joint
from netid.errors import InputError
from netid.network.api import checked_preparation
from netid.network.knowledge import driven_channels
from netid.network.parallel.workers import Progress, Workers
from netid.network.settings import Settings
from netid.network.surroundings import with_weights_alone
from netid.nodes.fit import Fit, given_filters
from netid.nodes.model import NodeModel
from netid.nodes.precision import MIN_ROWS, usable_rows
from netid.nodes.units import Units
from netid.preparation.notes import describe_preparation
from netid.preparation.prepared import Prepared
from netid.records import as_record
from netid.regression.classic import hankel
from netid.regression.classic.vector import JointGram, vector_kernels
from netid.regression.lags import Design
from netid.terms.term import starting_lags

METHODS, SOLVERS = ("hankel", "kernel"), ("admm", "cvxpy")
MAX_COLUMNS = 600
_MOST_CONIC = 150  # rows plus columns of the Hankel matrix, the side of cvxpy's semidefinite cone
_FOLDS = 5


def joint(
    data: Any,
    inputs: Any = None,
    *,
    method: str = "hankel",
    lags: int | None = None,
    raw: bool = True,
    penalty: float | None = None,
    solver: str = "admm",
    progress: Progress | None = None,
) -> Joint:
    """Fit the predictors of several channels together, where they show one system of low order.

    On a short record this predicts better than fitting each channel by itself. The result is no graph.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes.
    inputs
        Channels that are not predicted. All others are outputs.
    method
        "hankel" penalises the nuclear norm of the block Hankel matrix. "kernel" uses vector kernels,
        with one lambda for each source.
    lags
        The length of the filters. By default it is 10, or a tenth of a record of under 100 rows.
    raw
        Only centre and scale the data. This is the default, since differencing some outputs and not
        others hides what they share.
    penalty
        The weight of the nuclear norm. By default, cross-validation on five stretches chooses it.
    solver
        "admm" or "cvxpy", for the final fit by "hankel". They reach the same minimum.
    progress
        As in ``infer``.

    Returns
    -------
    Joint
        A predictor for each output, and an estimate of the system's order.

    References
    ----------
    Fazel, M., Pong, T. K., Sun, D. and Tseng, P. (2013). Hankel matrix rank minimization with
    applications to system identification and realization. SIAM Journal on Matrix Analysis and
    Applications 34(3), 946-977.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.shared_dynamics(outputs=3)
    >>> list(netid.joint(frame, inputs="u0").predict(frame))
    ['y0', 'y1', 'y2']
    """
    settings = Settings(lags, raw=raw)
    _check(method, penalty, solver)
    record = as_record(data)
    names, lags = record.frame.columns, settings.lags or starting_lags(record.runs)
    if len(names) * lags > MAX_COLUMNS:
        raise InputError(
            f"A joint fit takes at most {MAX_COLUMNS} channels x lags; this has {len(names):,} x {lags}. "
            "Choose the channels that share dynamics, or fewer lags."
        )
    driven = driven_channels(names, inputs)
    with Workers(1, progress) as workers:
        prepared = checked_preparation(record, settings, workers)[0]
        sources, outputs = np.flatnonzero(prepared.usable), np.flatnonzero(prepared.usable & driven)
        weights = _common_rows(prepared, outputs, lags)
        cells = hankel.layout(len(sources), lags, len(outputs))
        if solver == "cvxpy" and sum(cells.shape) > _MOST_CONIC:
            raise InputError("This fit is too large for cvxpy. Use solver 'admm', or fewer channels or lags.")

        gram = _gram(prepared, sources, outputs, lags, weights)
        fit = vector_kernels(gram, lags, method == "kernel", mapper=workers.local_stage("Trying kernels"))
        whiten, coef, errors = np.linalg.inv(np.linalg.cholesky(fit.noise)).T, fit.coef, None
        if method == "hankel":
            factor, whole = hankel.loosened(fit, lags), gram.mixed(whiten)
            if penalty is None:
                fold = (np.cumsum(weights) - 1) * _FOLDS // weights.sum()
                rests = [
                    _gram(prepared, sources, outputs, lags, weights * (fold != k)) for k in range(_FOLDS)
                ]
                report = partial(workers.progress, "Cross-validating")
                errors = hankel.validate(whole, [rest.mixed(whiten) for rest in rests], factor, cells, report)
                penalty = min(errors, key=errors.__getitem__)
            solve = hankel.convex_program if solver == "cvxpy" else hankel.minimise
            workers.progress("Fitting the filters", 0, 1)
            coef = solve(whole, factor, cells, penalty) @ np.linalg.inv(whiten)
            workers.progress("Fitting the filters", 1, 1)
        filters = coef.T.reshape(len(outputs), len(sources), lags)
        nodes = [
            _node(prepared, sources, *job, weights, record.step)
            for job in zip(outputs.tolist(), filters, strict=True)
        ]
        nodes = with_weights_alone(nodes, prepared, prepared.transforms)
    return Joint(
        nodes={node.name: node for node in nodes},
        method=method,
        kernel=fit.kernel,
        lambdas=pd.Series(fit.lambdas / (fit.lambdas.sum() or 1), names[sources], name="lambda"),
        singular_values=np.linalg.svd((coef @ whiten).ravel()[cells], compute_uv=False),
        penalty=penalty,
        validation=None if errors is None else pd.Series(errors, name="error").rename_axis("penalty"),
        notes=tuple(describe_preparation(prepared.names, prepared.transforms, record)),
    )


def _check(method: str, penalty: float | None, solver: str) -> None:
    for name, value, known in (("method", method, METHODS), ("solver", solver, SOLVERS)):
        if value not in known:
            raise InputError(f"{name} must be {' or '.join(known)}; got {value!r}.")
    if penalty is not None and not (
        isinstance(penalty, int | float | np.number) and 0 <= float(penalty) < np.inf
    ):
        raise InputError(f"penalty must be a number of at least 0; got {penalty!r}. Or leave it out.")
    if method == "kernel" and (penalty is not None or solver != "admm"):
        raise InputError("penalty and solver belong to method 'hankel'; leave them out.")


def _common_rows(prepared: Prepared, outputs: np.ndarray, lags: int) -> np.ndarray:
    """Weights: 1 in the rows that every output can use."""
    if not len(outputs):
        raise InputError("No output is left to predict: all channels that vary are inputs. Name fewer.")
    usable = np.array([usable_rows(prepared, output, lags) for output in outputs])
    common = usable.all(axis=0)
    if common.sum() < (needed := max(2 * MIN_ROWS, len(outputs) + 2)):
        worst = prepared.names[outputs[usable.sum(axis=1).argmin()]]
        raise InputError(
            f"All outputs are measured together in only {common.sum()} usable rows, and {needed} are needed. "
            f"Use a longer record, or leave out outputs with gaps; {worst!r} has the fewest rows."
        )
    return common.astype(float)


def _gram(
    prepared: Prepared, sources: np.ndarray, outputs: np.ndarray, lags: int, weights: np.ndarray
) -> JointGram:
    series = list(prepared.values[sources])
    gram = Design(series, (range(lags + 1),) * len(series)).gram(series[0], weights)
    columns = np.arange(len(sources) * (lags + 1)).reshape(len(sources), -1)
    past, now = columns[:, 1:].ravel(), columns[np.searchsorted(sources, outputs), 0]
    return JointGram(
        gram[np.ix_(past, past)], gram[np.ix_(past, now)], gram[np.ix_(now, now)], weights.sum() - 1
    )


def _node(
    prepared: Prepared, sources: np.ndarray, target: int, coef: np.ndarray, weights: np.ndarray, step: Any
) -> NodeModel:
    own = sources == target
    places = np.append(np.flatnonzero(own), np.flatnonzero(coef.any(axis=1) & ~own))
    fit = given_filters(prepared, Fit(sources[places], coef[places], None), weights)
    return Units.of(prepared, step).model(fit, None)
