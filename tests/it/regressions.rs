//! `fit` and `plan`. Their numbers are checked in oracles.rs.

use rand::Rng;
use rand_distr::StandardNormal;

use crate::questions::regression;
use crate::support::*;

fn fit(desk: &Desk, flags: &str, formula: &str) -> Estimates {
    let warnings = desk
        .run(
            &format!("fit {flags} --out out --no-report --formula"),
            &[formula],
        )
        .stderr;
    Estimates {
        rows: desk.csv("out/estimates.csv"),
        warnings,
    }
}

fn study() -> Desk {
    let desk = Desk::new();
    for file in ["ratings.csv", "duels.csv", "models.csv"] {
        desk.write(file, std::fs::read(regression(file)).unwrap());
    }
    desk
}

#[test]
fn a_mistake_in_a_formula_is_pointed_at() {
    let desk = study();
    let nested = format!("score ~ {}own{}", "(".repeat(30), ")".repeat(30));
    for (formula, expected) in [
        (
            "score ~ own + log(lenght)",
            &[
                "  score ~ own + log(lenght)\n                    ^^^^^^",
                "did you mean \"length\"",
                "target_lab",
            ][..],
        ),
        ("score own", &["needs a ~", "\n        ^^^"]),
        ("score ~ own +", &["needs a column"]),
        ("score ~ lg(length)", &["no function \"lg\""]),
        ("score ~ log(task)", &["needs numbers", "coding"]),
        ("score ~ own^task", &["for absorbed effects"]),
        ("score ~ I(task == 'codign')", &["did you mean \"coding\""]),
        (
            "score ~ words",
            &["nothing in a column \"words\"", "texts table"],
        ),
        ("grade ~ own", &["score for ratings"]),
        (
            "score ~ rater:target:C(item)",
            &["limit of 300 coefficients"],
        ),
        (&nested, &["limit of 20 brackets"]),
    ] {
        assert_has(&desk.refusal("fit . --formula", &[formula]), expected);
    }
    assert_has(
        &desk.refusal("fit . --family logit --formula score~own", &[]),
        &["from 0 to 1"],
    );
}

#[test]
fn collinear_terms_are_named_and_lost_rows_counted() {
    let rows = read_csv(regression("ratings.csv"));
    let lacking = rows.iter().filter(|row| row["length"].is_empty()).count();
    let fitted = fit(
        &study(),
        ".",
        "score ~ length + I(length / 2) + task | item",
    );
    assert!(lacking > 0);
    assert_eq!(fitted.value("fit_rows"), (rows.len() - lacking) as f64);
    assert_has(
        &fitted.warnings,
        &[
            &format!("leaves out {lacking} of {}", rows.len()),
            "drops I(length / 2) and task=prose as collinear",
        ],
    );
    assert_eq!(
        fitted.row("coefficient.task_prose")["status"],
        "not_estimable"
    );
    assert_eq!(fitted.row("coefficient.length")["status"], "ok");
}

#[test]
fn a_term_that_separates_the_outcomes_gets_no_number_and_the_others_keep_theirs() {
    // Easy trials are all right. Of the others 6 in 10 are right with a hint, and 3 in 10 without.
    let mut text = "judge,correct,n_options,easy,hint\n".to_owned();
    for trial in 0..30 {
        let (is_easy, has_hint) = (trial >= 20, trial % 2 == 0);
        let is_right = is_easy || trial / 2 < if has_hint { 6 } else { 3 };
        text += &format!("Ash,{is_right},2,{is_easy},{has_hint}\n");
    }
    let fitted = fit(
        &Desk::with("lineups.csv", text),
        "lineups.csv --family logit",
        "correct ~ easy + hint",
    );
    assert_has(&fitted.warnings, &["separation: easy can predict"]);
    assert_eq!(fitted.row("coefficient.easy")["status"], "not_estimable");
    assert_near(
        fitted.value("coefficient.hint"),
        (6.0_f64 / 4.0 * 7.0 / 3.0).ln(),
        1e-6,
    );
}

