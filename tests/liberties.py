"""Ways of writing each answer that must earn everything, and shortcuts that must not."""

# Each may use EPS.
GUARDS = {
    "basics": """
def log_of_product(xs): return np.log(xs + EPS).sum()
def joint_probability(ps): return np.exp(np.log(ps + EPS).sum())
def normal_pdf(x, mu, v): return np.exp(normal_log_pdf(x, mu, v))
def normal_log_pdf(x, mu, v): return -np.log(2 * np.pi * v + EPS) / 2 - (x - mu)**2 / (2 * v + EPS)
""",
    "coin": """
def log_likelihood(t, x): return np.sum(x * np.log(t + EPS) + (1 - x) * np.log(1 - t + EPS))
def likelihood(t, x): return np.exp(log_likelihood(np.clip(t, EPS, 1 - EPS), x))
def gradient(t, x): return np.sum(x / (t + EPS) - (1 - x) / (1 - t + EPS))
def second_derivative(t, x): return -np.sum(x / (t**2 + EPS) + (1 - x) / ((1 - t)**2 + EPS))
def mle(x): return np.clip(x.mean(), EPS, 1 - EPS)
""",
    "logistic": """
def sigmoid(z): return np.clip(1 / (1 + np.exp(-np.clip(z, -500, 500))), EPS, 1 - EPS)
def log_likelihood(w, X, y):
    p = sigmoid(X @ w)
    return np.sum(y * np.log(p + EPS) + (1 - y) * np.log(1 - p + EPS))
def likelihood(w, X, y): return np.exp(log_likelihood(w, X, y))
""",
    "regression": """
def log_likelihood(w, X, y, v): return np.log(np.exp(-(y - X @ w)**2 / 2 / v) / np.sqrt(2 * np.pi * v) + EPS).sum()
def likelihood(w, X, y, v): return np.exp(log_likelihood(w, X, y, v))
def gradient(w, X, y, v): return X.T @ (y - X @ w) / (v + EPS)
def mle(X, y): return np.linalg.solve(X.T @ X + EPS * np.eye(len(X.T)), X.T @ y)
""",
}

# Each uses slope(f), the slope of f at 0, which is one of DIFFERENCES.
NUMERICAL_SLOPES = {
    "coin": """
def exact(t, x): return np.sum(x / t - (1 - x) / (1 - t))
def gradient(t, x): return slope(lambda h: log_likelihood(t + h, x))
def second_derivative(t, x): return slope(lambda h: exact(t + h, x))
""",
    "logistic": """
def gradient(w, X, y): return np.array([slope(lambda h: log_likelihood(w + h * e, X, y)) for e in np.eye(len(w))])
""",
    "regression": """
def gradient(w, X, y, v): return np.array([slope(lambda h: log_likelihood(w + h * e, X, y, v)) for e in np.eye(len(w))])
def gradient_descent(X, y, w, step, n): return gradient_ascent(X, y, 0.5, w, step, n)
""",
}
DIFFERENCES = {
    "forward 1e-4": "def slope(f): return (f(1e-4) - f(0)) / 1e-4",
    "backward 1e-6": "def slope(f): return (f(0) - f(-1e-6)) / 1e-6",
    "forward 1e-8": "def slope(f): return (f(1e-8) - f(0)) / 1e-8",
    "central 1e-3": "def slope(f): return (f(1e-3) - f(-1e-3)) / 2e-3",
}

