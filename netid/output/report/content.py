"""The nodes and edges, as the page's scripts read them."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from netid.network.result import Network
from netid.network.summary import describe_driver
from netid.nodes.model import NodeModel
from netid.output.report.series import pack
from netid.plot import colors, curves
from netid.plot.display import BAND, WHITE, effects, lag_axis, lags_to_draw, prepared_name
from netid.plot.scene import Scene, leading_drivers, unknown_pairs
from netid.records import describe_lag

_MOST_UNKNOWN = 30


def graph_data(network: Network, scene: Scene) -> dict[str, Any]:
    models = list(network.nodes.values())
    unknown, rows, sentences = (
        unknown_pairs(network),
        scene.nodes.to_dict("records"),
        driver_sentences(network),
    )
    attributes = [
        [[str(name), str(cell)] for name, cell in row.items() if not pd.isna(cell)]
        for row in scene.attributes.to_dict("index").values()
    ] or [[]] * len(models)
    nodes = [
        _finite(row)
        | _fit(model)
        | {"attributes": own, "unknown": np.flatnonzero(pairs)[:_MOST_UNKNOWN].tolist()}
        for row, model, own, pairs in zip(rows, models, attributes, unknown.T, strict=False)
    ]
    nodes += [
        _finite(row) | {"attributes": [], "unknown": [], "sentence": sentences[name]}
        for row, name in zip(rows[len(models) :], leading_drivers(network), strict=True)
    ]
    edges = []
    for row in scene.edges.assign(width=curves.widths(scene.edges["weight"].to_numpy(), 1)).to_dict(
        "records"
    ):
        model = models[row["target"]]
        place = model.sources.index(models[row["source"]].name)
        lags = lags_to_draw(model.coef[place])
        first, taps, std = model.taps(place)
        band = None if std is None else pack(BAND * std[: lags + 1 - first])
        edges.append(_finite(row) | {"filter": pack(taps[: lags + 1 - first]), "band": band})
        edges[-1] |= _curve(model, model.sources[place])
    pace, unit = lag_axis(network.step)
    delays = np.union1d(scene.edges[["lag", "delay"]], scene.showings["lag"])
    words = {lag: describe_lag(lag, network.step) for lag in delays.tolist()}
    return {
        "nodes": nodes,
        "edges": edges,
        "showings": [_finite(row) for row in scene.showings.to_dict("records")],
        "pooled": network.settings.pooled,
        "volatility": network.settings.volatility,
        "delay": {"pace": pace, "unit": unit, "words": words},
        "style": {
            "bend": curves.BEND,
            "positive": colors.POSITIVE,
            "negative": colors.NEGATIVE,
            "either": colors.EITHER,
            "muted": colors.MUTED,
        },
    }


def driver_sentences(network: Network) -> dict[Any, str]:
    return {
        name: describe_driver(rows, network.step)
        for name, rows in network.drivers.groupby("driver", sort=False)
    }


def _curve(model: NodeModel, source: Hashable) -> dict[str, Any]:
    """The strongest curve of a nonlinear edge."""
    if not (found := effects(model, source)):
        return {}
    main = found[0]
    roles = {"cause": source, "result": model.name, "other": main.other}
    names = {role: prepared_name(model, name, str(name)) for role, name in roles.items() if name is not None}
    lines = {"x": pack(main.x), "lines": [pack(line) for line in main.y]}
    return {"curve": names | lines | {"after": describe_lag(main.lag, model.step), "count": len(found)}}


def _fit(model: NodeModel) -> dict[str, Any]:
    fit = model.diagnostics
    described: dict[str, Any] = {
        "preparation": str(model.transforms[0]),
        "differenced": model.transforms[0].differenced,
        "residuals": None,
    }
    if fit.rows and len(fit.autocorrelation):
        chance = fit.whiteness
        test = {
            "p": chance,
            "white": chance >= WHITE,
            "limit": BAND / math.sqrt(fit.rows),
            "rows": int(fit.rows),
        }
        described["residuals"] = _finite(test) | {"autocorrelation": pack(fit.autocorrelation)}
    return described


def _finite(row: dict[Any, Any]) -> dict[str, Any]:
    """A row with its numbers cut to six digits, and null for those that JSON lacks."""
    return {
        name: (float(f"{cell:.6g}") if math.isfinite(cell) else None) if isinstance(cell, float) else cell
        for name, cell in row.items()
    }
