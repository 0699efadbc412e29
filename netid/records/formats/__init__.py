"""Bytes to cells: each file format, and frames, as a table."""
