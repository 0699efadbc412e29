"""Commands that ask what drives what, or that read and write its parts. One file for each."""
