"""The table in a JSON document, or in JSON Lines."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from netid.errors import InputError
from netid.records.cells import VALUES, kind_of
from netid.records.limits import check_limit


def json_frame(path: Path, source: str) -> pd.DataFrame:
    """Return the longest table in a file, however deep it lies."""
    check_limit("unpacked bytes", path.stat().st_size, source)
    content = path.read_bytes()
    try:
        try:
            document = json.loads(content)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            document = [json.loads(line) for line in content.splitlines() if line.strip()]
        return _longest_table(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is damaged JSON, or holds no table ({error}). Export it again.") from None


def _longest_table(node: Any) -> pd.DataFrame:
    if not isinstance(node, dict | list):
        return pd.DataFrame()
    parts = list(node.values()) if isinstance(node, dict) else node
    if isinstance(node, dict) and {"columns", "data"} <= set(node):  # as pandas writes with orient="split"
        return pd.DataFrame(node["data"], node.get("index"), node["columns"])
    if parts and all(isinstance(part, dict) for part in parts):
        if isinstance(node, list):
            if len(frame := pd.json_normalize(node)) > 1:
                return frame
        elif _are_times(node):
            return pd.json_normalize(parts).set_axis(list(node))
        elif all(map(_are_times, parts)):
            return pd.DataFrame(node)
    rows = [
        part for part in parts if isinstance(part, list) and part and not isinstance(part[0], dict | list)
    ]
    if isinstance(node, list) and len(rows) == len(node):
        return pd.DataFrame(node).rename(columns=lambda _: "")
    longest = max(map(len, rows), default=0)
    named = node.items() if isinstance(node, dict) else ()
    columns = {name: part for name, part in named if any(part is row and len(row) == longest for row in rows)}
    return max([*map(_longest_table, parts), pd.DataFrame(columns)], key=len)


def _are_times(keys: dict[str, Any]) -> bool:
    """Tell whether an object's keys are times or row numbers, and no names."""
    return len(keys) > 1 and kind_of(next(iter(keys))) in VALUES and not _are_times_within(keys)


def _are_times_within(node: dict[str, Any]) -> bool:
    """Channels may be numbered too; then the times are the more numerous keys."""
    first = next(iter(node.values()))
    return isinstance(first, dict) and len(first) > len(node) and _are_times(first)
