"""How a result shows in a notebook: its ``_repr_html_`` returns :func:`html_view`."""

from collections.abc import Sequence
from html import escape

import pandas as pd

_ROWS, _COLUMNS, _NOTES = 10, 12, 6  # about what fits in a notebook's cell without scrolling


def html_view(heading: str, table: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A heading, the first notes, and the start of a table. Text is never taken for markup or a formula."""
    lines = [*notes[:_NOTES], *([f"and {len(notes) - _NOTES:,} more notes"] if len(notes) > _NOTES else [])]
    parts = [f"<p><strong>{escape(heading.removeprefix('<').removesuffix('>'))}</strong></p>"]
    if lines:
        parts.append(f"<p>{'<br>'.join(map(escape, lines))}</p>")
    if len(table):
        labelled = any(table.index.names) or table.index.dtype.kind != "i"
        start = table.head(_ROWS)
        parts.append(start.to_html(index=labelled, max_cols=_COLUMNS, float_format="{:.4g}".format, border=0))
    if len(table) > _ROWS:
        parts.append(f"<p>The first {_ROWS} of {len(table):,} rows.</p>")
    # These classes keep MathJax 2 and 3 from typesetting what stands between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
