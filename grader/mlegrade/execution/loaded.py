"""A worker that has been loaded with one version of the work."""

from .. import limits, values
from ..checks.calls import Answer, Call
from ..sandbox import wire
from ..sandbox.connection import Connection, Lost, Serve
from ..submission.statements import Statement


class Loaded:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.failed: dict[Statement, wire.Raised] = {}  # the statements that were stepped over
        self.values: dict[str, Answer] = {}  # of the variables that are answers
        self._slots: dict[Call, int] = {}  # of each object, by the last call on it
        self._objects = 0

    def request(self, call: Call) -> bytes:
        """A call on an object goes on from the last one, if the worker still has the object as that left it."""
        if not call.previous and call.step.action != "make":
            return call.request
        if call.previous in self._slots:
            steps, slot = [call.step], self._slots.pop(call.previous)
        else:
            self._objects += 1
            steps, slot = [each.step for each in call.history], self._objects
        self._slots[call] = slot
        return wire.encode(wire.Ask(call.root, steps, slot))

    def receive(self, seconds: float, serve: Serve | None, turns: int = limits.CALLBACKS) -> Answer:
        """The answer to the oldest request. After one that says it was stopped, the connection is closed."""
        try:
            reply = self.connection.receive(seconds, serve, turns)
            value = values.unpack(reply.value)
            answer = Answer(
                value, reply.error, reply.printed, reply.printed_size, reply.changed, reply.effort, reply.stepped_over
            )
        except Lost as lost:
            answer = Answer(error=wire.Raised(lost.stop))
        except values.TravelError:
            answer = Answer(error=wire.Raised("garbled"))
        if answer.stopped:
            self.connection.close()
        return answer
