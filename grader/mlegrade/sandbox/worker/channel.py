"""A worker's end of its connection to the grader."""

import os
import socket

from .. import wire


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._incoming = connection.makefile("rb")

    def send(self, frame: bytes) -> None:
        self.socket.sendall(frame)

    def receive(self) -> bytes:
        """The next message. Once the grader has hung up, the worker ends."""
        header = self._incoming.read(wire.HEADER.size)
        if not header:
            os._exit(0)
        return self._incoming.read(*wire.HEADER.unpack(header))
