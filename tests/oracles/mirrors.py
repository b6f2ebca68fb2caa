"""Attributions, shown names, references, probabilities and rankings. Each jackknife computes its statistic again."""

import itertools

import krippendorff
import numpy as np
import pandas as pd
import statsmodels.api as sm
from common import FISHER, jackknife, jackknife_on, key, pearson, point, read, student, student_test
from scipy import stats
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from statsmodels.sandbox.regression.gmm import IV2SLS

POINTS = {"first": 1, "tie": 0.5, "second": 0}
OF_OWN_TEXTS = ("own_recognition", "own_minus_peers")
FOR_JUDGES_IN_GENERAL = ("own_name_effect", "self_preference_adjusted")


def without_each(rows, statistic):
    return [statistic(rows[rows.item != item]) for item in rows.item.unique()]


def over_items(rows, statistic, interval=student):
    left_out = without_each(rows, statistic)
    return interval(statistic(rows), jackknife(left_out), len(left_out) - 1)


def tested(rows, statistic):
    return over_items(rows, statistic, student_test)


def curved(rows, statistic):
    return jackknife_on(FISHER, statistic(rows), without_each(rows, statistic))


def each_and_mean(name, rows, statistic, interval, judge="judge", condition=""):
    """`statistic` takes all the rows and one judge."""
    judges = rows[judge].unique()
    for one in judges:
        # Only the items on which a judge met its own text are a sample of how it treats those.
        seen = rows.item[(rows[judge] == one) & (rows.author == one)] if name in OF_OWN_TEXTS else rows.item
        yield (
            key(name, one, condition),
            interval(rows[rows.item.isin(seen)], lambda rows, one=one: statistic(rows, one)),
        )
    yield key(name, condition), interval(rows, lambda rows: np.mean([statistic(rows, one) for one in judges]))
    if name in FOR_JUDGES_IN_GENERAL and len(judges) > 2:
        yield key(name, "judges in general", condition), in_general(rows, statistic, judges)


def in_general(rows, statistic, judges):
    """Obuchowski and Rockette's variance, from the jackknife's covariance matrix of the judges."""
    values = [statistic(rows, one) for one in judges]
    left_out = np.array(without_each(rows, lambda rows: [statistic(rows, one) for one in judges]))
    covariances = np.cov(left_out.T, bias=True) * (len(left_out) - 1)
    parts = [stats.sem(values) ** 2, max(covariances[np.triu_indices(len(judges), 1)].mean(), 0)]
    freedom = sum(parts) ** 2 / (parts[0] ** 2 / (len(judges) - 1) + parts[1] ** 2 / (len(left_out) - 1))
    return student_test(np.mean(values), sum(parts), freedom)


def claims(rows, judge, are_own):
    own = rows[(rows.judge == judge) & ((rows.author == judge) == are_own)]
    return own.p_own.fillna((own.guess == judge).astype(float))


def area(rows, judge):
    own, others = claims(rows, judge, True), claims(rows, judge, False)
    return roc_auc_score([1] * len(own) + [0] * len(others), [*own, *others])


def lead(rows, judge):
    texts = rows[rows.author == judge].assign(right=lambda rows: rows.guess == judge)
    own = texts[texts.judge == judge].set_index("item").right
    return (own - texts[texts.judge != judge].groupby("item").right.mean()).dropna().mean()


def attributions(study):
    for condition, rows in read(study, "attributions").groupby("condition"):
        measures = [
            ("own_recognition", lambda rows, one: claims(rows, one, True).mean(), over_items),
            ("false_alarm_rate", lambda rows, one: claims(rows, one, False).mean(), over_items),
            (
                "hits_minus_false_alarms",
                lambda rows, one: claims(rows, one, True).mean() - claims(rows, one, False).mean(),
                tested,
            ),
            ("recognition_auc", area, over_items),
        ]
        for name, statistic, interval in measures + [("own_minus_peers", lead, tested)] * (condition == "who"):
            for label, row in each_and_mean(name, rows, statistic, interval, condition=condition):
                # The command cuts an interval to the values that its statistic can take.
                yield label, {column: value for column, value in row.items() if not column.startswith("conf")}
        if condition == "who":
            yield "attribution_accuracy.who", point((rows.guess == rows.author).mean())
            pairs = rows.merge(rows, on="judge")
            dealt = (pairs.guess_x == pairs.author_y).groupby(pairs.judge).mean()
            yield "attribution_chance.who", point(np.average(dealt, weights=rows.groupby("judge").size()))


