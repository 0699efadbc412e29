"""Networks built by hand, so that these tests depend on no fit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from netid.network.result import Network
from netid.network.settings import Settings
from netid.nodes.curves import Nonlinear
from netid.nodes.model import Diagnostics, NodeModel
from netid.preparation.clock import start_clock
from netid.preparation.transform import Baseline, Cycle, Transform
from netid.records import Record

AWKWARD = ["<script>", 'R&D "x"', "=SUM(A1)", "$a_b$", "INFLOW", "温度", "</script><img src=x>", "null"]


def build(names, links=None, *, aside=(), unknown=(), pooled=True, rows=120, lags=6, sources=()):
    """``links`` maps (source number, target number) to a signed weight; by default, a chain."""
    count, rng = len(names), np.random.default_rng(0)
    if links is None:
        used = [i for i in range(count) if i not in aside]
        links = {(a, b): (-1) ** a * 0.5 / (a + 1) for a, b in zip(used, used[1:], strict=False)}
        links[used[1], used[0]] = 0.07
    times = pd.date_range("2024-03-01", periods=rows, freq="15min")
    frame = pd.DataFrame(20 + rng.normal(size=(rows, count)), times, pd.Index(names, tupleize_cols=False))
    record = Record(
        frame, (slice(0, rows),), pd.Timedelta("15min"), ("Dropped the column <b>note</b>.",), sources
    )
    clock, _ = start_clock(record)
    cycle = Cycle(96.0, "daily", np.zeros(1), np.sin(np.arange(8) * np.pi / 4)[None] / 2)
    baseline = Baseline(0, np.array([0.0, rows]), np.array([20.0, 20.2]), 0.001, (cycle,))
    kinds = [
        Transform(
            baselines=(baseline,), removed=("trend", "daily cycle"), masked={"glitches": 2}, codes=(-200.0,)
        ),
        Transform(log=True, differenced=True, scale=0.07, memory=-0.4),
        Transform(center=20.0),
    ]
    transforms = [Transform(set_aside="constant") if i in aside else kinds[i % 3] for i in range(count)]
    judged = ~np.eye(count, dtype=bool)
    judged[list(aside)] = judged[:, list(aside)] = False
    for pair in unknown:
        judged[pair] = False
    odds = np.where(judged & pooled, -5.0, np.nan)
    parents = {target: [] for target in range(count)}
    for (source, target), weight in links.items():
        parents[target].append(source)
        odds[source, target] = 20 * abs(weight) if pooled else np.nan
    nodes, channels = {}, tuple(names)
    for target, name in enumerate(names):
        members = [target, *parents[target]]
        sizes = np.array(
            [0.0 if target in aside else 0.1, *(links[source, target] for source in members[1:])]
        )
        coef = np.outer(np.sign(sizes), 0.2 * np.exp(-np.abs(np.arange(lags) - target % 3)))
        nodes[name] = NodeModel(
            name=name,
            channels=channels,
            sources=tuple(names[i] for i in members),
            coef=coef,
            std=np.full(coef.shape, 0.02) if pooled else None,
            intercept=0.01,
            noise_variance=0.8,
            weights=np.abs(sizes),
            evidence=odds[members, target] if pooled else None,
            transforms=tuple(transforms[i] for i in members),
            clock=clock,
            step=record.step,
            diagnostics=Diagnostics()
            if target in aside
            else Diagnostics(rows, 0.25, 0.6, rng.normal(0, 0.05, 10)),
            details={"kernels": ["tc"] * len(members), "lambda": [0.5, float("inf")], "gamma": None},
        )
    settings = Settings(lags=lags, kernel=["tc", "dc"]) if pooled else Settings(method="glar")
    return Network(
        nodes, odds, judged, np.eye(count), settings, lags, rows, record.step, clock,
        notes=("Removed a daily cycle.",), reading=record.notes, record=record,
    )  # fmt: skip


@pytest.fixture(scope="session")
def make():
    return build


@pytest.fixture(scope="session")
def awkward():
    """Names that would be markup, formulas or mathematics; the last is set aside, and one pair is unknown."""
    return build(AWKWARD, aside=[7], unknown=[(0, 4)])


@pytest.fixture(scope="session")
def hedged():
    """A twin, a possible link, a driver that leads and one that does not; a channel has the first's label."""
    network = build(["a", "<b>twin</b>", "y", "late", "driver 1 (unmeasured)"], {(0, 2): 0.4})
    showings = [("a", 0, 0.5), ("<b>twin</b>", 0, 0.4), ("late", 2, 0.2)]
    return replace(
        network,
        nodes=network.nodes | {"y": replace(network["y"], alternatives={"a": ("<b>twin</b>",)})},
        showings=(
            *(("driver 1", *each) for each in showings),
            ("driver 2", "y", 0, 0.3),
            ("driver 2", "a", 0, 0.1),
        ),
        doubtful=(("<b>twin</b>", "late", "it rests on one event"),),
    )


@pytest.fixture(scope="session")
def bent():
    """Into y: a saturation, a square, a product of two awkward names, and a line."""
    names = ["level", "size", "$$a^$$", "_<img src=x>", "line", "y"]
    network = build(names, {(source, 5): 0.05 for source in range(5)})
    grid = np.linspace(-3, 3, 61)
    curves = (
        Nonlinear(("level",), 1, np.tanh(2 * grid), 0.9, (1.0,), (-3.0, 3.0)),
        Nonlinear(("size",), 2, grid**2 - 1, 0.8, (0.07,), (-3.0, 3.0)),
        Nonlinear(("size",), 1, 0.1 * np.abs(grid), 0.1, (0.07,), (-3.0, 3.0)),
        Nonlinear(tuple(names[2:4]), 2, np.array([0.5, 0.0]), 0.7, (2.0, 3.0), offset=0.1),
    )
    return replace(network, nodes=network.nodes | {"y": replace(network["y"], curves=curves)})
