"""The page's Bokeh charts. They are made empty; the page's scripts fill their named data sources."""

import json
import re
from typing import Any

from bokeh.embed import json_item
from bokeh.models import ColumnDataSource, HoverTool, PanTool, Range1d, WheelZoomTool
from bokeh.plotting import figure
from bokeh.resources import Resources

from netid.plot import colors


def library() -> str:
    """BokehJS, from the installed package."""
    return "\n".join(Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw)


def empty_charts(unit: str, dated: bool) -> dict[str, Any]:
    """Each chart's Bokeh document, by the id of the element that shows it."""
    plots = {
        "graph": _graph(),
        "curve": _curve(),
        "filter": _filter(unit),
        "measured": _series(dated),
        "prepared": _series(dated),
        "residuals": _residuals(),
    }
    text = json.dumps({name: json_item(plot) for name, plot in plots.items()})
    # Bokeh numbers models through the whole process; numbering afresh makes equal reports equal files.
    ids: dict[str, str] = {}
    return json.loads(re.sub(r'"p\d+"', lambda found: ids.setdefault(found[0], f'"m{len(ids)}"'), text))


def _source(name: str, columns: str, rows: int = 2) -> ColumnDataSource:
    """A source to fill later. It starts with some rows, since Bokeh warns of a chart without a range."""
    return ColumnDataSource({column: list(range(rows)) for column in columns.split()}, name=name)


def _graph() -> Any:
    plot: Any = figure(toolbar_location=None, tools="", sizing_mode="stretch_both", min_border=0)
    plot.update(x_range=Range1d(), y_range=Range1d(), outline_line_color=None)
    plot.axis.visible = plot.grid.visible = False
    edges = _source("edges", "x0 y0 x1 y1 cx cy width color alpha hx hy head angle", 0)
    plot.quadratic(
        "x0", "y0", "x1", "y1", "cx", "cy", source=edges, line_width="width", color="color", alpha="alpha"
    )
    plot.scatter(
        "hx", "hy", source=edges, marker="triangle", size="head", angle="angle",
        fill_color="color", fill_alpha="alpha", line_color=None,
    )  # fmt: skip
    discs = _source("nodes", "x y size color alpha rim dash label marker", 0)
    nodes = plot.scatter(
        "x", "y", source=discs, size="size", marker="marker", fill_color="color",
        alpha="alpha", line_color=colors.INK, line_width="rim", line_dash="dash",
    )  # fmt: skip
    plot.text(
        "x", "y", "text", source=_source("labels", "x y text dx dy", 0), x_offset="dx", y_offset="dy",
        anchor="center", text_font_size="12px", text_color=colors.INK, padding=1,
        background_fill_color="white", background_fill_alpha=0.8,
    )  # fmt: skip
    zoom = WheelZoomTool(maintain_focus=False)
    plot.add_tools(PanTool(), zoom, HoverTool(renderers=[nodes], tooltips="@label"))
    plot.toolbar.active_scroll = zoom
    return plot


def _panel(height: int, **options: Any) -> Any:
    options = {"tools": "", "toolbar_location": None} | options
    plot: Any = figure(height=height, sizing_mode="stretch_width", outline_line_color=None, **options)
    plot.axis.axis_label_text_font_style = "normal"
    plot.axis.minor_tick_line_color = plot.xgrid.grid_line_color = None
    plot.yaxis.ticker.desired_num_ticks = 4
    plot.yaxis[0].formatter.update(power_limit_low=-6, power_limit_high=7)
    return plot


def _filter(unit: str) -> Any:
    plot, source = _panel(230, x_axis_label=f"delay ({unit})"), _source("filter", "x y low high zero")
    plot.varea("x", "low", "high", source=source, color=colors.POSITIVE, alpha=0.2)
    plot.segment("x", "low", "x", "high", source=source, color=colors.POSITIVE, alpha=0.35)
    plot.line("x", "zero", source=source, color=colors.MUTED)
    plot.line("x", "y", source=source, color=colors.POSITIVE, line_width=2)
    plot.scatter("x", "y", source=source, color=colors.POSITIVE, size=4)
    plot.x_range.start = 0
    return plot


def _curve() -> Any:
    """Users' names stay out of the axis labels, where Bokeh would read them as mathematics."""
    plot = _panel(210, x_axis_label="driver, from its usual value", y_axis_label="effect")
    source = _source("curve", "x low usual high")
    for level, dash in (("low", "dotted"), ("usual", "dashed"), ("high", "solid")):
        plot.line("x", level, source=source, color=colors.INK, line_width=2, line_dash=dash)
    return plot


def _series(dated: bool) -> Any:
    kind = "datetime" if dated else "linear"
    plot = _panel(160, x_axis_type=kind, tools="xbox_zoom,reset", toolbar_location="right")
    plot.toolbar.logo = None
    plot.xaxis.ticker.desired_num_ticks = 4
    source = _source("series", "x y baseline alone")
    plot.line("x", "y", source=source, color=colors.MUTED)
    plot.scatter("x", "alone", source=source, color=colors.MUTED, size=2)
    plot.line("x", "baseline", source=source, color=colors.NEGATIVE, alpha=0.5)
    return plot


def _residuals() -> Any:
    plot = _panel(150, x_axis_label="lag (samples)")
    plot.xaxis.ticker.min_interval = 1
    plot.quad(
        "left", "right", "top", "bottom", source=_source("limits", "left right top bottom"), color="#e4e4e4"
    )
    plot.vbar("x", 0.5, "y", source=_source("bars", "x y"), color=colors.POSITIVE)
    return plot
