"""The mistakes of every ascent and descent, written once. A descent is an ascent whose step is negative."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlegrade import Mistake

from .shared import Answer

Slope = Callable[[Any], Any]
Loop = Callable[[Slope, Any, float, int], Any]  # slope, start, step, number of updates
Update = Callable[[Any, float, Any, int], Any]  # point, step, slope there, updates made so far


def path(update: Update, slope: Slope, start: Any, step: float, n: int) -> list[Any]:
    points = [np.asarray(start, dtype=float)[()]]  # so that a path that runs away overflows and does not raise
    for i in range(n):
        points.append(update(points[-1], step, slope(points[-1]), i))
    return points


def updating(*updates: Update) -> list[Loop]:
    """For each rule, the loop that is right but for using it."""
    return [partial(lambda update, *arguments: path(update, *arguments)[-1], update) for update in updates]


history = partial(path, lambda x, s, g, i: x + s * g)
(climb,) = updating(lambda x, s, g, i: x + s * g)

LOOPS: dict[str, tuple[str, list[Loop]]] = {
    "wrong-direction": (
        "Your updates go the wrong way. The gradient points uphill: an ascent follows it and a descent goes "
        "against it.",
        updating(lambda x, s, g, i: x - s * g),
    ),
    "step-too-few": (
        "Your result is one update short. Count how often the loop runs, and return the point after the last update.",
        [lambda f, x, s, n: climb(f, x, s, n - 1)],
    ),
    "step-too-many": (
        "Your result is one update too far. Make exactly n_steps updates, and none when n_steps is 0.",
        [lambda f, x, s, n: climb(f, x, s, n + 1)],
    ),
    "steps-skipped": (
        "You make about half of the updates. The loop should count in ones, up to n_steps.",
        [lambda f, x, s, n: climb(f, x, s, (n + 1) // 2)],
    ),
    "zero-steps": (
        "Your updates are right, but with n_steps = 0 nothing should move: the answer is the starting point.",
        [
            lambda f, x, s, n: climb(f, x, s, max(n, 1)),
            lambda f, x, s, n: climb(f, x, s, n) if n else None,
            lambda f, x, s, n: climb(f, x, s, n) if n else 0 * x,
        ],
    ),
    "gradient-once": (
        "Every update uses the gradient at the starting point. The slope changes as you move, so work it out "
        "afresh at the current point.",
        [lambda f, x, s, n: x + n * s * f(x)],
    ),
    "one-update": (
        "Your result is one update from the start, however many are asked for. Each update should begin where the "
        "last one ended, and the return belongs after the loop.",
        [
            lambda f, x, s, n: climb(f, x, s, 1),
            lambda f, x, s, n: climb(f, x, s, min(n, 1)),
            lambda f, x, s, n: climb(f, x, s, 1) if n else None,
        ],
    ),
    "restarts": (
        "Each update is added to the starting point. It should be added to the point that you have reached.",
        [lambda f, x0, s, n: path(lambda x, s, g, i: x0 + s * g, f, x0, s, n)[-1]],
    ),
    "never-moves": (
        "The starting point comes back unchanged. Keep each new point, and return the last one.",
        [lambda f, x, s, n: x],
    ),
    "point-overwritten": (
        "Each update replaces the point by the step, so where you were is lost. A step is a change to the "
        "current point.",
        updating(lambda x, s, g, i: s * g, lambda x, s, g, i: -s * g, lambda x, s, g, i: g),
    ),
    "point-added-twice": (
        "Each update counts the current point twice. Remember that += and -= already include it.",
        updating(lambda x, s, g, i: 2 * x + s * g),
    ),
    "point-subtracted": (
        "Each update takes the point away from the step. It is the step that is added to the point or taken from it.",
        updating(lambda x, s, g, i: abs(s) * g - x),
    ),
    "step-size-added": (
        "The step size is added to the gradient or taken from it. It should multiply the gradient.",
        updating(lambda x, s, g, i: x + s + g, lambda x, s, g, i: x + s - g),
    ),
    "step-size-ignored": (
        "Each update moves by the whole gradient. Scale it by step_size, or it will overshoot.",
        updating(lambda x, s, g, i: x + np.sign(s) * g),
    ),
    "step-size-fixed": (
        "Your updates use a step size of your own. Use the one that is passed in.",
        updating(
            lambda x, s, g, i: x + np.sign(s) * 0.1 * g,
            lambda x, s, g, i: x + np.sign(s) * 0.01 * g,
            lambda x, s, g, i: x + np.sign(s) * 0.001 * g,
        ),
    ),
    "step-size-divides": (
        "The update has a division in it. The step size and the gradient should be multiplied.",
        updating(lambda x, s, g, i: x + g / s, lambda x, s, g, i: x + s / g),
    ),
    "step-size-changes": (
        "Your step size changes from one update to the next. Here every update uses the same step_size.",
        updating(
            lambda x, s, g, i: x + s * g / (i + 1),
            lambda x, s, g, i: x + s * g / np.sqrt(i + 1),
            lambda x, s, g, i: x + s * g * 0.5**i,
            lambda x, s, g, i: x + s * g * 0.9**i,
            lambda x, s, g, i: x + s * g * 0.95**i,
            lambda x, s, g, i: x + s * g * 0.99**i,
            lambda x, s, g, i: x + s * g * i,
            lambda x, s, g, i: x + s * g * (i + 1),
            lambda x, s, g, i: x + s * g * 0.9 ** (i + 1),
        ),
    ),
    "n-steps-in-update": (
        "The size of each update depends on n_steps. That says only how many updates to make.",
        [lambda f, x, s, n: climb(f, x, s / max(n, 1), n), lambda f, x, s, n: climb(f, x, s * n, n)],
    ),
    "step-halved": (
        "Each update is half as long as it should be. Look for a factor of 2 in the gradient or the update.",
        updating(lambda x, s, g, i: x + s * g / 2),
    ),
    "step-doubled": (
        "Each update is twice as long as it should be. Look for a factor of 2 in the gradient or the update.",
        updating(lambda x, s, g, i: x + 2 * s * g),
    ),
    "slope-size-ignored": (
        "Every update has the same length. Its length should follow the gradient, long where it is steep and "
        "short where it is flat.",
        updating(
            lambda x, s, g, i: x + s * np.sign(g),
            lambda x, s, g, i: x + s * g / np.linalg.norm(g),
            lambda x, s, g, i: x + s,
        ),
    ),
    "slope-sign-ignored": (
        "Your updates always go the same way. The sign of the gradient says which way is up, so keep it.",
        updating(lambda x, s, g, i: x + s * abs(g)),
    ),
    "point-multiplied": (
        "Your update multiplies the current point by something. Only the gradient is scaled, and the result is "
        "added to the point or taken from it.",
        updating(
            lambda x, s, g, i: (x + s) * g,
            lambda x, s, g, i: x * abs(s) * g,
            lambda x, s, g, i: abs(s) * x + s * g,
            lambda x, s, g, i: abs(s) * x + np.sign(s) * g,
            lambda x, s, g, i: x + s * x,
            lambda x, s, g, i: x + s * g * x,
        ),
    ),
    "start-ignored": (
        "Your path begins at a fixed place of its own. Begin at the starting point that is passed in.",
        [
            lambda f, x, s, n: climb(f, 0 * x, s, n),
            lambda f, x, s, n: climb(f, 0 * x + 0.5, s, n),
            lambda f, x, s, n: climb(f, 0 * x + 1, s, n),
        ],
    ),
    "slope-elsewhere": (
        "Your updates use the gradient at some other place. Work it out at the current point, and then scale it.",
        [
            lambda f, x, s, n: climb(lambda point: f(abs(s) * point) / abs(s), x, s, n),
            lambda f, x, s, n: climb(lambda point: f(0 * point + abs(s)), x, s, n),
            lambda f, x, s, n: path(lambda x, s, g, i: x + s * f(0 * x + i), f, x, s, n)[-1],
        ],
    ),
    "returns-change": (
        "You return how far the point has moved. Return where it ends up.",
        [lambda f, x, s, n: climb(f, x, s, n) - x, lambda f, x, s, n: s * f(climb(f, x, s, n - 1))],
    ),
    "returns-history": (
        "You return the points along the path. Return only the last one.",
        [history, lambda *arguments: history(*arguments)[1:], lambda *arguments: history(*arguments)[:-1]],
    ),
    "returns-gradient": (
        "You return a gradient. Return the point that the updates reach.",
        [
            lambda f, x, s, n: f(climb(f, x, s, n)),
            lambda f, x, s, n: f(climb(f, x, s, n - 1)),
        ],
    ),
}

CLOSED_FORM = (
    "Your result is the best point itself, whatever n_steps is. This question asks where exactly n_steps updates "
    "have got to, which is usually short of it."
)


def loop_mistakes(**questions: Answer) -> list[Mistake]:
    """Each question is given as a function of a loop and then the question's own arguments."""
    return [
        Mistake(id, sentence, **{name: tuple(partial(run, loop) for loop in loops) for name, run in questions.items()})
        for id, (sentence, loops) in LOOPS.items()
    ]


