import ast
from collections import Counter

from support import ROOT


def test_each_class_name_has_one_meaning():
    trees = [ast.parse(file.read_bytes()) for file in (ROOT / "grader").rglob("*.py")]
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
