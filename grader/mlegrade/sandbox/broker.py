"""Opens and changes files for a worker, which cannot do either itself."""

import errno
import os
import re
import socket
import stat
import sys
from contextlib import suppress

from .. import limits

_DEVICES = ("/dev/null", "/dev/urandom")
_SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store"]
_SHARED_LIBRARY = re.compile(r"\.so(\.\d+)*$")


class Broker:
    def __init__(self, libraries: list[str], scratch: str, handed_in: int) -> None:
        self._libraries, self._scratch = libraries, scratch
        self._most_entries = handed_in + limits.SCRATCH_FILES

    def serve(self, connection: socket.socket) -> bool:
        """Answer one request. False once the worker has hung up."""
        try:
            request = connection.recv(10_000)
        except OSError:
            return False
        descriptors, code = [], 0
        try:
            operation, flags, *paths = os.fsdecode(request).split("\0")
            # A worker can make no links, so what is resolved here stays true.
            real = [os.path.realpath(os.path.join(self._scratch, path)) for path in paths]
            if operation == "open":
                descriptors.append(self._open(real[0], int(flags)))
            else:
                self._change(operation, real)
        except OSError as error:
            code = error.errno or errno.EACCES
        except (ValueError, LookupError, TypeError, OverflowError):
            code = errno.EINVAL
        with suppress(OSError):  # a worker that never reads only loses its answers
            socket.send_fds(connection, [b"%d" % code], descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        return bool(request)

    def _open(self, path: str, flags: int) -> int:
        changing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND | os.O_EXCL
        flags &= changing | os.O_DIRECTORY
        if path in _DEVICES:
            return os.open(path, flags & (os.O_WRONLY | os.O_RDWR))
        if flags & changing:
            self._require_writable(path, creates=bool(flags & os.O_CREAT))
        elif not self._readable(path):
            raise OSError(errno.EACCES if os.path.lexists(path) else errno.ENOENT, "")
        descriptor = os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o644)
        if stat.S_IFMT(os.fstat(descriptor).st_mode) not in (stat.S_IFREG, stat.S_IFDIR):
            os.close(descriptor)
            raise OSError(errno.EACCES, "")
        return descriptor

    def _change(self, operation: str, paths: list[str]) -> None:
        for path in paths:
            self._require_writable(path, creates=operation == "mkdir")
        if operation == "mkdir":
            os.mkdir(paths[0])
        elif operation == "rename":
            os.rename(paths[0], paths[1])
        else:
            (os.rmdir if os.path.isdir(paths[0]) else os.unlink)(paths[0])

    def _require_writable(self, path: str, creates: bool) -> None:
        if not _within(path, self._scratch) or path == self._scratch:
            raise OSError(errno.EEXIST if creates and os.path.isdir(path) else errno.EACCES, "")
        if creates and not os.path.exists(path):
            entries = sum(len(folders) + len(files) for _, folders, files in os.walk(self._scratch))
            if entries >= self._most_entries:
                raise OSError(errno.EDQUOT, "")

    def _readable(self, path: str) -> bool:
        if _within(path, self._scratch) or path == "/etc/ld.so.cache":
            return True
        for library in self._libraries:
            if _within(path, library):  # an installed mlegrade carries a course
                return "mlegrade" not in path[len(library) :].lower()
        if not _SHARED_LIBRARY.search(path):
            return False
        own = [f"{sys.base_prefix}/lib", *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
        return any(_within(path, os.path.realpath(folder)) for folder in [*_SYSTEM, *own] if folder)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)
