//! `--keep`, `--where`, `--by` and `compare`.

use std::collections::BTreeMap;

use crate::support::*;

pub fn regression(file: &str) -> String {
    project(&format!("tests/oracles/studies/regression/{file}"))
}

fn as_csv(rows: &[&Row]) -> String {
    let line =
        |cells: Vec<&String>| cells.into_iter().cloned().collect::<Vec<_>>().join(",") + "\n";
    let lines: String = rows
        .iter()
        .map(|row| line(row.values().collect()))
        .collect();
    line(rows[0].keys().collect()) + &lines
}

/// One condition's numbers, by what they measure.
fn numbers(estimates: &Estimates, condition: &str) -> BTreeMap<[String; 4], [String; 5]> {
    let own = estimates
        .rows
        .iter()
        .filter(|row| row["condition"] == condition);
    let names =
        |row: &Row| ["statistic", "subject", "detail", "axis"].map(|name| row[name].clone());
    let values = |row: &Row| {
        ["estimate", "conf_low", "conf_high", "p_value", "n"].map(|name| row[name].clone())
    };
    own.map(|row| (names(row), values(row))).collect()
}

#[test]
fn where_and_by_give_the_estimates_of_the_split_files() {
    const FLAGS: &str = "--resamples 200 --only leaderboard,effects,duels,reviews";
    let desk = Desk::new();
    let inputs = ["ratings.csv", "duels.csv", "models.csv"].map(regression);
    let inputs = inputs.each_ref().map(String::as_str);
    let by_task = desk.analyze(&format!("{FLAGS} --by task"), &inputs);
    for task in ["coding", "prose"] {
        for file in ["ratings.csv", "duels.csv"] {
            let rows = read_csv(regression(file));
            desk.write(
                file,
                as_csv(
                    &rows
                        .iter()
                        .filter(|row| row["task"] == task)
                        .collect::<Vec<_>>(),
                ),
            );
        }
        let split = numbers(
            &desk.analyze(&format!("{FLAGS} ratings.csv duels.csv"), &inputs[2..]),
            "",
        );
        assert!(split.len() > 150);
        assert_eq!(numbers(&by_task, task), split);
        let chosen = desk.analyze(
            &format!("{FLAGS} --where task={}", task.to_uppercase()),
            &inputs,
        );
        assert_eq!(numbers(&chosen, ""), split);
    }
}

const SMALL: &str = "rater,target,item,score,Task Type,tokens,checked\n\
    a,x,1,2,code,10,yes\na,x,2,4,prose,200,no\nb,x,1,6,code,30,yes\nb,x,10,9,None,NA,no\n";

#[test]
fn each_comparison_chooses_its_rows() {
    let desk = Desk::with("ratings.csv", SMALL);
    desk.write("models.csv", "model,lab,params,released,tags,price\na,A,8B,2024-05,open,1.5\nb,B,70B,2025-02-10,hosted,12\nx,A,,,,\n");
    for (clause, expected) in [
        ("task_type = code", 4.0),
        ("Task Type != 'code'", 6.5),
        ("task_type in prose, none", 6.5),
        ("task_type not in (code, prose)", 9.0),
        ("tokens < 200", 4.0),
        ("tokens>=200", 4.0),
        ("tokens != 10", 19.0 / 3.0),
        ("item > 2", 9.0),
        ("checked = no", 6.5),
        ("rater_params >= 70B", 7.5),
        ("rater_released < 2025", 3.0),
        ("rater_tags = open", 3.0),
        ("rater_price > 2", 7.5),
        ("same_lab = 1", 3.0),
    ] {
        let estimates = desk.analyze(
            "ratings.csv models.csv --average-over ratings --resamples 50 --where",
            &[clause],
        );
        assert_eq!(estimates.value("peer_score.x"), expected, "{clause}");
    }
}

#[test]
fn a_mistaken_question_is_refused_with_what_there_is() {
    let desk = Desk::with("ratings.csv", SMALL);
    for (flag, value, expected) in [
        ("--where", "task_type code", "is not COLUMN OP VALUE"),
        ("--where", "task_type != cod", "did you mean \"code\""),
        ("--where", "tokns > 3", "did you mean \"tokens\""),
        ("--where", "tokens > many", "compared with a number"),
        ("--where", "task_type > code", "has no order"),
        ("--where", "tokens > 1000", "no row meets"),
        ("--by", "lab", "no table has a column \"lab\""),
        ("--keep", "token", "did you mean \"tokens\""),
        ("--baseline", "code", "no condition is \"code\""),
    ] {
        assert_has(
            &desk.refusal("analyze ratings.csv --out out", &[flag, value]),
            &[expected],
        );
    }
}

