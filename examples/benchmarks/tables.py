"""Markdown tables, printed a row at a time so that a long benchmark shows its progress."""


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def verdict(met: bool | None) -> str:
    """None stands for a row with no target, or one whose target needs a method that was not run."""
    return "-" if met is None else "yes" if met else "**no**"