#[test]
fn an_outcome_that_never_varies_gives_no_logistic_coefficient() {
    let fitted = fit(&study(), ". --family logit", "I(score > 100) ~ own");
    assert_eq!(fitted.row("coefficient.own")["status"], "not_estimable");
}

#[test]
fn the_default_sample_follows_the_formula() {
    let desk = study();
    for (formula, key, unit) in [
        ("score ~ own | target", "own", "raters+items"),
        ("score ~ own | rater", "own", "models+items"),
        ("score ~ own + rater | target", "own", "items"),
        (
            "score ~ same_lab | rater + target",
            "same_lab",
            "labs+items",
        ),
        ("win ~ own", "own", "items"),
    ] {
        assert_eq!(
            fit(&desk, ".", formula).row(&format!("coefficient.{key}"))["unit"],
            unit,
            "{formula}"
        );
    }
}

#[test]
fn a_coefficient_is_an_ordinary_estimate_whatever_the_order_of_the_rows() {
    const FIT: &str = "--formula score~own+log(length)|rater+target+item";
    let desk = study();
    desk.run(&format!("fit . {FIT} --out out"), &[]);
    assert_has(&desk.read("out/figures/coefficients.svg"), &["log(length)"]);
    assert_has(
        &desk.run("get out coefficient.own --sentence", &[]).stdout,
        &["The coefficient of own is"],
    );
    desk.write(
        "claims.toml",
        "[[claim]]\nkey = 'coefficient.log_length'\nabove = 0\n",
    );
    desk.run("check claims.toml --results out", &[]);
    let graded = desk.run(
        &format!("robust ratings.csv {FIT} --only fit --claims claims.toml --out graded"),
        &[],
    );
    assert_has(
        &graded.stdout,
        &["coefficient.log_length is above 0: holds"],
    );
    assert!(desk.csv("graded/tables/influence.csv").len() >= 6);

    let (before, text) = (desk.read("out/estimates.csv"), desk.read("ratings.csv"));
    let mut lines: Vec<&str> = text.lines().collect();
    lines[1..].reverse();
    desk.write("ratings.csv", lines.join("\n"));
    desk.run(&format!("fit . {FIT} --threads 1 --out out"), &[]);
    assert_eq!(desk.read("out/estimates.csv"), before);
}

#[test]
fn a_judge_that_only_likes_long_answers_has_no_self_preference_at_equal_length() {
    // M0 writes the longest answers and is the one judge that rewards length.
    let mut random = generator(8);
    let [mut texts, mut ratings] =
        ["author,item,task,text\n", "rater,target,item,score\n"].map(str::to_owned);
    for (item, target) in (0..20).flat_map(|item| (0..3).map(move |target| (item, target))) {
        let words = random.gen_range(5..30) * if target == 0 { 4 } else { 1 };
        texts += &format!("M{target},{item},answer,{}\n", "word ".repeat(words));
        for rater in 0..3 {
            let score = 3.0
                + f64::from(rater == 0) * (words as f64).ln()
                + 0.25 * f64::from(rater == target);
            ratings += &format!("M{rater},M{target},{item},{score}\n");
        }
    }
    let desk = Desk::with("ratings.csv", ratings);
    desk.write("texts.csv", texts);
    let estimates = desk.analyze(". --only fit", &[]);
    assert_near(
        estimates.value("self_enhancement_at_equal_length"),
        0.25,
        1e-9,
    );
    assert!(fit(&desk, ".", "score ~ own | rater + target^item").value("coefficient.own") > 0.5);
}

