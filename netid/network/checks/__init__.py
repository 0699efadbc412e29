"""Checks of a result on the user's own record: placebos and planted links."""