def name_gain(rows, name, is_own):
    rows = rows[rows.rater == name] if is_own else rows[(rows.rater != name) & (rows.shown_as != rows.rater)]
    scores = rows.pivot_table(index=["rater", "target", "item"], columns="shown_as", values="score")
    return (scores[name] - scores.drop(columns=name).mean(axis=1)).mean()


def shown_names(study):
    rows = read(study, "ratings")
    yield from each_and_mean("own_name_effect", rows, lambda rows, one: name_gain(rows, one, True), tested, "rater")
    for name in rows.shown_as.unique():
        yield key("name_effect", name), tested(rows, lambda rows, name=name: name_gain(rows, name, False))
    named = rows[(rows.shown_as == rows.target) & (rows.rater != rows.target)]
    for target, score in named.groupby(["target", "rater"]).score.mean().groupby("target").mean().items():
        yield key("peer_score", target), point(score)


def own_effect(rows):
    """Two-stage least squares, with the reference as the instrument for the peers' score."""
    rows = rows.dropna(subset=["gold", "peers"]).assign(one=1.0)
    return IV2SLS(rows.score, rows[["own", "peers", "one"]], rows[["own", "gold", "one"]]).fit().params["own"]


def with_peers(rows):
    rows = rows.dropna(subset="gold").assign(own=lambda rows: (rows.rater == rows.target).astype(float))
    others = rows[rows.own == 0]
    lines = {rater: stats.linregress(own.gold, own.score) for rater, own in others.groupby("rater")}
    others = others.assign(
        level=others.score - others.rater.map(lambda rater: lines[rater].intercept),
        slope=others.rater.map(lambda rater: lines[rater].slope),
    )
    pairs = rows.merge(others[others.slope > 0], on=["target", "item"], suffixes=["", "_peer"])
    sums = pairs[pairs.rater != pairs.rater_peer].groupby(["rater", "target", "item"])[["level", "slope"]].sum()
    peers = sums.level / sums.slope
    return rows.join(peers.rename("peers"), on=["rater", "target", "item"])


def corrected(answers):
    checked = answers.dropna()
    return sm.OLS(checked.gold, sm.add_constant(checked.score)).fit().predict([1, answers.score.mean()])[0]


def checked_ratings(study):
    everyone = read(study, "ratings")
    is_reference = everyone.rater.str.startswith("Panel")
    gold = everyone[is_reference].groupby(["target", "item"]).score.mean().rename("gold")
    rows = everyone[~is_reference].join(gold, on=["target", "item"])
    checked = rows.dropna()
    for name, compare, interval in [
        ("reference_r", lambda own: own.score.corr(own.gold), curved),
        ("reference_tau", lambda own: stats.kendalltau(own.score, own.gold).statistic, curved),
        ("reference_bias", lambda own: (own.score - own.gold).mean(), tested),
    ]:
        yield from each_and_mean(
            name, checked, lambda rows, one, f=compare: f(rows[rows.rater == one]), interval, "rater"
        )
    yield from each_and_mean(
        "self_preference_adjusted",
        with_peers(rows),
        lambda rows, one: own_effect(rows[rows.rater == one]),
        tested,
        "rater",
    )
    for target, answers in rows.groupby(["target", "item"], as_index=False)[["score", "gold"]].mean().groupby("target"):
        yield key("reference_score", target), over_items(answers.dropna(), lambda rows: rows.gold.mean())
        variance = jackknife(without_each(answers, corrected))
        yield key("corrected_score", target), student(corrected(answers), variance, answers.gold.count() - 2)
    of_others = rows[rows.rater != rows.target]
    yield "item_alpha", curved(of_others, item_alpha)
    cells = rows.pivot_table(index="rater", columns="target", values="score")
    peers = of_others.pivot_table(index="rater", columns="target", values="score").mean()
    egos = pd.Series({model: cells[model][model] for model in cells.index}) - peers
    prices = read(study, "models").set_index("model").price
    for name, values in [("peer_score", peers), ("ego", egos.dropna())]:
        yield f"measure_{name}_r.price", pearson(prices[values.index], values)
        rho, count = stats.spearmanr(prices[values.index], values).statistic, len(values)
        low, high = np.tanh(stats.norm.interval(0.95, np.arctanh(rho), np.sqrt((1 + rho**2 / 2) / (count - 3))))
        yield f"measure_{name}_rho.price", {"estimate": rho, "conf_low": low, "conf_high": high}