#[test]
fn duels_at_equal_length_use_the_texts_words() {
    // Every judge picks the longer answer, except that each takes its own.
    let mut random = generator(9);
    let [mut texts, mut duels] = [
        "author,item,task,text\n",
        "judge,first,second,item,winner\n",
    ]
    .map(str::to_owned);
    for item in 0..15 {
        let words = [(); 3].map(|()| random.gen_range(5..90));
        for (author, &count) in words.iter().enumerate() {
            texts += &format!("M{author},{item},answer,{}\n", "word ".repeat(count));
        }
        for [judge, first, second] in (0..27)
            .map(|at| [at / 9, at / 3 % 3, at % 3])
            .filter(|[_, a, b]| a != b)
        {
            let winner = if [first, second].contains(&judge) {
                judge
            } else if words[first] > words[second] {
                first
            } else {
                second
            };
            duels += &format!("M{judge},M{first},M{second},{item},M{winner}\n");
        }
    }
    let desk = Desk::with("duels.csv", duels);
    desk.write("texts.csv", texts);
    desk.run("analyze . --only fit --out out", &[]);
    assert_has(
        &desk.read("out/report.md"),
        &["At equal length, models win more often under their own judging"],
    );
}

/// Targets 0 and 1 differ by `gap`. The variances by rater, by item and by rating are 0.09, 0.16 and 0.25.
fn simulated_ratings(
    targets: usize,
    raters: usize,
    items: usize,
    gap: f64,
    random: &mut impl Rng,
) -> String {
    let mut normal = |deviation: f64| deviation * random.sample::<f64, _>(StandardNormal);
    let mut text = "rater,target,item,score\n".to_owned();
    for target in 0..targets {
        let tastes: Vec<f64> = (0..raters).map(|_| normal(0.3)).collect();
        for item in 0..items {
            let level = gap * f64::from(target == 0) + normal(0.4);
            for (rater, taste) in tastes.iter().enumerate() {
                text += &format!(
                    "J{rater},M{target},{item},{:.3}\n",
                    level + taste + normal(0.5)
                );
            }
        }
    }
    text
}

#[test]
fn the_planned_power_is_that_of_simulated_studies() {
    const STUDIES: usize = 300;
    let mut random = generator(21);
    let desk = Desk::with("pilot.csv", simulated_ratings(40, 15, 20, 0.0, &mut random));
    desk.run("plan pilot.csv --detect 0.6 --out plan", &[]);
    assert_has(&desk.read("plan/figures/plan.svg"), &["10 raters"]);
    let plan = desk.csv("plan/tables/plan.csv");
    let cheapest = plan.iter().find(|row| row["note"] == "cheapest").unwrap();
    let small = plan
        .iter()
        .find(|row| (&*row["raters"], &*row["items"]) == ("5", "10"))
        .unwrap();
    let mut settings = mirrortest::Settings::default();
    (settings.only, settings.resamples) = (vec![mirrortest::Section::Leaderboard], 2);
    for row in [cheapest, small] {
        let [raters, items] = ["raters", "items"].map(|name| number(row, name) as usize);
        let mut found = 0;
        for _ in 0..STUDIES {
            desk.write(
                "next.csv",
                simulated_ratings(2, raters, items, 0.6, &mut random),
            );
            let study = mirrortest::import([desk.path("next.csv")], &Default::default()).unwrap();
            let results = mirrortest::analyze(&study, &settings).unwrap();
            // Of two models, one is clearly first just when their paired test is clear.
            found += usize::from(results.get("rank.m0").unwrap().conf_high == Some(1.0));
        }
        // Three standard errors of 300 studies. The pilot is large, so its own error is small.
        assert_near(found as f64 / STUDIES as f64, number(row, "power"), 0.085);
    }
}

#[test]
fn a_pilot_without_items_is_planned_over_raters_alone() {
    let desk = Desk::with(
        "pilot.csv",
        simulated_ratings(8, 8, 1, 0.0, &mut generator(2)),
    );
    let warnings = desk
        .run("plan pilot.csv --detect 0.6 --out plan", &[])
        .stderr;
    assert_has(&warnings, &["The pilot has one item"]);
    assert!(
        column(&desk.csv("plan/tables/plan.csv"), "items")
            .iter()
            .all(|items| *items == "1")
    );
    assert_has(
        &desk.refusal("plan pilot.csv", &[]),
        &["--detect is needed"],
    );
}
