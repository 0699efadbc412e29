"""Read files, join them and put them on a time grid."""

from netid.records.api import as_record, read
from netid.records.formats.files import read_cells, tables_in
from netid.records.record import Record
from netid.records.steps import Step, describe_lag, describe_step, parse_step, step_from_text, step_to_text
from netid.records.summary import describe, future_index

__all__ = [
    "Record",
    "Step",
    "as_record",
    "describe",
    "describe_lag",
    "describe_step",
    "future_index",
    "parse_step",
    "read",
    "read_cells",
    "step_from_text",
    "step_to_text",
    "tables_in",
]
