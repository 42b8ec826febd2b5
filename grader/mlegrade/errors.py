"""The faults that mlegrade explains in a sentence, by whose they are."""


class MlegradeError(Exception):
    """Its message is complete, so it is shown without a traceback."""


class UsageError(MlegradeError):
    """The command, or a file given to it, is wrong."""


class AuthorError(MlegradeError):
    """The assignment is wrong. The message names the file."""


class SubmissionError(MlegradeError):
    """What was handed in cannot be graded. The message says what to hand in."""


class SandboxError(MlegradeError):
    """Student code cannot be run, or not safely, on this machine."""


class ConfinementError(SandboxError):
    """Student code could be run on this machine, but not safely."""


class DeadlineError(MlegradeError):
    """Grading one submission took longer than the assignment allows."""
