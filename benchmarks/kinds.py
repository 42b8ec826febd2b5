"""The kinds of class that are timed: what their notebooks hold, and our targets against the stock recipe."""

from typing import NamedTuple

from timed_course import DRAW_LIKELIHOOD


class Slip(NamedTuple):
    """An edit of a right answer, which fails every check of its question that has points."""

    question: str
    right: str  # a regular expression
    wrong: str
    built_on_it: tuple[str, ...] = ()


ENDLESS = Slip("gradient_ascent", r"for _ in range\(n_steps\)", "while n_steps >= 0")
# Most of these are known mistakes, which are named without a search.
_USUAL = [
    Slip("likelihood", r"return (.*)", r"return 1 - \1"),
    Slip("log_likelihood", r"return (.*)", r"return -(\1)"),
    Slip("gradient", r"theta - \(n", "theta + (n + 1", ("gradient_ascent",)),
    Slip("second_derivative", r"return (.*)", r"return (\1) / n / 2"),
    Slip("gradient_ascent", r"range\(n_steps\)", "range(n_steps + 1)"),
]
# None of these is a known mistake, so each is searched for. No single edit mends the last.
_UNKNOWN = [
    Slip("likelihood", r"\(1 - theta\)", "(2 - theta)"),
    Slip("log_likelihood", r"1 - theta", "1 + theta"),
    Slip("gradient", r"/ \(1 - theta\)", "* (1 - theta)", ("gradient_ascent",)),
    Slip("gradient_ascent", r"gradient\(theta, flips\)", "gradient(1 - theta, flips)"),
    Slip("second_derivative", r"return .*", "return -k / theta**3 - (n + k) * (1 - theta)"),
]


class Kind(NamedTuple):
    title: str
    floor: float
    goal: float
    imports: str = "import numpy as np"
    answers: dict[str, str] = {}  # in place of the solution's own
    formulas: dict[str, str] = {}  # in Python's own spelling, the only one that plain assertions can read
    plot: str = ""
    slips: list[Slip] = _USUAL
    one_wrong_in: int = 3
    assignment: str = "coin"
    solution: str = "answers/coin_numpy.py"  # in reference/
    trial: str = 'flips = parse_flips("HT" + "H" * ({number} % 7))\nprint(mle(flips), log_likelihood(0.4, flips))'


_PYPLOT = "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np"
_TABLE_AND_PLOT = """grid = np.linspace(0.01, 0.99, 99)
table = pd.DataFrame({"theta": grid, "likelihood": [likelihood(theta, np.array([1, 0, 1])) for theta in grid]})
plt.plot(table["theta"], table["likelihood"])
plt.show()"""
_WITH_SCIPY = {
    "likelihood": "def likelihood(theta, flips):\n    return np.prod(stats.bernoulli.pmf(flips, theta))",
    "log_likelihood": "def log_likelihood(theta, flips):\n    return np.sum(stats.bernoulli.logpmf(flips, theta))",
}
_WITH_PANDAS = """def mle(flips):
    return pd.DataFrame({"flip": flips})["flip"].value_counts(normalize=True).get(1, 0.0)"""
_WITH_SKLEARN = """def mle(flips):
    return LinearRegression().fit(np.zeros((len(flips), 1)), flips).intercept_"""
_DRAWING = """def gradient_ascent(flips, theta0, step_size, n_steps):
    theta, path = theta0, [theta0]
    for _ in range(n_steps):
        theta = theta + step_size * gradient(theta, flips)
        path.append(theta)
    plt.plot(path)
    plt.xlabel("step")
    plt.show()
    return theta"""
_ARRIVALS = Kind(
    "`arrivals`",
    10,
    20,
    f"{_PYPLOT}\nimport pandas as pd\nfrom numpy.typing import NDArray",
    formulas={"log_formula": "n*log(lam) - lam*T", "slope": "n/lam - T", "estimate": "n/T"},
    plot="""buses = pd.read_csv("simulated_waits.csv")
figure, panels = plt.subplots(2, 2)
for panel, (stop, rate) in zip(panels.flat, rates(buses).items()):
    panel.hist(buses.loc[buses["stop"] == stop, "minutes"], density=True)
    panel.plot(np.arange(25), rate * np.exp(-rate * np.arange(25)))
plt.show()""",
    slips=[
        Slip("slope", r"- T\n\"", '+ T\n"'),
        Slip("rates", r"count\(\) / waits.sum", "sum() / waits.count"),
        Slip("Exponential.gradient", r"rate - np.sum", "rate + np.sum", ("stochastic_ascent",)),
        Slip("Exponential.log_likelihood", r"np.log\(self.rate\)", "np.log(1 + self.rate)"),
        Slip("stochastic_ascent", r"rate \+ step_size", "rate - step_size"),
    ],
    assignment="arrivals",
    solution="arrivals.py",
    trial="print(Exponential(0.5).gradient(np.arange(1.0, 3 + {number} % 7)))",
)
_IDEAS = Kind(
    "`ideas`",
    10,
    20,
    formulas={
        "run_likelihood": "theta**2 * (1 - theta)**5",
        "coin_slope": "h/theta - t/(1 - theta)",
        "coin_estimate": "h/(h + t)",
        "log_density": "-log(2*pi*sigma**2)/2 - (y - w*x)**2/(2*sigma**2)",
        "best_variance": "RSS/n",
    },
    slips=[
        Slip("maximised", r'"\w"', '"a"'),
        Slip("coin_slope", r"- t/\(1 - theta\)\n\"", '+ t/(1 - theta)\n"'),
        Slip("same_peak", r"\{.*\}", '{"a"}'),
        Slip("best_variance", r"n\n\"", '(n - 1)\n"'),
    ],
    assignment="ideas",
    solution="ideas.py",
    trial="print(coin_estimate)",
)

KINDS = {
    "plain": Kind("plain notebooks", 8, 15),
    "plotting": Kind(
        "pandas and a plot outside the answers", 30, 50, f"{_PYPLOT}\nimport pandas as pd", plot=_TABLE_AND_PLOT
    ),
    "scipy": Kind("answers that use scipy.stats", 10, 20, "import numpy as np\nfrom scipy import stats", _WITH_SCIPY),
    "pandas": Kind(
        "an answer that uses pandas", 12, 25, "import numpy as np\nimport pandas as pd", {"mle": _WITH_PANDAS}
    ),
    "sklearn": Kind(
        "an answer that uses scikit-learn",
        10,
        20,
        "import numpy as np\nfrom sklearn.linear_model import LinearRegression",
        {"mle": _WITH_SKLEARN},
    ),
    "drawing": Kind("an answer that draws with matplotlib", 10, 20, _PYPLOT, {"gradient_ascent": _DRAWING}),
    "curve": Kind(
        "a plot question",
        10,
        20,
        _PYPLOT,
        {"draw_likelihood": DRAW_LIKELIHOOD},
        plot="draw_likelihood(np.array([1, 1, 0]))\nplt.show()",
        slips=[Slip("draw_likelihood", r"np.sum\(1 - flips\)", "len(flips)"), *_USUAL],
        assignment="curve",
    ),
    "arrivals": _ARRIVALS,
    "ideas": _IDEAS,
    "wrong": Kind("everyone wrong in a way that must be searched for", 4, 8, slips=_UNKNOWN, one_wrong_in=1),
}
