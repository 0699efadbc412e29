"""Writing that loses nothing: paths are checked first, and a file is replaced whole or not at all."""

import os
import signal
import stat
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from netid.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

FIGURE_FORMATS = (".png", ".svg", ".pdf")
FORMATS = (".graphml", ".gexf", ".csv", ".html", *FIGURE_FORMATS, ".npz")
_REQUESTS_TO_END = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


def check_output(path: PathLike, inputs: Iterable[PathLike] = (), formats: Collection[str] = FORMATS) -> Path:
    """Return ``path`` if a file of one of these formats can be written there without harming an input."""
    path = Path(os.path.expanduser(path))
    try:
        fault = _fault(path, inputs, formats)
    except (OSError, ValueError) as error:
        fault = f"{getattr(error, 'strerror', None) or error}; choose another path"
    if fault:
        raise InputError(f"Cannot write {path}: {fault}.")
    return path


def _fault(path: Path, inputs: Iterable[PathLike], formats: Collection[str]) -> str | None:
    real = Path(os.path.realpath(path))
    if real.is_dir():
        return "it is a folder; give the name of a file"
    if path.suffix.lower() not in formats:
        return f"the extension chooses the format, and must be one of {', '.join(formats)}"
    if not real.parent.is_dir():
        return f"there is no folder {real.parent}; create it first"
    if not os.access(real.parent, os.W_OK | os.X_OK):
        return f"the folder {real.parent} is not writable; choose another"
    if os.path.lexists(real):
        for source in inputs:
            if os.path.exists(found := os.path.expanduser(source)) and real.samefile(found):
                return f"that would overwrite the input {os.fspath(source)}; choose another name"
        if not stat.S_ISREG(real.stat().st_mode) or not os.access(real, os.W_OK):
            return "it is read-only, or not an ordinary file; choose another name"
    return None


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of ``path`` when the block ends without an error.

    A link is followed, and an earlier file's permissions are kept.
    """
    real = Path(os.path.realpath(os.path.expanduser(path)))
    draft = real.with_name(f".netid-{os.urandom(8).hex()}.part")
    try:
        with _temporary(draft):
            with open(draft, "xb") as file:
                if real.exists():
                    draft.chmod(stat.S_IMODE(real.stat().st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged."
        ) from error


@contextmanager
def _temporary(path: Path) -> Iterator[None]:
    """Remove the file after the block, or before a signal ends the process in it.

    A signal that the program handles or ignores is left alone, and only the main thread may catch one.
    """

    def end(number: int, frame: object) -> None:
        path.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # the first process of a container is spared the default action

    in_main = threading.current_thread() is threading.main_thread()
    caught = [each for each in _REQUESTS_TO_END if in_main and signal.getsignal(each) is signal.SIG_DFL]
    try:
        for each in caught:
            signal.signal(each, end)
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        for each in caught:
            signal.signal(each, signal.SIG_DFL)
