"""What a term's marks should be. It knows who everyone really is, so it matches no names."""

from dataclasses import dataclass, field

CUBES = {"0": 0, "abs(x) ** 3": 20, "x ** 3": 60}  # each answer's mark; `square` always earns 40
DUE = 1  # on the term's clock. Later work loses half.


@dataclass(eq=False)
class Person:
    first: str
    last: str
    number: int  # the platform's
    login: str
    id: str
    email: str

    @property
    def name(self):
        return f"{self.first} {self.last}"


@dataclass(eq=False)
class Team:
    name: str
    number: int
    members: list
    login = "team"


@dataclass(frozen=True)
class Attempt:
    owner: Person | Team
    cube: str
    time: int


@dataclass(eq=False)
class Decision:
    about: Person | Team
    question: str  # "cube", "total" or "due"
    points: float | None  # None withdraws
    cube: str | None = None  # the answer that it was made on, if there was one
    replaces: list = field(default_factory=list)


def members(owner):
    return owner.members if isinstance(owner, Team) else [owner]


@dataclass
class Knowledge:
    """What one laptop has been given."""

    counted: dict = field(default_factory=dict)  # by owner
    newest: dict = field(default_factory=dict)
    seen: set = field(default_factory=set)
    decisions: set = field(default_factory=set)
    has_roster: bool = False

    def standing(self, row, question):
        """A decision about a team is about each member too."""
        own = [
            each for each in self.decisions if each.question == question and row in (each.about, *members(each.about))
        ]
        replaced = [old for each in own for old in each.replaces]
        return [each for each in own if each not in replaced and each.points is not None]

    def by_hand(self, row, question, attempt):
        """The points, None if nothing is decided, or "held" for a conflict or an answer that has changed."""
        standing = self.standing(row, question)
        current = [each for each in standing if each.cube == (attempt and attempt.cube)]
        if not standing:
            return None
        return current[0].points if len(current) == 1 else "held"

    def score(self, row, attempt, has_times):
        total, cube = self.by_hand(row, "total", attempt), self.by_hand(row, "cube", attempt)
        if total is not None:
            return None if total == "held" else total
        if cube == "held" or attempt is None:
            return None
        is_excused = any(self.standing(member, "due") for member in members(attempt.owner))
        share = 0.5 if has_times and attempt.time > DUE and not is_excused else 1
        return share * (40 + (CUBES[attempt.cube] if cube is None else cube))
