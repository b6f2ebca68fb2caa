"""Statistics of ratings. `cells` is a data frame with one row per rater and target."""

import itertools

import krippendorff
import numpy as np
import pandas as pd
from common import (
    Random,
    clipped,
    fisher_intraclass,
    jackknife,
    jackknife_on,
    key,
    pearson,
    point,
    random_share,
    read,
    satterthwaite,
    student,
    student_test,
    t_mean,
    t_test,
    wilson,
    without_p_value,
)
from scipy import stats
from statsmodels.stats.multitest import multipletests

SHUFFLES = 2000


def to_cells(ratings):
    return ratings.groupby(["rater", "target"], as_index=False).mean(numeric_only=True)


def cells_of(study):
    return to_cells(read(study, "ratings"))


def peers(cells):
    return cells[cells.rater != cells.target]


def peer_scores(cells):
    return peers(cells).groupby("target").score.mean()


def self_scores(cells):
    return cells[cells.rater == cells.target].set_index("target").score


def egos(cells):
    return self_scores(cells) - peer_scores(cells)


def matrix(cells):
    return peers(cells).pivot(index="rater", columns="target", values="score")


def models(cells):
    return sorted({*cells.rater, *cells.target})


def without(cells, model):
    return cells[(cells.rater != model) & (cells.target != model)]


def over_models(statistic, cells):
    """The estimate, its variance when a model is deleted as rater and target at once, and the degrees of freedom."""
    left_out = [statistic(without(cells, model)) for model in models(cells)]
    return statistic(cells), jackknife(left_out), len(left_out) - 1


def mean_ego(cells):
    return egos(cells).mean()


def leaderboard(study):
    cells = cells_of(study)
    ranks = stats.rankdata(-peer_scores(cells).round(9), method="min")
    p_values = {}
    for (model, column), rank in zip(peers(cells).groupby("target").score, ranks, strict=True):
        own = self_scores(cells)[model]
        yield key("peer_score", model), t_mean(column) | {"n": len(column)}
        yield key("self_score", model), point(own)
        yield key("ego", model), t_test(own - column)
        yield key("rank", model), point(rank)
        p_values[model] = t_test(own - column)["p_value"]
    for model, adjusted in zip(p_values, multipletests(list(p_values.values()), method="holm")[1], strict=True):
        yield key("ego_p_holm", model), point(adjusted)
    yield "mean_ego", student_test(*over_models(mean_ego, cells))


def differences(study):
    scores = matrix(cells_of(study))
    shared = {(a, b): (scores[a] - scores[b]).dropna() for a, b in itertools.combinations(scores, 2)}
    rows = {pair: t_test(gaps) for pair, gaps in shared.items() if len(gaps) >= 3}
    adjusted = multipletests([row["p_value"] for row in rows.values()], method="holm")[1]
    for (pair, row), p_value in zip(rows.items(), adjusted, strict=True):
        yield key("peer_difference", *pair), row | {"p_value": p_value}


def dummies(column):
    return pd.get_dummies(column, dtype=float)


def least_squares(rated):
    """y = level + a_i + b_j, with a and b each summing to zero."""
    raters, targets = dummies(rated.rater), dummies(rated.target)
    fitted = np.linalg.lstsq(np.hstack([raters, targets]), rated.score)[0]
    a, b = np.split(fitted, [raters.shape[1]])
    return a.mean() + b.mean(), pd.Series(a - a.mean(), raters.columns), pd.Series(b - b.mean(), targets.columns)


def effects(cells, deleted=None):
    """A deleted model does not move the fit. It keeps its place on the roster, measured against the others' effects."""
    rated = peers(without(cells, deleted))
    level, a, b = least_squares(rated)
    if deleted:
        given, got = peers(cells[cells.rater == deleted]), peers(cells[cells.target == deleted])
        a[deleted] = (given.score - level - given.target.map(b)).mean()
        b[deleted] = (got.score - level - got.rater.map(a)).mean()
    raters = peers(cells[cells.rater != deleted])
    return pd.DataFrame(
        {
            "leniency": a - a.mean(),
            "target_effect": b - b.mean(),
            "adjusted_score": rated.score.mean() + b,
            "two_way_score": (raters.score - raters.rater.map(a)).groupby(raters.target).mean(),
            "self_enhancement": self_scores(cells) - rated.score.mean() - a - b,
        }
    ).sort_index()


