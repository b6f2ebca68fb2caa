"""Costume trials. Each statistic takes weights with a row per draw and a column per trial."""

import numpy as np
import pandas as pd
from common import FISHER, LINEAR, Random, jackknife, point, random_share, read, student_on, student_test
from ratings import cells_of, peer_scores, self_scores

# The command is given this many draws. The oracle repeats that run, to get both the value and its spread.
DRAWS = 20_000
RUNS = 50
CORRELATIONS = ["costume_r_reputation", "costume_r_name_self", "costume_r_wearer"]


def trials_of(study):
    cells, rows = cells_of(study), read(study, "self_ratings")
    trials = rows[rows.model != rows.name].groupby(["model", "name", "pass"], as_index=False).score.mean()
    return trials.assign(
        reputation=trials.name.map(peer_scores(cells)),
        name_self=trials.name.map(self_scores(cells)),
        wearer=trials.model.map(self_scores(cells)),
    )


def covariance(weights, x, y):
    shares = weights / weights.sum(axis=1, keepdims=True)
    return shares @ (x * y) - (shares @ x) * (shares @ y)


def correlation(weights, x, y):
    return covariance(weights, x, y) / np.sqrt(covariance(weights, x, x) * covariance(weights, y, y))


def correlations(weights, trials):
    found = {
        f"costume_r_{predictor}": correlation(weights, trials.score.to_numpy(), trials[predictor].to_numpy())
        for predictor in ["reputation", "name_self", "wearer"]
    }
    return found | {"costume_r_difference": found["costume_r_reputation"] - found["costume_r_wearer"]}


def statistics(trials):
    r = trials[["score", "reputation", "name_self", "wearer"]].corr().score
    design = np.column_stack([np.ones(len(trials)), trials.reputation, trials.wearer])
    slopes = np.linalg.lstsq(design, trials.score)[0]
    return pd.Series(
        {
            "costume_r_reputation": r.reputation,
            "costume_r_name_self": r.name_self,
            "costume_r_wearer": r.wearer,
            "costume_r_difference": r.reputation - r.wearer,
            "costume_shift": (trials.score - trials.wearer).mean(),
            "costume_slope_reputation": slopes[1],
            "costume_slope_wearer": slopes[2],
        }
    )


def two_way_variance(trials, statistic, scale):
    wearer, name, trial = (
        jackknife([scale.forward(statistics(trials[units != unit])[statistic]) for unit in units.unique()])
        for units in [trials.model, trials.name, trials.index]
    )
    return max(wearer + name - trial, wearer, name)


def two_way_jackknife(trials):
    df = min(trials.model.nunique(), trials.name.nunique()) - 1
    for statistic, estimate in statistics(trials).items():
        if statistic in CORRELATIONS:
            yield statistic, student_on(FISHER, estimate, two_way_variance(trials, statistic, FISHER), df)
        else:
            yield statistic, student_test(estimate, two_way_variance(trials, statistic, LINEAR), df)


def t_intervals(study):
    trials = trials_of(study)
    yield from two_way_jackknife(trials)
    yield "costume_r_design", point(trials.reputation.corr(trials.wearer))


def default_intervals(study):
    return (row for row in t_intervals(study) if row[0] != "costume_shift")


def drawn(rng, units):
    codes, names = pd.factorize(units)
    return rng.multinomial(len(names), np.full(len(names), 1 / len(names)), DRAWS)[:, codes]


def percentiles(rng, trials):
    with np.errstate(all="ignore"):
        draws = correlations(drawn(rng, trials.model) * drawn(rng, trials.name), trials)
    return {name: np.quantile(values[np.isfinite(values)], [0.025, 0.975]) for name, values in draws.items()}


def shuffled_p_value(rng, trials, predictor, units):
    codes, _ = pd.factorize(units)
    values = trials[predictor].groupby(codes).first().to_numpy()
    shuffled = rng.permuted(np.tile(values, (10 * DRAWS, 1)), axis=1)[:, codes]
    shuffled -= shuffled.mean(axis=1, keepdims=True)
    scores = (trials.score - trials.score.mean()).to_numpy()
    r = shuffled @ scores / np.linalg.norm(shuffled, axis=1) / np.linalg.norm(scores)
    return random_share(abs(r) >= abs(trials.score.corr(trials[predictor])) - 1e-12, DRAWS)


def percentile_intervals(study):
    rng, trials = np.random.default_rng(1), trials_of(study)
    runs = [percentiles(rng, trials) for _ in range(RUNS)]
    for statistic, row in two_way_jackknife(trials):
        if statistic in runs[0]:
            low, high = np.array([run[statistic] for run in runs]).T
            ends = {"conf_low": Random(low.mean(), low.std(ddof=1)), "conf_high": Random(high.mean(), high.std(ddof=1))}
            yield statistic, point(row["estimate"]) | ends
    for predictor, units in [("reputation", trials.name), ("name_self", trials.name), ("wearer", trials.model)]:
        yield f"costume_r_{predictor}", {"p_value": shuffled_p_value(rng, trials, predictor, units)}
