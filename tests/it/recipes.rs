use crate::support::*;

const RECIPE: &str = r#"
title = "Nested"
scale = "1:10"
average-over = "ratings"
download = "ask the authors"

[[source]]
path = "runs/*.json"
table = "ratings"
from_path = 'runs/(?<rater>\w+)\.json'
set = { condition = "blind" }
map = { target = "who" }
jq = '.votes[] | if .error then {skip: .error} else {who, score: .marks.overall} end'
"#;

fn with_data(recipe: &str) -> Desk {
    let desk = Desk::with("recipes/study.toml", recipe);
    desk.write(
        "download/runs/ash.json",
        r#"{"votes": [{"who": "elm", "marks": {"overall": 4}}, {"error": "timed out"}]}"#,
    );
    desk.write(
        "download/runs/oak.json",
        r#"{"votes": [{"who": "elm", "marks": {"overall": 7}}]}"#,
    );
    desk
}

#[test]
fn a_recipe_reads_nested_files_and_takes_values_from_their_paths() {
    let desk = with_data(RECIPE);
    desk.run("import recipes/study.toml --data download --out store", &[]);
    let ratings = desk.parquet("store/ratings.parquet");
    assert_eq!(
        ["rater", "source_file", "source_record"].map(|name| &*ratings[0][name]),
        ["ash", "runs/ash.json", "1"]
    );
    assert_has(
        &desk.read("store/problems.csv"),
        &["runs/ash.json,1,skip,,timed out,left_out,2"],
    );
    assert_eq!(
        desk.analyze("store", &[]).value("peer_score.elm.blind"),
        5.5
    );
}

#[test]
fn a_recipes_settings_reach_the_analysis_through_the_store_unless_a_flag_overrides_them() {
    let desk = with_data(RECIPE);
    desk.run("import recipes --data download --out store", &[]);
    for (flags, expected) in [("", "ratings"), ("--average-over raters", "raters")] {
        desk.analyze(&format!("store {flags}"), &[]);
        assert_has(
            &desk.read("out/run.json"),
            &[&format!("\"average_over\": \"{expected}\"")],
        );
    }
}

#[test]
fn a_faulty_recipe_says_where_and_what_to_do() {
    let faults = [
        (
            "scale =",
            "scael =",
            ["study.toml, line 3", "did you mean \"scale\""],
        ),
        ("table =", "tabel =", ["line 9", "did you mean \"table\""]),
        ("\"ratings\"\ndown", "\"rows\"\ndown", ["line 4", "rows"]),
        (
            ".votes[] |",
            ".votes[ |",
            ["jq filter is not valid", "expected"],
        ),
        (
            ".votes[] |",
            "env.HOME |",
            ["jq filter is not valid", "env is not defined"],
        ),
        (
            ".marks.overall",
            ".who.overall",
            ["jq filter failed", "runs/ash.json"],
        ),
        ("runs/*", "rnus/*", ["--data DIR", "ask the authors"]),
    ];
    for (right, wrong, parts) in faults {
        assert_has(
            &with_data(&RECIPE.replace(right, wrong))
                .refusal("import recipes/study.toml --data download --out store", &[]),
            &parts,
        );
    }
}