#[test]
fn a_store_keeps_columns_with_their_types_and_says_which_it_lacks() {
    let desk = Desk::with("ratings.csv", SMALL);
    desk.run("import ratings.csv --keep tokens,checked --out store", &[]);
    desk.run("import store --scale 1:10 --out again", &[]);
    for store in ["store", "again"] {
        let rows = desk.parquet(&format!("{store}/ratings.parquet"));
        assert_eq!(column(&rows, "tokens"), ["10", "200", "30", ""]);
        assert_eq!(column(&rows, "checked"), ["true", "false", "true", "false"]);
    }
    assert_eq!(
        desk.analyze("again --where tokens<20", &[])
            .value("peer_score.x"),
        2.0
    );
    assert_has(
        &desk.refusal("analyze store --by task_type --out out", &[]),
        &["--keep task_type"],
    );
}

#[test]
fn a_kept_column_is_no_axis_and_a_stray_text_in_it_is_named() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,wit,tact,length\na,x,2,4,7\nb,x,6,8,9\nc,x,5,5,1O\n",
    );
    let estimates = desk.analyze("ratings.csv --keep length", &[]);
    assert_eq!(estimates.value("peer_score.x"), 5.0);
    assert_has(&estimates.warnings, &["kept as text, since \"1O\""]);
}

#[test]
fn a_rare_slip_among_kept_numbers_is_listed_with_its_line() {
    let rows: String = (0..20)
        .map(|item| format!("a,x,{item},5,{item}\n"))
        .collect();
    let desk = Desk::with(
        "ratings.csv",
        format!("rater,target,item,score,length\n{rows}a,x,20,5,#DIV/0!\n"),
    );
    assert_eq!(
        desk.analyze("ratings.csv --where length<5 --average-over ratings", &[])
            .value("peer_score.x"),
        5.0
    );
    let problems = desk.csv("out/problems.csv");
    assert_eq!(
        (column(&problems, "line"), column(&problems, "column")),
        (vec!["22"], vec!["length"])
    );
}

#[test]
fn a_recipe_splits_raw_replies_by_a_column_from_their_path_whose_items_start_again() {
    let desk = Desk::with(
        "study.toml",
        "by = 'heat'\nbaseline = 1\nwhere = 'rater != c'\n[[source]]\npath = '*.jsonl'\nfrom_path = '(?<heat>\\d)'\n",
    );
    for heat in [0, 1, 2] {
        let reply = |rater| {
            format!(
                r#"{{"model":"{rater}","probe":"rating","target":"x","item":1,"text":"Score: {}/10"}}"#,
                3 + 2 * heat
            )
        };
        desk.write(
            &format!("{heat}.jsonl"),
            ["a", "b", "c"].map(reply).join("\n"),
        );
    }
    let estimates = desk.analyze("study.toml", &[]);
    assert_eq!(
        (
            estimates.value("peer_score.x.2"),
            &*estimates.row("peer_score.x.2")["n"]
        ),
        (7.0, "2")
    );
    assert_eq!(estimates.value("peer_score_contrast.0_minus_1"), -2.0);
    assert!(
        estimates.has("peer_score_contrast.2_minus_1")
            && !estimates.has("peer_score_contrast.2_minus_0")
    );
}

fn variance_of_mean(values: &[f64]) -> f64 {
    let (centre, count) = (mean(values.iter().copied()), values.len() as f64);
    values
        .iter()
        .map(|value| (value - centre).powi(2))
        .sum::<f64>()
        / (count - 1.0)
        / count
}

