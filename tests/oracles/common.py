"""Reading a study, and the textbook intervals. Each gives a dict keyed by the columns of estimates.csv."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

HERE = Path(__file__).parent


class Random(NamedTuple):
    """A value that depends on random draws, with the standard deviation that the command's draws give it."""

    value: float
    error: float


def read(study, table):
    return pd.read_csv(HERE / "studies" / study / f"{table}.csv")


def key(*parts):
    return ".".join(re.sub("[^a-z0-9]+", "_", str(part).lower()) for part in parts if part != "")


def point(estimate):
    return {"estimate": estimate}


def student(estimate, variance, df):
    error = np.sqrt(variance)
    low, high = stats.t.interval(0.95, df, estimate, error)
    return {"estimate": estimate, "std_error": error, "conf_low": low, "conf_high": high}


def student_test(estimate, variance, df):
    return student(estimate, variance, df) | {"p_value": 2 * stats.t.sf(abs(estimate) / np.sqrt(variance), df)}


class Scale(NamedTuple):
    """A transformation that makes a statistic more nearly normal, and its inverse."""

    forward: Callable
    back: Callable


LINEAR = Scale(lambda value: value, lambda value: value)
FISHER = Scale(np.arctanh, np.tanh)


def logarithm(offset):
    return Scale(lambda value: np.log(value + offset), lambda z: np.exp(z) - offset)


def fisher_intraclass(raters):
    return Scale(
        lambda r: np.log((1 + (raters - 1) * r) / (1 - r)) / 2,
        lambda z: (np.exp(2 * z) - 1) / (np.exp(2 * z) + raters - 1),
    )


def student_on(scale, estimate, variance, df):
    """`variance` is that of the transformed estimate."""
    low, high = scale.back(np.array(stats.t.interval(0.95, df, scale.forward(estimate), np.sqrt(variance))))
    return {"estimate": estimate, "conf_low": low, "conf_high": high}


def jackknife_on(scale, estimate, left_out):
    return student_on(scale, estimate, jackknife(scale.forward(np.array(left_out))), len(left_out) - 1)


def t_mean(values):
    return student(np.mean(values), stats.sem(values) ** 2, len(values) - 1)


def t_test(values):
    return t_mean(values) | {"p_value": stats.ttest_1samp(values, 0).pvalue}


def clipped(row, low, high):
    return row | {"conf_low": max(row["conf_low"], low), "conf_high": min(row["conf_high"], high)}


def without_p_value(row):
    return {column: value for column, value in row.items() if column != "p_value"}


def jackknife(left_out):
    """Tukey's variance, from the estimates without each unit in turn."""
    return (len(left_out) - 1) * np.var(left_out, axis=0)


def satterthwaite(variances, dfs):
    return sum(variances) ** 2 / sum(variance**2 / df for variance, df in zip(variances, dfs, strict=True))


def pearson(x, y):
    result = stats.pearsonr(x, y)
    low, high = result.confidence_interval()
    return {"estimate": result.statistic, "conf_low": low, "conf_high": high, "p_value": result.pvalue}


def wilson(hits):
    low, high = proportion_confint(np.sum(hits), len(hits), method="wilson")
    return {"estimate": np.mean(hits), "conf_low": low, "conf_high": high, "n": len(hits)}


def random_share(hits, draws):
    """A permutation p-value, from many more shuffles than the command's `draws`."""
    share = np.mean(hits)
    return Random(share, np.sqrt(share * (1 - share) * (1 / draws + 1 / len(hits))) + 1 / draws)
