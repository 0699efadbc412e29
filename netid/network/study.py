"""The study of one record: its prepared data, the prior that was learnt, and each target's latest model."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from netid.network.parallel.workers import Work, Workers
from netid.network.pooling import bayes_factors, pool, starting_share
from netid.network.unmeasured.background import with_innovations
from netid.network.unmeasured.factors import Factors
from netid.nodes.regression import OPTIMISM
from netid.nodes.search import errors_and_precision, search_nodes, target_statistics
from netid.nodes.select import select_terms
from netid.nodes.task import Background, Hyperparameters, Selection, Task
from netid.terms.dictionary import Dictionary
from netid.terms.term import Horizon, Role, Term

_SHORT_RECORD = 400  # rows; below this, many links are near the threshold, and exact evidence is cheap
BATCH, _BATCH_CELLS = 32, 2e6  # at most so many targets, and targets x rows, share one screening product
_FEW_BATCHES = 4  # so many, or multiples of twice that, divide evenly among threads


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
        self.proposed: dict[int, tuple[Term, ...]] = {}
        self.predictions: dict[int, np.ndarray] = {}
        self.restart(Background())
        self.selections: list[Selection] = []
        self.shocks: Sequence[np.ndarray | None] = [None] * len(targets)
        self.factors: Factors | None = None
        self.unanswered: dict[tuple[int, int], str] = {}
        """Pairs that only the data as measured suggested, with the reason why that was not enough."""

    def restart(self, background: Background) -> None:
        """Go back to the starting prior, under this background and the present horizon."""
        prepared = self.task.prepared
        signals = replace(background.signals(prepared), proposed=self.proposed, predictions=self.predictions)
        dictionary = Dictionary.of(signals, self.horizon, nuisances=not self.task.raw)
        exhaustive = self.alone or prepared.values.shape[1] < _SHORT_RECORD
        self.hyper = Hyperparameters(
            dictionary,
            dictionary.starting_prior,
            self.starting_share,
            background,
            exhaustive,
            None,
            self.proposed,
            self.predictions,
        )

    def on(self, task: Task) -> "Study":
        """A new study of the same targets."""
        return Study(task, self.horizon, self.targets, self.workers, self.alone)

    def look_back(self, horizon: Horizon) -> None:
        """Change the horizon. Of the prior, only the share of links carries over."""
        self.horizon, old = horizon, self.hyper
        self.restart(old.background)
        self.hyper = replace(self.hyper, share=old.share)

    def propose(self, terms: Sequence[Sequence[Term]]) -> list[int]:
        """Offer each target these further terms from now on. Give the places of those that got any."""
        places = [place for place, each in enumerate(terms) if each]
        if not places:
            return places
        found = {int(self.targets[place]): terms[place] for place in places}
        self.proposed = self.proposed | {
            to: (*self.proposed.get(to, ()), *each) for to, each in found.items()
        }
        narrower = self.hyper.dictionary
        self.look_back(self.horizon)
        self.selections = self.restated(self.selections, narrower)
        return places

    def restated(self, selections: Sequence[Selection], dictionary: Dictionary) -> list[Selection]:
        """Selections that were made with another dictionary, with their tables over the present shapes."""
        present = self.hyper.dictionary
        if present is dictionary:
            return list(selections)
        return [
            replace(each, log_ratios=present.restated(each.log_ratios, dictionary)) for each in selections
        ]

    def members(self, role: Role) -> list[Term]:
        """The terms of a role that are in the latest models."""
        return [term for each in self.selections for term in each.terms if term.role is role]

    def supported(self, selection: Selection) -> np.ndarray:
        """The parents in a model that keep odds above 1 once their evidence is tempered."""
        return selection.listed[
            selection.in_model & (bayes_factors(selection, self.hyper) + self.hyper.odds > 0)
        ]

    def settled(self) -> set[int]:
        """The places of the targets to which the present prior would add no member."""
        odds = self.hyper.odds + OPTIMISM
        return {
            place
            for place, each in enumerate(self.selections)
            if not np.any((bayes_factors(each, self.hyper) + odds > 0) > each.in_model)
        }

    def search(
        self,
        stage: str,
        places: Sequence[int] | None = None,
        afresh: bool = False,
        settled: Collection[int] = (),
    ) -> None:
        """Select anew the terms of the targets at these places; by default of all.

        With ``afresh``, their rows weigh as in a first round. Those that are ``settled`` need a reason.
        """
        places = range(len(self.targets)) if places is None else places
        if not places:
            return
        if self.shocks[0] is not None:
            parents = np.concatenate([each.parents for each in self.selections])
            reach = np.bincount(parents, minlength=len(self.task.allowed)) / len(self.targets)
            self.hyper = replace(self.hyper, reach=reach)
        products = len(self.targets) * len(self.task.allowed) ** 2  # pairs, at two lags
        self.hyper = replace(
            self.hyper, joint_odds=float(np.log((len(self.members(Role.JOINT)) + 1) / products))
        )
        earlier = [None if afresh or not self.selections else self.selections[place] for place in places]
        jobs = (
            self.targets[list(places)],
            earlier,
            [self.shocks[place] for place in places],
            [place in settled for place in places],
        )
        found = dict(zip(places, self.run(stage, search_nodes, (self.hyper,), *jobs), strict=True))
        self.selections = list((dict(enumerate(self.selections)) | found).values())

    @property
    def discounted(self) -> dict[tuple[int, int], str]:
        """The pairs whose strong evidence was worth far less, with the reason."""
        latest = {
            (source, each.target): why for each in self.selections for source, why in each.discounted.items()
        }
        return self.unanswered | latest

    def evidence(self, source: int, target: int, rows: slice = slice(None)) -> float:
        """The exact log Bayes factor of one link in a range of rows, given the target's other parents."""
        place = int(np.flatnonzero(self.targets == target)[0])
        before, shock = self.selections[place], self.shocks[place]
        precision = np.zeros(len(before.used))
        precision[rows] = errors_and_precision(self.task, self.hyper, target, before, shock)[1][rows]
        precision *= np.count_nonzero(precision) / (precision.sum() or 1)
        sources = np.array(
            [target, source, *(parent for parent in self.supported(before) if parent != source)]
        )
        required = np.zeros_like(self.task.required)
        required[sources[1:], target] = True
        statistics = target_statistics(self.task, self.hyper, target, precision, shock)
        found = select_terms(
            replace(self.task, required=required), self.hyper, statistics, sources, before.screened, before
        )
        return float(bayes_factors(found, self.hyper)[0])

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
    size, multiple = max(min(BATCH, int(_BATCH_CELLS / rows)), 1), 2 * _FEW_BATCHES
    few = count <= BATCH + multiple and size > _FEW_BATCHES
    parts = min(_FEW_BATCHES if few else multiple * -(-count // (multiple * size)), count)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
