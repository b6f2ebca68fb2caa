use crate::datasets::through_recipe;
use crate::support::*;

fn score_with_one_admirer(noise: &[Vec<f64>], rater: usize, target: usize) -> f64 {
    match (rater, target) {
        (7, 0) => 10.0,
        (7, 1) => 3.0,
        (_, 0) => 7.0,
        (_, 1) => 7.5,
        _ => 3.0 + noise[rater][target] / 4.0,
    }
}

/// All raters put m1 a little above m0, except m7, which adores m0.
fn decided_by_one_rater() -> Desk {
    let noise = noisy_scores(10, 1);
    Desk::with(
        "ratings.csv",
        grid(10, |rater, target| {
            (rater != target).then(|| score_with_one_admirer(&noise, rater, target))
        }),
    )
}

#[test]
fn the_rater_that_alone_decides_the_winner_is_named() {
    let desk = decided_by_one_rater();
    let printed = desk.run("robust ratings.csv --out out", &[]).stdout;
    assert_has(
        &printed,
        &[
            "m0 has the highest peer score",
            "Without m7, it is contradicted, and first place goes to m1",
        ],
    );
    // Without its only rival, m0 is clearly first, which changes the verdict too.
    assert_eq!(
        desk.csv("out/tables/robustness.csv")[0]["flipped_without"],
        "m7|m1"
    );

    let influence = desk.csv("out/tables/influence.csv");
    let without = influence
        .iter()
        .find(|row| row["left_out"] == "m7" && row["key"] == "peer_score.m0")
        .unwrap();
    assert_eq!(number(without, "estimate"), 7.0);
    assert!(desk.path("out/figures/specification_curve_1.png").exists());
}

fn is_the_chosen_specification(row: &&Row) -> bool {
    [
        "key",
        "normalize",
        "ci",
        "resample",
        "self_source",
        "recognized_only",
    ]
    .map(|name| &*row[name])
        == [
            "mean_ego",
            "zscore",
            "percentile",
            "raters",
            "probes",
            "true",
        ]
}

#[test]
fn a_specification_is_what_analyze_gives_with_those_flags() {
    let desk = Desk::with(
        "claims.toml",
        "[[claim]]\nkey = 'mean_ego'\nabove = 0\n[[claim]]\nkey = 'peer_score.aster_4o'\nsays = '6.07'\n",
    );
    desk.run(
        "robust --out robust --claims claims.toml --no-report --resamples 100",
        &[&survey("tables")],
    );
    let specifications = desk.csv("robust/tables/specifications.csv");
    let direct = desk.analyze("--only leaderboard --resamples 100 --normalize zscore --ci percentile --resample raters --self-source probes --recognized-only", &[&survey("tables")]);
    let chosen = specifications
        .iter()
        .find(is_the_chosen_specification)
        .unwrap();
    assert_eq!(
        [number(chosen, "conf_low"), number(chosen, "conf_high")],
        direct.interval("mean_ego")
    );

    assert!(
        specifications
            .iter()
            .filter(|row| row["claim"] == "2")
            .all(|row| row["normalize"] == "none")
    );
    assert!(column(&desk.csv("robust/tables/influence.csv"), "left_out").contains(&"Boreal"));
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn multivac_gets_a_verdict_on_who_is_first_in_each_pool() {
    let (desk, _) = through_recipe("multivac", "multivac", "--only leaderboard --ci t");
    let printed = desk
        .run(
            "robust --out robust --only leaderboard --no-report --resamples 100",
            &[
                &project("data/multivac/study.toml"),
                "--data",
                &shared("data/multivac"),
            ],
        )
        .stdout;
    assert_has(
        &printed,
        &[
            "edge_cases, gpt_codex has the highest peer score: unsupported",
            "--normalize two-way",
            "first place goes to",
        ],
    );
}

fn change_of<'a>(changes: &'a serde_json::Value, key: &str) -> &'a serde_json::Value {
    changes["estimates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["key"] == key)
        .unwrap()
}

#[test]
fn diff_shows_the_settings_and_what_moved() {
    let desk = decided_by_one_rater();
    desk.run(
        "analyze ratings.csv --out all --no-report --only leaderboard",
        &[],
    );
    desk.run(
        "analyze ratings.csv --out fewer --no-report --only leaderboard --exclude m7",
        &[],
    );
    let changes = desk.run("diff all fewer --format json", &[]).json();
    assert_eq!(
        changes["settings"],
        serde_json::json!([{"setting": "exclude", "before": "[]", "after": "[\"m7\"]"}])
    );
    assert_near(
        change_of(&changes, "peer_score.m0")["change"]
            .as_f64()
            .unwrap(),
        -3.0 / 9.0,
        1e-12,
    );
    assert_eq!(change_of(&changes, "peer_score.m7")["moved"], "removed");
    assert_has(
        &desk.run("diff all all", &[]).stdout,
        &["No estimate moved"],
    );
}
