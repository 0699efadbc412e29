"""The study of one record: its prepared data, the prior that was learnt, and each target's latest model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from netid.network.background import with_innovations
from netid.network.parallel.workers import Work, Workers
from netid.network.pooling import pool, starting_share
from netid.nodes.search import search_nodes
from netid.nodes.task import Background, Hyperparameters, Selection, Task
from netid.terms.dictionary import Dictionary
from netid.terms.term import Horizon

_SHORT_RECORD = 400  # rows; below this, many links are near the threshold, and exact evidence is cheap
_BATCH, _BATCH_CELLS = 32, 1 << 21  # at most so many targets, and targets x rows, share one screening product
_FEW_BATCHES, _BATCH_MULTIPLE = 4, 8  # counts of batches that divide evenly among 2, 4 or 8 threads


class Study:
    """``alone`` means that there is one target, and no other node to learn from."""

    def __init__(
        self, task: Task, horizon: Horizon, targets: np.ndarray, workers: Workers, alone: bool
    ) -> None:
        self.task, self.horizon, self.targets, self.workers, self.alone = (
            task,
            horizon,
            targets,
            workers,
            alone,
        )
        self.starting_share = starting_share(int(task.prepared.usable.sum()))
        self.restart(Background())
        self.selections: list[Selection] = []
        self.shocks: Sequence[np.ndarray | None] = [None] * len(targets)

    def restart(self, background: Background) -> None:
        """Go back to the starting prior, under this background and the present horizon."""
        prepared = self.task.prepared
        dictionary = Dictionary.of(background.signals(prepared), self.horizon)
        exhaustive = self.alone or background.diffuse is not None or prepared.values.shape[1] < _SHORT_RECORD
        self.hyper = Hyperparameters(
            dictionary, dictionary.starting_prior, self.starting_share, background, exhaustive
        )

    def search(self, stage: str) -> None:
        """Select every target's terms anew."""
        earlier: Sequence[Selection | None] = self.selections or [None] * len(self.targets)  # type: ignore[list-item]
        self.selections = self.run(stage, search_nodes, (self.hyper,), self.targets, earlier, self.shocks)

    def learn(self) -> None:
        """Pool the evidence of all targets into the prior of the next round."""
        hyper = self.hyper
        prior, share = pool(self.selections, hyper.dictionary.starting_prior, self.starting_share)
        if self.alone:  # a node with many parents may well have one more; of shapes it cannot learn enough
            prior, share = hyper.prior, max(share, self.starting_share)
        elif hyper.background.diffuse is not None:  # or weak links would take the background's place
            share = min(share, self.starting_share)
        background = with_innovations(hyper.background, self.selections)
        self.hyper = replace(hyper, prior=prior, share=share, background=background)

    def run(self, stage: str, function: Work, common: tuple, *each: Sequence | np.ndarray) -> list[Any]:
        """``function`` on batches of targets; ``each`` holds sequences with an item for every target."""
        parts = _batches(len(each[0]), self.task.prepared.values.shape[1])
        batches = [(*common, *(items[part] for items in each)) for part in parts]
        return self.workers.run(stage, function, (self.task,), batches)


def _batches(count: int, rows: int) -> list[slice]:
    """An even split that does not depend on the number of workers, so that the result does not."""
    size = max(min(_BATCH, _BATCH_CELLS // rows), 1)
    few = count <= _BATCH + _BATCH_MULTIPLE and size > _FEW_BATCHES
    parts = min(_FEW_BATCHES if few else _BATCH_MULTIPLE * -(-count // (_BATCH_MULTIPLE * size)), count)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
