"""``infer`` and ``identify``."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from netid.errors import InputError
from netid.network.knowledge import candidates, chosen_transforms, only_match
from netid.network.parallel.memory import check_memory
from netid.network.parallel.workers import Progress, Workers
from netid.network.result import Network
from netid.network.rounds import Outcome, complete_study, conclude, open_study, run_rival
from netid.network.schedules import scheduled
from netid.network.settings import FDR, Settings, whole_number
from netid.network.stability import count_edges
from netid.network.study import Study
from netid.network.surroundings import with_weights_alone
from netid.network.ties.find import Tie, find_ties
from netid.network.ties.instant import with_ties
from netid.network.unmeasured.components import unit_rows
from netid.network.volatility import infer_volatility
from netid.network.weights import with_weights
from netid.nodes.fit import Fit, without_past
from netid.nodes.model import NodeModel
from netid.nodes.precision import MIN_ROWS
from netid.nodes.task import Task
from netid.nodes.units import Units
from netid.preparation.notes import describe_preparation
from netid.preparation.prepare import Proposal, propose
from netid.preparation.prepared import Prepared
from netid.records import Record, as_record
from netid.terms.term import starting_lags

_MAX_RESAMPLES = 10_000  # far more than a share needs
# On shorter series, preparation is mostly Python, and threads get in each other's way.
_THREADED_ROWS = 20_000


def infer(
    data: Any,
    lags: int | None = None,
    fdr: float = FDR,
    method: str = "pard",
    kernel: str | Sequence[str] | None = None,
    gamma: float | str | None = None,
    raw: bool = False,
    jobs: int | None = None,
    *,
    start: str | None = None,
    transform: Mapping[Any, str] | None = None,
    linear: bool = False,
    volatility: bool = False,
    inputs: Any = None,
    forbid: Any = None,
    require: Any = None,
    allow: Any = None,
    instant: bool = False,
    stability: int | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Network:
    """Find which channels help to predict which others.

    The result has an edge from A to B if the past of A improves the prediction of B, given the past of
    B and of all other channels. Only ``data`` is needed; the defaults suit most records.

    Parameters
    ----------
    data
        A path, a Record, a DataFrame, an array with a row for each time, or a list of frames or arrays,
        which are independent runs of one system.
    lags
        The longest delay to look for, in samples. By default the data decides.
    fdr
        The share of the edges that may be false if netid's model fits the record. A record that breaks
        the model can have many more; ``placebo`` checks for some of them.
    method
        "pard", "mkl", "ss-glar" or "glar". Only "pard" without ``gamma`` gives probabilities.
    kernel
        The prior shapes of a filter: one or more of "diagonal", "tc", "ss2", "dc" and "lag". By default
        netid tries a mixture.
    gamma
        The penalty of plain PARD or of MKL: a number, or "validate".
    raw
        Only centre and scale the data, and allow for no unmeasured driver.
    jobs
        The number of threads, by default one for each core. The result does not depend on it.
    start
        Where plain PARD starts: "greedy", "common", "mkl", "random" or "all".
    transform
        Maps a channel's name, or a pattern, to "level", "log", "diff" or "log-diff". It replaces netid's
        choice of whether to take logarithms and differences.
    linear
        Leave out curves and products, so that every link is a linear filter.
    volatility
        Find which channel's large moves make another one turbulent, from prices or returns. Such a
        network cannot predict values.
    inputs
        Channels that nothing in the record drives, such as the weather.
    forbid
        Pairs that cannot be edges: a list of (source, target), a table of them, or a DiGraph.
    require
        Pairs that must be edges, in the same forms.
    allow
        The only pairs that may be edges, in the same forms.
    instant
        Make the links within one sample edges too, and drop the delayed edges that only echo them.
    stability
        Fit this many resamples of the record, and give each edge the share of them that keep it.
    client
        A ``distributed.Client``, or the address of a Dask scheduler, whose workers fit the channels.
    checkpoint
        A folder that keeps finished work. A run with the same data and options resumes from it.
    progress
        A function that is called with the name of a stage, the parts done and the parts in all.

    Returns
    -------
    Network
        The edges, and a fitted predictor for each channel. Start with its ``summary()`` and ``edges``.

    Raises
    ------
    InputError
        If the data or an option cannot be used. The message gives the cause and the remedy.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral
    methods. Econometrica 37(3), 424-438.

    Chiuso, A. and Pillonetto, G. (2012). A Bayesian approach to sparse dynamic network identification.
    Automatica 48(8), 1553-1565.

    Geweke, J. (1984). Measures of conditional linear dependence and feedback between time series.
    Journal of the American Statistical Association 79(388), 907-915.

    Examples
    --------
    >>> import netid
    >>> network = netid.infer(netid.simulate.one_lag(channels=5, samples=2000).frame)
    >>> list(network.edges.columns[:4])
    ['source', 'target', 'weight', 'probability']
    """
    settings = Settings.among(arguments := dict(locals()))
    if settings.method == "pem":
        raise InputError("Method 'pem' fits one channel and finds no graph; use identify, or `netid node`.")
    resamples = 0 if stability is None else whole_number("stability", stability, 0, _MAX_RESAMPLES)
    record = as_record(data)
    if settings.volatility:
        return infer_volatility(infer, record, arguments)
    check_memory(record, settings, jobs, targets=record.frame.shape[1], local=client is None)
    known, saved = candidates(record.frame.columns, inputs, forbid, require, allow), None
    if checkpoint is not None:
        from netid.network.parallel.checkpoint import Checkpoint, describe_job

        saved = Checkpoint(checkpoint, describe_job(record, settings, known, resamples))
    with Workers(jobs, progress, client, saved) as workers:
        task, proposal = _task(record, settings, workers, known)
        outcome = _run(task, settings, np.flatnonzero(task.prepared.usable), workers, False, proposal)
        task = replace(task, prepared=outcome.prepared)
        ties = find_ties(task.prepared, outcome.fits, task.allowed, fdr)
        whole = with_ties(outcome, ties, task, settings, workers) if instant else outcome
        shares = _stability(task, settings, whole, resamples, workers) if resamples else {}
    network = _network(record, replace(settings, instant=False), outcome, ties, known[0])
    if instant:
        network = replace(_network(record, settings, whole, ties, known[0]), delayed=network)
    told = ~known[0] & ~np.eye(len(network), dtype=bool), known[1]
    ruled_out, required = (pairs if pairs.any() else None for pairs in told)
    return replace(network, stability=shares, ruled_out=ruled_out, required=required)


def _network(
    record: Record, settings: Settings, outcome: Outcome, ties: Sequence[Tie], allowed: np.ndarray
) -> Network:
    prepared = outcome.prepared
    fits = {int(fit.sources[0]): fit for fit in outcome.fits}
    fits = {i: fits.get(i) or without_past(prepared, i, outcome.lags) for i in range(len(prepared.names))}
    units, odds = Units.of(prepared, record.step, outcome.undifferenced), outcome.odds
    nodes = [units.model(fit, None if odds is None else odds[:, target]) for target, fit in fits.items()]
    nodes = _with_alternatives(nodes, outcome)
    residuals = unit_rows([fit.residuals for fit in fits.values()])
    correlation = residuals @ residuals.T
    np.fill_diagonal(correlation, 1)
    stated = {(int(source), target) for target, fit in fits.items() for source in fit.sources}
    possible = {**outcome.possible, **scheduled(record, prepared, allowed)}
    network = Network(
        nodes=with_weights({node.name: node for node in nodes}, correlation, len(record.frame)),
        log_odds=np.full(correlation.shape, np.nan) if outcome.odds is None else outcome.odds,
        judged=outcome.judged & np.outer(prepared.usable, prepared.usable),
        shock_correlation=correlation,
        settings=settings,
        lags=outcome.lags,
        rows=len(record.frame),
        step=record.step,
        clock=prepared.clock,
        reading=record.notes,
        tied=tuple(
            (
                prepared.names[tie.source],
                prepared.names[tie.target],
                tie.directed,
                tie.sign,
                tie.weight,
                tie.odds,
            )
            for tie in ties
        ),
        record=record,
        doubtful=tuple(
            (prepared.names[source], prepared.names[target], reason)
            for (source, target), reason in possible.items()
            if (source, target) not in stated
        ),
        showings=tuple(
            (f"driver {number}", prepared.names[each.channel], each.lag, each.weight)
            for number, showings in enumerate(outcome.drivers, 1)
            for each in showings
        ),
    )
    return replace(network, notes=_notes(network, outcome))


def identify(
    data: Any,
    target: Hashable,
    lags: int | None = None,
    fdr: float = FDR,
    method: str = "pard",
    kernel: str | Sequence[str] | None = None,
    gamma: float | str | None = None,
    raw: bool = False,
    jobs: int | None = None,
    *,
    order: int | str | None = None,
    start: str | None = None,
    transform: Mapping[Any, str] | None = None,
    linear: bool = False,
    inputs: Any = None,
    forbid: Any = None,
    require: Any = None,
    allow: Any = None,
    progress: Progress | None = None,
) -> NodeModel:
    """Find what drives one channel, and fit its predictor.

    This is quicker than ``infer``. It has no other channels' results to learn from and allows for no
    unmeasured driver, so it can differ from ``infer(data)[target]``. The options that are not listed here
    are those of ``infer``.

    Parameters
    ----------
    data
        The record, in any form that ``infer`` takes.
    target
        The name of the channel to explain.
    method
        One of the methods of ``infer``, or "pem" for an ARMAX model that keeps every channel.
    order
        The order of "pem": a number, "aic", "bic", "fpe" or "validate". "glar" takes a number.

    Returns
    -------
    NodeModel
        The target's ``parents`` and ``filters``, with methods to predict new data.

    References
    ----------
    Chiuso, A. and Pillonetto, G. (2012). A Bayesian approach to sparse dynamic network identification.
    Automatica 48(8), 1553-1565.
    """
    settings = Settings.among(locals())
    record = as_record(data)
    place = only_match(record.frame.columns, target, "target")
    check_memory(record, settings, 1, targets=1)
    with Workers(jobs, progress) as workers:
        task, proposal = _task(
            record, settings, workers, candidates(record.frame.columns, inputs, forbid, require, allow)
        )
        if reason := task.prepared.transforms[place].set_aside:
            raise InputError(
                f"The target {target!r} is {reason}, so there is nothing to predict. Choose another."
            )
        outcome = _run(task, settings, np.array([place]), workers, True, proposal)
    prepared = outcome.prepared
    if not outcome.fits[0].diagnostics.rows:
        raise InputError(
            f"The target {target!r} is too seldom measured in consecutive rows. Use a longer step."
        )
    units, odds = Units.of(prepared, record.step, outcome.undifferenced), outcome.odds
    node = units.model(outcome.fits[0], None if odds is None else odds[:, place])
    (node,) = with_weights_alone(_with_alternatives([node], outcome), prepared, units.final)
    return replace(node, notes=tuple(describe_preparation(prepared.names, units.final, record)))


@contextmanager
def studied(
    record: Record,
    settings: Settings,
    known: tuple[np.ndarray, np.ndarray],
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Study]:
    """The finished study from which ``infer`` would choose its edges. ``known`` comes from ``candidates``."""
    check_memory(record, settings, jobs, targets=record.frame.shape[1])
    with Workers(jobs, progress) as workers:
        task, proposal = _task(record, settings, workers, known)
        study = open_study(task, settings, np.flatnonzero(task.prepared.usable), workers, False, proposal)
        complete_study(study, settings)
        yield study


def checked_preparation(record: Record, settings: Settings, workers: Workers) -> tuple[Prepared, Proposal]:
    """The prepared series of a record that has enough rows and channels for a graph."""
    names, lags = record.frame.columns, settings.lags or starting_lags(record.runs)
    if len(names) < 2:
        raise InputError(
            f"There is only one channel, {names[0]!r}; a graph needs at least two. Add columns or files."
        )
    rows = sum(max(run.stop - run.start - lags, 0) for run in record.runs)
    if rows < (needed := max(MIN_ROWS + 2, lags)):
        raise InputError(
            f"Too few rows for lags={lags}: {rows} of the {len(record.frame)} rows have that much history, "
            f"and {needed} are needed. Use a longer record{' or fewer lags' if lags > 1 else ''}."
        )
    mapper = workers.local_stage("Preparing", len(record.frame) > _THREADED_ROWS)
    proposal = propose(record, settings.raw, mapper, chosen_transforms(names, settings.transform))
    prepared = proposal.accepted
    if prepared.usable.sum() < 2:
        reasons = " ".join(describe_preparation(prepared.names, prepared.transforms))
        raise InputError(f"A graph needs at least two channels that vary. {reasons}")
    return prepared, proposal


def _task(
    record: Record, settings: Settings, workers: Workers, known: tuple[np.ndarray, np.ndarray]
) -> tuple[Task, Proposal]:
    prepared, proposal = checked_preparation(record, settings, workers)
    return Task(
        prepared, settings.raw, known[0] & np.outer(prepared.usable, prepared.usable), known[1]
    ), proposal


def _run(
    task: Task,
    settings: Settings,
    targets: np.ndarray,
    workers: Workers,
    alone: bool,
    proposal: Proposal | None = None,
) -> Outcome:
    if task.required.any() and not settings.pooled:
        raise InputError("require needs the default method, without gamma; leave out one or the other.")
    study = open_study(task, settings, targets, workers, alone, proposal)
    if not settings.pooled:
        return run_rival(study, settings)
    complete_study(study, settings)
    return conclude(study, settings.fdr)


def _with_alternatives(nodes: Sequence[NodeModel], outcome: Outcome) -> list[NodeModel]:
    names, found = outcome.prepared.names, defaultdict[Hashable, dict](dict)
    for (source, target), others in outcome.alternatives.items():
        found[names[target]][names[source]] = tuple(names[other] for other in others)
    return [replace(node, alternatives=found[node.name]) if node.name in found else node for node in nodes]


def _stability(
    task: Task, settings: Settings, outcome: Outcome, resamples: int, workers: Workers
) -> dict[tuple[Hashable, Hashable], float]:
    names, targets = task.prepared.names, np.flatnonzero(task.prepared.usable)
    edges = [(int(parent), int(fit.sources[0])) for fit in outcome.fits for parent in fit.sources[1:]]
    if not edges:
        return {}
    fixed = replace(settings, lags=outcome.lags)

    def fit(part: Task) -> list[Fit]:
        found = _run(part, fixed, targets, workers, False)
        if not settings.instant:
            return found.fits
        ties = find_ties(found.prepared, found.fits, part.allowed, settings.fdr)
        return with_ties(found, ties, part, fixed, workers).fits

    counts = count_edges(task, outcome.lags, resamples, fit, workers)
    return {(names[source], names[target]): counts[source, target] / resamples for source, target in edges}


def _notes(network: Network, outcome: Outcome) -> tuple[str, ...]:
    notes = describe_preparation(network.channels, list(network.transforms.values()), network.record)
    if network.unknown:
        source, target = network.unknown[0]
        count = len(network.unknown)
        notes.append(
            f"Unknown for lack of overlapping measurements: {count:,} pairs, such as {source} -> {target}."
        )
    if network.settings.raw:
        notes.append("Raw: the data was only centred and scaled, and no unmeasured driver was allowed for.")
    elif followers := len({each.channel for showings in outcome.drivers for each in showings}):
        notes.append(f"An unmeasured driver was allowed for: {followers} of the channels show one.")
    elif outcome.background:
        notes.append("Channels share shocks within a sample, which was allowed for.")
    elif network.settings.pooled:
        notes.append("No unmeasured driver was found, so none was allowed for.")
    else:
        notes.append("This method allows for no unmeasured driver.")
    return tuple(notes)
