"""Decides which of a student's attempts counts, within a run and against those of earlier runs."""

from msgspec.structs import replace

from ..people import Student, Submission


def latest(attempts: list[Submission]) -> list[Submission]:
    """Each student keeps their last attempt: by its time or its serial, or else by the order of the downloads."""
    last: dict[str, Student] = {}
    for attempt in sorted(attempts, key=_order):
        for student in attempt.students:
            if student.key in last and not any(_order(attempt)):
                student.attention.append("This student is in several downloads. The one that was given last counts.")
            last[student.key] = student
    for attempt in attempts:
        attempt.students = [student for student in attempt.students if last[student.key] is student]
    return [attempt for attempt in attempts if attempt.students]


def updated(stored: list[Submission], given: list[Submission]) -> tuple[list[Submission], list[str]]:
    """The stored class with this run's submissions added or put in place, and what staff should know of that."""
    holders = {student.key: submission for submission in stored for student in submission.students}
    result, notices = [], []
    for submission in given:
        accepted = []
        for student in submission.students:
            held = holders.get(student.key)
            if held and _is_superseded(submission, held):
                notices.append(
                    f"For {student.name}, the later work from {held.origin or 'an earlier run'} still counts."
                )
                continue
            accepted.append(student)
            if not held:
                continue
            del holders[student.key]
            submission.replaced = list(held.replaced)
            if held.origin != submission.origin and held.digest != submission.digest:
                submission.replaced.append(held.digest)
                notices.append(
                    f"For {student.name}, {submission.origin} replaces {held.origin or 'their earlier work'}."
                )
        result.append(replace(submission, students=accepted))
    result += [replace(each, students=[one for one in each.students if one.key in holders]) for each in stored]
    result = [submission for submission in result if submission.students]
    return sorted(result, key=lambda submission: submission.students[0].key), notices


def _is_superseded(given: Submission, held: Submission) -> bool:
    """Giving the first download again must not undo a resubmission that was graded since."""
    if given.origin == held.origin or given.digest == held.digest:
        return False
    if any(_order(given)) and any(_order(held)) and _order(given) != _order(held):
        return _order(given) < _order(held)
    return given.digest in held.replaced


def _order(attempt: Submission) -> tuple[float, int]:
    return attempt.submitted.timestamp() if attempt.submitted else 0, attempt.serial
