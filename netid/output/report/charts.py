"""Bokeh's part of a page: its library, and empty charts that ``scripts/charts/`` copies and fills."""

import json
import re
from typing import Any

from bokeh.embed import json_item
from bokeh.models import BasicTickFormatter, ColumnDataSource, Range1d
from bokeh.plotting import figure
from bokeh.resources import Resources

from netid.plot import colors

_AXIS_WIDTH = 60  # pixels; the same for all, so that charts of one span line up
_DATES = {"minutes": "%H:%M", "hours": "%H:%M", "days": "%d %b", "months": "%b %Y"}
"""Bokeh's own put the month first, in digits."""


def library() -> str:
    """BokehJS, from the installed package."""
    return "\n".join(Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw)


def empty_chart(dated: bool = False, logarithmic: bool = False) -> str:
    """A Bokeh document as text, with a band, lines and marks. It has no tools: the page handles pointers."""
    plot: Any = figure(
        x_axis_type="datetime" if dated else "linear",
        y_axis_type="log" if logarithmic else "linear",
        tools="",
        toolbar_location=None,
    )
    plot.update(x_range=Range1d(), y_range=Range1d(start=1, end=2), sizing_mode="stretch_both")
    plot.update(outline_line_color=None, min_border_left=_AXIS_WIDTH, min_border_right=_AXIS_WIDTH // 3)
    plot.axis.axis_label_text_font_style = "normal"
    plot.axis.minor_tick_line_color = plot.xgrid.grid_line_color = None
    plot.axis.ticker.desired_num_ticks = 4
    if dated:
        plot.xaxis[0].formatter.update(**_DATES)
    for axis in [*plot.yaxis, *([] if dated else plot.xaxis)]:
        axis.formatter = BasicTickFormatter(power_limit_low=-6, power_limit_high=7)
    plot.varea("x", "low", "high", source=_source("band", "x low high"), color=colors.MUTED, alpha=0.2)
    lines = _source("lines", "name x y color width dash")
    plot.multi_line("x", "y", source=lines, color="color", line_width="width", line_dash="dash")
    marks = _source("marks", "x y color marker size")
    plot.scatter("x", "y", source=marks, color="color", marker="marker", size="size", line_width=1.5)
    # Bokeh numbers models through the whole process; numbering afresh makes equal reports equal files.
    ids: dict[str, str] = {}
    text = json.dumps(json_item(plot))
    return re.sub(r'"p\d+"', lambda found: ids.setdefault(found[0], f'"model{len(ids)}"'), text)


def _source(name: str, columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns.split()}, name=name)
