"""Known wrong answers to the ideas assignment. Each wrong choice is a misconception with its own sentence."""

from itertools import combinations

from mlegrade import Mistake


def picks(having: str, lacking: str) -> tuple[set[str], ...]:
    """Every answer to same_peak that has all of some choices and none of others."""
    free = [choice for choice in "abcde" if choice not in having + lacking]
    answers = ({*having, *extra} for size in range(len(free) + 1) for extra in combinations(free, size))
    return tuple(answer for answer in answers if answer)


CHOICES = [
    Mistake(
        "probability-of-theta",
        "The likelihood is not the probability of θ. That would need a belief about θ from before the flips. We only "
        "ask how probable the flips are if θ has a given value.",
        maximised="a",
    ),
    Mistake(
        "varies-the-data",
        "The flips have already happened, so they stay fixed. What we are free to vary is what we do not know.",
        maximised="b",
    ),
    Mistake(
        "maximises-heads",
        "The probability of heads is θ itself, so this would give θ = 1 whatever we saw. The data must come into it.",
        maximised="d",
    ),
    Mistake(
        "adds-probabilities",
        "Adding gives the chance of one outcome or another. A run is one flip and the next and the next, and each "
        "extra flip makes it less probable.",
        independence="a",
        run_likelihood=("2θ + 5(1-θ)", "θ^2 + (1-θ)^5"),
    ),
    Mistake(
        "independent-means-fair",
        "Independent does not mean fair. A coin that lands heads 9 times in 10 still has no memory.",
        independence="c",
    ),
    Mistake(
        "tail-is-due",
        "If a tail were due, earlier flips would tell us about the next one, which is just what independence denies.",
        independence="d",
    ),
    Mistake(
        "log-changes-little",
        "The log changes the heights a great deal: log(0.03) is about −3.5. Think about what it leaves unchanged.",
        why_log="a",
    ),
    Mistake(
        "log-is-convenient",
        "That is why the log is handy, but not why it is safe. Minus the log also turns a product into a sum, and it "
        "has a valley where the peak was.",
        why_log="b",
    ),
    Mistake(
        "log-is-approximate",
        "Nothing is approximate here. The two peaks are at exactly the same θ, for five flips or for five million.",
        why_log="c",
    ),
    Mistake(
        "negative-factor",
        "A negative factor turns the curve upside down, so the peak becomes the lowest point.",
        same_peak=picks(having="b", lacking=""),
    ),
    Mistake(
        "adds-theta",
        "θ is not a constant. Adding it lifts the right of the curve more than the left, which can move the peak.",
        same_peak=picks(having="d", lacking="b"),
    ),
    Mistake(
        "constant-moves-peak",
        "Adding a constant lifts every point equally. The max changes, but the argmax does not.",
        same_peak=picks(having="", lacking="abd"),
    ),
    Mistake(
        "factor-moves-peak",
        "Dividing by a positive number flattens the curve, but its highest point is still the highest.",
        same_peak=picks(having="a", lacking="bcd"),
    ),
    Mistake(
        "two-changes",
        "A positive factor keeps the peak in place, and so does a constant, even a negative one. So do both together.",
        same_peak={"a", "c"},
    ),
    Mistake(
        "any-noise",
        "The square comes from the exponent of the normal density. Noise of another shape gives another way to count "
        "misses, such as their absolute values.",
        noise="b",
    ),
    Mistake(
        "unequal-variances",
        "Each squared miss is divided by its own variance. If those differ, noisy observations count for less, and "
        "the total is no longer the plain RSS.",
        noise="c",
    ),
    Mistake(
        "normal-inputs",
        "The inputs are taken as given, and may be spread in any way. The model is about how y scatters around the "
        "prediction.",
        noise="d",
    ),
    Mistake(
        "normal-outputs",
        "Each y has its own mean, w · x, so a histogram of them all can have any shape. The model is about each y's "
        "distance from its own mean.",
        noise="e",
    ),
]

