"""What the user already knows of the graph."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.wording import did_you_mean, listing


def locate(names: Sequence[Hashable], wanted: Iterable[Any], option: str) -> list[int]:
    """The places of channels, given by name or by the text of their name."""
    places = {str(name): place for place, name in enumerate(names)}
    found = []
    for name in map(str, wanted):
        if name not in places:
            hint = did_you_mean(name, places)
            raise InputError(f"{option} names {name!r}, which is not a channel. {hint}")
        found.append(places[name])
    return found


def matching(names: Sequence[Hashable], wanted: Iterable[Any], option: str) -> list[int]:
    """As `locate`, but a name that no channel has may be a pattern, such as "temp*"."""
    return [place for fits in _matches(names, wanted, option).values() for place in fits]


def _matches(names: Sequence[Hashable], wanted: Iterable[Any], option: str) -> dict[str, list[int]]:
    places, found = {str(name): place for place, name in enumerate(names)}, {}
    for name in dict.fromkeys(map(str, wanted)):
        fits = (
            [places[name]] if name in places else [places[text] for text in places if fnmatchcase(text, name)]
        )
        if not fits and {"*", "?"} & set(name):
            raise InputError(
                f"{option} has the pattern {name!r}, which fits no channel. {did_you_mean(name, places)}"
            )
        found[name] = fits or locate(names, [name], option)
    return found


def only_match(names: Sequence[Hashable], wanted: Any, option: str) -> int:
    """The place of the one channel that a name or a pattern stands for."""
    found = matching(names, [wanted], option)
    if len(found) > 1:
        fits = listing(names[place] for place in found)
        raise InputError(f"{option} takes one channel, but {str(wanted)!r} fits {fits}. Name one of them.")
    return found[0]


def driven_channels(names: Sequence[Hashable], inputs: Any) -> np.ndarray:
    """False for the channels that ``inputs`` names: one, or several."""
    driven = np.ones(len(names), bool)
    if inputs is not None:
        several = isinstance(inputs, Iterable) and not isinstance(inputs, str)
        driven[matching(names, inputs if several else [inputs], "inputs")] = False
    return driven


def candidates(
    names: Sequence[Hashable], inputs: Any = None, forbid: Any = None, require: Any = None, allow: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that may be edges and those that must be, as [source, target]."""
    required = _pairs(names, require, "require")
    driven = np.broadcast_to(driven_channels(names, inputs), required.shape)
    rules = {
        "inputs says that nothing drives its target": driven,
        "forbid rules it out": ~_pairs(names, forbid, "forbid"),
        "allow does not list it": driven if allow is None else _pairs(names, allow, "allow"),
        "a channel's own past is no edge": ~np.eye(len(names), dtype=bool),
    }
    for reason, permitted in rules.items():
        refuse_required(names, required & ~permitted, reason)
    return np.logical_and.reduce(list(rules.values())), required


def refuse_required(names: Sequence[Hashable], impossible: np.ndarray, reason: str) -> None:
    if impossible.any():
        source, target = np.argwhere(impossible)[0]
        raise InputError(
            f"require asks for {names[source]!r} -> {names[target]!r}, but {reason}. Drop one of the two."
        )


def _pairs(names: Sequence[Hashable], given: Any, option: str) -> np.ndarray:
    """A matrix from (source, target) pairs, a table with those two columns, or a DiGraph."""
    matrix = np.zeros((len(names), len(names)), bool)
    if given is None:
        return matrix
    if isinstance(given, pd.DataFrame):
        given = _table_pairs(given)
    elif hasattr(given, "is_directed"):
        given = given.to_directed(as_view=True).edges()
    pairs = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if isinstance(given, tuple) and len(given) == 2 and all(map(np.isscalar, given)):
        pairs = [given]
    if not all(isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2 for pair in pairs):
        raise InputError(
            f"{option} takes a list of (source, target) pairs, a table with those columns, or a DiGraph."
        )
    ends = _matches(names, (end for pair in pairs for end in pair), option)
    for source, target in pairs:
        block = np.ix_(ends[str(source)], ends[str(target)])
        # A pattern may fit both ends, and does not then ask for a channel's own past.
        matrix[block] |= (block[0] != block[1]) | (block[0].size * block[1].size == 1)
    return matrix


def _table_pairs(table: pd.DataFrame) -> Iterable[tuple]:
    """The true cells of a boolean [source, target] matrix; otherwise those two columns, or all of them."""
    if table.size and all(dtype.kind == "b" for dtype in table.dtypes):
        sources, targets = np.nonzero(table.to_numpy(bool))
        return zip(table.index[sources], table.columns[targets], strict=True)
    table = table.rename(columns=lambda column: str(column).strip().lower())
    return (table[["source", "target"]] if {"source", "target"} <= set(table) else table).itertuples(False)


def chosen_transforms(names: Sequence[Hashable], transform: Mapping[Any, str] | None) -> dict[int, str]:
    """The user's choice for the place of each channel that ``transform`` names."""
    return {
        place: choice
        for pattern, choice in (transform or {}).items()
        for place in matching(names, [pattern], "transform")
    }
