"""Standard output and error that cannot stop the work when they are closed or full."""

import errno
import io
import os
from typing import Any, TextIO

_READER_GONE = (errno.EPIPE, errno.EINVAL)  # the second is how Windows says it


class Outlet(io.RawIOBase):
    """Passes bytes on to a standard stream. After a failure it drops them, so what got out has no holes."""

    def __init__(self, stream: TextIO | None) -> None:
        """``stream`` is None if the process was started without it."""
        self._stream = stream or open(os.devnull, "w")  # noqa: SIM115
        self._raw = getattr(self._stream.buffer, "raw", self._stream.buffer)
        self._fault: OSError | None = None

    def text(self) -> TextIO:
        """A stream to take the place of the standard one."""
        return io.TextIOWrapper(
            io.BufferedWriter(self), self._stream.encoding, "backslashreplace", line_buffering=True
        )

    @property
    def loss(self) -> str | None:
        """Why text was lost, unless its reader wanted no more, as ``head`` does."""
        return self._fault.strerror if self._fault and self._fault.errno not in _READER_GONE else None

    def write(self, data: Any) -> int:
        try:
            return len(data) if self._fault else self._raw.write(data)
        except OSError as error:
            self._fault = error
            return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._raw.isatty()

    def fileno(self) -> int:
        return self._raw.fileno()
