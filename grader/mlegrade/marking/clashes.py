"""A clash: an answer passes its own checks, yet another that uses it does better with the reference's in its place.

The program is wrong, and nothing tells which of the two is at fault. So the side with less to lose is charged.
"""

from ..question import Question
from .follow_through import FollowThrough
from .trials import Judgement, Trial, Trials


def settle(judged: dict[Question, Judgement], follow_through: FollowThrough, trials: Trials) -> None:
    helped: dict[Question, list[Trial]] = {}  # by the helper
    for counted in [each.counted for each in judged.values() if each.counted.failed]:
        for name, substitutes in follow_through.possible_clashes(counted):
            trial = trials.run(counted.version and counted.version.using(substitutes), counted.checks)
            if trial.merit > counted.merit:
                helped.setdefault(name, []).append(trial)
                judged[trial.question].clashes_with = [name]
                break
    for name, better in helped.items():
        at_stake = sum(trial.points - judged[trial.question].counted.points for trial in better)
        if name in judged and 0 < judged[name].counted.points < at_stake:
            helper = judged[name]
            helper.clashes_with = [trial.question for trial in better]
            helper.results = [result._replace(verdict="failed", score=0.0) for result in helper.results]
            for trial in better:
                judged[trial.question].counted, judged[trial.question].results = trial, trial.results
