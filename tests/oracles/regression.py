"""Regressions, by pyfixest and statsmodels. Each entry of RUNS pairs our flags with their fit."""

import numpy as np
import pyfixest as pf
import statsmodels.api as sm
import statsmodels.formula.api as smf
from common import jackknife, key, point, read, student, student_test

TIGHT = {"demeaner": pf.MapDemeaner(fixef_tol=1e-13)}


def ratings(study):
    rows, labs = read(study, "ratings"), read(study, "models").set_index("model").lab
    own, same_lab = rows.rater == rows.target, rows.rater.map(labs) == rows.target.map(labs)
    return rows.assign(own=own * 1, same_lab=same_lab * 1, log_length=np.log(rows.length))


def duels(study):
    rows = read(study, "duels")
    own = (rows.judge == rows["first"]) * 1 - (rows.judge == rows.second) * 1
    return rows.assign(own=own, win=(rows.winner == "first") * 1)


def term(name):
    return key("coefficient", name.replace("[T.", "=").replace("]", ""))


def by_fixest(fit, clusters):
    for name, row in fit.tidy().iterrows():
        yield term(name), student(row["Estimate"], row["Std. Error"] ** 2, clusters - 1)
    yield "fit_rows", point(fit._N)


def linear(formula, *clusters):
    def oracle(study):
        rows = ratings(study)
        fit = pf.feols(formula, rows, vcov={"CRV1": "+".join(clusters)}, **TIGHT)
        yield from by_fixest(fit, min(rows[column].nunique() for column in clusters))

    return oracle


def logit_with_effects(study):
    rows = duels(study)
    fit = pf.feglm("win ~ own + lead | judge", rows, family="logit", vcov={"CRV1": "item"}, iwls_tol=1e-14, **TIGHT)
    yield from by_fixest(fit, rows.item.nunique())


def logit_jackknife(study):
    def fit(rows):
        return smf.glm("win ~ own + lead", rows, family=sm.families.Binomial()).fit(tol=1e-14).params

    rows = duels(study)
    whole, items = fit(rows), rows.item.unique()
    variances = jackknife([fit(rows[rows.item != item]) for item in items])
    for (name, estimate), variance in zip(whole.items(), variances, strict=True):
        yield term(name), student_test(estimate, variance, len(items) - 1)


def rows_as_units(study):
    rows = ratings(study).dropna()
    fit = smf.ols("score ~ task * own + log_length", rows).fit(cov_type="HC1")
    for name, estimate in fit.params.items():
        yield term(name), student(estimate, fit.bse[name] ** 2, len(rows) - 1)
    yield "fit_r_squared", point(fit.rsquared)


def equal_length(study):
    rows = ratings(study).dropna()
    answers = rows.target + rows.item.astype(str)
    # The answers' effects take one rater's slope, as all see the same length.
    slopes = " + ".join(f"I(log_length * (rater == '{rater}'))" for rater in rows.rater.unique()[1:])
    fit = smf.ols(f"score ~ own + {slopes} + rater + answer", rows.assign(answer=answers)).fit()
    yield "self_enhancement_at_equal_length", point(fit.params.own)


def duels_at_equal_length(study):
    rows = duels(study)
    rows = rows.assign(gap=np.log(rows.first_length / rows.second_length), pair=rows["first"] + rows.item.astype(str))
    slopes = " + ".join(f"I(gap * (judge == '{judge}'))" for judge in rows.judge.unique()[1:])
    yield (
        "self_preference_at_equal_length",
        point(smf.ols(f"win ~ own + {slopes} + judge + pair", rows).fit().params.own),
    )


RUNS = [
    (f"--only fit {flags}", oracle)
    for flags, oracle in [
        (
            "--formula score~own+log(length)|rater+item --cluster item",
            linear("score ~ own + log_length | rater + item", "item"),
        ),
        (
            "--formula score~own+same_lab+own:length|rater^task+target --cluster rater,item",
            linear("score ~ own + same_lab + own:length | rater^task + target", "rater", "item"),
        ),
        (
            "--formula score~own|rater+target^item --cluster target",
            linear("score ~ own | rater + target^item", "target"),
        ),
        ("--formula score~task*own+log(length) --resample cells", rows_as_units),
        ("--formula win~own+lead|judge --family logit --cluster item", logit_with_effects),
        ("--formula win~own+lead --family logit", logit_jackknife),
        ("--keep length", equal_length),
        ("--keep first_length,second_length", duels_at_equal_length),
    ]
]
