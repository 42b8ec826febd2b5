"""The coin assignment's mistakes in reading the flips and in estimating from their counts."""

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import coin

COUNTING_MISTAKES = [
    Mistake(
        "not-numbers",
        "Your flips are still text. Each should be the number 1 or the number 0.",
        parse_flips=(list, str, lambda text: list(map(str, coin.parse_flips(text)))),
    ),
    Mistake(
        "minus-one-for-tails",
        "Tails come out as −1. Here they are 0, so that adding up the flips counts the heads.",
        parse_flips=lambda text: 2 * coin.parse_flips(text) - 1,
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
