//! Agreement with numpy, scipy, TripleR, psych and krippendorff.

use crate::support::*;

fn is_the_estimate(row: &Row, wanted: &Row) -> bool {
    ["statistic", "subject", "detail"]
        .iter()
        .all(|name| row[*name] == wanted[*name])
        && row["axis"].is_empty()
}

fn assert_matches_expected(estimates: &Estimates) {
    let expected = read_csv(survey("expected.csv"));
    assert!(expected.len() > 180);
    for wanted in expected {
        let got = estimates
            .rows
            .iter()
            .find(|row| is_the_estimate(row, &wanted))
            .unwrap_or_else(|| panic!("no {wanted:?}"));
        for name in ["estimate", "conf_low", "conf_high", "p_value"]
            .into_iter()
            .filter(|name| !wanted[*name].is_empty())
        {
            assert!(
                (number(got, name) - number(&wanted, name)).abs() < 1e-9,
                "{name} of {got:?} should be {}",
                wanted[name]
            );
        }
    }
}

#[test]
fn the_surveys_tables_give_the_expected_estimates() {
    assert_matches_expected(&Desk::new().analyze("--ci t --resamples 200", &[&survey("tables")]));
}

#[test]
fn the_surveys_raw_replies_give_the_same_through_a_store() {
    let desk = Desk::new();
    desk.run(
        "import --out store",
        &[&survey("replies.jsonl"), &survey("tables/models.csv")],
    );
    assert_matches_expected(&desk.analyze("store --ci t --resamples 200", &[]));
    assert_eq!(desk.csv("out/problems.csv"), []);

    let original = std::fs::read_to_string(survey("replies.jsonl")).unwrap();
    assert_eq!(
        column(&desk.parquet("store/responses.parquet"), "record"),
        original.lines().collect::<Vec<_>>()
    );
    let ratings = desk.parquet("store/ratings.parquet");
    assert_eq!(
        (
            ratings.len(),
            &*ratings[0]["source_file"],
            &*ratings[0]["source_line"]
        ),
        (1323, "replies.jsonl", "1")
    );
}

const COMPONENTS: [(&str, usize); 5] = [
    ("rater_variance", 0),
    ("target_variance", 1),
    ("dyad_variance", 2),
    ("rater_target_covariance", 4),
    ("dyad_covariance", 5),
];

fn assert_matches_tripler(file: &str, trait_name: &str, flags: &str, tolerance: f64) -> Estimates {
    let data = shared(&format!("data/tripler/{file}.tab"));
    let reference = shared(&format!("reference/tripler_{file}_{trait_name}.json"));
    let estimates = Desk::new().analyze(&format!("--only effects --ci t --resamples 50 --map rater=perceiver.id --map target=target.id --map score={trait_name} {flags}"), &[&data]);
    let reference = read_json(&reference);
    for (statistic, index) in COMPONENTS {
        assert_near(
            estimates.value(statistic),
            reference["components"][index]["estimate"].as_f64().unwrap(),
            tolerance,
        );
    }
    let effects = reference["effects"].as_array().unwrap();
    for (statistic, suffix) in [("leniency", "a"), ("target_effect", "p")] {
        let errors = effects.iter().map(|person| {
            (estimates.value(&format!("{statistic}.{}", person["id"].as_str().unwrap()))
                - person[format!("{trait_name}.{suffix}")].as_f64().unwrap())
            .abs()
        });
        let error = if tolerance < 1e-6 {
            errors.fold(0.0, f64::max)
        } else {
            mean(errors)
        };
        assert!(error < tolerance, "{statistic} is off by {error}");
    }
    estimates
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn one_round_robin_gives_triplers_components_and_effects() {
    assert_matches_tripler("likingLong", "liking_a", "", 1e-9);
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn several_round_robins_give_triplers_components_and_effects() {
    assert_matches_tripler("multiLikingLong", "liking_a", "--map group=group.id", 1e-9);
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn missing_cells_give_nearly_what_tripler_gets_by_imputing() {
    let estimates = assert_matches_tripler("multiGroup", "ex", "--map group=group.id", 0.1);
    // Imputing shrinks the dyad variance. The residual variance of numpy's least squares, pooled, is this.
    assert_near(estimates.value("dyad_variance"), 1.2677, 0.001);
}

/// `table[a][b]` as ratings, with the raters along the first or the second index.
fn as_ratings(table: &serde_json::Value, raters_first: bool) -> Desk {
    let mut csv = "rater,target,score\n".to_owned();
    for (a, row) in table.as_array().unwrap().iter().enumerate() {
        for (b, score) in row
            .as_array()
            .unwrap()
            .iter()
            .enumerate()
            .filter(|(_, score)| !score.is_null())
        {
            let (rater, target) = if raters_first { (a, b) } else { (b, a) };
            csv += &format!("r{rater},t{target},{score}\n");
        }
    }
    Desk::with("ratings.csv", csv)
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn intraclass_correlations_match_psych() {
    let reference = read_json(&shared("reference/icc_shrout_fleiss.json"));
    let estimates =
        as_ratings(&reference["data_targets_by_judges"], false).analyze("ratings.csv", &[]);
    for expected in reference["results"].as_array().unwrap() {
        let got = estimates.row(&format!(
            "icc.{}",
            expected["type"].as_str().unwrap().to_lowercase()
        ));
        for (ours, theirs) in [
            ("estimate", "ICC"),
            ("conf_low", "lower bound"),
            ("conf_high", "upper bound"),
            ("p_value", "p"),
        ] {
            assert_near(number(got, ours), expected[theirs].as_f64().unwrap(), 1e-9);
        }
    }
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn alphas_match_the_krippendorff_package() {
    let reference = read_json(&shared("reference/krippendorff.json"));
    for example in reference.as_object().unwrap().values() {
        let estimates =
            as_ratings(&example["data_coders_by_units"], true).analyze("ratings.csv", &[]);
        for (metric, suffix) in [
            ("interval", ""),
            ("ordinal", ".ordinal"),
            ("nominal", ".nominal"),
            ("ratio", ".ratio"),
        ] {
            assert_near(
                estimates.value(&format!("krippendorff_alpha{suffix}")),
                example["alpha"][metric].as_f64().unwrap(),
                1e-9,
            );
        }
    }
}
