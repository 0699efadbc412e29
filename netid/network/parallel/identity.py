"""Which code this is. Only batches from the same code may be joined into one result."""

import hashlib
from functools import cache
from pathlib import Path

import netid


@cache
def code_identity() -> str:
    """netid's version and a digest of its sources, since two checkouts of one version can differ."""
    root, digest = Path(netid.__file__).parent, hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("[!.]*.py")):
        digest.update(repr((name, (root / name).read_text("utf-8"))).encode())  # as text: any line ends
    return f"{netid.__version__} ({digest.hexdigest()[:12]})"
