"""The coin assignment's mistakes in reading the flips, counting them and estimating from the counts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import coin
from . import shared
from .shared import Answer, Forms


def counted(*formulas: Callable[[Any, int, int], Any]) -> Forms:
    """Answers from formulas in p (theta), h (the number of heads) and t (the number of tails)."""

    def answer(formula: Callable[[Any, int, int], Any]) -> Answer:
        return lambda theta, flips: formula(np.float64(theta), *coin.heads_and_tails(flips))

    return tuple(map(answer, formulas))


def misread(change: Callable[[Any], Any]) -> dict[str, Answer]:
    """Each right formula, applied to flips that have been changed."""
    return {
        "likelihood": lambda theta, flips: coin.likelihood(theta, change(flips)),
        "log_likelihood": lambda theta, flips: coin.log_likelihood(theta, change(flips)),
        "gradient": lambda theta, flips: coin.gradient(theta, change(flips)),
        "second_derivative": lambda theta, flips: coin.second_derivative(theta, change(flips)),
    }


def recounted(*changes: Callable[[int, int], tuple[float, float]]) -> dict[str, Forms]:
    """Each right formula, with the counts of heads and tails changed in each of these ways."""

    def using(formula: Callable[[Any, float, float], Any]) -> Forms:
        return counted(*(partial(lambda change, p, h, t: formula(p, *change(h, t)), each) for each in changes))

    return {
        "likelihood": using(lambda p, h, t: p**h * (1 - p) ** t),
        "log_likelihood": using(lambda p, h, t: h * log(p) + t * log(1 - p)),
        "gradient": using(lambda p, h, t: h / p - t / (1 - p)),
        "second_derivative": using(lambda p, h, t: -h / p**2 - t / (1 - p) ** 2),
    }


def kept(part: slice) -> dict[str, object]:
    return misread(lambda flips: flips[part]) | {
        "parse_flips": lambda text: coin.parse_flips(text[part]),
        "mle": (lambda flips: np.mean(flips[part]), lambda flips: flips[part].sum() / len(flips)),
    }


COUNTING_MISTAKES = [
    *shared.part_mistakes("flip", kept),
    Mistake(
        "all-tails",
        'Every flip is treated as tails. The text has a capital "H" for heads, and the array has the number 1.',
        **misread(np.zeros_like),
        parse_flips=lambda text: [0] * len(text),
    ),
    Mistake(
        "all-heads",
        "Every flip is treated as heads. Check how you pick out the tails, which are 0s and have probability 1 − θ.",
        **misread(np.ones_like),
        parse_flips=lambda text: [1] * len(text),
    ),
    Mistake(
        "tails-missing",
        "Only the heads count in your result. Each tail has its own part to play.",
        **misread(lambda flips: flips[flips == 1]),
        parse_flips=lambda text: [1] * text.count("H"),
    ),
    Mistake(
        "heads-missing",
        "Only the tails count in your result. Each head has its own part to play.",
        **misread(lambda flips: flips[flips == 0]),
    ),
    Mistake(
        "n-for-tails",
        "The number of flips stands where the number of tails belongs. Of n flips, only n − k are tails.",
        **recounted(lambda h, t: (h, h + t)),
    ),
    Mistake(
        "n-for-heads",
        "The number of flips stands where the number of heads belongs. Of n flips, only k are heads.",
        **recounted(lambda h, t: (h + t, t)),
    ),
    Mistake(
        "heads-for-tails",
        "The number of heads is used for the tails as well. There are k heads but n − k tails.",
        **recounted(lambda h, t: (h, h)),
    ),
    Mistake(
        "count-missing",
        "One of the two parts counts once, however often its side came up. Heads count k times, and tails n − k.",
        **recounted(lambda h, t: (1, t), lambda h, t: (h, 1)),
    ),
    Mistake(
        "counts-missing",
        "Your result is that for one head and one tail, whatever the flips. Each must count as often as it occurs.",
        **recounted(lambda h, t: (1, 1)),
    ),
    Mistake(
        "tails-off-by-one",
        "Your number of tails is out by one. Heads and tails together should come to the number of flips.",
        **recounted(lambda h, t: (h, t - 1), lambda h, t: (h, t + 1)),
    ),
    Mistake(
        "heads-off-by-one",
        "Your number of heads is out by one. A count starts at 0, and goes up by 1 for each head.",
        **recounted(
            lambda h, t: (h + 1, t - 1), lambda h, t: (h - 1, t + 1), lambda h, t: (h + 1, t), lambda h, t: (h - 1, t)
        ),
    ),
    Mistake(
        "n-for-both",
        "The number of flips stands for both counts, or for the heads while the heads stand for the tails. There are "
        "k heads and n − k tails.",
        **recounted(lambda h, t: (h + t, h + t), lambda h, t: (h + t, h)),
    ),
    Mistake(
        "one-minus-heads",
        "You take 1 − k for the number of tails. That works for a single flip; among n flips, n − k are tails.",
        **recounted(lambda h, t: (h, 1 - h)),
    ),
    Mistake(
        "five-flips",
        "Your result is right only for five flips, as in HTHHT. Take the number of flips from the argument.",
        **recounted(lambda h, t: (h, 5 - h)),
        mle=lambda flips: flips.sum() / 5,
    ),
    Mistake(
        "heads-counted-again",
        "The part for heads is counted n times too often. If you add up over the flips, each flip needs only its own "
        "0 or 1, not the total k.",
        **recounted(lambda h, t: (h * (h + t), t)),
    ),
    Mistake(
        "both-counted-again",
        "The whole result is counted once for each flip. With k and n − k in the formula, no loop is needed.",
        **recounted(lambda h, t: (h * (h + t), t * (h + t))),
    ),
    Mistake(
        "share-for-count",
        "You use the share of heads where their number belongs. k is a count: the sum of the flips, not their mean.",
        **recounted(lambda h, t: (h / (h + t), h + t - h / (h + t))),
    ),
    Mistake(
        "not-numbers",
        "Your flips are still text. Each should be the number 1 or the number 0.",
        parse_flips=(
            list,
            str,
            lambda text: list(map(str, coin.parse_flips(text))),
            lambda text: text.replace("H", "1").replace("T", "0"),
        ),
    ),
    Mistake(
        "minus-one-for-tails",
        "Tails come out as −1. Here they are 0, so that adding up the flips counts the heads.",
        parse_flips=lambda text: 2 * coin.parse_flips(text) - 1,
    ),
    Mistake(
        "one-long-number",
        "Your flips are the digits of one number. Give an array with an entry for each flip.",
        parse_flips=lambda text: float(text.replace("H", "1").replace("T", "0")),
    ),
    Mistake(
        "positions",
        "These are the positions of the heads. Give a 1 or a 0 for every flip.",
        parse_flips=lambda text: np.flatnonzero(coin.parse_flips(text)),
    ),
    Mistake(
        "record-not-split",
        "The whole record is treated as one flip. Go through it letter by letter: it has no spaces to split at.",
        parse_flips=lambda text: [int(text == "H")],
    ),
    Mistake(
        "reversed",
        "The flips come out last first. Keep their order.",
        parse_flips=lambda text: coin.parse_flips(text[::-1]),
    ),
    Mistake(
        "flips-counted",
        "You count the flips. This question asks for one entry for each flip.",
        parse_flips=(lambda text: text.count("H"), lambda text: [text.count("H"), text.count("T")]),
    ),
    Mistake(
        "count-for-share",
        "This is the number of heads. The estimate is a probability, so it lies between 0 and 1.",
        mle=np.sum,
        theta_hat_five=3,
        theta_hat_fifty=29,
    ),
    Mistake(
        "odds-for-share",
        "This compares the heads with the tails. The estimate compares them with all the flips.",
        mle=(lambda flips: flips.sum() / (1 - flips).sum(), lambda flips: (1 - flips).sum() / flips.sum()),
        theta_hat_five=3 / 2,
        theta_hat_fifty=29 / 21,
    ),
    Mistake(
        "percentage",
        "This is a percentage. Give a probability, between 0 and 1.",
        mle=lambda flips: 100 * coin.mle(flips),
        theta_hat_five=60,
        theta_hat_fifty=58,
    ),
    Mistake(
        "count-off-by-one",
        "A count is out by one. The estimate uses exactly the number of heads and the number of flips.",
        mle=(
            lambda flips: flips.sum() / (len(flips) - 1),
            lambda flips: flips.sum() / (len(flips) + 1),
            lambda flips: (flips.sum() + 1) / len(flips),
            lambda flips: (flips.sum() - 1) / len(flips),
        ),
    ),
    Mistake(
        "majority",
        "This says which side came up more often, or how often that side did. The estimate is the share of heads.",
        mle=(np.median, lambda flips: max(coin.mle(flips), 1 - coin.mle(flips))),
    ),
    Mistake(
        "divided-by-two",
        "You divide the heads by 2, the number of sides. The estimate divides them by the number of flips.",
        mle=lambda flips: flips.sum() / 2,
    ),
    Mistake(
        "estimate-clipped",
        "Your estimate is kept away from 0 and 1. For all tails it is 0, and for all heads it is 1.",
        mle=lambda flips: np.clip(coin.mle(flips), 0.01, 0.99),
    ),
    Mistake(
        "smoothed",
        "Your estimate counts an extra head and an extra tail. Maximum likelihood uses only the flips that were seen.",
        mle=lambda flips: (flips.sum() + 1) / (len(flips) + 2),
    ),
    Mistake(
        "max-for-argmax",
        "This is the height of the peak. The estimate is the θ at which the peak stands.",
        mle=(
            lambda flips: coin.likelihood(coin.mle(flips), flips),
            lambda flips: coin.log_likelihood(coin.mle(flips), flips),
        ),
        theta_hat_five=(0.6**3 * 0.4**2, 3 * log(0.6) + 2 * log(0.4)),
        theta_hat_fifty=29 * log(0.58) + 21 * log(0.42),
    ),
    Mistake(
        "fair-coin",
        "This is the θ of a fair coin. The estimate comes from the flips alone.",
        theta_hat_five=0.5,
        theta_hat_fifty=0.5,
    ),
    Mistake(
        "other-record",
        "This is the estimate for the other record of flips. Check which flips this question is about.",
        theta_hat_five=0.58,
        theta_hat_fifty=0.6,
    ),
    Mistake(
        "estimate-upside-down",
        "Your fraction is upside down. An estimate is a probability, so it cannot be above 1.",
        mle=lambda flips: len(flips) / flips.sum(),
        theta_hat_five=5 / 3,
        theta_hat_fifty=50 / 29,
    ),
    Mistake(
        "flips-for-tails",
        "This is the estimate for 29 heads and 50 tails. The 50 flips include the 29 heads.",
        theta_hat_fifty=29 / 79,
    ),
]
