"""Results in words."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from math import expm1
from typing import Any

import pandas as pd

from netid.network.pooling import detectable_weight
from netid.network.settings import Settings
from netid.records import describe_lag
from netid.wording import NAMED, as_text, counted, first_few

_FEW = NAMED + 1  # drivers, delays of one driver, and possible links that a summary gives
_STATED = 0.01  # a lower probability tells only that the evidence was discounted, which the reason says
_LEAST_WEIGHT = 0.0001  # a smaller one removes nothing that a record could show


def describe_link(
    link: Mapping[Any, Any], step: Any, differenced: Collection[Hashable], volatility: bool = False
) -> str:
    """A row of the edge table as a sentence that cannot be read backwards."""
    figures = [f"weight {link['weight']:.3g}"]
    figures += [f"{name} {link[name]:.2f}" for name in ("probability", "stability") if name in link]
    source, target = link["source"], link["target"]
    cause, effect = (f"the change in {name}" if name in differenced else name for name in (source, target))
    if others := link.get("alternatives"):
        source = f"one of {_named([source, *others])}"
    way = "rises" if link["sign"] > 0 else "falls"
    when = f"{describe_lag(link['lag'], step)} later"
    if not link["delay"]:
        words = _within(source, target, link.get("kind") != "tie", link["sign"], differenced)
        words += f"; later, {effect} {link['form']}" if link.get("form") else ""
        peak = f"strongest {when}; " if link["lag"] else ""
        return f"{words} ({peak}{', '.join(figures)})"
    if link["lag"] > link["delay"]:
        when += f", first felt after {describe_lag(link['delay'], step)}"
    if link.get("kind") == "nonlinear":
        return f"{source} drives {target}: {effect} {link['form']} ({when}; {', '.join(figures)})"
    if volatility:
        verb, state = ("passes turbulence to", "more") if link["sign"] > 0 else ("calms", "less")
        return (
            f"{source} {verb} {target}: after a large move of {cause}, up or down, {effect} is {state} "
            f"turbulent ({when}; {', '.join(figures)})"
        )
    return f"{source} drives {target}: after {cause} rises, {effect} {way} ({when}; {', '.join(figures)})"


def _describe_required(link: Mapping[Any, Any]) -> str:
    """Without a sign or a delay, which may be noise."""
    return (
        f"{link['source']} -> {link['target']} was required by you, so it is no finding "
        f"(weight {weight_text(link['weight'])}, probability {link['probability']:.2f})"
    )


def weight_text(weight: float) -> str:
    return f"under {_LEAST_WEIGHT:g}" if 0 < weight < _LEAST_WEIGHT else f"{weight:.3g}"


def _within(
    source: Hashable, target: Hashable, directed: bool, sign: int, differenced: Collection[Hashable]
) -> str:
    cause, effect = (f"the change in {name}" if name in differenced else name for name in (source, target))
    if directed:
        way = "rises" if sign > 0 else "falls"
        return f"{source} drives {target} within a sample: when {cause} rises, {effect} {way}"
    way = "together" if sign > 0 else "in opposite ways"
    return f"{source} and {target} move {way} within a sample, and the data shows no direction"


def describe_ties(ties: pd.DataFrame, differenced: Collection[Hashable], alone: bool) -> list[str]:
    """Lines for the strongest ties of a network in which they are no edges; ``alone`` if it has none."""
    lines = [
        f"  {_within(tie['source'], tie['target'], tie['directed'], tie['sign'], differenced)} "
        f"(weight {tie['weight']:.3g}, probability {tie['probability']:.2f})"
        for tie in ties.head(_FEW).to_dict("records")
    ]
    hint = "The links that were found are all faster than a sample. " * alone
    hint += "To make the ties edges, use --instant (in Python, instant=True)."
    return lines and [*_section("Ties within one sample, which are no edges", lines, len(ties)), hint]


def describe_driver(showings: pd.DataFrame, step: Any) -> str:
    """One driver's rows of ``Network.drivers`` as a sentence."""
    (_, first), *later = [(lag, list(names)) for lag, names in showings.groupby("lag")["channel"]]
    if not later:
        return f"{_named(first)} show it within one sample"
    clauses = [f"{_named(first)} {'show' if first[1:] else 'shows'} it first"] + [
        f"{_named(names)} {'follow' if names[1:] else 'follows'} after {describe_lag(lag, step)}"
        for lag, names in later[:_FEW]
    ]
    if rest := sum(len(names) for _, names in later[_FEW:]):
        clauses.append(f"{rest} more still later")
    return "; ".join(clauses)


