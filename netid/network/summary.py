"""Results in words."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from netid.network.settings import Settings
from netid.records import describe_lag
from netid.wording import counted


def describe_link(link: Mapping[Any, Any], step: Any, differenced: Collection[Hashable]) -> str:
    """A row of the edge table as a sentence that cannot be read backwards."""
    figures = [f"weight {link['weight']:.3g}"]
    figures += [f"{name} {link[name]:.2f}" for name in ("probability", "stability") if name in link]
    source, target = link["source"], link["target"]
    cause, effect = (f"the change in {name}" if name in differenced else name for name in (source, target))
    way = "rises" if link["sign"] > 0 else "falls"
    when = f"{describe_lag(link['lag'], step)} later"
    if link["lag"] > link["delay"]:
        when += f", first felt after {describe_lag(link['delay'], step)}"
    return f"{source} drives {target}: after {cause} rises, {effect} {way} ({when}; {', '.join(figures)})"


def summarize(
    edges: pd.DataFrame,
    channels: int,
    rows: int,
    lags: int,
    step: Any,
    settings: Settings,
    notes: Sequence[str],
    differenced: Collection[Hashable],
    strongest: int,
) -> str:
    """The text of ``Network.summary``."""
    rule = f"false-discovery rate {settings.fdr:g}" if settings.pooled else f"method {settings.method}"
    count = counted(len(edges), "edge")
    lines = [
        f"{count} among {channels:,} channels ({rows:,} rows, {rule}).",
        f"Delays up to {describe_lag(lags, step)}.",
    ]
    lines += notes
    if edges.empty:
        lines.append(
            "No channel's past was found to help predict another. Effects within a sample are not seen."
        )
    elif strongest:
        lines.append("Edges:" if len(edges) <= strongest else f"The {strongest} strongest edges:")
        shown = edges.head(strongest).to_dict("records")
        lines += [f"  {describe_link(link, step, differenced)}" for link in shown]
    return "\n".join(lines)
