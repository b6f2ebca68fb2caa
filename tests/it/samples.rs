//! What the default intervals treat as the sample, and what they say of it.

use rand::Rng;

use crate::support::*;

/// `judges` rate six other models on twelve items. The last is the best, but each judge has a favourite of its own.
fn panel(judges: usize) -> Desk {
    let (mut random, mut text) = (generator(5), "rater,target,item,score\n".to_owned());
    for at in 0..judges * 6 * 12 {
        let (judge, target, item) = (at / 72, at / 12 % 6, at % 12);
        let liking = 2.0 * f64::from(target == 5) + 4.0 * f64::from(target == judge);
        let score = 3.0 + liking + random.gen_range(-0.5..0.5);
        text += &format!("J{judge},M{target},{item},{score:.2}\n");
    }
    Desk::with("ratings.csv", text)
}

#[test]
fn with_one_or_two_judges_the_default_concerns_these_judges() {
    for judges in [1, 2] {
        let desk = panel(judges);
        let default = desk.analyze("ratings.csv --resamples 300", &[]);
        let over_items = desk.analyze("ratings.csv --resamples 300 --resample items", &[]);
        for key in ["peer_score.m5", "peer_difference.m4.m5", "rank.m5"] {
            assert_eq!(default.row(key)["unit"], "items");
            assert_eq!(default.interval(key), over_items.interval(key));
        }
        assert_has(&default.warnings, &["concern these judges only"]);
    }
}

#[test]
fn with_few_judges_a_leader_is_judged_for_these_judges_and_for_judges_in_general() {
    let desk = panel(4);
    desk.run("analyze ratings.csv --resamples 300 --out out", &[]);
    assert_has(
        &desk.read("out/report.md"),
        &[
            "**M5 has the highest peer score (these judges).**",
            "It is not clear that M5 has the highest peer score (judges in general).",
        ],
    );
    let over_items = desk.analyze("ratings.csv --resamples 300 --resample items", &[]);
    let default = desk.analyze("ratings.csv --resamples 300", &[]);
    assert_eq!(
        default.interval("peer_score_these_judges.m0"),
        over_items.interval("peer_score.m0")
    );
}

#[test]
fn labs_are_the_sample_only_where_they_rate_alike_and_no_method_is_asked_for() {
    let desk = Desk::new();
    let alike = project("tests/oracles/studies/labs");
    let default = desk.analyze("--resamples 200", &[&alike]);
    assert_eq!(default.row("peer_score.alder")["unit"], "labs");
    assert_has(
        &default.warnings,
        &["rate alike", "treat the 5 labs as the sample"],
    );
    let asked = desk.analyze("--resamples 200 --ci expanded", &[&alike]);
    assert_eq!(asked.row("peer_score.alder")["unit"], "models");
    let apart = desk.analyze("--resamples 200 --only leaderboard", &[&survey("tables")]);
    assert_eq!(apart.row("mean_ego")["method"], "expanded");
    assert!(!apart.warnings.contains("rate alike"));
}

#[test]
fn a_caution_follows_its_numbers_into_the_reports_section_and_a_rendered_draft() {
    const CAUTION: &str = "treat the 5 labs as the sample";
    let desk = Desk::new();
    desk.run(
        "analyze --resamples 200 --out out",
        &[&project("tests/oracles/studies/labs")],
    );
    let report = desk.read("out/report.md");
    let section = report
        .split("\n## ")
        .find(|section| section.starts_with("Leaderboard"));
    assert_has(section.unwrap(), &[CAUTION]);
    for (call, is_concerned) in [
        (r#"number("peer_score.alder")"#, true),
        (r#"table("leaderboard")"#, true),
        (r#"number("icc.icc2")"#, false),
    ] {
        desk.write("draft.md", format!("{{{{ {call} }}}}"));
        let warnings = desk.run("render draft.md --results out", &[]).stderr;
        assert_eq!(warnings.contains(CAUTION), is_concerned, "{call}");
    }
}

#[test]
fn a_correlation_within_groups_loses_a_degree_of_freedom_to_each() {
    // Round robins of 4, 5 and 7 models: 16 pairs, less three means and the slope.
    let (mut random, mut text) = (generator(3), "group,rater,target,score\n".to_owned());
    for size in [4, 5, 7] {
        for at in 0..size * size {
            text += &format!(
                "G{size},M{size}{},M{size}{},{}\n",
                at / size,
                at % size,
                random.gen_range(1..10)
            );
        }
    }
    let estimates = Desk::with("ratings.csv", text).analyze("ratings.csv --resamples 100", &[]);
    assert_eq!(number(estimates.row("ego_leniency_r"), "df"), 12.0);
}

fn lineup_rate(rows: &[Row], scenario: &str, measure: &str) -> f64 {
    let wanted = ["lineup_accuracy", scenario, measure];
    let found = rows
        .iter()
        .find(|row| ["statistic", "scenario", "measure"].map(|name| &*row[name]) == wanted);
    number(found.unwrap(), "rate")
}

#[test]
fn the_calibration_writes_its_rates_and_keeps_its_promise_for_line_ups() {
    let desk = Desk::new();
    desk.write("docs/.keep", "");
    desk.attempt("calibrate choices --studies 150 --sizes 21 --out docs", &[]);
    let rows = desk.csv("docs/calibration.csv");
    let rate = |scenario, measure| lineup_rate(&rows, scenario, measure);
    // Three standard errors of 150 studies either side of 95% and 5%.
    assert!(rate("one trial", "coverage") > 0.89);
    assert!(rate("null, one trial", "false_support") < 0.11);
    assert!(rate("eight trials", "power") > 0.5);
    assert_has(&desk.read("docs/calibration.svg"), &["lineup_accuracy"]);
}