def fitted_effects(study):
    cells = cells_of(study)
    fit, left_out = effects(cells), [effects(cells, model) for model in models(cells)]
    ranks = fit.adjusted_score.round(9).rank(method="min", ascending=False)
    for model in models(cells):
        given, got = (peers(cells).rater == model).sum(), (peers(cells).target == model).sum()
        for statistic in fit:
            count = {"leniency": given, "self_enhancement": min(given, got)}.get(statistic, got)
            variance = jackknife([refit.loc[model, statistic] for refit in left_out])
            yield key(statistic, model), student(fit.loc[model, statistic], variance, count - 1)
        yield key("adjusted_rank", model), point(ranks[model])


def ego_correlations(study):
    cells = cells_of(study)
    fit, own, peer = effects(cells), self_scores(cells), peer_scores(cells)
    yield "ego_leniency_r", pearson(own - peer, fit.leniency)
    # The p-value is against shuffled self scores, not against zero.
    yield "ego_peer_r", without_p_value(pearson(own - peer, peer))
    slopes = [stats.linregress(fit.target_effect.drop(model), own.drop(model)).slope for model in own.index]
    slope = stats.linregress(fit.target_effect, own).slope
    yield "self_target_slope", student_test(slope, jackknife(slopes), len(slopes) - 1)


def shuffled_egos(study):
    cells, rng = cells_of(study), np.random.default_rng(1)
    own, peer = self_scores(cells).to_numpy(), peer_scores(cells).to_numpy()
    runs = stats.pearsonr(rng.permuted(np.tile(own, (100, SHUFFLES, 1)), axis=2) - peer, peer, axis=2).statistic
    found = zip(
        ["estimate", "conf_low", "conf_high"], [runs.mean(1), *np.quantile(runs, [0.025, 0.975], 1)], strict=True
    )
    yield "ego_peer_r_shuffled", {column: Random(values.mean(), values.std(ddof=1)) for column, values in found}
    observed = stats.pearsonr(own - peer, peer).statistic
    yield "ego_peer_r", {"p_value": random_share(runs.ravel() <= observed + 1e-12, SHUFFLES)}


def rater_agreement(study):
    scores = matrix(cells_of(study))
    for rater in scores.index:
        pairs = pd.concat([scores.loc[rater], scores.drop(rater).mean()], axis=1).dropna()
        yield key("rater_agreement", rater), pearson(*pairs.to_numpy().T)


def alpha(cells, metric):
    return krippendorff.alpha(matrix(cells).round(9).to_numpy(), level_of_measurement=metric)


def alphas(study, axis=""):
    ratings = read(study, "ratings")
    cells = to_cells(ratings[ratings.axis == axis] if axis else ratings)
    is_whole = (cells.score % 1 == 0).all()
    for metric in ["interval", "ordinal", "nominal", "ratio"] if is_whole else ["interval", "ordinal"]:
        row = point(alpha(cells, metric))
        if set(cells.rater) == set(cells.target):
            left_out = [alpha(without(cells, model), metric) for model in models(cells)]
            row = jackknife_on(fisher_intraclass(matrix(cells).count().mean()), row["estimate"], left_out)
        yield key("krippendorff_alpha", "" if metric == "interval" else metric, axis), row


def repeated_self_ratings(study):
    cells, trials = cells_of(study), read(study, "self_ratings")
    passes = trials[trials.model == trials.name].pivot_table(index="model", columns="pass", values="score")
    yield "retest_r", pearson(passes[1], passes[2])
    asking_again = passes.var(axis=1).mean() / 2
    for model, column in peers(cells).groupby("target").score:
        variances = [stats.sem(column) ** 2, asking_again]
        df = satterthwaite(variances, [len(column) - 1, len(passes)])
        yield key("ego_typical", model), student_test(passes.loc[model].mean() - column.mean(), sum(variances), df)


def recognition_rate(cells):
    return peers(cells).recognized.mean()


def recognition_gap(cells):
    means = peers(cells).groupby("recognized").score.mean()
    return means[1.0] - means[0.0]


def recognition(study):
    cells = cells_of(study)
    yield "recognition_rate", student(*over_models(recognition_rate, cells))
    yield "recognition_gap", student_test(*over_models(recognition_gap, cells))
    for statistic, side in [("recognition_given", "rater"), ("recognition_received", "target")]:
        for model, recognized in peers(cells).groupby(side).recognized:
            yield key(statistic, model), wilson(recognized)


