"""Edges, ties and possible links, as the page's scripts read them. Their ends are numbers of nodes."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from netid.network.result import Network
from netid.nodes.model import NodeModel
from netid.nodes.response import response_std, through
from netid.output.report.packing import pack
from netid.output.report.page import plain
from netid.plot import curves
from netid.plot.display import BAND, effects, lags_to_draw, prepared_name
from netid.plot.scene import Scene
from netid.records import describe_lag

MOST_ROWS = 2000
"""Of ties and of possible links, which can be as many as the pairs."""
_FOLLOWED = 100  # samples for which a response is drawn at most, beyond its filter and its peak
_FADED = 0.05  # of its peak: from here on, a response is over


def edge_rows(network: Network, scene: Scene) -> list[dict[str, Any]]:
    models, number, rows = list(network.nodes.values()), _numbers(network), []
    table = scene.edges.assign(
        width=curves.widths(scene.edges["weight"].to_numpy(), 1),
        alternatives=network.edges["alternatives"].map(lambda names: [number[name] for name in names]),
    )
    for row in table.to_dict("records"):
        model, source = models[row["target"]], models[row["source"]].name
        place = model.sources.index(source)
        row["required"] = network.required is not None and network.required[row["source"], row["target"]]
        rows.append(plain(row) | _filter_and_response(model, place, row["lag"]) | _curve(model, source))
    return rows


def pair_rows(network: Network, table: pd.DataFrame) -> list[dict[str, Any]]:
    """The first rows of ``network.ties`` or ``network.possible``."""
    number = _numbers(network)
    return [
        plain(row | {end: number[row[end]] for end in ("source", "target")})
        for row in table.head(MOST_ROWS).to_dict("records")
    ]


def _numbers(network: Network) -> dict[Hashable, int]:
    return {name: place for place, name in enumerate(network.channels)}


def _filter_and_response(model: NodeModel, place: int, peak: int) -> dict[str, Any]:
    """Both from the lag ``first``, each with the half-width of its band; neither if all taps are 0."""
    first, taps, std = model.taps(place)
    if not taps.any():
        return {}
    shown, own = lags_to_draw(model.coef[place]) + 1 - first, model.coef[0]
    response = through(own, taps, max(shown, peak) + _FOLLOWED)
    lasting = np.flatnonzero(np.abs(response) >= _FADED * np.abs(response).max())
    length = min(max(shown, lasting.max(initial=0) + 2), len(response))
    found = {"first": first, "filter": pack(taps[:shown]), "response": pack(response[:length])}
    if std is not None:
        spread = response_std(own, std, model.transforms[place].memory, length)
        found |= {"filter_band": pack(BAND * std[:shown]), "response_band": pack(BAND * spread)}
    return found


def _curve(model: NodeModel, source: Hashable) -> dict[str, Any]:
    """The strongest curve of a nonlinear edge."""
    if not (found := effects(model, source)):
        return {}
    main = found[0]
    roles = {"cause": source, "result": model.name, "other": main.other}
    names = {role: prepared_name(model, name, str(name)) for role, name in roles.items() if name is not None}
    lines = {"x": pack(main.x), "lines": [pack(line) for line in main.y]}
    return {"curve": names | lines | {"after": describe_lag(main.lag, model.step), "count": len(found)}}
