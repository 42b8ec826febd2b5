"""A class list."""

from ..sheets import Sheet, plain_title
from .student import Student

ROSTER_TITLES = {
    "name": {"name", "student", "studentname", "fullname"},
    "first": {"firstname", "first", "givenname", "forename"},
    "last": {"lastname", "last", "surname", "familyname"},
    "id": {"id", "sid", "studentid", "studentnumber", "idnumber", "identifier", "userid", "sisuserid", "orgdefinedid"}
    | {"username", "login", "loginid", "sisloginid", "netid"},
    "email": {"email", "emailaddress", "emailadresse", "mail"},
}


def people_on(sheet: Sheet) -> dict[int, Student]:
    """Whoever each row of a class list names."""
    columns = {kind: sheet.columns(titles) for kind, titles in ROSTER_TITLES.items()}
    people = {}
    for row in sheet.verbatim:
        cells = {
            kind: [cell for column in found if (cell := sheet.cell(row, column))] for kind, found in columns.items()
        }
        ids = [id for column in columns["id"] if (id := sheet.id(row, column))]
        name = _first([*cells["name"], " ".join(cells["first"] + cells["last"]), *ids, *cells["email"]])
        if plain_title(name) not in ("", "pointspossible"):  # the second row of a gradebook from Canvas
            people[row] = Student(name, _first(ids), _first(cells["email"]), aliases=ids[1:])
    return people


def _first(texts: list[str]) -> str:
    return next(filter(None, texts), "")
