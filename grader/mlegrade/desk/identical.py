"""Work that is identical, as facts for staff. They never change a mark."""

from collections import defaultdict

from msgspec import Struct

from .cohort import Cohort, Seat


class Identical(Struct):
    question: str  # empty where the whole files are identical
    seats: list[Seat]


def identical(cohort: Cohort) -> list[Identical]:
    alike: dict[tuple[str, str], list[Seat]] = defaultdict(list)
    for seat in cohort.seats.values():
        alike["", seat.work].append(seat)
        for question, answer in seat.answers.items():
            if answer.is_written:
                alike[question, answer.digest].append(seat)
    facts = [Identical(question, seats) for (question, digest), seats in alike.items() if digest]
    return sorted(filter(_is_news, facts), key=lambda fact: (fact.question, -len(fact.seats)))


def _is_news(fact: Identical) -> bool:
    """A team hands in one file, and identical files hold identical answers."""
    if fact.question and len({seat.work for seat in fact.seats}) == 1:
        return False
    return len({seat.team or seat.alias for seat in fact.seats}) > 1
