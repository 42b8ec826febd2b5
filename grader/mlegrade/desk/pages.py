"""The desk's pages."""

import base64
import re
from collections import Counter, defaultdict
from pathlib import Path

from flask import Blueprint, redirect, request, url_for
from werkzeug.wrappers import Response

from ..decisions.entries import Subject
from ..decisions.rubric import rubric
from ..render.pages import environment
from ..render.wording import evidence
from . import display
from .cohort import Group, Seat
from .identical import identical
from .lookup import find_group, find_seat
from .panel import former_groups, former_items, panel
from .queues import Queue, queue, queues
from .state import desk, marker, tab_id

blueprint = Blueprint("pages", __name__)

_TEMPLATES = Path(__file__).with_name("templates")
_MEMBERS_SHOWN = 3
_LIST_KEYS = "123456789ABCDEFGHIJKLMOPQRSTUVWXYZ"  # of a rubric's items or a student's questions; N is taken


@blueprint.get("/")
def overview() -> str:
    return _page("overview.html", facts=identical(desk().cohort))


@blueprint.get("/next/", defaults={"question": ""})
@blueprint.get("/next/<question>")
def next_waiting(question: str) -> Response:
    """The next stop that is not done, and that no other tab is showing if there is a choice."""
    work = queue(desk().cohort, question)
    onward = work.onward(request.args.get("after", ""), is_backwards="backwards" in request.args)
    if waiting := [stop.key for stop in onward if not stop.is_done]:
        taken = desk().tabs.in_view_of_others(tab_id())
        free = (key for key in waiting if _address(work, key) not in taken)
        return redirect(_address(work, next(free, waiting[0])))
    if work.stops and "after" not in request.args:
        return redirect(_address(work, work.stops[0].key))
    return redirect(url_for(".overview", finished=question))


@blueprint.get("/answer/<question>/<alias>")
def answer(question: str, alias: str) -> str:
    cohort, seat = desk().cohort, find_seat(alias, question)
    paper = cohort.paper(seat)
    [mark] = [mark for mark in paper.report.marks() if mark.question == question]
    return _page(
        "written.html" if mark.written else "checked.html",
        queue=queue(cohort, question),
        seat=seat,
        paper=paper,
        mark=mark,
        panel=panel(cohort.decisions, Subject("student", question, paper.student), paper),
        former_groups=former_groups(cohort.decisions, question, paper),
        former_items=former_items(cohort.decisions, question, paper),
        membership=cohort.decisions.latest(Subject("member", question, paper.student)),
        rubric=rubric(cohort.decisions, question),
        group=next((group for group in cohort.groups.get(question, []) if _has(group, seat)), None),
    )


@blueprint.get("/group/<question>/<path:key>")
def group(question: str, key: str) -> str:
    cohort, found = desk().cohort, find_group(question, key)
    variants = _variants(found)
    start = request.args.get("start", 0, type=int) % len(variants)
    shown = variants[start : start + _MEMBERS_SHOWN]
    return _page(
        "group.html",
        queue=queue(cohort, question),
        group=found,
        samples=[(seats, cohort.paper(seats[0])) for seats in shown],
        start=start,
        variants=len(variants),
        panel=panel(cohort.decisions, found.subject),
    )


@blueprint.get("/student/<alias>")
def student(alias: str) -> str:
    cohort, seat = desk().cohort, find_seat(alias)
    paper = cohort.paper(seat)
    total = panel(cohort.decisions, Subject("student", "", paper.student), paper)
    return _page("student.html", queue=queue(cohort, ""), seat=seat, paper=paper, panel=total)


@blueprint.get("/students")
def students() -> str:
    return _page("students.html")


@blueprint.get("/identical")
def identical_work() -> str:
    return _page("identical.html", facts=identical(desk().cohort))


@blueprint.get("/published")
def published() -> str:
    return environment(_TEMPLATES).get_template("published.html").render(publisher=desk().publisher)


@blueprint.get("/picture/<key>")
def picture(key: str) -> Response:
    """An SVG can hold script and addresses. In an <img> neither works, and this policy covers a tab of its own."""
    found = re.match(r"data:(image/(?:png|jpeg|gif|webp|bmp|avif|svg\+xml));base64,", desk().pictures.get(key, ""))
    try:
        content = base64.b64decode(found.string[found.end() :]) if found else b""
    except ValueError:
        content = b""
    if not (found and content):
        return redirect(url_for("static", filename="missing.svg"))
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    headers = {"Content-Security-Policy": policy, "Cache-Control": "private, max-age=3600"}
    return Response(content, mimetype=found[1], headers=headers)


def _page(template: str, /, **context: object) -> str:
    notice = desk().tabs.visit(tab_id(), request.path) if tab_id() else None
    common = {
        "cohort": desk().cohort,
        "publisher": desk().publisher,
        "marker": marker(),
        "notice": notice,
        "queues": queues(desk().cohort),
        "queue": None,
        "request": request,
        "url_for": url_for,
        "address": _address,
        "list_key": lambda index: _LIST_KEYS[index : index + 1],
        "evidence": evidence,
        "rich": display.rich,
        "markdown": display.markdown,
        "marked": display.marked,
    }
    return environment(_TEMPLATES).get_template(template).render(common | context)


def _address(work: Queue, key: str) -> str:
    if work.kind == "groups":
        return url_for("pages.group", question=work.question, key=key)
    if work.kind == "written":
        return url_for("pages.answer", question=work.question, alias=key)
    return url_for("pages.student", alias=key)


def _has(group: Group, seat: Seat) -> bool:
    return any(member is seat for member in group.members)


def _variants(group: Group) -> list[list[Seat]]:
    """The members, by identical answer. Each behaviour is shown once before any is shown twice."""
    question = group.subject.question
    copies: dict[str, list[Seat]] = defaultdict(list)
    for seat in group.members:
        copies[seat.answers[question].digest or seat.alias].append(seat)
    times_shown: Counter[str] = Counter()
    rounds = []
    for seats in sorted(copies.values(), key=len, reverse=True):
        behaviour = seats[0].answers[question].behaviour
        rounds.append((times_shown[behaviour], seats))
        times_shown[behaviour] += 1
    return [seats for _, seats in sorted(rounds, key=lambda each: each[0])]
