"""The variances of the social relations model, in two ways that must agree where no cell is missing."""

import numpy as np
from common import LINEAR, jackknife_on, logarithm, read
from ratings import cells_of, dummies, matrix, models, peers, to_cells, without

COMPONENTS = ["rater_variance", "target_variance", "rater_target_covariance", "dyad_variance", "dyad_covariance"]


def closed_form(cells):
    """The analysis of variance of a complete round robin, by Warner, Kenny and Stoto (1979).

    After the five components come the variances of the fitted rater and target effects, which include their noise.
    """
    y = matrix(cells).to_numpy()
    n, grand = len(y), np.nanmean(y)
    rows, columns = np.nanmean(y, axis=1) - grand, np.nanmean(y, axis=0) - grand
    a = (n - 1) * ((n - 1) * rows + columns) / (n * (n - 2))
    b = (n - 1) * ((n - 1) * columns + rows) / (n * (n - 2))
    residual = y - grand - a[:, None] - b[None, :]
    between = np.nansum((residual + residual.T) ** 2) / 4 / (n * (n - 3) / 2)
    within = np.nansum((residual - residual.T) ** 2) / 4 / ((n - 1) * (n - 2) / 2)
    dyad, mutual = (between + within) / 2, (between - within) / 2
    own = (dyad * (n - 1) + mutual) / (n * (n - 2))
    crossed = (mutual * (n - 1) + dyad) / (n * (n - 2))
    raters, targets = a @ a / (n - 1), b @ b / (n - 1)
    return np.array([raters - own, targets - own, a @ b / (n - 1) - crossed, dyad, mutual, raters, targets])


def by_moments(cells):
    """Five quadratic forms y'Qy of the least-squares fit, each equated to its expectation, trace(QV)."""
    rated = peers(cells)
    raters, targets = dummies(rated.rater).to_numpy(), dummies(rated.target).to_numpy()
    y, n, design = rated.score.to_numpy(), raters.shape[1], np.hstack([raters, targets])
    solver = np.linalg.pinv(design)
    a, b = solver[:n] - solver[:n].mean(axis=0), solver[n:] - solver[n:].mean(axis=0)
    residual = np.eye(len(y)) - design @ solver
    swap = (raters @ targets.T) * (targets @ raters.T)
    forms = [a.T @ a, b.T @ b, a.T @ b, residual, residual @ swap @ residual]
    patterns = [raters @ raters.T, targets @ targets.T, raters @ targets.T + targets @ raters.T, np.eye(len(y)), swap]
    expectations = [[np.trace(form @ pattern) for pattern in patterns] for form in forms]
    observed = np.array([y @ form @ y for form in forms])
    return np.append(np.linalg.solve(expectations, observed), observed[:2] / (n - 1))


def with_intervals(estimates, left_out):
    """A variance between models can be estimated below zero, so its noise is added back before the logarithm."""
    rater_noise, target_noise = estimates[5:] - estimates[:2]
    scales = [logarithm(rater_noise), logarithm(target_noise), LINEAR, logarithm(0), LINEAR]
    for index, (name, scale) in enumerate(zip(COMPONENTS, scales, strict=True)):
        yield name, jackknife_on(scale, estimates[index], [values[index] for values in left_out])


def complete(study):
    cells = cells_of(study)
    np.testing.assert_allclose(closed_form(cells), by_moments(cells))
    yield from with_intervals(closed_form(cells), [closed_form(without(cells, model)) for model in models(cells)])


def incomplete(study):
    cells = cells_of(study)
    yield from with_intervals(by_moments(cells), [by_moments(without(cells, model)) for model in models(cells)])


def pooled(study):
    groups = [to_cells(ratings) for _, ratings in read(study, "ratings").groupby("group")]
    estimates = np.array([closed_form(cells) for cells in groups])
    weights = np.array([len(models(cells)) - 1 for cells in groups])
    left_out = [np.average(np.delete(estimates, g, 0), 0, np.delete(weights, g)) for g in range(len(groups))]
    yield from with_intervals(np.average(estimates, 0, weights), left_out)
