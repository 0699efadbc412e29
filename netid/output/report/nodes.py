"""The channels and unmeasured drivers, as the page's scripts read them."""

import math
from typing import Any

import numpy as np
import pandas as pd

from netid.network.result import Network
from netid.network.summary import describe_driver
from netid.nodes.model import NodeModel
from netid.output.report.knowledge import MOST_NAMED, inputs
from netid.output.report.packing import pack
from netid.output.report.page import plain
from netid.plot.display import BAND, WHITE
from netid.plot.scene import Scene, leading_drivers, unknown_pairs


def node_rows(network: Network, scene: Scene) -> list[dict[str, Any]]:
    rows, unknown, given = (
        list(map(plain, scene.nodes.to_dict("records"))),
        unknown_pairs(network),
        inputs(network),
    )
    for place, model in enumerate(network.nodes.values()):
        rows[place] |= _fit(model) | {"unknown": _some(unknown[:, place]), "input": bool(given[place])}
        rows[place]["attributes"] = [
            [str(name), str(cells.iloc[place])]
            for name, cells in scene.attributes.items()
            if not pd.isna(cells.iloc[place])
        ]
        if network.ruled_out is not None and not given[place]:
            rows[place] |= _restriction(network.ruled_out[:, place], place)
    sentences = driver_sentences(network)
    for row, name in zip(rows[len(network) :], leading_drivers(network), strict=True):
        row["sentence"] = sentences[name]
    return rows


def driver_sentences(network: Network) -> dict[Any, str]:
    return {
        name: describe_driver(rows, network.step)
        for name, rows in network.drivers.groupby("driver", sort=False)
    }


def _some(mask: np.ndarray) -> dict[str, Any] | None:
    """The first few of some channels, and how many they are."""
    places = np.flatnonzero(mask)
    return {"first": places[:MOST_NAMED].tolist(), "count": len(places)} if len(places) else None


def _restriction(ruled_out: np.ndarray, own: int) -> dict[str, Any]:
    """The drivers that the user ruled out or, if those are fewer, the ones that are left."""
    allowed = ~ruled_out & (np.arange(len(ruled_out)) != own)
    return {"allowed": _some(allowed)} if allowed.sum() < ruled_out.sum() else {"ruled_out": _some(ruled_out)}


def _fit(model: NodeModel) -> dict[str, Any]:
    fit, transform = model.diagnostics, model.transforms[0]
    described = {"preparation": str(transform), "differenced": transform.differenced, "log": transform.log}
    if not (fit.rows and len(fit.autocorrelation)):
        return described
    test = {"p": fit.whiteness, "white": fit.whiteness >= WHITE, "limit": BAND / math.sqrt(fit.rows)}
    return described | {"residuals": plain(test) | {"autocorrelation": pack(fit.autocorrelation)}}
