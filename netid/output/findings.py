"""A diagnosis or a contrast as a file: its table, its figure or its report."""

from typing import TYPE_CHECKING

from netid.output.files import FIGURE_FORMATS, PathLike, atomic_write, check_output
from netid.output.table import write_table

if TYPE_CHECKING:
    from netid.analysis.contrast import Contrast
    from netid.analysis.diagnose import Diagnosis

FINDING_FORMATS = (".csv", ".html", *FIGURE_FORMATS)
_DIAGNOSIS_INCHES = (10, 5.5)


def write_diagnosis(result: "Diagnosis", path: PathLike) -> None:
    """Write the ranking (.csv), the report (.html) or the scores over time (.png, .svg, .pdf), atomically."""
    path = check_output(path, formats=FINDING_FORMATS)
    if path.suffix.lower() == ".csv":
        write_table(result.table(), path)
    elif path.suffix.lower() == ".html":
        from netid.output.report.diagnosis import diagnosis_page

        with atomic_write(path) as file:
            file.write(diagnosis_page(result))
    else:
        from netid.output import figures, sheets

        figures.write_figure(sheets.single_figure("diagnosis", result, _DIAGNOSIS_INCHES), path)


def write_contrast(result: "Contrast", path: PathLike) -> None:
    """Write the links (.csv), the report (.html) or their weights (.png, .svg, .pdf), atomically."""
    path = check_output(path, formats=FINDING_FORMATS)
    if path.suffix.lower() == ".csv":
        write_table(result.links, path)
    elif path.suffix.lower() == ".html":
        from netid.output.report.contrast import contrast_page

        with atomic_write(path) as file:
            file.write(contrast_page(result))
    else:
        from netid.output import figures, sheets

        figures.write_figure(sheets.rows_figure("contrast", result, len(result.links)), path)
