//! The simulated studies in tests/oracles, against the values that Python and R give for them.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

/// The expected values are written to twelve digits.
const RELATIVE_TOLERANCE: f64 = 1e-9;
const ABSOLUTE_TOLERANCE: f64 = 1e-12;
/// A value from random draws strays further than this once in about 15,000 comparisons.
const MONTE_CARLO_ERRORS: f64 = 4.0;

fn expected_values() -> Vec<Row> {
    ["python", "r"]
        .iter()
        .flat_map(|language| read_csv(project(&format!("tests/oracles/expected_{language}.csv"))))
        .collect()
}

fn tolerance(expected: &Row) -> f64 {
    if expected["monte_carlo_error"].is_empty() {
        ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * number(expected, "value").abs()
    } else {
        MONTE_CARLO_ERRORS * number(expected, "monte_carlo_error")
    }
}

fn disagreement(estimates: &Estimates, expected: &Row) -> Option<String> {
    let [key, column, value, flags] =
        ["key", "column", "value", "flags"].map(|name| &expected[name]);
    if !estimates.has(key) {
        return Some(format!("{key} is missing under {flags}"));
    }
    let got = &estimates.row(key)[column];
    let gap = got.parse().unwrap_or(f64::NAN) - number(expected, "value");
    if gap.abs() <= tolerance(expected) {
        return None;
    }
    Some(format!(
        "{column} of {key} is {got:?} under {flags}, and should be {value}"
    ))
}

#[track_caller]
fn assert_matches_its_oracles(study: &str) {
    let mut runs: BTreeMap<String, Vec<Row>> = BTreeMap::new();
    for row in expected_values() {
        if row["study"] == study {
            runs.entry(row["flags"].clone()).or_default().push(row);
        }
    }
    assert!(!runs.is_empty(), "nothing is expected of {study}");
    let folder = project(&format!("tests/oracles/studies/{study}"));
    let mut faults = Vec::new();
    for (flags, expected) in runs {
        let estimates = Desk::new().analyze(&format!("--strict {flags}"), &[&folder]);
        faults.extend(
            expected
                .iter()
                .filter_map(|row| disagreement(&estimates, row)),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_whole_survey_with_costumes_matches_its_oracles() {
    assert_matches_its_oracles("survey");
}

#[test]
fn a_round_robin_with_missing_cells_matches_its_oracles() {
    assert_matches_its_oracles("sparse");
}

#[test]
fn a_panel_of_raters_that_are_not_rated_matches_its_oracles() {
    assert_matches_its_oracles("panel");
}

#[test]
fn variances_pooled_over_groups_match_their_oracles() {
    assert_matches_its_oracles("groups");
}

#[test]
fn scores_from_labs_that_rate_alike_match_their_oracles() {
    assert_matches_its_oracles("labs");
}

#[test]
fn regressions_match_pyfixest_and_statsmodels() {
    assert_matches_its_oracles("regression");
}

#[test]
fn a_pilots_variance_components_match_lme4() {
    assert_matches_its_oracles("pilot");
}

#[test]
fn contrasts_between_conditions_match_their_oracles() {
    assert_matches_its_oracles("conditions");
}

#[test]
fn scores_on_uneven_items_match_their_oracles() {
    assert_matches_its_oracles("items");
}

#[test]
fn duels_match_their_oracles() {
    assert_matches_its_oracles("duels");
}

#[test]
fn attributions_match_their_oracles() {
    assert_matches_its_oracles("attributed");
}

#[test]
fn effects_of_shown_names_match_their_oracles() {
    assert_matches_its_oracles("named");
}

#[test]
fn ratings_against_a_reference_match_their_oracles() {
    assert_matches_its_oracles("checked");
}

#[test]
fn duels_against_gold_verdicts_match_their_oracles() {
    assert_matches_its_oracles("gilded");
}

#[test]
fn rankings_with_ties_and_gaps_match_their_oracles() {
    assert_matches_its_oracles("ranked");
}

#[test]
fn probabilities_as_verdicts_match_their_oracles() {
    assert_matches_its_oracles("soft");
}

#[test]
fn archetypes_and_twins_match_their_oracles() {
    assert_matches_its_oracles("archetypes");
}

#[test]
fn measures_of_style_match_their_oracles() {
    assert_matches_its_oracles("signatures");
}

#[test]
fn dialogues_match_their_oracles() {
    assert_matches_its_oracles("dialogues");
}

/// The text of every test that runs by default.
fn tests_that_run() -> String {
    let mut text = String::new();
    for path in glob::glob(&project("tests/it/*.rs")).unwrap() {
        let source = std::fs::read_to_string(path.unwrap()).unwrap();
        for test in source.split("#[test]\n").skip(1) {
            if !test.starts_with("#[ignore") {
                text += test.split("\n}\n").next().unwrap();
            }
        }
    }
    text
}

fn names_a_key_of(tests: &str, statistic: &str) -> bool {
    tests.contains(&format!("\"{statistic}\"")) || tests.contains(&format!("\"{statistic}."))
}

#[test]
fn every_statistic_of_the_demo_has_an_expected_value_or_a_test_that_names_it() {
    let desk = Desk::new();
    desk.run("demo --no-report --ci t --resamples 20", &[]);
    let (estimates, expected) = (desk.csv("results/estimates.csv"), expected_values());
    let mut unchecked: BTreeSet<&str> = column(&estimates, "statistic").into_iter().collect();
    assert!(unchecked.len() > 100);
    for key in column(&expected, "key") {
        unchecked.remove(key.split('.').next().unwrap());
    }
    let tests = tests_that_run();
    unchecked.retain(|statistic| !names_a_key_of(&tests, statistic));
    assert!(unchecked.is_empty(), "no test checks {unchecked:?}");
}
