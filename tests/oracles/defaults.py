"""The default intervals that are neither a bootstrap nor what `--ci t` gives."""

import itertools

import numpy as np
import pandas as pd
from common import jackknife, key, read, student, student_test
from costume import trials_of
from ratings import cells_of, peers


def labs_of(study):
    return read(study, "models").set_index("model").lab


def cr2(values, labs):
    """A mean as a regression on a constant, by the matrices of Bell and McCaffrey (2002)."""
    size = len(values)
    maker = np.eye(size) - 1 / size
    rows = []
    for lab in labs.unique():
        own = (labs == lab).to_numpy()
        roots, vectors = np.linalg.eigh(maker[np.ix_(own, own)])
        rows.append(np.full(own.sum(), 1 / size) @ (vectors / np.sqrt(roots)) @ vectors.T @ maker[own])
    rows = np.array(rows)
    products = rows @ rows.T
    df = np.trace(products) ** 2 / np.trace(products @ products)
    return student(values.mean(), ((rows @ values.to_numpy()) ** 2).sum(), df) | {"df": df}


def scores_over_labs(study):
    labs = labs_of(study)
    grid = peers(cells_of(study)).pivot(index="rater", columns="target", values="score")
    for model in grid:
        scores = grid[model].dropna()
        yield key("peer_score", model), cr2(scores, labs[scores.index])
    for first, second in itertools.pairwise(grid):
        differences = (grid[first] - grid[second]).dropna()
        yield key("peer_difference", first, second), cr2(differences, labs[differences.index])


def shift_over_labs(study):
    """The survey's three labs are of one size."""
    trials, labs = trials_of(study), labs_of(study)
    shifts = trials.score - trials.wearer
    without = [shifts[(trials.model.map(labs) != lab) & (trials.name.map(labs) != lab)].mean() for lab in labs.unique()]
    variance = 2 / 3 * ((np.array(without) - shifts.mean()) ** 2).sum()
    yield "costume_shift", student_test(shifts.mean(), variance, 2)


def recognition_slope(cells, without):
    cells = cells[~cells.rater.isin(without) & ~cells.target.isin(without)]
    design = pd.get_dummies(cells[["recognized", "same_lab", "rater", "target"]]).to_numpy(float)
    return np.linalg.lstsq(design, cells.score)[0][0]


def dyadic_recognition(study):
    """The pairs' share is the variance of a U-statistic of degree two whose kernel is pure noise."""
    cells, labs = peers(cells_of(study)), labs_of(study)
    cells = cells.assign(same_lab=cells.rater.map(labs) == cells.target.map(labs))
    models, size = list(labs.index), len(labs)
    plain = jackknife([recognition_slope(cells, [model]) for model in models])
    pairs = list(itertools.combinations(models, 2))
    kernel = np.array([recognition_slope(cells, pair) for pair in pairs]) * (size - 2) * (size - 3) / 2
    design = np.array([[model in pair for model in models] for pair in pairs], float)
    noise = np.linalg.lstsq(design, kernel)[1][0] / (len(pairs) - size)
    variance = max(plain - noise / len(pairs), plain / 2)
    yield "recognition_effect", student_test(recognition_slope(cells, []), variance, size - 1)
