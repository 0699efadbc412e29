"""Count the hand-set numbers of the core, by file.

A hand-set number is any numeric literal but 0, 0.5, 1, 2 and tolerances. A tolerance is a number that only
guards the arithmetic: at most 1e-4, or at least 1e9.

    python examples/benchmarks/constants.py [--lines]
"""

import argparse
import ast
from pathlib import Path

import netid

CORE = ("preparation", "terms", "nodes", "network")
PLAIN = (0, 0.5, 1, 2)
TOLERANCES = (1e-4, 1e9)


def hand_set(source: str) -> list[tuple[int, float]]:
    """The line and the value of each hand-set number."""
    return sorted(
        (node.lineno, node.value)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, int | float)
        and node.value not in PLAIN
        and TOLERANCES[0] < node.value < TOLERANCES[1]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the hand-set numbers of the core, by file.")
    parser.add_argument("--lines", action="store_true", help="also list each number with its line")
    lines, package, total = parser.parse_args().lines, Path(netid.__file__).parent, 0
    for path in sorted(path for folder in CORE for path in (package / folder).rglob("*.py")):
        if found := hand_set(path.read_text(encoding="utf-8")):
            listed = "  " + " ".join(f"{line}:{value:g}" for line, value in found) if lines else ""
            print(f"{len(found):4}  {path.relative_to(package).as_posix()}{listed}")
            total += len(found)
    print(f"{total:4}  in all")


if __name__ == "__main__":
    main()
