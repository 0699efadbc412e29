"""Rolling graphs as files: a table, a figure, or a dynamic GEXF for Gephi's timeline."""

from typing import TYPE_CHECKING, Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from netid.output.files import FIGURE_FORMATS, PathLike, atomic_write, check_output
from netid.output.table import write_table
from netid.wording import as_text

if TYPE_CHECKING:
    from netid.analysis.rolling import Rolling

ROLLING_FORMATS = (".csv", ".gexf", *FIGURE_FORMATS)
_KINDS = {
    "weight": "double",
    "probability": "double",
    "sign": "integer",
    "lag": "integer",
    "delay": "integer",
    "gain": "double",
    "kind": "string",
    "form": "string",
}
_ROOT = {"xmlns": "http://gexf.net/1.3", "xmlns:viz": "http://gexf.net/1.3/viz", "version": "1.3"}
_UNIT = 150.0


def write_rolling(result: "Rolling", path: PathLike) -> None:
    """Write the edge table (.csv), a dynamic graph (.gexf) or the timeline (.png, .svg, .pdf), atomically."""
    path = check_output(path, result.record.sources, ROLLING_FORMATS)
    if path.suffix.lower() == ".csv":
        write_table(result.edges, path)
    elif path.suffix.lower() == ".gexf":
        with atomic_write(path) as file:
            _write_gexf(result, file)
    else:
        from netid.output.figures import write_figure
        from netid.output.sheets import single_figure
        from netid.plot import timeline

        write_figure(single_figure("rolling", result, timeline.figure_size(result)), path)


def _write_gexf(result: "Rolling", file: BinaryIO) -> None:
    """networkx cannot write a weight that changes, so the XML is built here."""
    from netid.output.gephi import gephi_weight, node_ids

    names = result.record.frame.columns
    ids, (bounds, timeformat) = node_ids(names), _slots(result)
    place = {name: number for number, name in enumerate(names)}
    table = result.edges.assign(
        source=[place[name] for name in result.edges["source"]],
        target=[place[name] for name in result.edges["target"]],
        alternatives=result.edges["alternatives"].map(as_text),
        weight=result.edges["weight"].map(gephi_weight),
    )
    kinds = {name: kind for name, kind in _KINDS.items() if name in table}

    root = ElementTree.Element("gexf", _ROOT)
    graph = _add(root, "graph", mode="dynamic", defaultedgetype="directed", timeformat=timeformat)
    declared = _add(graph, "attributes", mode="dynamic", **{"class": "edge"})
    for name, kind in kinds.items():
        _add(declared, "attribute", id=name, title=name, type=kind)
    nodes = _add(graph, "nodes")
    for name, label, (x, y) in zip(ids, names, _positions(table, len(names)), strict=True):
        _add(_add(nodes, "node", id=name, label=label), "viz:position", x=x, y=y, z=0.0)
    edges = _add(graph, "edges")
    for number, ((source, target), rows) in enumerate(table.groupby(["source", "target"])):
        edge = _add(edges, "edge", id=number, source=ids[source], target=ids[target])
        values, spells = _add(edge, "attvalues"), _add(edge, "spells")
        for row in rows.to_dict("records"):
            slot = {"start": bounds[row["window"]], "end": bounds[row["window"] + 1]}
            _add(spells, "spell", **slot)
            for name in kinds:
                if row[name] if kinds[name] == "string" else np.isfinite(row[name]):
                    _add(values, "attvalue", value=row[name], **{"for": name}, **slot)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file, "UTF-8", xml_declaration=True)


def _add(parent: ElementTree.Element, tag: str, **attributes: Any) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})


def _slots(result: "Rolling") -> tuple[list[str], str]:
    """Gephi rejects spells that overlap, so a window is shown from the end of the one before to its own.

    Times that Gephi cannot keep apart, as when runs overlap or are finer than a millisecond, become rows.
    """
    times = result.record.frame.index[result.slots]
    if isinstance(times, pd.DatetimeIndex) and (np.diff(times.values) >= np.timedelta64(1, "ms")).all():
        if times.is_normalized:
            return times.strftime("%Y-%m-%d").tolist(), "date"
        return [time.isoformat(timespec="milliseconds") for time in times], "dateTime"
    ordered = times.dtype.kind in "iuf" and times.is_monotonic_increasing and times.is_unique
    return [repr(float(time)) for time in (times if ordered else result.slots)], "double"


def _positions(edges: pd.DataFrame, channels: int) -> list[list[float]]:
    """One layout for all times, from every pair that is ever an edge."""
    import networkx as nx

    from netid.plot import layout

    union = nx.empty_graph(channels)
    totals = edges.groupby(["source", "target"])["weight"].sum().clip(1e-6)
    union.add_weighted_edges_from((int(a), int(b), weight) for (a, b), weight in totals.items())
    return np.round(layout.positions(union, layout.communities(union)) * _UNIT, 3).tolist()
