"""A question, which is known by the name that the student must define."""


class Question(str):
    """A name such as `mle`, `Model` or `Model.step`. Stored results hold it as plain text, so they take `str` of it."""

    root: str  # what the student defines at the top level: `Model` for `Model.step`
    method: str  # empty unless it is a method

    def __init__(self, name: str) -> None:
        self.root, _, self.method = name.partition(".")

    @property
    def own_name(self) -> str:
        """The name in its own `def` or assignment: `step` for `Model.step`."""
        return self.method or self.root
