"""``diagnose``."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.dynamics import require_network
from netid.analysis.common.names import labels, listed, matching_record, places
from netid.analysis.diagnose import blame
from netid.analysis.diagnose.evidence import WINDOWS, change_point, threshold
from netid.analysis.diagnose.oscillation import find_oscillation
from netid.analysis.diagnose.result import BROKE, FOLLOWED, NORMAL, Diagnosis, Oscillation
from netid.analysis.diagnose.views import LEVEL, OWN, TIED, learn_usual, leverages, scores, views
from netid.errors import InputError
from netid.network.api import infer
from netid.network.result import Network
from netid.network.settings import Settings, check_share
from netid.records import Record

_FEWEST_NORMAL = 50  # errors; their deviation is then known to a tenth


def diagnose(normal: Any, data: Any, rate: float = 0.05, *, ignore: Any = None, **options: Any) -> Diagnosis:
    """Find when new data left the behaviour of a normal record, and in which channel that started.

    A channel whose own relation broke ranks above one that only followed its drivers. You need not know when
    the fault began.

    Parameters
    ----------
    normal
        A record of normal behaviour, or a network of one from ``infer`` or ``load``.
    data
        The new record, with the same channels and step. It needs no normal rows of its own.
    rate
        The highest accepted chance of any alarm in the whole of ``data``, if all of it is normal.
    ignore
        Names or patterns of channels that raise no alarm, such as set points that were moved on purpose.
    **options
        Options of ``infer``, if ``normal`` is a record.

    Returns
    -------
    Diagnosis
        The likeliest ``root`` and its ``onset``, a ``ranking`` of the channels, and their ``scores`` over
        time.

    References
    ----------
    Willsky, A. S. and Jones, H. L. (1976). A generalized likelihood ratio approach to the detection and
    estimation of jumps in linear systems. IEEE Transactions on Automatic Control 21(1), 108-112.

    Examples
    --------
    >>> import netid
    >>> case = netid.simulate.breakdown("step", channels=6)
    >>> netid.diagnose(case.normal, case.frame).root == case.root
    True
    """
    check_share("rate", rate, 0.05)
    network = _network(normal, options).granger
    record, names = matching_record(network, data), network.channels
    usual = network.usual or learn_usual(network, _normal_record(network))
    if usual.counts.max() < _FEWEST_NORMAL:
        raise InputError(
            f"The normal record has only {usual.counts.max()} rows that can be predicted, and it takes "
            f"{_FEWEST_NORMAL} to learn what is usual. Give a longer one."
        )
    series, watched = views(network, usual, record), np.ones(len(names), bool)
    if ignore is not None:
        watched[places(names, ignore, "ignore")] = False
    if not watched.any():
        raise InputError("ignore names every channel, which leaves nothing to watch. Name fewer.")
    series[:, ~watched] = np.nan
    judged = np.isfinite(series[OWN]).any(axis=1)
    if not np.isfinite(series[OWN, usual.scales[OWN] > 0]).any():
        lags = min(
            (network[names[place]].lags for place in np.flatnonzero(watched & (usual.scales[OWN] > 0))),
            default=network.lags,
        )
        raise InputError(
            f"The new data has no row that can be predicted: that takes a run of over {lags + 1} "
            f"rows with values, and it has {len(record.frame)} in all. Give a longer record."
        )
    evidence = scores(series, usual, leverages(network, record, series))
    limit = threshold(int(np.isfinite(series[:LEVEL]).sum()), rate)
    notes = []
    blind = [name for name, lacking in zip(names, watched & ~judged, strict=True) if lacking]
    longest = max(len(record.frame.iloc[run]) for run in record.runs)
    if slow := [name for name in blind if network[name].diagnostics.rows and network[name].lags >= longest]:
        needed = max(network[name].lags for name in slow) + 1
        notes.append(f"Not watched, since that takes a run of over {needed} rows: {listed(slow)}.")
    if blind := [name for name in blind if name not in slow]:
        notes.append(f"Not watched, for lack of a model or of values: {listed(blind)}.")
    return _conclude(network, record, series, evidence, limit, rate, judged, tuple(notes))


def _network(normal: Any, options: dict[str, Any]) -> Network:
    if isinstance(normal, Network):
        if options:
            raise InputError(f"{next(iter(options))} has no effect on a fitted network. Leave it out.")
        return require_network(normal)
    if Settings.among(options).volatility:
        raise InputError("diagnose predicts levels, and watches their variance too. Leave out volatility.")
    return infer(normal, **options)


def _normal_record(network: Network) -> Record:
    if network.record is None:
        raise InputError(
            "This model does not say how large its errors usually are: it has no record, or an earlier netid "
            "saved it. Give the normal record instead, or fit and save it again."
        )
    return network.record


def _conclude(
    network: Network,
    record: Record,
    series: np.ndarray,
    evidence: np.ndarray,
    limit: float,
    rate: float,
    judged: np.ndarray,
    notes: tuple[str, ...],
) -> Diagnosis:
    names, times = network.channels, record.frame.index
    own = _own_evidence(network, evidence)
    stretches = blame.episodes(own.max(axis=0), limit)
    score, starts, status = own.max(axis=1), np.full(len(names), -1), np.full(len(names), NORMAL, object)
    routes: dict[Hashable, tuple] = {}
    oscillation = None
    if stretches:
        span = stretches[0]
        moved, broke = (each[:, span].max(axis=1) > limit for each in (evidence[LEVEL], own))
        status[moved], status[broke] = FOLLOWED, BROKE
        for place in np.flatnonzero(moved | broke):
            row = span.start + int(((own if broke[place] else evidence[LEVEL])[place, span] > limit).argmax())
            view = evidence[:LEVEL, place, row].argmax() if broke[place] else LEVEL
            first = max(row + 1 - 2 * WINDOWS[-1], 0)
            starts[place] = first + change_point(series[view, place, first : row + 1])
        delay = max(span.start - starts[own[:, span.start].argmax()], 0) + 1
        score = blame.after_parents(network, blame.early_evidence(own[:, span], limit, delay), limit)
        root = int(score.argmax())
        carried = blame.carried_along(network, series[LEVEL, :, : span.stop], broke, starts[root])
        for follower, row in carried.items():
            if status[follower] == NORMAL:
                moved[follower], status[follower], starts[follower] = True, FOLLOWED, row
        routes = blame.paths(network, names[root], [names[each] for each in np.flatnonzero(moved | broke)])
        if line := find_oscillation(*series[[OWN, LEVEL]][:, broke, starts[root] : span.stop]):
            oscillation = Oscillation(names[np.flatnonzero(broke)[line[0]]], line[1])
    stamps = times.astype("Int64") if times.dtype.kind in "iu" else times  # which can be missing
    ranking = pd.DataFrame(
        {
            "channel": labels(names),
            "score": score,
            "onset": stamps.take(starts).where(starts >= 0),
            "status": status,
            "path": [routes.get(name, ()) for name in names],
        }
    )
    order = np.lexsort((-score, status == NORMAL))
    episodes = pd.DataFrame(
        [(times[s.start], times[s.stop - 1], names[own[:, s.start].argmax()]) for s in stretches],
        columns=["first", "last", "channel"],
    )
    table = pd.DataFrame(np.where(judged, own.T, np.nan), times, labels(names, "channel"))
    ranking = ranking.iloc[order[judged[order]]].reset_index(drop=True)
    return Diagnosis(ranking, table, limit, rate, episodes, oscillation, network.step, notes)


def _own_evidence(network: Network, evidence: np.ndarray) -> np.ndarray:
    """A fault may or may not pass through ties, so either view convicts.

    A total's formula also breaks if a part's sensor does, and its prediction if a part has a fault, so only
    both together point at the total itself.
    """
    totals = np.array([[bool(each.equals)] for each in network.transforms.values()])
    return np.where(totals, evidence[[OWN, TIED]].min(axis=0), evidence[[OWN, TIED]].max(axis=0))
