"""The report: one HTML file that holds its data, its scripts and its drawing library."""

from netid.output.report.page import write_report

__all__ = ["write_report"]
