"""What preparation did, in words."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from netid.preparation.transform import Transform
from netid.wording import first_few


def describe_preparation(names: Sequence[Hashable], transforms: Sequence[Transform]) -> list[str]:
    """A line for each step: what was done, and to which channels."""
    channels: dict[str, list[str]] = defaultdict(list)
    for name, transform in zip(names, transforms, strict=True):
        for action in transform.actions:
            found = channels[re.sub(r"^[\d.e+]+-sample", "another", action)]
            found += [] if found and found[-1] == str(name) else [str(name)]
    lines = []
    for action, found in channels.items():
        shown = len(found) if action.startswith("set aside") or len(found) <= 6 else 5
        listed = first_few(found, shown)
        lines.append(
            f"{action[0].upper()}{action[1:]}: {'all channels' if len(found) == len(names) > 1 else listed}."
        )
    return lines