COIN = [
    Mistake(
        "heads-tails-swapped",
        "Heads and tails have changed places. θ is the probability of heads.",
        run_likelihood="θ^5 (1-θ)^2",
        coin_slope="t/θ - h/(1-θ)",
        coin_estimate="t/(h + t)",
    ),
    Mistake(
        "miscounted",
        "One count is off by one. There should be one factor for each of the seven flips.",
        run_likelihood=("θ^2 (1-θ)^4", "θ^2 (1-θ)^6", "θ^3 (1-θ)^5", "θ (1-θ)^5"),
    ),
    Mistake(
        "binomial-coefficient",
        "This is the chance of that many heads in any order. The question is about one particular order.",
        run_likelihood="21 θ^2 (1-θ)^5",
    ),
    Mistake(
        "tails-missing",
        "Only the heads are counted. Each tail is evidence too, and has probability 1 − θ.",
        run_likelihood="θ^2",
        coin_slope="h/θ",
    ),
    Mistake(
        "log-too-soon",
        "This is the log of the likelihood. The question asks for the likelihood itself.",
        run_likelihood="2 log(θ) + 5 log(1-θ)",
    ),
    Mistake(
        "tails-sign",
        "The tails' term has the wrong sign. As θ grows, 1 − θ shrinks, so its log falls.",
        coin_slope="h/θ + t/(1-θ)",
    ),
    Mistake(
        "slope-not-taken",
        "This is the log-likelihood, which is the right first step. Now take its slope.",
        coin_slope="h log(θ) + t log(1-θ)",
    ),
    Mistake(
        "log-not-taken",
        "This is the slope of the likelihood itself. Take the log first, and the slope is much simpler.",
        coin_slope="h θ^(h-1) (1-θ)^t - t θ^h (1-θ)^(t-1)",
    ),
    Mistake(
        "counts-dropped",
        "The counts have gone missing. A number that multiplies a function multiplies its slope too.",
        coin_slope="1/θ - 1/(1-θ)",
    ),
    Mistake(
        "odds",
        "This compares heads with tails, and can be more than 1. It is θ/(1 − θ), so there is a step to go.",
        coin_estimate="h/t",
    ),
    Mistake(
        "sign-in-solving",
        "A sign has slipped, in the slope or in solving. Try 2 heads and 3 tails: is your θ between 0 and 1?",
        coin_estimate=("h/(h - t)", "h/(t - h)"),
    ),
    Mistake(
        "upside-down",
        "The fraction is upside down. Look again at the last step, where you divide to leave the unknown alone.",
        coin_estimate="(h + t)/h",
        best_variance="n/RSS",
    ),
]

LINE = [
    Mistake(
        "constant-dropped",
        "A term with no w in it is missing. It would not move the best w, but it is part of the log of the density.",
        log_density=("-(y - w x)^2/(2σ^2)", "-log(σ) - (y - w x)^2/(2σ^2)"),
    ),
    Mistake(
        "root-forgotten",
        "The square root has been lost. The log of a square root is half of the log.",
        log_density="-log(2πσ^2) - (y - w x)^2/(2σ^2)",
    ),
    Mistake(
        "divisor-sign",
        "The density is divided by the square root, so that root's log is subtracted.",
        log_density="log(2πσ^2)/2 - (y - w x)^2/(2σ^2)",
    ),
    Mistake(
        "miss-rewarded",
        "The exponent's minus sign is lost. A bigger miss must make an observation less likely.",
        log_density="-log(2πσ^2)/2 + (y - w x)^2/(2σ^2)",
    ),
    Mistake(
        "logs-multiplied",
        "The logs of the two factors are multiplied. The log of a product is the sum of the logs.",
        log_density="log(2πσ^2)/2 * (y - w x)^2/(2σ^2)",
    ),
    Mistake(
        "wrong-mean",
        "The density compares the output with its mean. The noise has mean 0, so the mean of y is the prediction.",
        log_density=tuple(f"-log(2πσ^2)/2 - ({miss})^2/(2σ^2)" for miss in ("y", "y - x", "y - w", "x - w y")),
    ),
    Mistake(
        "divisor-of-the-miss",
        "Look again at what the squared miss is divided by. All of 2σ² goes below the line, in brackets.",
        log_density=tuple(f"-log(2πσ^2)/2 - (y - w x)^2/{below}" for below in ("2*σ^2", "σ^2", "(2σ)", "2")),
    ),
    Mistake(
        "not-logged",
        "This is the density itself. The question asks for its log.",
        log_density="exp(-(y - w x)^2/(2σ^2))/sqrt(2πσ^2)",
    ),
    Mistake(
        "unbiased-variance",
        "Dividing by n − 1 is a correction that is made for another reason. It does not come from the slope being 0.",
        best_variance="RSS/(n - 1)",
    ),
    Mistake(
        "standard-deviation",
        "This is the best σ. The question asks for the variance v, which is σ².",
        best_variance="sqrt(RSS/n)",
    ),
    Mistake(
        "half-lost",
        "There is a stray factor of 2. Both terms have a half in them, and it stays when you take their slopes.",
        best_variance=("2 RSS/n", "RSS/(2n)"),
    ),
    Mistake(
        "negative-variance",
        "A variance cannot be negative. The slope of 1/v has a minus sign, and that term already had one.",
        best_variance="-RSS/n",
    ),
]

MISTAKES = [*CHOICES, *COIN, *LINE]
