"""GraphML and GEXF that Gephi opens laid out, with every statistic as a column."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, BinaryIO

import networkx as nx
import pandas as pd
from networkx.readwrite.gexf import GEXFWriter

from netid.errors import InputError
from netid.plot.colors import rgb, sign_color
from netid.plot.scene import Scene

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_RESERVED = {
    *("id", "label", "nodelabel", "edgelabel", "timeset", "weight", "edge weight", "color", "r", "g", "b"),
    *("x", "y", "z", "xpos", "ypos", "zpos", "size", "viz"),
    *("pid", "parents", "spells", "slices", "start", "end", "networkx_key"),
}
"""Column names that Gephi or networkx would take for something other than data."""
_DRAWING = ["x", "y", "size", "color"]


def write_graphml(scene: Scene, file: BinaryIO) -> None:
    graph = _graph(scene)
    for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
        viz = data.pop("viz")
        data.update(viz["color"])
        if "position" in viz:
            data.update(x=viz["position"]["x"], y=viz["position"]["y"], size=viz["size"])
    nx.write_graphml_xml(graph, file)


def write_gexf(scene: Scene, file: BinaryIO) -> None:
    graph = _graph(scene)
    for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
        data["viz"]["color"]["a"] = 1.0
    writer = GEXFWriter(graph)
    if any("key" in data for _, data in graph.nodes(data=True)):  # networkx takes it for a multigraph's key
        writer.xml.find(".//attribute[@title='networkx_key']").set("title", "key")
    writer.write(file)


def xml_text(text: str, what: str = "The channel") -> str:
    """Return the text if XML can hold it."""
    if found := _NOT_XML.search(text):
        raise InputError(
            f"{what} {text!r} holds the character {found[0]!r}, which XML cannot keep; remove it."
        )
    return text


def check_names(channels: Iterable[Hashable], attributes: pd.DataFrame | None = None) -> None:
    """Refuse, before a fit, the names and attributes that could not be written."""
    for name in channels:
        xml_text(str(name))
    for title, column in () if attributes is None else attributes.items():
        for text in [title, *column]:
            xml_text(str(text), f"In the nodes column {title!r}, the text")


def node_ids(channels: Iterable[Hashable]) -> list[str]:
    """Each channel's name as an id: unique, not empty, on one line and without outer spaces."""
    taken: set[str] = set()
    names = (xml_text(str(name)).replace("\n", " ").strip() or "unnamed" for name in channels)
    return [_unique(name, taken) for name in names]


def gephi_weight(weight: float) -> float:
    """A weight that is finite and above 0 in single precision too: Gephi deletes an edge of weight 0."""
    return min(float(weight), 1e30) if weight > 1e-30 else 1e-30


def _graph(scene: Scene) -> nx.DiGraph:
    ids = node_ids(scene.nodes["label"])
    columns = scene.nodes.drop(columns=_DRAWING).join(_user_columns(scene))
    graph = nx.DiGraph()
    places = scene.nodes[_DRAWING].itertuples(index=False)
    for name, row, (x, y, size, color) in zip(ids, columns.to_dict("records"), places, strict=True):
        viz = {"color": rgb(color), "position": {"x": x, "y": y, "z": 0.0}, "size": size}
        graph.add_nodes_from([(name, _known(row) | {"label": row["label"], "viz": viz})])
    links = [scene.edges.assign(unmeasured=False), scene.showings.assign(unmeasured=True)]
    for row in (row for table in links for row in table.to_dict("records")):
        source, target = ids[row.pop("source")], ids[row.pop("target")]
        row |= {"weight": gephi_weight(row["weight"]), "geweke": row["weight"]}
        color = sign_color(row.get("sign", 0), row.pop("turns", False))
        graph.add_edge(source, target, **_known(row), viz={"color": rgb(color)})
    return graph


def _user_columns(scene: Scene) -> pd.DataFrame:
    """The user's attributes, each of one plain type, under names that Gephi keeps as data."""
    ours = _RESERVED | set(scene.nodes.columns)
    taken, columns = set(ours), {}
    for name, column in scene.attributes.items():
        title = xml_text(str(name), "The nodes column").strip() or "unnamed"
        title = _unique(f"user_{title}" if title.lower() in ours else title, taken, fold=True)
        kind = {"b": bool, "i": int, "f": float, "u": float}.get(column.dtype.kind, str)
        columns[title] = pd.Series([None if pd.isna(cell) else kind(cell) for cell in column], dtype=object)
    return pd.DataFrame(columns, index=scene.nodes.index)


def _known(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row without its empty cells and the numbers that Gephi cannot parse."""
    return {
        name: xml_text(cell, f"In column {name!r}, the text") if isinstance(cell, str) else cell
        for name, cell in row.items()
        if cell not in (None, "") and (not isinstance(cell, float) or math.isfinite(cell))
    }


def _unique(name: str, taken: set[str], fold: bool = False) -> str:
    candidate, number = name, 1
    while (key := candidate.lower() if fold else candidate) in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(key)
    return candidate
