"""Methods other than the default search."""
