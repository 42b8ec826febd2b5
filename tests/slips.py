"""Right functions, and the slips that are made in them.

The slips are model-labelled: each is the right text, and the faulty text that takes its place.
"""

from typing import NamedTuple

import numpy as np

FLIPS = [(0.3, np.array([1, 0, 1, 1, 0])), (0.83, np.array([0, 0, 1, 0, 0, 0, 1])), (0.61, np.array([1, 1, 1, 0]))]
POINTS = [(4.0, 1.3, 3.0), (-2.5, -2.0, 0.3), (1.0, 2.7, 9.0)]
_rng = np.random.RandomState(0)
ROWS = [(_rng.randn(d), _rng.randn(n, d), _rng.randn(n), v) for n, d, v in [(4, 2, 3.0), (5, 3, 0.7), (7, 2, 1.6)]]
LABELS = [(w, X, np.arange(len(X)) % 3 % 2) for w, X, _, _ in ROWS]
WALKS = [(np.cos, 0.4, 0.3, 3), (np.sin, 2.0, 0.15, 0), (np.sin, -1.0, 0.2, 1), (np.cos, 3.0, 0.1, 5)]
FITS = [(X, y, w, 0.01 * v, steps) for (w, X, y, v), steps in zip(ROWS, (2, 1, 4), strict=True)]

HELPERS = """
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def predict(w, X):
    return X @ w
def rss(w, X, y):
    return np.sum((y - X @ w) ** 2)
"""

