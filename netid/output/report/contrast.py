"""The report of a contrast."""

from typing import TYPE_CHECKING

from netid.output.report.page import plain, render

if TYPE_CHECKING:
    from netid.analysis.contrast import Contrast


def contrast_page(result: "Contrast") -> bytes:
    links = [
        plain(row | {end: str(row[end]) for end in ("source", "target")})
        for row in result.links.to_dict("records")
    ]
    return render("contrast", ("common",), {"links": links}, library="", result=result)
