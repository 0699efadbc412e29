"""A simulated record together with the graph that made it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from netid.errors import InputError

START = "2018-01-01"  # a Monday, so that schedules can count hours from the first row


@dataclass(frozen=True, eq=False)
class Simulation:
    """A record and its true graph.

    Attributes
    ----------
    frame : DataFrame [time, channel]
        Oldest row first, NaN where missing. A record of several runs also has a ``run`` column.
    truth : DiGraph
        Every channel is a node, and every direct lagged influence an edge. There are no self-loops.
        Where other channels would do as an edge's source, its attribute ``alternatives`` names them.
    """

    frame: pd.DataFrame
    truth: nx.DiGraph

    @property
    def runs(self) -> list[pd.DataFrame]:
        """One frame of channels for each independent run."""
        if "run" not in self.frame:
            return [self.frame]
        return [run.drop(columns="run") for _, run in self.frame.groupby("run", sort=False)]


def labelled(
    values: np.ndarray,
    pairs: Iterable[tuple[int, int]],
    step: str | None = None,
    names: Sequence[str] | None = None,
) -> Simulation:
    """Name the columns (c0, c1, ... by default) and stamp the rows, if `step` is a pandas frequency."""
    names = names or [f"c{i}" for i in range(values.shape[1])]
    index = pd.date_range(START, periods=len(values), freq=step, name="time") if step else None
    truth = nx.DiGraph()
    truth.add_nodes_from(names)
    truth.add_edges_from((names[source], names[target]) for source, target in pairs if source != target)
    return Simulation(pd.DataFrame(values, index=index, columns=names, copy=False), truth)


def require(**sizes: tuple[int, int]) -> None:
    """Refuse any size, given as ``name=(value, least)``, that is too small."""
    for name, (value, least) in sizes.items():
        if value < least:
            raise InputError(f"{name}={value} is too small for this system. Use {least} or more.")


def require_kind(kind: str, kinds: Collection[str]) -> None:
    """Refuse an unknown kind."""
    if kind not in kinds:
        raise InputError(f"Unknown kind {kind!r}. Choose from: {', '.join(kinds)}.")
