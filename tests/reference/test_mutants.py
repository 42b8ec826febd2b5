"""A test of the checks that owes nothing to the known mistakes: change one token of a right answer, and mark it.

Whatever is said about a mutant must also be true on the inputs of another seed, which the diagnosis never saw.
"""

import random
import re
from functools import partial

import numpy as np
import pytest

from mlegrade import assignment as assignments
from mlegrade.checks.cases import Respondent
from mlegrade.marking.marker import Marker, quietly
from mlegrade.values import agrees, numbers
from mutation import mutants
from support import ROOT, solution

NAMES = ["basics", "coin", "logistic", "regression"]

RELATIONS = {
    "negated": lambda right, n: -right,
    "mean-for-sum": lambda right, n: right / n,
    "sum-for-mean": lambda right, n: right * n,
    "log-base-10": lambda right, n: right / np.log(10),
    "reciprocal": lambda right, n: 1 / right,
    "complement": lambda right, n: 1 - right,
    "whole-numbers": lambda right, n: np.floor(right),
}


class Course:
    def __init__(self, name):
        self.assignment = assignments.load(ROOT / "assignments" / name)
        self.marker, other = Marker(self.assignment, hidden=True), Marker(self.assignment, hidden=True)
        other.reseed(1)
        self.oracle = other.oracle
        cases = [case for check in other.suite.checks for case in check.cases if not case.form_only]
        # A wrong loop can be chaotic, so that over many updates two ways of writing it drift apart.
        self.unseen = [case for case in cases if not any(type(arg) is int and arg > 7 for arg in case.args())]

    def mark(self, question, answer):
        results = {}
        self.marker.mark(Respondent(partial(self.respond, question, answer)), results, [question])
        return [result.outcome for result in results.values()]

    def respond(self, question, answer, case):
        return case.evaluate(answer) if case.name == question else self.marker.oracle.right(case)

    def is_true(self, diagnosis, question, answer):
        """Whether it describes every wrong value that the answer gives."""
        forms = [known for known in self.oracle.mistakes(question) if known.sentence == diagnosis.sentence]
        with quietly():
            cases = [case for case in self.unseen if case.name == question]
            cases = [case for case in cases if not case.accepts(case.evaluate(answer), self.oracle.right(case).value)]
            if forms:
                return any(
                    all(alike(case, case.evaluate(answer), self.oracle.wrong(known, case)) for case in cases)
                    for known in forms
                )
            numeric = [case for case in cases if is_number(case.evaluate(answer)) and case.observations < 100]
            if diagnosis.id == "not-finite":
                return not numeric
            return bool(numeric) and self.is_true_in_general(diagnosis, answer, numeric)

    def is_true_in_general(self, diagnosis, answer, cases):
        def got(case):
            return numbers(case.evaluate(answer).value)

        def right(case):
            return numbers(self.oracle.right(case).value)

        def ignores(measure):
            """Whether this stays as it is when the arguments that the sentence names are changed a lot."""
            every = parameters if "only on the number of observations" in diagnosis.sentence else []
            named = [parameters.index(name) for name in {*every, *re.findall(r"`(\w+)`", diagnosis.sentence)}]
            pairs = [(case, case.with_arg(at, far_from(case.args()[at]))) for case in cases for at in named]
            return bool(pairs) and all(agrees(measure(one), measure(other), 1e-5, 1e-9) for one, other in pairs)

        parameters = self.assignment.outline[cases[0].name]
        stated = float(next(iter(re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", diagnosis.sentence)), "nan"))
        match diagnosis.id:
            case id if id in RELATIONS:
                return all(agrees(got(case), RELATIONS[id](right(case), case.observations), scale=1) for case in cases)
            case "factor":
                return all(agrees(got(case), stated * right(case), 1e-4, case.scale) for case in cases)
            case "offset":
                gap = stated if "above" in diagnosis.sentence else -stated
                return all(agrees(got(case), right(case) + gap, 1e-4, abs(gap)) for case in cases)
            case "constant" | "always-zero":  # which speak only of the inputs that were tried
                tried = next(check.cases for check in self.marker.suite.checks if check.question == cases[0].name)
                return all(np.all(got(case) == got(tried[0]).flat[0]) for case in tried)
            case "argument-inverted":
                at = parameters.index(re.findall(r"`(\w+)`", diagnosis.sentence)[-1])
                return all(agrees(got(case), right(case.with_arg(at, 1 / case.args()[at]))) for case in cases)
            case "not-summed":
                return all(agrees(got(case).sum(axis=-1), right(case), 1e-4) for case in cases)
            case "ignored-argument":
                return ignores(got)
            case "wrong-term":
                return ignores(lambda case: got(case) - right(case))
            case "wrong-factor":
                return ignores(lambda case: got(case) / right(case))
        return False


def far_from(argument):
    is_labels = isinstance(argument, np.ndarray) and argument.dtype.kind == "i"
    return 1 - argument if is_labels else argument + 3 if isinstance(argument, int) else 0.45 * argument


def is_number(answer):
    return not answer.error and (found := numbers(answer.value)) is not None and np.isfinite(found).all()


def alike(case, one, other):
    if is_number(one) and is_number(other):
        return agrees(one.value, other.value, case.tolerance, case.scale)
    return not is_number(one) and not is_number(other)


def answer_of(mutant):
    """None where the mutant is a variable whose statement raises."""
    namespace = {}
    try:
        exec(mutant.source, namespace)
    except Exception:
        return namespace.get(mutant.question)
    return namespace[mutant.question]


@pytest.fixture(scope="module", params=NAMES)
def course(request):
    return Course(request.param)


@pytest.mark.parametrize("style", ["numpy", "loops"])
def test_every_mutant_loses_marks_and_none_is_told_something_false(course, style, record_property):
    source = (ROOT / f"reference/answers/{course.assignment.name}_{style}.py").read_text(encoding="utf-8")
    every = [mutant for mutant in mutants(source) if mutant.question in course.assignment.outline]
    survivors, misled, diagnosed = [], [], 0
    for mutant in every:
        with quietly():
            answer = answer_of(mutant)
        outcomes = course.mark(mutant.question, answer)
        if all(outcome.score == outcome.max_score for outcome in outcomes):
            survivors.append(mutant.line)
        said = {outcome.diagnosis.sentence: outcome.diagnosis for outcome in outcomes if outcome.diagnosis}.values()
        misled += [(mutant.line, each.id) for each in said if not course.is_true(each, mutant.question, answer)]
        diagnosed += bool(said)
    record_property("mutants", len(every))
    record_property("diagnosed", diagnosed)
    assert not survivors, survivors
    assert not misled, misled
    assert diagnosed > len(every) / 2 > 20


def test_in_a_real_submission_a_mutant_costs_only_its_own_question(course, grade):
    name = course.assignment.name
    every = list(mutants(solution(name)))
    for question in course.assignment.outline:
        own = [mutant for mutant in every if mutant.question == question]
        for mutant in random.Random(0).sample(own, min(len(own), 1)):
            marks = grade(mutant.source, name).marks()
            assert [mark.question for mark in marks if mark.score < mark.max_score] == [question], mutant.line
