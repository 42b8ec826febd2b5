"""Finds what an address names. After a regrade, it may be gone."""

from flask import abort

from .cohort import Group, Seat
from .state import desk


def find_seat(alias: str, question: str = "") -> Seat:
    seat = desk().cohort.seats.get(alias)
    if seat is None or (question and question not in seat.answers):
        abort(404)
    return seat


def find_group(question: str, key: str) -> Group:
    for group in desk().cohort.groups.get(question, []):
        if group.subject.name == key:
            return group
    abort(404)
