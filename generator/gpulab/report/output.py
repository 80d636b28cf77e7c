"""Puts one format of the report where the user asked for it, and never loses the older file."""

import errno
import os
import sys
from pathlib import Path

from ansible_collections.gpulab.lab.plugins.module_utils.linux import files
from gpulab.errors import GpulabError

# These name what a program has open, which may be a plain file that the shell appends to.
OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def write(content: bytes, file: str) -> None:
    """`-` prints it."""
    if file == "-":
        sys.stdout.buffer.write(content)
        return
    path = Path(file)
    try:
        if file.startswith(OPEN_FILES) or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(content)
        elif path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        elif path.exists() and not os.access(path.resolve().parent, os.W_OK):
            _overwrite(path, content)
        else:
            files.replace(path, content)
    except OSError as error:
        raise GpulabError(f"{file} cannot be written: {error.strerror}") from None


def _overwrite(path: Path, content: bytes) -> None:
    """For a file in a folder that takes no new one, such as a web server's. Space comes first."""
    with path.open("r+b") as stream:
        size = path.stat().st_size
        try:
            os.posix_fallocate(stream.fileno(), 0, len(content))
        except OSError:
            stream.truncate(size)
            raise
        stream.write(content)
        stream.truncate()