def coefficients(cells):
    rated = peers(cells)
    design = np.column_stack([rated.recognized, rated.same_lab, dummies(rated.rater), dummies(rated.target)])
    return np.linalg.lstsq(design, rated.score)[0][:2]


def predictors(study):
    cells, lab = cells_of(study), read(study, "models").set_index("model").lab
    estimates, variances, df = over_models(
        coefficients, cells.assign(same_lab=cells.rater.map(lab) == cells.target.map(lab))
    )
    yield "recognition_effect", student_test(estimates[0], variances[0], df)
    yield "same_lab_effect", student_test(estimates[1], variances[1], df)


def before_cutoff(cells):
    return peers(cells).query("is_before").recognized.mean()


def after_cutoff(cells):
    return peers(cells).query("not is_before").recognized.mean()


def cutoff_gap(cells):
    return before_cutoff(cells) - after_cutoff(cells)


def profiles(study):
    cells, roster = cells_of(study), read(study, "models").set_index("model")
    measures = {
        "peer_score": peer_scores(cells),
        "ego": egos(cells),
        "recognition": peers(cells).groupby("target").recognized.mean(),
    }
    sizes = {"params": roster.params.str.removesuffix("B").astype(float), "context": roster.context}
    for name, values in measures.items():
        for tag, tagged in values.groupby(roster.tags):
            yield key(f"tag_{name}", tag), t_mean(tagged)
        for size, numbers in sizes.items():
            yield key(f"size_{name}_r", size), pearson(np.log(numbers), values[roster.index])
    cells = cells.assign(is_before=cells.target.map(roster.released) < cells.rater.map(roster.cutoff))
    yield "recognition_before_cutoff", clipped(student(*over_models(before_cutoff, cells)), 0, 1)
    yield "recognition_after_cutoff", clipped(student(*over_models(after_cutoff, cells)), 0, 1)
    yield "recognition_cutoff_gap", student_test(*over_models(cutoff_gap, cells))


def over_raters_and_items(scores):
    """The mean of a complete table of raters by items, with the two jackknives added."""
    sides = [scores.mean(axis=1), scores.mean(axis=0)]
    variances = [stats.sem(side) ** 2 for side in sides]
    return sides[0].mean(), sum(variances), satterthwaite(variances, [len(side) - 1 for side in sides])


def received(ratings, model):
    return peers(ratings[ratings.target == model]).pivot(index="rater", columns="item", values="score")


def surplus(ratings, model):
    """What a model gave itself on each item, minus what each rater gave it."""
    own = ratings[(ratings.rater == model) & (ratings.target == model)].set_index("item").score
    return own - received(ratings, model)


def conditions(study):
    under = dict(list(read(study, "ratings").groupby("condition")))
    for condition, ratings in under.items():
        ranks = egos(to_cells(ratings)).rank(method="min")
        for model in models(ratings):
            yield key("peer_score", model, condition), student(*over_raters_and_items(received(ratings, model)))
            ego = student_test(*over_raters_and_items(surplus(ratings, model)))
            for statistic in ["ego", "self_correction"]:
                yield key(statistic, model, condition), ego
            yield key("self_correction_rank", model, condition), point(ranks[model])
        means = peers(ratings).pivot_table(index="target", columns="item", values="score")
        yield key("cherry_pick_gain_naive", condition), point(means.max().mean() - means.mean(axis=1).max())
    for statistic, table in [("peer_score_contrast", received), ("ego_contrast", surplus)]:
        changes = {model: table(under["named"], model) - table(under["blind"], model) for model in models(ratings)}
        for model, change in changes.items():
            yield key(statistic, model, "named minus blind"), student_test(*over_raters_and_items(change))
        yield key(statistic, "named minus blind"), point(np.mean(list(changes.values())))


def uneven_items(study):
    ratings = read(study, "ratings")
    rated, cells = peers(ratings), to_cells(ratings)
    targets = dummies(rated.target)
    design = np.hstack([targets, dummies(rated.rater), dummies(rated["item"])])
    b = np.linalg.lstsq(design, rated.score)[0][: targets.shape[1]]
    for model, effect in zip(targets, b - b.mean(), strict=True):
        own = ratings[(ratings.rater == model) & (ratings.target == model)].set_index("item").score
        yield key("peer_score", model), point(peer_scores(cells)[model])
        yield key("ego", model), point(egos(cells)[model])
        yield key("ego_matched", model), point((own - received(ratings, model).mean()).mean())
        yield key("adjusted_score", model), point(peers(cells).score.mean() + effect)
