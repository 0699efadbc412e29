"""Put a page together."""

import json
import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from netid import __version__
from netid.output.report.words import WORDS
from netid.plot import colors
from netid.wording import counted

_DIGITS = 6  # of a number in a page, which shows three and saves all
_PALETTE = {
    "positive": colors.POSITIVE,
    "negative": colors.NEGATIVE,
    "either": colors.EITHER,
    "ink": colors.INK,
    "muted": colors.MUTED,
    "pale": colors.LINES[-1],
    "lines": colors.LINES,
}


def render(kind: str, scripts: Sequence[str], data: Mapping[str, Any], **shown: Any) -> bytes:
    """The page of this kind. Its scripts read ``data``, and its template gets ``shown``.

    ``scripts`` are folders of ``scripts/``, whose files only declare. The page's own script then starts it.
    """
    folder = files(__package__) / "scripts"
    parts = [part for name in scripts for part in sorted((folder / name).iterdir(), key=str)]
    parts = [part for part in parts if part.name.endswith(".js")] + [folder / f"{kind}.js"]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "pages"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.globals.update(counted=counted, words=WORDS[kind], version=__version__)
    page = templates.get_template(f"{kind}.html").render(
        data=as_json({**data, "colors": _PALETTE}),
        script="\n".join(part.read_text(encoding="utf-8") for part in parts),
        **shown,
    )
    return page.encode(errors="replace")


def as_json(data: Any) -> str:
    """JSON that cannot end the script element around it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def plain(row: Mapping[Any, Any]) -> dict[str, Any]:
    """A row with its numbers cut short, and null for those that JSON lacks."""
    cells = {name: cell.item() if isinstance(cell, np.generic) else cell for name, cell in row.items()}
    return {
        name: (float(f"{cell:.{_DIGITS}g}") if math.isfinite(cell) else None)
        if isinstance(cell, float)
        else cell
        for name, cell in cells.items()
    }