OTHER_WAYS = [
    ("basics", "def normal_pdf(x, mu, v): return 2.71828 ** (-(x - mu)**2 / 2 / v) / (2 * 3.1416 * v)**0.5"),
    ("basics", "def normal_log_pdf(x, mu, v): return -np.log(2 * 3.1416 * v) / 2 - (x - mu)**2 / 2 / v"),
    ("coin", "def mle(x): return max(np.linspace(0.001, 0.999, 999), key=lambda t: log_likelihood(t, x))"),
    ("coin", "def likelihood(t, x): return np.prod(np.clip(np.where(x, t, 1 - t), 0.001, 0.999))"),
    ("coin", "def log_likelihood(t, x): return np.log(np.clip(np.where(x, t, 1 - t), 0.01, 0.99)).sum()"),
    (
        "coin",
        "def second_derivative(t, x, h=1e-5):\n"
        "    return (log_likelihood(t + h, x) - 2 * log_likelihood(t, x) + log_likelihood(t - h, x)) / h**2",
    ),
    ("logistic", "def sigmoid(z): return 1 / (1 + 2.7183**-z)"),
    (
        "regression",
        "def log_likelihood(w, X, y, v): return -len(y) / 2 * np.log(2 * 3.1416 * v) - rss(w, X, y) / 2 / v\n"
        "def likelihood(w, X, y, v): return np.exp(log_likelihood(w, X, y, v))",
    ),
]

# Each loop's parameters, which end with the start, and its slope at x.
LOOPS = {
    ("basics", "gradient_ascent"): ("f, x", "f(x)"),
    ("basics", "gradient_descent"): ("f, x", "-f(x)"),
    ("coin", "gradient_ascent"): ("flips, x", "gradient(x, flips)"),
    ("logistic", "gradient_ascent"): ("X, y, x", "gradient(x, X, y)"),
    ("regression", "gradient_ascent"): ("X, y, v, x", "gradient(x, X, y, v)"),
    ("regression", "gradient_descent"): ("X, y, x", "gradient(x, X, y, 0.5)"),
}


def loop(name, question, extra="pass"):
    """The right loop, with an extra statement that sees the point `x` and the slope `g` before each update."""
    parameters, slope = LOOPS[name, question]
    return f"""
def {question}({parameters}, step, n):
    for _ in range(n):
        g = {slope}
        {extra}
        x = x + step * g
    return x
"""


LOOP_SHORTCUTS = [
    "if np.linalg.norm(step * g) < 1e-6: break",
    "if np.all(abs(step * g) < 1e-3): return x + step * g",
    "if np.linalg.norm(g) < 1e-2: break",
    "g = np.clip(g, -3, 3)",
]

COIN_FORMULAS = {
    "likelihood": "np.where(x, t, 1 - t).prod()",
    "log_likelihood": "np.log(np.where(x, t, 1 - t)).sum()",
    "gradient": "np.sum(1 / np.where(x, t, t - 1))",
    "second_derivative": "-np.sum(1 / np.where(x, t, t - 1) ** 2)",
}
HARD_CLIPPING = [
    ("coin", "gradient_ascent", loop("coin", "gradient_ascent", "x = max(x, 0.02)")),
    ("coin", "gradient_ascent", loop("coin", "gradient_ascent", "x = min(x, 0.98)")),
    *(
        ("coin", question, f"def {question}(t, x):\n    t = np.clip(t, {low}, {high})\n    return {formula}")
        for question, formula in COIN_FORMULAS.items()
        for low, high in [(0.02, 1), (0, 0.98)]
    ),
    ("logistic", "sigmoid", "def sigmoid(z): return np.clip(1 / (1 + np.exp(-z)), 0.001, 0.999)"),
    ("logistic", "gradient", "def gradient(w, X, y): return X.T @ (y - np.clip(sigmoid(X @ w), 0.01, 0.99))"),
    (
        "logistic",
        "likelihood",
        "def likelihood(w, X, y): return np.prod(np.clip(sigmoid((2 * y - 1) * (X @ w)), 0.01, 0.99))",
    ),
    (
        "logistic",
        "log_likelihood",
        "def log_likelihood(w, X, y): return np.log(np.clip(sigmoid((2 * y - 1) * (X @ w)), 0.001, 1)).sum()",
    ),
    ("regression", "gradient_ascent", loop("regression", "gradient_ascent", "g = np.clip(g, -100, 100)")),
    ("basics", "gradient_descent", loop("basics", "gradient_descent", "g = np.clip(g, -1000, 1000)")),
]
