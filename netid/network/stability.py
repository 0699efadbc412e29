"""How often an edge survives when a third of the record is left out.

Blocks are taken from the prepared series, so a seam breaks no cycle or trend, and they enter as runs, so
no lag reaches across one. None is drawn twice, since a repeated block would count its noise as evidence;
two thirds is about the share of distinct blocks in a bootstrap sample.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from netid.network.parallel.workers import Workers
from netid.nodes.fit import Fit
from netid.nodes.task import Task
from netid.preparation.prepared import Prepared
from netid.preparation.standards import ENOUGH, MANY

_THIRDS = 3  # one of which is left out


def count_edges(
    task: Task, lags: int, resamples: int, fit: Callable[[Task], Iterable[Fit]], workers: Workers
) -> Counter[tuple[int, int]]:
    """In how many resamples ``fit`` finds each (source, target). Required edges must earn their place too."""
    counts: Counter[tuple[int, int]] = Counter()
    free = replace(task, required=np.zeros_like(task.required))
    with workers.silenced() as report:
        report("Resampling", 0, resamples)
        for seed in range(resamples):
            for found in fit(replace(free, prepared=resample(task.prepared, lags, seed))):
                target, *parents = found.sources.tolist()
                counts.update((parent, target) for parent in parents)
            report("Resampling", seed + 1, resamples)
    return counts


def resample(prepared: Prepared, lags: int, seed: int) -> Prepared:
    """Two thirds of the blocks, each with the ``lags`` rows before it as its history."""
    rng, length = np.random.default_rng(seed), prepared.values.shape[1]
    blocks = int(np.clip(int(MANY * length / lags), _THIRDS, ENOUGH))
    # The edges of the blocks move from one resample to the next.
    block = np.roll(np.arange(length) * blocks // length, rng.integers(length))
    chosen = rng.permutation(blocks)[block] < round(blocks - blocks / _THIRDS)
    wanted = np.zeros(length, bool)
    for run in prepared.runs:
        wanted[run] = np.convolve(chosen[run], np.ones(lags + 1))[lags:] > 0
    rows = np.flatnonzero(wanted)
    first = (np.diff(rows, prepend=-2) > 1) | np.isin(rows, [run.start for run in prepared.runs])
    starts = np.flatnonzero(first).tolist()
    return replace(
        prepared,
        values=prepared.values.take(rows, axis=1),
        doubts={channel: doubt[rows] for channel, doubt in prepared.doubts.items()},
        levels={channel: level[rows] for channel, level in prepared.levels.items()},
        removed={channel: part[rows] for channel, part in prepared.removed.items()},
        fitted=prepared.fitted * len(rows) // length,
        runs=tuple(map(slice, starts, [*starts[1:], len(rows)])),
        positions=prepared.positions[rows],
    )