def describe_drivers(drivers: pd.DataFrame, step: Any) -> list[str]:
    """Lines for the first few unmeasured drivers; those that lead a channel come first."""
    groups = sorted(drivers.groupby("driver", sort=False), key=lambda group: not group[1]["lag"].any())
    lines = [f"  {name}: {describe_driver(rows, step)}" for name, rows in groups[:_FEW]]
    return _section("Unmeasured drivers", lines, len(groups))


def describe_possible(possible: pd.DataFrame) -> list[str]:
    """Lines for the first few rows of ``Network.possible``, with the likeliest of each reason among them."""
    turns = possible.groupby("reason").cumcount().sort_values(kind="stable")
    lines = [
        f"  {row['source']} may drive {row['target']}, but {row['reason']}"
        + (f" (probability {row['probability']:.2f})" if row["probability"] >= _STATED else "")
        for row in possible.loc[turns.index[:_FEW].sort_values()].to_dict("records")
    ]
    return _section("Possible links, which are no edges", lines, len(possible))


def describe_reach(rows: float, pairs: int, settings: Settings) -> str:
    """How strong a link would have been seen, with so many usable ``rows`` a channel and ``pairs`` judged."""
    unseen = "longer delays and effects within a sample are not ruled out."
    if not (rows and pairs):
        return "No pair of channels could be judged."
    if not settings.pooled:
        return f"Weak links, {unseen}"
    weight = detectable_weight(rows, pairs, settings.fdr)
    return (
        f"A link at one delay that removes {-100 * expm1(-weight):.2g}% of a channel's error variance "
        f"(weight {weight:.2g}) would have been found about four times in five. Weaker links, {unseen}"
    )


def _named(channels: Sequence[Hashable]) -> str:
    return as_text(channels) if len(channels) <= NAMED + 1 else first_few([*map(str, channels)], NAMED)


def _section(title: str, lines: list[str], count: int) -> list[str]:
    return (
        [f"{title}{f' ({len(lines)} of {count:,})' if count > len(lines) else ''}:", *lines] if lines else []
    )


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
    reach: str,
    required: Collection[tuple[Hashable, Hashable]] = (),
) -> str:
    """The start of ``Network.summary``: the size, the notes, and the edges or else the ``reach``."""
    rule = f"false-discovery rate {settings.fdr:g}" if settings.pooled else f"method {settings.method}"
    told = sum(pair in required for pair in zip(edges["source"], edges["target"], strict=True))
    count = counted(len(edges), "edge") + f" ({told:,} required by you)" * bool(told)
    lines = [
        f"{count} among {channels:,} channels ({rows:,} rows, {rule}).",
        f"Delays up to {describe_lag(lags, step)}.",
    ]
    lines += notes
    if edges.empty:
        lines.append(f"No edge was found. {reach}")
    elif strongest:
        if "kind" in edges:  # a tie that is an edge each way needs one sentence
            pairs = [frozenset(ends) for ends in zip(edges["source"], edges["target"], strict=True)]
            edges = edges[~(edges.assign(pair=pairs).duplicated(["pair", "kind"]) & (edges["kind"] == "tie"))]
        lines.append("Edges:" if len(edges) <= strongest else f"The {strongest} strongest edges:")
        shown = edges.head(strongest).to_dict("records")
        lines += [
            f"  {_describe_required(link)}"
            if (link["source"], link["target"]) in required
            else f"  {describe_link(link, step, differenced, settings.volatility)}"
            for link in shown
        ]
    return "\n".join(lines)