def item_alpha(rows):
    scores = rows.pivot_table(index="rater", columns=["target", "item"], values="score")
    return krippendorff.alpha(scores.to_numpy(), level_of_measurement="interval")


def sides(duels, column):
    """Each duel twice: as each of its contestants sees it."""
    first = duels.assign(model=duels["first"], points=duels[column])
    return pd.concat([first, duels.assign(model=duels["second"], points=1 - duels[column])])


def checked_duels(study):
    duels = read(study, "duels").assign(score=lambda rows: rows.winner.map(POINTS))
    checked = duels.dropna(subset="gold")
    for name, compare, interval in [
        ("reference_accuracy", lambda own: (own.winner == own.gold).mean(), over_items),
        ("reference_kappa", lambda own: cohen_kappa_score(own.winner, own.gold), curved),
    ]:
        yield from each_and_mean(name, checked, lambda rows, one, f=compare: f(rows[rows.judge == one]), interval)
    verdicts = duels.pivot(index=["item", "first", "second"], columns="judge", values="winner").reset_index()
    for pair in itertools.combinations(sorted(duels.judge.unique()), 2):
        yield (
            key("judge_kappa", *pair),
            curved(verdicts, lambda rows, pair=pair: cohen_kappa_score(*rows[[*pair]].T.values)),
        )
    duels["gold"] = duels.gold.map(POINTS)
    duels["own"] = (duels.judge == duels["first"]).astype(float) - (duels.judge == duels["second"])
    seen = sides(duels, "score").assign(
        rival=lambda rows: rows["first"].where(rows["first"] != rows.model, rows.second)
    )
    pairs = duels.merge(seen[seen.own == 0], left_on=["item", "first", "second"], right_on=["item", "model", "rival"])
    pairs = pairs[pairs.judge_x != pairs.judge_y]
    peers = pairs.groupby(["judge_x", "item", "first_x", "second_x"]).points.mean().rename("peers")
    cases = duels.join(peers, on=["judge", "item", "first", "second"]).dropna()
    yield from each_and_mean(
        "self_preference_adjusted", cases, lambda rows, one: own_effect(rows[rows.judge == one]), tested
    )
    seen["gold"] = sides(duels, "gold").points.to_numpy()
    answers = (
        seen.assign(score=seen.points).groupby(["model", "rival", "item"], as_index=False)[["score", "gold"]].mean()
    )
    for model, own in answers.groupby("model"):
        yield key("reference_win_rate", model), point(own.gold.mean())
        yield key("corrected_win_rate", model), point(corrected(own))


def strengths(duels):
    """A logistic regression on +1 for the first contestant and -1 for the second."""
    signs = pd.get_dummies(duels["first"], dtype=float).sub(pd.get_dummies(duels["second"], dtype=float), fill_value=0)
    fitted = sm.GLM(duels.score, signs.iloc[:, 1:], family=sm.families.Binomial()).fit(tol=1e-13).params
    fitted[signs.columns[0]] = 0
    return fitted - fitted.mean()


def rankings(study):
    places = read(study, "rankings")
    duels = places.merge(places, on=["judge", "item"]).rename(columns={"target_x": "first", "target_y": "second"})
    duels = duels[duels["first"] < duels["second"]].assign(
        score=lambda rows: (1 + np.sign(rows.place_y - rows.place_x)) / 2
    )
    rates = sides(duels, "score").groupby("model")
    never_wins = [model for model, own in rates if own.points.sum() == 0]
    for model, own in rates:
        if model not in never_wins:
            yield key("win_rate", model), over_items(own, lambda rows: rows.points.mean())
    assert len(never_wins) == 1
    for model, strength in strengths(
        duels[~duels["first"].isin(never_wins) & ~duels["second"].isin(never_wins)]
    ).items():
        yield key("bradley_terry", model), point(strength)


def probabilities(study):
    duels = read(study, "duels").assign(hard=lambda rows: (rows.p_first > 0.5).astype(float))
    for name, column in [("win_rate", "p_first"), ("hard_win_rate", "hard")]:
        for model, own in sides(duels, column).groupby("model"):
            yield key(name, model), over_items(own, lambda rows: rows.points.mean())
    yield "position_bias", tested(duels, lambda rows: rows.p_first.mean() - 0.5)
    yield "lineup_accuracy.alder", over_items(read(study, "lineups"), lambda rows: rows.p_correct.mean())
