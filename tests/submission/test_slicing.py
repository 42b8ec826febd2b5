"""Running only the chosen statements gives the same answers as running them all, and scratch work is left out."""

import ast
import random
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from mlegrade.submission import effects, slicing

PROGRAMS = 1500

# Iterators that run no Python are cut short, as few_steps could not stop them.
# Capitals are placeholders: A, B and C for data, F and G for callables, K for classes, N for a number.
PARTS = """
A = [N]
A = [[N], [N]]
A = {0: [N]}
A = N
A = np.arange(4.0)
A = np.ones((2, 2))
A = B
A = B = [N]
A = [B, C]
A = {0: B}
A = {**B}
A = (B,)
A = B[0]
A = B[:]
A = B[0][0]
A = B + C
A = B * 2
A = B or C
A = B if len(C) > 1 else C
A = list(B)
A = dict(zip([0, 1], B))
A = B.copy()
A = B.T
A = B.reshape(-1)
A = np.asarray(B)
A = B.pop()
A = B.get(0)
A = max(B, C, key=len)
A = sum(B, [])
A = len(B)
A = [item for item in B]
A = [B for B in C]
A = [item for _, item in enumerate(B)]
A, B = B, A
A, *B = C
A: list = B
[A := item for item in B]
print(A := B)
A.append(N)
A.append(B)
A.extend(B)
A.reverse()
A[0].append(N)
A[0].append(B)
A[0][0].append(N)
A[0] = N
A[0] = B
A[:1] = B
A[0] += N
A[0] += [B]
A += [N]
A += B
A *= 2
list.append(A, N)
getattr(A, "append")(N)
np.add(A, 1, out=A)
np.negative(A, A)
del A
del A[0]
print(A, B)
assert A == B
missing(A)
A = 1 / 0
A = B = missing
if len(A) > 1: B = C
if A: B.append(N)
for A in B: pass
for A in B: A.append(N)
for A in range(2): B.append(A)
for item in A: B = item; item = C; item.append(N)
while len(A) < 3: A = [*A, B]
try: A = B[1]¶except Exception: A = C
try: raise ValueError(A)¶except ValueError as error: error.args[0].append(N)
with contextlib.nullcontext(A) as B: C = B
match A:¶ case [B, *_]: pass
def F(x): return x
def F(x): return [x]
def F(x): return len(x)
def F(x): return A
def F(x): return G(x)
def F(x): return G(A)
def F(x): return x(A)
def F(A): A = [N]; A.append(N); return A
def F(x): x.append(N)
def F(x): x[0].append(N)
def F(x): x += [N]; return x
def F(x): A.append(x)
def F(x): A.append(N)
def F(x): global A; A = x
def F(x): global A; A = [N]; return A
def F(x): global G; G = x
def F(x, seen=[]): seen.append(x); return seen
def F(x, y=A): y.append(x)
def F(*xs): xs[0].append(N)
def F(x): a = []; b = a; b.append(x); a[0].append(N)
def F(x): return [item.append(N) for item in x]
def F(x): return random.random()
def F(x): yield x; A.append(N); yield B
def F(x): return lambda y: x.append(y) or x
def F(x): return lambda y: x(y)
def F(x): F.last = x
def G(x):¶ n = 0¶ def count(y):¶  nonlocal n; n += 1; return n¶ return count
@G¶def F(x): return A
@G¶def F(x): x.append(N)
@A.append¶def F(x): B.append(N)
F = lambda x: A
F = lambda x: x.append(B)
F = G
F = G(A)
F = G(F)
F = A.append
F = A[0]
F = A.put
F = np.random.shuffle
F = functools.partial(G)
F.last = A
A = F.last
A = [F, G]
A.append(F)
A[0](B)
A = F(B)
A = F(x=B)
A = F(*[B])
F(A)
F(G)
F(A).append(N)
A = list(map(F, B[:9]))
sorted(A, key=F)
class K:¶ def __init__(self, x): self.x = x¶ def put(self, y): self.x.append(y)
class K:¶ x = []¶ def __init__(self, y): self.x.append(y)¶ def put(self, y): return self.x
class K:¶ x = A¶ def __init__(self, y): pass¶ def put(self, y): y.append(N)¶ def copy(self): return B
class K:¶ def __init__(self, y): pass¶ def __len__(self): A.append(N); return 1¶ @property¶ def x(self): return B
class K:¶ A = A¶ A.append(N)
class K(K):¶ def __add__(self, y): y.append(N); return self
A = K(B)
A.put(B)
A.x = B
A = B.x
A.x.append(N)
K.x = A
setattr(A, "x", B)
A = iter(B[:9])
A = itertools.islice(B, 9)
A = zip(B, C[:9])
A = map(F, itertools.islice(B, 9))
A = (item for item in B)
A = (F(item) for item in B)
A = next(B)
next(A)
print(list(A))
A = collections.defaultdict(list)
print(A[N])
random.seed(N)
np.random.seed(N)
A = random.random()
A = np.random.rand(2)
random.shuffle(A)
A = np.random.default_rng(N)
A = B.random()
with open("notes", "w") as file: file.write("N")
with open("notes") as file: A = file.read()
from math import *
A = floor(N / 2)
from math import tau as A
settings.x = A
A = settings.x
""".strip().splitlines()

