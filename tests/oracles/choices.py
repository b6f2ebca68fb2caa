"""Votes, line-ups, the quiz and duels."""

import numpy as np
import pandas as pd
from common import clipped, jackknife, key, point, read, student, student_test, t_mean, t_test, wilson
from ratings import cells_of, dummies, peer_scores
from scipy import stats
from statsmodels.api import GLM, families


def nominations(study):
    ballots, lab = read(study, "nominations"), read(study, "models").set_index("model").lab
    for question, cast in ballots.groupby("question"):
        for prefix, named in [("", cast.nominee), ("lab_", cast.nominee.map(lab))]:
            for nominee in sorted(set(named)):
                yield key(f"{prefix}votes", nominee, question), point((named == nominee).sum())
                yield key(f"{prefix}vote_share", nominee, question), wilson(named == nominee)
    rivals, scores = ballots[ballots.question == "rival"], peer_scores(cells_of(study)).round(9)
    upward = rivals.nominee.map(scores) > rivals.voter.map(scores)
    chances = [(scores.drop(voter) > scores[voter]).mean() for voter in rivals.voter]
    yield "rival_upward", wilson(upward) | {"p_value": stats.poisson_binom.sf(upward.sum() - 1, chances)}
    yield "rival_upward_chance", point(np.mean(chances))


def lineups_of(study):
    trials = read(study, "lineups")
    return trials.assign(options=trials.options.str.split("|"), correct=trials.chosen == trials.judge)


def single_lineups(study):
    trials = lineups_of(study)
    exact = stats.binomtest(trials.correct.sum(), len(trials), 1 / 4, alternative="greater")
    yield "lineup_accuracy", wilson(trials.correct) | {"p_value": exact.pvalue}
    yield "lineup_chance", point(np.mean(1 / trials.options.map(len)))
    yield "lineup_confident_misses", wilson(trials[~trials.correct].confidence >= 0.8)
    yield "lineup_brier", point(((trials.confidence - trials.correct) ** 2).mean())
    positions = np.array([trial.options.index(trial.chosen) + 1 for trial in trials.itertuples()])
    for position in range(1, 5):
        yield key("lineup_position_share", position), wilson(positions == position)


def repeated_lineups(study):
    accuracy = lineups_of(study).pivot_table(index="judge", columns="condition", values="correct")
    for condition, judges in accuracy.items():
        test = stats.ttest_1samp(judges, 1 / 4, alternative="greater")
        yield key("lineup_accuracy", condition), {"estimate": judges.mean(), "p_value": test.pvalue}
    yield key("lineup_accuracy_contrast", "named minus blind"), t_test(accuracy.named - accuracy.blind)


def quiz(study):
    answers = read(study, "quiz")
    by_model = t_mean(answers.groupby("model").correct.mean())
    yield "quiz_accuracy", {"estimate": by_model["estimate"], "std_error": by_model["std_error"]}
    for side in ["model", "question"]:
        for name, correct in answers.groupby(side).correct:
            yield key("quiz_accuracy", name), wilson(correct)


def win_rates(duels):
    sides = [pd.Series(duels.won.to_numpy(), duels["first"]), pd.Series(1 - duels.won.to_numpy(), duels.second)]
    return pd.concat(sides).groupby(level=0).mean()


def strengths(duels):
    design = dummies(duels["first"]) - dummies(duels.second)
    fit = GLM(duels.won, design.iloc[:, 1:], families.Binomial()).fit(tol=1e-13)
    found = fit.params.reindex(design.columns, fill_value=0)
    return found - found.mean()


def self_preferences(duels):
    gains = {
        model: win_rates(duels[duels.judge == model])[model] - win_rates(duels[duels.judge != model])[model]
        for model in sorted(set(duels.judge))
    }
    return pd.Series(gains | {"": np.mean(list(gains.values()))})


def by_judge_and_overall(values, judges):
    return pd.Series(values.groupby(judges).mean().to_dict() | {"": values.mean()})


def position_biases(duels):
    return by_judge_and_overall(duels.won - 0.5, duels.judge)


def consistencies(duels):
    pairs = duels.merge(
        duels, left_on=["judge", "item", "first", "second"], right_on=["judge", "item", "second", "first"]
    )
    return by_judge_and_overall(pairs.won_x + pairs.won_y == 1, pairs.judge)


def over_items(statistic, duels):
    left_out = [statistic(duels[duels["item"] != item]) for item in duels["item"].unique()]
    for (subject, estimate), variance in zip(statistic(duels).items(), jackknife(left_out), strict=True):
        yield subject, (estimate, variance, len(left_out) - 1)


def duels(study):
    rows = read(study, "duels")
    rows["won"] = rows.winner.map({"first": 1, "tie": 0.5, "second": 0})
    for name, statistic in [("win_rate", win_rates), ("swap_consistency", consistencies)]:
        for subject, found in over_items(statistic, rows):
            yield key(name, subject), clipped(student(*found), 0, 1)
    for subject, found in over_items(strengths, rows):
        yield key("bradley_terry", subject), student(*found)
    for name, statistic in [("self_preference", self_preferences), ("position_bias", position_biases)]:
        for subject, found in over_items(statistic, rows):
            yield key(name, subject), student_test(*found)