# A right function, its inputs, and a slip on each line: the right text, then the faulty text.
FUNCTIONS = [
    (
        """
def f(theta, flips):
    k = np.sum(flips)
    n = len(flips)
    return theta**k * (1 - theta) ** (n - k)
""",
        FLIPS,
        """
np.sum => np.mean
np.sum(flips) => flips
np.sum(flips) => len(flips)
len(flips) => len(flips) - 1
len(flips) => 5
(n - k) => n
(n - k) => k
(n - k) => (k - n)
(n - k) => (n + k)
(1 - theta) ** (n - k) => (1 - theta) ** n - k
(1 - theta) ** (n - k) => (1 - theta ** (n - k))
(1 - theta) => theta
(1 - theta) => (theta - 1)
theta**k => theta*k
theta**k => k**theta
theta**k => theta
k * (1 => k + (1
**k * (1 - theta) ** => ^k * (1 - theta) ^
**k * (1 - theta) ** => *k * (1 - theta) *
k * (1 - theta) ** (n - k) => (n - k) * (1 - theta) ** k
theta, flips => flips, theta
return theta => theta
theta**k => thetaa**k
""",
    ),
    (
        """
def f(θ, flips):
    heads = flips.sum()
    tails = len(flips) - heads
    return heads * np.log(θ) + tails * np.log(1 - θ)
""",
        FLIPS,
        """
len(flips) - heads => len(flips)
flips.sum() => flips.sum
np.log(θ) + tails * np.log => np.log10(θ) + tails * np.log10
np.log(θ) => θ
np.log(θ) => log(θ)
+ tails => - tails
np.log(1 - θ) => (1 - np.log(θ))
np.log(1 - θ) => np.log(1) - θ
heads * np.log(θ) => np.log(heads * θ)
heads * np.log(θ) => np.log(θ)
heads * np.log(θ) + tails => tails * np.log(θ) + heads
heads * np.log(θ) + tails * np.log(1 - θ) => -(heads * np.log(θ) + tails * np.log(1 - θ))
heads * np.log(θ) + tails * np.log(1 - θ) => (heads * np.log(θ) + tails * np.log(1 - θ)) / len(flips)
return heads * np.log(θ) + tails * np.log(1 - θ) => print(f"{heads * np.log(θ) + tails * np.log(1 - θ)}")
""",
    ),
    (
        """
def f(theta, flips):
    k, n = np.sum(flips), len(flips)
    return -k / theta**2 - (n - k) / (1 - theta) ** 2
""",
        FLIPS,
        """
-k / theta**2 - => k / theta**2 +
-k => k
**2 - (n - k) / (1 - theta) ** 2 => - (n - k) / (1 - theta)
**2 - (n - k) / (1 - theta) ** 2 => *2 - (n - k) / (1 - theta) * 2
(1 - theta) ** 2 => (1 - theta**2)
(n - k) / => n - k /
k, n => n, k
""",
    ),
    (
        """
def f(theta, flips):
    k, n = np.sum(flips), len(flips)
    return k / theta - (n - k) / (1 - theta)
""",
        FLIPS,
        """
(n - k) / (1 - theta) => n - k / 1 - theta
(n - k) => (k - n)
/ theta - (n - k) / => // theta - (n - k) //
k / theta => theta / k
theta - (n - k) / (1 - theta) => (1 - theta) - (n - k) / theta
""",
    ),
    (
        """
def f(theta, flips):
    total = 0
    for i in range(len(flips)):
        if flips[i] == 1:
            total += math.log(theta)
        else:
            total += math.log(1 - theta)
    return total
""",
        FLIPS,
        """
total = 0 => total = 1
range(len(flips)) => range(1, len(flips))
range(len(flips)) => range(len(flips) - 1)
range(len(flips)) => range(flips)
range(len(flips)) => len(flips)
range(len(flips)) => flips
flips[i] => i
flips[i] => flips[0]
flips[i] => flips(i)
flips[i] => flips
== 1 => == 0
+= math.log(theta) => = math.log(theta)
+= math.log(theta) => =+ math.log(theta)
+= math.log(theta)\\n        else:\\n            total += => *= math.log(theta)\\n        else:\\n            total *=
return total =>     return total
return total =>         return total
return total => print(total)
return total => return total, theta
total += math.log(1 - theta)\\n    return total => total += math.log(1 - theta)
else:\\n            total += math.log(1 - theta) => total += math.log(1 - theta)
total = 0\\n    for i in range(len(flips)): => for i in range(len(flips)):\\n        total = 0
""",
    ),
    (
        """
def f(text):
    flips = []
    for letter in text:
        flips.append(1 if letter == "H" else 0)
    return np.array(flips)
""",
        [("HTHHT",), ("TTH",)],
        """
"H" => "h"
"H" => "T"
else 0 => else -1
1 if letter == "H" else 0 => 0 if letter == "H" else 1
1 if letter == "H" else 0 => "1" if letter == "H" else "0"
in text => in text[1:]
in text => in text.split()
letter == => text ==
[] => [0]
""",
    ),
    (
        """
def f(x, mu, variance):
    sigma = np.sqrt(variance)
    front = 1 / (sigma * np.sqrt(2 * np.pi))
    exponent = -((x - mu) ** 2) / (2 * sigma**2)
    return front * np.exp(exponent)
""",
        POINTS,
        """
np.sqrt(variance) => variance
np.sqrt(variance) => variance**2
np.sqrt(variance) => variance**1/2
(sigma * np.sqrt(2 * np.pi)) => sigma * np.sqrt(2 * np.pi)
np.sqrt(2 * np.pi) => 2 * np.pi
np.sqrt(2 * np.pi) => np.sqrt(2) * np.pi
2 * np.pi => np.pi
np.pi => 3.14
-((x - mu) ** 2) => (x - mu) ** 2
-((x - mu) ** 2) => (-(x - mu)) ** 2
((x - mu) ** 2) => (x - mu)
((x - mu) ** 2) => (x - mu**2)
((x - mu) ** 2) => (x**2 - mu**2)
x - mu => x + mu
x - mu => x
(2 * sigma**2) => 2 * sigma**2
(2 * sigma**2) => sigma**2
(2 * sigma**2) => (2 * sigma)**2
2 * sigma**2 => 2 * sigma
2 * sigma**2 => 2 * variance**2
2 * sigma**2 => 2(sigma**2)
np.exp(exponent) => exponent
np.exp(exponent) => 10**exponent
front * np.exp(exponent) => np.exp(front * exponent)
front * np => front + np
""",
    ),
    (
        """
def f(gradient, start, step_size, n_steps):
    x = start
    for step in range(n_steps):
        slope = gradient(x)
        x = x + step_size * slope
    return x
""",
        WALKS,
        """
x = start => x = 0
range(n_steps) => n_steps
range(n_steps) => range(n_steps + 1)
range(n_steps) => range(1, n_steps)
range(n_steps) => range(100)
gradient(x) => gradient(start)
gradient(x) => gradient
gradient(x) => x
x + step_size => x - step_size
x = x + step_size => x += x + step_size
x = x + step_size => x = step_size
x = x + step_size => x + step_size
x = x + step_size => x_new = x + step_size
x = x + step_size => x = start + step_size
step_size * slope => slope
step_size * slope => step * slope
step_size * slope => step_size + slope
step_size * slope => 0.01 * slope
x + step_size * slope => (x + step_size) * slope
return x => return start
return x => return gradient(x)
return x =>     step_size *= 0.9\\n    return x
for step in range(n_steps):\\n        slope = gradient(x) => slope = gradient(x)\\n    for step in range(n_steps):
    x = x + step_size * slope => x = x + step_size * slope
""",
    ),
    (
        """
def f(gradient, start, step_size, n_steps):
    path = [start]
    done = 0
    while done < n_steps:
        path.append(path[-1] - step_size * gradient(path[-1]))
        done += 1
    return path[-1]
""",
        WALKS,
        """
done < => done <=
done = 0 => done = 1
done += 1 => done += 2
    done += 1 => done += 1
return path[-1] => return path
return path[-1] => return path[0]
return path[-1] => return path[-2]
gradient(path[-1]) => gradient(path[0])
done += 1 => done += 1\\n        if done > 1:\\n            break
""",
    ),
    (
        """
def f(w, X, y, variance):
    n = X.shape[0]
    residuals = y - predict(w, X)
    return -n / 2 * np.log(2 * np.pi * variance) - np.sum(residuals**2) / (2 * variance)
""",
        ROWS,
        """
X.shape[0] => X.shape[1]
X.shape[0] => X.shape
predict(w, X) => predict(X, w)
y - predict(w, X) => predict(w, X)
-n / 2 => -1 / 2
-n / 2 => -n
-n / 2 => -n // 2
np.log(2 * np.pi * variance) => np.log(2 * np.pi) * variance
2 * np.pi * variance => 2 * np.pi
2 * np.pi * variance => 2 * variance
variance) - np.sum(residuals**2) / (2 * variance => variance**2) - np.sum(residuals**2) / (2 * variance**2
np.sum(residuals**2) => np.sum(residuals) ** 2
np.sum(residuals**2) => np.sum(residuals)
np.sum(residuals**2) => residuals**2
np.sum(residuals**2) => np.sum(np.abs(residuals))
np.sum(residuals**2) => rss(X, y, w)
np.sum(residuals**2) => rss(w, X)
""",
    ),
    (
        """
def f(X, y, w0, step_size, n_steps):
    w = w0.copy()
    for _ in range(n_steps):
        errors = y - X @ w
        slopes = -2 * X.T @ errors
        w -= step_size * slopes
    return w
""",
        FITS,
        """
y - X @ w => X @ w - y
X @ w => X * w
X @ w => w @ X
X @ w => X @ w0
-2 * X.T => 2 * X.T
-2 * X.T => -X.T
X.T => X
X.T @ errors => X.T @ errors / len(y)
w -= => w +=
w0.copy() => np.zeros(len(w0))
""",
    ),
    (
        """
def f(w, X, y, variance):
    return np.linalg.inv(X.T @ X) @ X.T @ y
""",
        ROWS,
        """
np.linalg.inv(X.T @ X) => (X.T @ X)
np.linalg.inv(X.T @ X) => (X.T @ X) ** -1
X.T @ X => X @ X.T
X.T @ X => X.T * X
X.T @ y => X.T
@ X.T @ y => @ y
""",
    ),
    (
        """
def f(w, X, y, variance):
    slopes = np.zeros(len(w))
    for i in range(len(y)):
        for j in range(len(w)):
            slopes[j] += X[i][j] * (y[i] - np.dot(X[i], w))
    return slopes / variance
""",
        ROWS,
        """
np.zeros => np.ones
range(len(y)) => range(len(w))
X[i][j] => X[j][i]
X[i][j] => X[i]
y[i] => y[j]
y[i] => y
slopes[j] += => slopes[j] =
slopes[j] += => slopes +=
slopes / variance => slopes
slopes / variance => slopes / (2 * variance)
""",
    ),
    (
        """
def f(w, X, y):
    p = sigmoid(X @ w)
    return np.prod(p**y * (1 - p) ** (1 - y))
""",
        LABELS,
        """
sigmoid(X @ w) => X @ w
sigmoid(X @ w) => sigmoid(-X @ w)
np.prod => np.sum
np.prod(p**y * (1 - p) ** (1 - y)) => p**y * (1 - p) ** (1 - y)
(1 - y) => y
y * (1 - p) ** (1 - y) => (1 - y) * (1 - p) ** y
""",
    ),
    (
        """
def f(w, X, y):
    z = (X * w).sum(axis=1)
    return np.sum(y * z - np.logaddexp(0, z))
""",
        LABELS,
        """
axis=1 => axis=0
.sum(axis=1) => .sum()
(X * w).sum(axis=1) => sigmoid((X * w).sum(axis=1))
(0, z) => (1, z)
(0, z) => (0, -z)
np.sum(y * z - np.logaddexp(0, z)) => np.sum(y * z) - np.logaddexp(0, z)
y * z => z
""",
    ),
    (
        """
def f(theta, flips):
    grid = np.linspace(0, 1, 141)
    heights = [np.prod(np.where(flips == 1, point, 1 - point)) for point in grid]
    return grid[np.argmax(heights)]
""",
        FLIPS,
        """
np.argmax => np.argmin
np.argmax => np.max
grid[np.argmax(heights)] => np.argmax(heights)
grid[np.argmax(heights)] => heights[np.argmax(heights)]
point, 1 - point => 1 - point, point
""",
    ),
]


class Slip(NamedTuple):
    right: str
    wrong: str
    start: int  # of the faulty text, in `wrong`
    end: int
    inputs: list

    def __str__(self):
        return self.wrong[self.start : self.end].strip()

    def is_at(self, span):
        """Whether the span touches the faulty text."""
        line = sum(map(len, self.wrong.splitlines(keepends=True)[: span.line - 1]))
        return line + span.start < self.end and self.start < line + span.end


def slips():
    for right, inputs, listed in FUNCTIONS:
        for line in listed.strip("\n").splitlines():
            old, new = line.replace("\\n", "\n").split(" => ")
            start = right.index(old)
            yield Slip(right, right.replace(old, new, 1), start, start + len(new), inputs)
