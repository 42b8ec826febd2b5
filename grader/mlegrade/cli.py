"""The `mlegrade` command. Each subcommand imports only what it needs."""

import argparse
from pathlib import Path

from .shell import JSON_HELP, Parser, guarded


def _parser() -> Parser:
    parser = Parser(prog="mlegrade", description="An autograder and homework checker for maximum-likelihood homework.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, takes_assignment: bool = False) -> Parser:
        added = commands.add_parser(name, help=summary, description=summary)
        if takes_assignment:
            added.add_argument("name", metavar="ASSIGNMENT", help="a name in the course, or an assignment's folder")
        return added

    command("list", "show the course's assignments, questions and points")
    check = command("check", "run the visible checks on one submission", True)
    check.add_argument("path", metavar="FILE", type=Path, help="a notebook, a module, or a folder or zip with one")
    check.add_argument("--json", action="store_true", help=JSON_HELP)
    grade = command("grade", "run every check on a submission or a class", True)
    grade.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a file, or a folder or zip of a class")
    grade.add_argument("--out", metavar="DIR", type=Path, help="write the gradebook, the report and feedback here")
    grade.add_argument("--json", action="store_true", help=JSON_HELP)
    grade.add_argument("--one", action="store_true", help="take a folder or zip as one student's work")
    grade.add_argument("--jobs", metavar="N", type=_positive, help="submissions to grade at once (default: all cores)")
    grade.add_argument("--roster", metavar="CSV", type=Path, help="a roster or a Moodle worksheet to fill in")
    grade.add_argument("--adjustments", metavar="CSV", type=Path, help="marks and comments of your own")
    grade.add_argument("--unconfined", action="store_true", help="run student code with all of your own access")
    build = command("build", "verify an assignment, and write autograder.zip and handout.zip", True)
    build.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder for the two zips")
    verify = command("verify", "prove that the checks accept right answers and reject wrong ones")
    verify.add_argument("names", metavar="ASSIGNMENT", nargs="*", help="default: every assignment of the course")
    command("init", "copy the built-in course, to edit it").add_argument("folder", metavar="DIR", type=Path)
    command("new", "add a small working assignment to the course").add_argument("name", metavar="NAME")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def main(arguments: list[str] | None = None) -> int:
    def run() -> int:
        options = vars(_parser().parse_args(arguments))
        from . import commands

        status: int = getattr(commands, f"run_{options.pop('command')}")(**options)
        return status

    return guarded("mlegrade", run)