def objective_mistakes(**questions: tuple[Answer, Answer]) -> list[Mistake]:
    """The mistakes of a loop over data, which come first among the question's arguments.

    Each question is given as for `loop_mistakes`, with the height of a point as a function of it and those arguments.
    """

    def averaged(run: Answer, height: Answer, *arguments: Any) -> Any:
        return run(lambda f, x, s, n: climb(f, x, s / len(arguments[0]), n), *arguments)

    def returns_height(run: Answer, height: Answer, *arguments: Any) -> Any:
        return height(run(climb, *arguments), *arguments)

    def follows_height(run: Answer, height: Answer, *arguments: Any) -> Any:
        return run(lambda f, *rest: climb(lambda point: height(point, *arguments), *rest), *arguments)

    wrong = [
        (
            "averaged-step",
            "Your updates use the gradient divided by the number of observations. Totals are sums here, never means.",
            averaged,
        ),
        (
            "returns-height",
            "You return the value of the function at the last point. Return the point itself.",
            returns_height,
        ),
        (
            "height-for-slope",
            "Your updates use the value of the function. They should use its slope, which says which way is up.",
            follows_height,
        ),
    ]
    return [
        Mistake(id, sentence, **{name: partial(answer, *given) for name, given in questions.items()})
        for id, sentence, answer in wrong
    ]
