"""Takes in the decisions that staff keep in other files: sheets of adjustments, and rubrics in assignment.toml."""

from msgspec.structs import replace

from ..faults import digest
from ..results import Adjustment, RubricItem
from .entries import Entry, Subject, Value
from .ledger import Decisions, ids, unreplaced
from .papers import Paper

_SETTINGS = "assignment.toml"


def record_sheet(decisions: Decisions, name: str, rows: list[tuple[Paper, Adjustment]]) -> None:
    """`rows` is the whole sheet, so a row that it had before and has no longer is withdrawn."""
    drafts = []
    for paper, row in rows:
        subject, value = Subject("student", row.question, paper.student), Value(_float(row.points), text=row.comment)
        drafts.append(Entry(about=subject, value=value, by=name, is_imported=True, basis=paper.basis(row.question)))
    _record_changes(decisions, _imported(decisions, "student", name), drafts)


def record_rubrics(decisions: Decisions, rubrics: dict[str, list[RubricItem]]) -> None:
    earlier = _imported(decisions, "item", _SETTINGS)
    drafts = []
    for question, items in rubrics.items():
        known = [each for entries in earlier.values() for each in entries if each.about.question == question]
        for position, (item, subject) in enumerate(zip(items, _item_subjects(question, items, known), strict=True)):
            value = Value(float(item.points), text=item.text)
            drafts.append(Entry(about=subject, value=value, by=_SETTINGS, is_imported=True, position=position))
    _record_changes(decisions, earlier, drafts)


def _item_subjects(question: str, items: list[RubricItem], known: list[Entry]) -> list[Subject]:
    """An item is known by its wording or, if that is new, by standing where a wording that has gone stood."""
    texts = [item.text for item in items]
    current = [(entry, entry.value.text) for entry in known if entry.value]
    by_text = {text: entry.about for entry, text in current}
    reworded = {entry.position: entry.about for entry, text in current if text not in texts}
    taken = {entry.about for entry, _ in current}
    subjects: list[Subject] = []
    for position, text in enumerate(texts):
        subject = by_text.get(text) or reworded.get(position)
        if subject is None or subject in subjects:
            subject = Subject("item", question, digest(text)[:8])
            while subject in taken:
                subject = Subject("item", question, digest(subject.name)[:8])
            taken.add(subject)
        subjects.append(subject)
    return subjects


def _imported(decisions: Decisions, kind: str, source: str) -> dict[Subject, list[Entry]]:
    """What a file said when it was last read, whatever has been decided at the desk since."""
    found = {}
    for subject in decisions.subjects(kind):
        if own := [entry for entry in decisions.history(subject) if entry.is_imported and entry.by == source]:
            found[subject] = unreplaced(own)
    return found


def _record_changes(decisions: Decisions, earlier: dict[Subject, list[Entry]], drafts: list[Entry]) -> None:
    present = {draft.about for draft in drafts}
    gone = [entries[0] for subject, entries in earlier.items() if subject not in present]
    withdrawals = [Entry(about=entry.about, value=None, by=entry.by, is_imported=True) for entry in gone]
    changes = []
    for draft in drafts + withdrawals:
        before = earlier.get(draft.about, [])
        is_changed = {(entry.value, entry.position) for entry in before} != {(draft.value, draft.position)}
        is_newly_known = draft.basis.work and not all(entry.basis.work for entry in before)
        if is_changed or is_newly_known:
            changes.append(replace(draft, replaces=ids(before)))
    decisions.record(changes)


def _float(points: float | None) -> float | None:
    return None if points is None else float(points)
