"""Results to files: GraphML, GEXF, CSV, the HTML report, figures and model files."""

from netid.output.api import load, write
from netid.output.files import FIGURE_FORMATS, FORMATS, atomic_write, check_output
from netid.output.table import table_bytes, write_table

__all__ = [
    "FIGURE_FORMATS",
    "FORMATS",
    "atomic_write",
    "check_output",
    "load",
    "table_bytes",
    "write",
    "write_table",
]
