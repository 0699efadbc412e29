"""The files that commands write: their options, the checks before the work, and the writing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from netid.cli.terminal import note, stage

if TYPE_CHECKING:
    from netid.network.result import Network

FORMATS = (".csv", ".png", ".svg", ".pdf")
OUTPUT_HELP = "The whole table as .csv, or a figure as .png, .svg or .pdf; may be repeated."
FINDING_HELP = "The table as .csv, a report as .html, or a figure as .png, .svg or .pdf; may be repeated."
NETWORK_FORMATS = ".graphml, .gexf, .csv, .html, .png, .svg, .pdf or .npz"
nodes_option = click.option(
    "--nodes",
    metavar="CSV",
    type=click.Path(path_type=Path),
    help="Channel names, then attributes; x and y, or latitude and longitude, place them.",
)
figure_option = click.option(
    "--figure",
    type=click.Choice(["network", "matrix"]),
    default="network",
    help="What a .png, .svg or .pdf shows.",
)


TABLES = {
    "ties": "Write the links within one sample.",
    "drivers": "Write the unmeasured drivers, and the channels that show each.",
    "possible": "Write the possible links, and why each is no edge.",
}
"""The tables of a network besides its edges. Each has an option of its name."""


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Pass a path, or None, under the name of each table."""
    for name, text in reversed(TABLES.items()):
        kind = click.Path(path_type=Path, readable=False)
        command = click.option(f"--{name}", metavar="CSV", type=kind, help=text)(command)
    return command


def check_network_outputs(
    outputs: Sequence[Path], tables: Mapping[str, Path | None], inputs: Sequence[Path]
) -> None:
    """As :func:`check_outputs`; and no table may replace another output."""
    check_outputs(outputs, inputs)
    taken = {path.expanduser().resolve() for path in outputs}
    for name, path in tables.items():
        if path:
            check_outputs([path], inputs, [".csv"])
            if (place := path.expanduser().resolve()) in taken:
                raise click.UsageError(f"{path} is named for two outputs. Give --{name} a file of its own.")
            taken.add(place)


def writes(text: str) -> Any:
    """Pass ``outputs``, a tuple of paths. ``text`` is the option's help."""
    kind = click.Path(path_type=Path, readable=False)
    return click.option("-o", "--output", "outputs", multiple=True, metavar="OUT", type=kind, help=text)


def check_outputs(
    outputs: Sequence[Path], inputs: Sequence[Path], formats: Collection[str] | None = None
) -> None:
    """Refuse, before the work starts, a path that cannot be written or that is an input."""
    from netid.output import FORMATS, check_output
    from netid.records import tables_in

    files = ["/dev/stdin" if str(file) == "-" else file for path in inputs for file in tables_in(path)]
    for path in outputs:
        check_output(path, files, formats or FORMATS)


def write_outputs(outputs: Sequence[Path], write: Callable[[Path], object]) -> None:
    """Call ``write`` once for each distinct path, and tell the user."""
    for path in dict.fromkeys(outputs):
        with stage(f"Writing {path}"):
            write(path)
        note(f"Wrote {path}")


def write_network(
    network: "Network",
    outputs: Sequence[Path],
    tables: Mapping[str, Path | None],
    nodes: Path | None,
    figure: str,
) -> None:
    from netid.output import write, write_table

    write_outputs(outputs, lambda path: write(network, path, nodes=nodes, figure=figure))
    frames = {path: getattr(network, name) for name, path in tables.items() if path}
    write_outputs(list(frames), lambda path: write_table(frames[path], path))


def write_finding(result: Any, outputs: Sequence[Path]) -> None:
    """Print the notes of a diagnosis or a contrast, and write it."""
    from netid.output import write

    for line in result.notes:
        note(line)
    write_outputs(outputs, lambda path: write(result, path))


def deliver(outputs: Sequence[Path], notes: Sequence[str], table: Callable[[], Any], figure: Any) -> None:
    """``figure`` is handed the module ``output.sheets``, which loads matplotlib, only if one is wanted."""
    from netid.output import write_table

    for line in notes:
        note(line)

    def write(path: Path) -> None:
        if path.suffix.lower() == ".csv":
            write_table(table(), path)
        else:
            from netid.output import figures, sheets

            figures.write_figure(figure(sheets), path)

    write_outputs(outputs, write)