PRELUDE = """
import collections
import contextlib
import functools
import itertools
import random
import numpy as np
import this_test as settings
a = [[1], [2]]
b = [[3]]
c = [4]
def f(x): return x
def g(x): return [x]
"""


def program(seed):
    rng = random.Random(seed)
    names = {"A": "abcd", "B": "abcd", "C": "abcd", "F": "fg", "G": "fg", "K": "k", "N": "123456789"}
    kinds = rng.sample(PARTS, rng.choice([6, 12, 40]))
    lines = []
    for part in rng.choices(kinds, k=rng.randint(3, 16)):
        chosen = {ord(capital): rng.choice(options) for capital, options in names.items()}
        lines.append(part.translate(chosen).replace("¶", "\n"))
    return PRELUDE + "\n".join(lines), rng.sample("abcdfg", rng.randint(1, 2))


def plain(value, depth=0):
    if depth > 4:
        return "..."
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist(), depth)
    if isinstance(value, dict):
        return plain(list(value.items()), depth)
    if isinstance(value, list | tuple) or hasattr(value, "__next__"):
        return [plain(item, depth + 1) for _, item in zip(range(6), value, strict=False)]
    if type(value).__name__ == "k":
        return plain(getattr(value, "x", None), depth + 1)
    return repr(value) if isinstance(value, int | float | str) else type(value).__name__


class Endless(BaseException):
    pass


@contextmanager
def few_steps():
    steps = iter(range(500))

    def count(frame, _event, _argument):
        if frame.f_code.co_filename != "cell":
            return None
        if next(steps, None) is None:
            raise Endless
        return count

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(earlier)


@few_steps()
def answers(statements, wanted):
    random.seed(0)
    np.random.seed(0)
    with open("notes", "w"):
        pass
    namespace = {"print": lambda *_: None, "settings": lambda: None}
    for statement in statements:
        try:
            exec(compile(ast.Module([statement], []), "cell", "exec"), namespace)
        except Exception:
            continue
    found = []
    for name in wanted:
        try:
            found.append(plain(namespace[name]([[0]]) if name in "fg" else namespace[name]))
        except Exception as error:
            found.append(type(error).__name__)
    return found


def chosen(statements, wanted):
    return [statements[index] for index in slicing.needed([effects.of(each) for each in statements], wanted)]


def test_the_chosen_statements_give_the_same_values_as_all(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = left_out = 0
    for seed in range(PROGRAMS):
        text, wanted = program(seed)
        statements = ast.parse(text).body
        try:
            expected = answers(statements, wanted)
        except Endless:
            continue
        some = chosen(statements, wanted)
        assert answers(some, wanted) == expected, f"seed {seed}, for {wanted}:\n{text}"
        written, left_out = written + len(statements), left_out + len(statements) - len(some)
    assert left_out > written / 3


ANSWERS = """
import numpy as np
flips = np.array([1, 0, 1])
def gradient(theta, flips):
    k = np.sum(flips)
    return k / theta - (len(flips) - k) / (1 - theta)
def ascend(flips, theta, n_steps):
    history = []
    for _ in range(n_steps):
        theta += 0.01 * gradient(theta, flips)
        history.append(theta)
    return theta
def mle(flips):
    return flips.mean()
estimate = mle(flips)
"""


@pytest.mark.parametrize(
    "scratch",
    [
        "print(gradient(0.5, flips), estimate)",
        "import pandas as pd\ndata = pd.read_csv('flips.csv')\ndata.head()\nmle(data['flip'].values)",
        "import matplotlib.pyplot as plt\nplt.rcParams['font.size'] = 9\nplt.plot(flips)\nplt.show()",
        "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots()\naxes.plot(flips)\naxes.set_title(estimate)",
        "grid = np.linspace(0, 1, 99)\nslopes = [gradient(theta, flips) for theta in grid]",
        "trained = ascend(flips, 0.5, 10**9)",
        "start = 0.5\nascend(flips, start, 10**9)",
        "theta = 0.5\nwhile True:\n    theta += 0.01 * gradient(theta, flips)",
        "path = []\nfor k in range(10**9):\n    path.append(ascend(flips, 0.5, k))",
        "while True:\n    pass",
        "np.random.seed(1)\nmany = np.random.rand(10**9)\nmle(many)",
        "name = input()\nimport sys\nsys.exit()\nimport os\nos._exit(0)",
        "assert np.isclose(mle(flips), 0.6)\nnp.testing.assert_allclose(estimate, 0.6)",
        "from selfcheck import check\ncheck('mle')",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "from scipy import optimize\noptimize.brentq(lambda theta: gradient(theta, flips), 0.1, 0.9)",
        "import time\ntime.sleep(3600)",
    ],
)
def test_scratch_work_is_left_out(scratch):
    statements = ast.parse(ANSWERS + scratch).body
    kept = chosen(statements, ["gradient", "ascend", "mle", "estimate"])
    assert ast.unparse(kept) == ast.unparse(ast.parse(ANSWERS))


@pytest.mark.parametrize("doubt", ["exec('a = 2')", "globals()['a'] = 2", "import sys\nsys.modules[__name__].a = 2"])
def test_everything_runs_once_names_are_bound_by_their_text(doubt):
    statements = ast.parse(f"a = 1\nb = 2\n{doubt}").body
    assert chosen(statements, ["a"]) == statements
