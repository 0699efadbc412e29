"""The network that a command works on: a saved model among its files, or else a fit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netid.cli.options import Fitting, Source
from netid.cli.outputs import FORMATS, check_outputs
from netid.cli.terminal import note
from netid.errors import InputError

if TYPE_CHECKING:
    from netid.network.result import Network
    from netid.records import Record


def is_model(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def model_and_record(
    source: Source, outputs: Sequence[Path], fitting: Fitting, needs_data: bool
) -> tuple["Network | None", "Record | None"]:
    """The saved model among the files, if there is one, and the record in the others."""
    from netid.output import load

    check_outputs(outputs, [*source.paths, *fitting.tables], FORMATS)
    models = [path for path in source.paths if is_model(path)]
    source = replace(source, paths=tuple(path for path in source.paths if not is_model(path)))
    if not models:
        return None, source.read()
    if len(models) > 1:
        raise InputError(f"{len(models)} saved models were given. Give one.")
    if unused := [*fitting.options, *(() if needs_data else source.options)]:
        raise InputError(f"--{unused[0]} has no effect on the saved model {models[0]}. Leave it out.")
    if needs_data and not source.paths:
        raise InputError(f"{models[0]} holds no data. Name the record to go on from as well.")
    if source.paths and not needs_data:
        raise InputError(f"Give either the saved model {models[0]} or a record to fit, not both.")
    return load(models[0]), source.read_all() if needs_data else None


def check_records(
    source: Source,
    outputs: Sequence[Path],
    fitting: Fitting,
    tables: Sequence[Path] = (),
    formats: Sequence[str] = FORMATS,
) -> None:
    """Before the work of a command that tests on the rows, and so has no use for a saved model."""
    check_outputs(outputs, [*source.paths, *fitting.tables, *tables], formats)
    if models := [path for path in source.paths if is_model(path)]:
        raise InputError(
            f"{models[0]} holds no data, and this question is tested on the rows. Name the record."
        )


def network_of(source: Source, outputs: Sequence[Path], fitting: Fitting) -> "Network":
    network, record = model_and_record(source, outputs, fitting, needs_data=False)
    return network or fitted(record, fitting)


def fitted(record: Any, fitting: Fitting) -> "Network":
    network = fitting.infer(record)
    for line in network.notes:
        note(line)
    return network
