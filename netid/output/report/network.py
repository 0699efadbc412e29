"""The report of a network."""

from dataclasses import fields
from typing import Any

import numpy as np

from netid.network.result import Network, Origin
from netid.network.settings import Settings
from netid.output.report import charts, knowledge, links, nodes, series
from netid.output.report.packing import PAGE_BYTES
from netid.output.report.page import as_json, plain, render
from netid.plot import curves
from netid.plot.attributes import NodeTable, places
from netid.plot.display import lag_axis
from netid.plot.scene import Scene, arrange
from netid.records import describe_lag, describe_step

_TIE_WIDTH = 0.6  # of the strongest edge's, for the strongest tie, so that edges stand out


def network_page(network: Network, table: NodeTable = None) -> bytes:
    scene, record = arrange(network, table, by_ties=network.edges.empty), network.record
    library, data = charts.library(), _graph(network, scene)
    data["charts"] = {"plain": charts.empty_chart()}
    if record:
        data["series"] = series.pack_series(network, record, PAGE_BYTES - len(library) - len(as_json(data)))
        data["charts"]["time"] = charts.empty_chart(data["series"]["dated"])
    aside = scene.nodes.loc[scene.nodes["set_aside"] != "", ["label", "set_aside", "equals"]]
    return render(
        "network",
        ("common", "charts", "graph", "panels"),
        data,
        library=library,
        network=network,
        origin=Origin.of(record) if record else network.origin or Origin(),
        step=describe_step(network.step),
        horizon=describe_lag(network.lags, network.step),
        options=_options(network.settings),
        told=knowledge.statements(network),
        required=sum(edge["required"] for edge in data["edges"]),
        inputs=knowledge.inputs(network).any(),
        set_aside=aside.to_numpy().tolist(),
        unknown=int(scene.nodes["unknown_drivers"].sum()),
        turning=scene.edges["turns"].any(),
        drivers=nodes.driver_sentences(network),
        drawn_drivers=scene.nodes["unmeasured"].any(),
        ties=len(network.ties) if data["ties"] else 0,
        most_rows=links.MOST_ROWS,
    )


def _graph(network: Network, scene: Scene) -> dict[str, Any]:
    pace, unit = lag_axis(network.step)
    delays = np.union1d(scene.edges[["lag", "delay"]], scene.showings["lag"])
    words = {lag: describe_lag(lag, network.step) for lag in delays.tolist()}
    ties = network.ties.assign(width=_TIE_WIDTH * curves.widths(network.ties["weight"].to_numpy(), 1))
    return {
        "nodes": nodes.node_rows(network, scene),
        "edges": links.edge_rows(network, scene),
        "ties": [] if network.settings.instant else links.pair_rows(network, ties),
        "possible": links.pair_rows(network, network.possible),
        "showings": [plain(row) for row in scene.showings.to_dict("records")],
        "pooled": network.settings.pooled,
        "volatility": network.settings.volatility,
        "delay": {"pace": pace, "unit": unit, "words": words},
        "placed": places(scene.attributes) is not None,
        "bend": curves.BEND,
    }


def _options(settings: Settings) -> list[tuple[str, str]]:
    """The options that differ from their defaults, each as it is typed and with what it means."""
    return [
        (f"--{option.name} {_typed(value)}".strip(), option.metadata["help"])
        for option in fields(settings)
        if (value := getattr(settings, option.name)) != option.default
    ]


def _typed(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}={kind}" for name, kind in value.items()]
    return ",".join(value) if isinstance(value, list | tuple) else "" if value is True else str(value)
