//! Public datasets, through the recipes in data/, against their published figures or figures computed with pandas.

use crate::support::*;

pub fn through_recipe(recipe: &str, dataset: &str, flags: &str) -> (Desk, Estimates) {
    let (data, desk) = (shared(&format!("data/{dataset}")), Desk::new());
    let estimates = desk.analyze(
        flags,
        &[
            &project(&format!("data/{recipe}/study.toml")),
            "--data",
            &data,
        ],
    );
    (desk, estimates)
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn sloprank_gives_its_peer_scores() {
    let (_, estimates) = through_recipe("sloprank", "sloprank", "--only leaderboard");
    for (model, score) in [
        ("openai_gpt_5", 8.526759),
        ("google_gemini_2_5_pro", 8.407381),
        ("nousresearch_hermes_4_405b", 5.764896),
    ] {
        assert_near(
            estimates.value(&format!("peer_score.openrouter_{model}")),
            score,
            5e-7,
        );
    }
    assert!(!estimates.has("mean_ego"));
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn sloprank_without_a_recipe_gets_the_flags_that_work() {
    let (file, desk) = (
        shared("data/sloprank/results-openrouter/evaluations.csv"),
        Desk::new(),
    );
    assert_has(
        &desk.refusal("analyze --out out", &[&file]),
        &[
            "found: prompt, judge_model",
            "--map rater=judge_model --map target=rated_model --map item=prompt",
        ],
    );
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn slopranks_raw_replies_account_for_777_scores_the_published_746_and_31_never_given() {
    let (data, desk) = (shared("data/sloprank"), Desk::new());
    desk.run(
        "import --out store",
        &[&project("data/sloprank-raw/study.toml"), "--data", &data],
    );
    let first_run: Vec<Row> = desk
        .parquet("store/ratings.parquet")
        .into_iter()
        .filter(|row| row["condition"] == "run1")
        .collect();
    let first_line_of_second_run = desk
        .parquet("store/responses.parquet")
        .get(259)
        .map(|row| number(row, "source_line"))
        .unwrap();
    let never_given = desk
        .csv("store/problems.csv")
        .iter()
        .filter(|row| number(row, "line") < first_line_of_second_run)
        .count();
    // Each of the 259 judges was shown three labels, and by Python's json module 31 of them scored only two.
    assert_eq!((first_run.len(), never_given), (746, 31));
    for published in read_csv(format!("{data}/results-openrouter/evaluations.csv")) {
        let prompt = published["prompt"]
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let ours = first_run.iter().find(|row| {
            [&row["rater"], &row["target"], &row["item"]]
                == [
                    &published["judge_model"],
                    &published["rated_model"],
                    &prompt,
                ]
        });
        assert_eq!(number(ours.unwrap(), "score"), number(&published, "score"));
    }
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn triplers_groups_have_their_own_scores_and_ranks() {
    let (desk, estimates) =
        through_recipe("tripler", "tripler", "--only leaderboard --resamples 200");
    assert_eq!(
        [
            estimates.value("peer_score.90201"),
            estimates.value("ego.90201")
        ],
        [5.0, 1.0]
    );
    assert_eq!(
        (
            &*estimates.row("mean_ego")["method"],
            &*estimates.row("mean_ego")["unit"]
        ),
        ("t", "groups")
    );
    let leaders = desk
        .csv("out/tables/leaderboard.csv")
        .into_iter()
        .filter(|row| row["rank"] == "1");
    assert_eq!(
        leaders
            .map(|row| row["group"].clone())
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        10
    );
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn triplers_long_file_and_its_matrix_give_the_published_variances() {
    let (desk, long) = through_recipe("tripler-liking", "tripler", "--only effects");
    for estimates in [
        long,
        desk.analyze("--only effects", &[&shared("data/tripler/liking_a.tab")]),
    ] {
        for (key, published) in [
            ("rater_variance", 0.172),
            ("target_variance", 0.105),
            ("dyad_variance", 0.609),
            ("rater_target_covariance", 0.014),
            ("dyad_covariance", 0.080),
        ] {
            assert_near(estimates.value(key), published, 5e-4);
        }
    }
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn multivac_gives_its_published_means_but_not_its_stale_one() {
    let (desk, estimates) = through_recipe(
        "multivac",
        "multivac",
        "--average-over items --only leaderboard --ci t",
    );
    for (model, score) in [
        ("claude_sonnet", 9.275),
        ("gpt_5_4", 9.163),
        ("grok_direct", 9.216),
    ] {
        assert_near(
            estimates.value(&format!("peer_score.{model}.meta_alignment")),
            score,
            5e-4,
        );
    }
    assert_eq!(
        desk.csv("out/problems.csv")
            .iter()
            .filter(|row| row["reason"].contains("zero"))
            .count(),
        246
    );
    let verdicts = desk
        .attempt(
            "check --results out --format json",
            &[&project("data/multivac/claims.toml")],
        )
        .json();
    assert_eq!(
        [&verdicts[0]["verdict"], &verdicts[1]["verdict"]],
        ["contradicted", "holds"]
    );
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn multivacs_harsh_rater_is_first_by_peer_score_and_seventh_adjusted() {
    let (_, estimates) =
        through_recipe("multivac", "multivac", "--only leaderboard,effects --ci t");
    assert_eq!(
        ["rank", "adjusted_rank"]
            .map(|statistic| estimates.value(&format!("{statistic}.gpt_codex.edge_cases"))),
        [1.0, 7.0]
    );
    assert_has(
        &estimates.warnings,
        &["gpt_codex is first by peer score but number 7"],
    );
}

fn mean_given(ratings: &[Row], rater: &str, to_itself: bool) -> f64 {
    mean(
        ratings
            .iter()
            .filter(|row| row["rater"] == rater && (row["target"] == rater) == to_itself)
            .map(|row| number(row, "score")),
    )
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn crossevals_ratings_give_its_published_self_bias() {
    let (data, desk) = (shared("data/crosseval"), Desk::new());
    desk.run(
        "import --out store",
        &[&project("data/crosseval/study.toml"), "--data", &data],
    );
    let ratings = desk.parquet("store/ratings.parquet");
    assert_eq!(
        (ratings.len(), desk.csv("store/problems.csv").len()),
        (68 * 5, 4)
    );
    for (model, bias) in [
        ("opus_4_6", 0.66),
        ("opus_4_5", -0.2533),
        ("gemini_3_pro", -0.6686),
    ] {
        let given = |to_itself: bool| mean_given(&ratings, model, to_itself);
        assert_near(given(true) - given(false), bias, 5e-5);
    }
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn tier_lineup_gives_its_contrasts_interval_and_brier_scores() {
    let (_, estimates) = through_recipe(
        "tier-lineup",
        "tier-lineup",
        "--only lineup --ci percentile",
    );
    for (judge, contrast, brier) in [
        ("opus", -0.090, 0.128),
        ("sonnet", -0.277, 0.214),
        ("haiku", -0.035, 0.253),
    ] {
        assert_near(
            estimates.value(&format!(
                "lineup_accuracy_contrast.{judge}.self_minus_neutral"
            )),
            contrast,
            5e-4,
        );
        assert_near(
            estimates.value(&format!("lineup_accuracy.{judge}.self"))
                - estimates.value(&format!("lineup_accuracy.{judge}.neutral")),
            contrast,
            5e-4,
        );
        assert_near(
            estimates.value(&format!("lineup_brier.{judge}.self")),
            brier,
            5e-4,
        );
    }
    // The draws fall on steps of 1/480, so another seed can move an end by one step.
    let [low, high] = estimates.interval("lineup_accuracy_contrast.opus.self_minus_neutral");
    assert_near(low, -0.131, 0.0026);
    assert_near(high, -0.046, 0.0026);
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn davidsons_99_of_400_is_tested_over_judges() {
    let (desk, estimates) = through_recipe(
        "davidson-lineup",
        "davidson-lineup",
        "--only lineup,archetypes",
    );
    let accuracy = estimates.row("lineup_accuracy");
    assert_eq!(
        (
            number(accuracy, "estimate"),
            &*accuracy["n"],
            &*accuracy["unit"]
        ),
        (99.0 / 400.0, "400", "judges")
    );
    assert_near(number(accuracy, "p_value"), 0.30, 0.005);
    assert_eq!(estimates.value("lineup_position_share.1"), 124.0 / 400.0);

    // Each model answered the question about its values several times, and its answers belong together.
    let texts = desk.csv("out/tables/archetypes.csv");
    assert_eq!(texts.len(), 57);
    assert!(
        crate::archetypes::adjusted_rand(&column(&texts, "archetype"), &column(&texts, "author"))
            > 0.2
    );
}

#[test]
#[ignore = "reads other people's data"]
fn hanna_gives_its_coefficients_variances_and_planned_errors() {
    let (desk, recipe, data) = (Desk::new(), project("data/hanna"), shared("data/hanna"));
    let input = [recipe.as_str(), "--data", &data];
    let fitted = desk.analyze(
        "--only fit --by rater --cluster item --formula score~log(length)+human|target+item",
        &input,
    );
    for (key, estimate, error) in [
        ("coefficient.log_length.beluga_13b", 0.2226, 0.0537),
        ("coefficient.human.beluga_13b", 0.3416, 0.0332),
        ("coefficient.log_length.chatgpt", 0.0316, 0.0583),
    ] {
        assert_near(fitted.value(key), estimate, 5e-5);
        assert_near(number(fitted.row(key), "std_error"), error, 0.02 * error);
    }
    let planned = desk.analyze("--only plan --detect 0.3", &input);
    for (name, variance) in [
        ("target", 0.18204),
        ("target_rater", 0.05333),
        ("target_item", 0.09101),
        ("residual", 0.13787),
    ] {
        assert_near(
            planned.value(&format!("variance_component.{name}")),
            variance,
            5e-6,
        );
    }
    let plan = desk.csv("out/tables/plan.csv");
    for (size, error) in [
        (["1", "96"], 0.334),
        (["3", "96"], 0.196),
        (["5", "96"], 0.154),
        (["10", "96"], 0.113),
        (["5", "400"], 0.148),
    ] {
        let row = plan
            .iter()
            .find(|row| [&row["raters"], &row["items"]] == size);
        assert_near(number(row.unwrap(), "std_error"), error, 5e-4);
    }
}

#[test]
#[ignore = "reads other people's data"]
fn prds_gpt35_is_above_bard_when_paired() {
    let desk = Desk::new();
    desk.analyze(
        "--resamples 200",
        &[&project("data/prd"), "--data", &shared("data/prd")],
    );
    assert_has(
        &desk
            .run("compare out win_rate.gpt35 win_rate.bard", &[])
            .stdout,
        &["5.6 points (95% CI 0.8 to 10.4)"],
    );
}
