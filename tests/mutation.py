"""Makes every one-token mutant of a right answer."""

import ast
import copy
from typing import NamedTuple

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
FUNCTIONS = {"sum": ["mean", "prod"], "prod": ["sum"], "log": ["log10"], "sqrt": ["abs"], "exp": ["exp2"]}


class Mutant(NamedTuple):
    question: str
    line: str  # the statement that changed
    source: str


def replacements(node):
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS[type(op)])
            yield from (left, right)
        case ast.AugAssign(target, op, value):
            yield from (ast.AugAssign(target, other(), value) for other in OPERATORS[type(op)])
            yield ast.Assign([target], value, lineno=0)
        case ast.UnaryOp(ast.USub(), operand):
            yield operand
        case ast.Compare(left, [ast.Eq()], others):
            yield ast.Compare(left, [ast.NotEq()], others)
        case ast.Constant(value) if type(value) in (int, float):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(ast.Name("np") as module, name) if name in FUNCTIONS:
            yield from (ast.Attribute(module, other) for other in FUNCTIONS[name])
        case ast.Call(ast.Name("range" | "len" as name), [argument]):
            forms = ["range({} + 1)", "range(1, {})"] if name == "range" else ["len({}) + 1", "len({}) - 1"]
            yield from (ast.parse(form.format(ast.unparse(argument)), mode="eval").body for form in forms)


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    tree = ast.parse(source)
    whole, seen = ast.unparse(tree), set()
    for statement in tree.body:
        question = statement.targets[0].id if isinstance(statement, ast.Assign) else getattr(statement, "name", "")
        if any(isinstance(node, ast.While) for node in ast.walk(statement)):
            continue  # its mutants might never end
        for node in ast.walk(statement):
            for replacement in replacements(node):
                copied, old, new = copy.deepcopy((statement, node, replacement))
                text = whole.replace(ast.unparse(statement), ast.unparse(Replace(old, new).visit(copied)))
                if text not in seen:
                    seen.add(text)
                    lines = zip(whole.splitlines(), text.splitlines(), strict=True)
                    (line,) = (after for before, after in lines if before != after)
                    yield Mutant(question, line.strip(), text)
