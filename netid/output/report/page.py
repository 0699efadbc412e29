"""Put the page together."""

import json
from dataclasses import asdict
from importlib.resources import files
from typing import Any, BinaryIO

import jinja2

from netid import __version__
from netid.network.result import Network
from netid.output.report import charts, content, series
from netid.plot import colors
from netid.plot.attributes import NodeTable
from netid.plot.scene import arrange
from netid.records import describe_lag, describe_step

_SCRIPTS = ("common.js", "graph.js", "details.js", "tables.js", "main.js")
_MOST_POSSIBLE = 100
_PAGE_BYTES = 17_000_000
"""Series are thinned so that the page stays below this size."""


def write_report(network: Network, file: BinaryIO, nodes: NodeTable = None) -> None:
    scene, record = arrange(network, nodes), network.record
    library, data = charts.library(), content.graph_data(network, scene)
    data["series"] = record and series.pack_series(
        network, record, _PAGE_BYTES - len(library) - len(_json(data))
    )
    data["charts"] = charts.empty_charts(data["delay"]["unit"], bool(record and data["series"]["dated"]))
    table = scene.nodes
    page = jinja2.Template(_asset("page.html"), autoescape=True, undefined=jinja2.StrictUndefined).render(
        network=network,
        files=[source.name for source in record.sources] if record else [],
        span=record and series.span(record),
        step=describe_step(network.step),
        horizon=describe_lag(network.lags, network.step),
        settings={name: value for name, value in asdict(network.settings).items() if value is not None},
        set_aside=table.loc[table["set_aside"] != "", ["label", "set_aside", "equals"]].to_numpy().tolist(),
        unknown=int(table["unknown_drivers"].sum()),
        turning=scene.edges["turns"].any(),
        drivers=content.driver_sentences(network),
        drawn_drivers=bool(table["unmeasured"].any()),
        possible=network.possible.head(_MOST_POSSIBLE).to_dict("records"),
        version=__version__,
        colors=colors,
        style=_asset("page.css"),
        library=library,
        data=_json(data),
        script="\n".join(map(_asset, _SCRIPTS)),
    )
    file.write(page.encode(errors="replace"))


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _json(data: Any) -> str:
    """JSON that cannot end the script element around it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