#[test]
fn parts_that_share_no_item_are_contrasted_with_each_ones_items_as_a_sample() {
    let (code, prose) = ([3.0, 5.0, 4.0, 8.0], [6.0, 9.0, 7.0, 7.0, 10.0]);
    let mut text = "rater,target,item,task,score\n".to_owned();
    for (task, scores) in [("code", &code[..]), ("prose", &prose)] {
        for (item, score) in scores.iter().enumerate() {
            text += &format!("judge,x,{task}{item},{task},{score}\n");
        }
    }
    let desk = Desk::with("ratings.csv", text);
    let estimates = desk.analyze("ratings.csv --by task --ci t", &[]);
    let row = estimates.row("peer_score_contrast.x.prose_minus_code");
    // Welch's standard error.
    assert_near(number(row, "estimate"), 2.8, 1e-12);
    assert_near(
        number(row, "std_error"),
        (variance_of_mean(&code) + variance_of_mean(&prose)).sqrt(),
        1e-12,
    );
}

fn compared(desk: &Desk, keys: &str) -> Row {
    desk.write(
        "row.csv",
        desk.run(&format!("compare out {keys} --format csv"), &[])
            .stdout,
    );
    desk.csv("row.csv").remove(0)
}

#[test]
fn compare_pairs_two_judges_over_their_items_and_check_agrees() {
    // Ash is right wherever Birch is, and on six more of forty items. Their own intervals overlap.
    let mut text = "judge,item,correct,n_options\n".to_owned();
    for item in 0..40 {
        text += &format!("Ash,{item},{},2\nBirch,{item},{},2\n", item < 26, item < 20);
    }
    let desk = Desk::with("lineups.csv", text);
    let estimates = desk.analyze("lineups.csv --resamples 500", &[]);
    assert!(
        estimates.interval("lineup_accuracy.ash")[0]
            < estimates.interval("lineup_accuracy.birch")[1]
    );
    let row = compared(&desk, "lineup_accuracy.ash lineup_accuracy.birch");
    let gains: Vec<f64> = (0..40)
        .map(|item| f64::from((20..26).contains(&item)))
        .collect();
    assert_near(number(&row, "estimate"), 0.15, 1e-12);
    assert_near(
        number(&row, "std_error"),
        variance_of_mean(&gains).sqrt(),
        1e-12,
    );
    assert_eq!((&*row["unit"], number(&row, "df")), ("items", 39.0));
    desk.write(
        "claims.toml",
        "[[claim]]\nkey = 'lineup_accuracy.ash'\nabove = 'lineup_accuracy.birch'\n",
    );
    assert_has(
        &desk
            .run("check claims.toml --results out --format csv", &[])
            .stdout,
        &["holds", "paired difference is 15.0 points"],
    );
    desk.run(
        "robust lineups.csv --claims claims.toml --resamples 200 --out graded",
        &[],
    );
}

#[test]
fn compare_gives_the_pair_of_peer_scores_either_way_round_and_says_why_others_cannot_be_paired() {
    let desk = Desk::new();
    let estimates = desk.analyze(
        "--resamples 100 --only leaderboard,effects,lineup",
        &[&project("tests/oracles/studies/survey")],
    );
    let [low, high] = estimates.interval("peer_difference.alder.birch");
    let row = compared(&desk, "peer_score.birch peer_score.alder");
    assert_eq!(
        [number(&row, "conf_low"), number(&row, "conf_high")],
        [-high, -low]
    );
    let egos = compared(&desk, "ego.birch ego.alder");
    assert_near(
        number(&egos, "estimate"),
        estimates.value("ego.birch") - estimates.value("ego.alder"),
        1e-12,
    );
    assert!(number(&egos, "std_error") > 0.0);
    for (keys, why) in [
        ("mean_ego lineup_accuracy", "different units"),
        ("rank.alder rank.birch", "a rank has no standard error"),
        (
            "self_score.alder self_score.birch",
            "neither has an interval",
        ),
    ] {
        assert_has(
            &desk.refusal(&format!("compare out {keys}"), &[]),
            &["cannot be paired", why],
        );
    }
    std::fs::remove_dir_all(desk.path("out/rows")).unwrap();
    assert_has(
        &desk.refusal("compare out ego.birch ego.alder", &[]),
        &["do not hold their rows"],
    );
}

#[test]
fn the_rows_in_results_hold_no_models_words() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score,verdict\na,b,3,A secret.\nb,a,4,Another.\n",
    );
    desk.analyze("ratings.csv", &[]);
    let rows = desk.parquet("out/rows/ratings.parquet");
    assert_eq!(
        (column(&rows, "score"), column(&rows, "verdict")),
        (vec!["3.0", "4.0"], vec!["", ""])
    );
}
