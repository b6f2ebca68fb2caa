//! Files that are streamed, and shapes of study at and past the stated limits.

use std::sync::Arc;

use arrow::array::{ArrayRef, DictionaryArray, Int32Array, RecordBatch, StringArray};

use crate::support::*;

const MODELS: usize = 20;
const ITEMS: usize = 1400;
const LAST_LINE: usize = 1 + MODELS * MODELS * ITEMS;

/// Too many ratings to hold, in a file too large to hold. The peer score of model n is 1 + n % 9.
fn many_ratings(further: &str) -> Desk {
    let mut text = "rater,target,item,axis,score\r\n".to_owned();
    for row in 0..MODELS * MODELS * ITEMS {
        let (rater, target, item) = (row / ITEMS / MODELS, row / ITEMS % MODELS, row % ITEMS);
        text += &format!("m{rater},m{target},{item},wit,{}\r\n", 1 + target % 9);
    }
    Desk::with("ratings.csv", text + further)
}

#[test]
fn a_streamed_file_keeps_its_lines_its_problems_and_its_warnings() {
    let desk =
        many_ratings("\r\nm1,m2,late,wit,N/A\r\nm3,m3,late,wit,850\r\nM1,m1,late,wit,2\r\nm4,m5");
    let warnings = desk.run("import ratings.csv --out store", &[]).stderr;
    assert_has(
        &warnings,
        &["850", &format!("line {}", LAST_LINE + 3), "\"M1\""],
    );
    let problems = desk.csv("store/problems.csv");
    assert_eq!(column(&problems, "code"), ["no_score", "row_cut_off"]);
    assert_eq!(
        column(&problems, "line"),
        [2, 5].map(|more| (LAST_LINE + more).to_string())
    );
    let estimates = desk.analyze("store --only leaderboard --resample models --ci t", &[]);
    assert_eq!(
        ["m10", "m7", "m19"].map(|model| estimates.value(&format!("peer_score.{model}"))),
        [2.0, 8.0, 2.0]
    );
    assert_eq!(
        read_json(&desk.path("out/run.json").to_string_lossy())["rows"]["ratings"],
        LAST_LINE + 1
    );
}

#[test]
fn a_repeat_is_found_across_a_streamed_file_even_under_another_spelling() {
    for axis in ["wit", "Wit"] {
        let desk = many_ratings(&format!("m0,m0,0,{axis},3\r\n"));
        assert_has(
            &desk.refusal("import ratings.csv --out store", &[]),
            &[&format!("lines 2 and {}", LAST_LINE + 1)],
        );
    }
}

#[test]
fn a_tiny_parquet_file_that_repeats_a_huge_text_is_refused() {
    let rows = 5000;
    let repeated = |text: String| -> ArrayRef {
        Arc::new(DictionaryArray::new(
            Int32Array::from(vec![0; rows]),
            Arc::new(StringArray::from(vec![text])),
        ))
    };
    let texts = [
        ("rater", "a".to_owned()),
        ("target", "b".to_owned()),
        ("score", "5".to_owned()),
        ("verdict", "x".repeat(50_000)),
    ];
    let batch =
        RecordBatch::try_from_iter(texts.map(|(name, text)| (name, repeated(text)))).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let desk = Desk::with("ratings.parquet", writer.into_inner().unwrap());
    assert_has(
        &desk.refusal("import ratings.parquet --out store", &[]),
        &["ratings.parquet", "128 MiB"],
    );
}

#[test]
fn a_jq_filter_without_end_is_refused_and_a_recursive_one_with_an_end_is_not() {
    let desk = Desk::with("small.csv", "rater,target,score\nA,B,5\nB,A,6\n");
    let recipe = |filter: &str| {
        desk.write(
            "study.toml",
            format!("[[source]]\npath = 'small.csv'\njq = '{filter}'"),
        )
    };
    for filter in [
        "def f: 1 + f; f",
        "try (def f: [f]; f) catch .",
        "last(repeat(1))",
    ] {
        recipe(filter);
        assert_has(
            &desk.refusal("import study.toml --out store", &[]),
            &["small.csv, line 2", "never ends"],
        );
    }
    recipe(
        "def own: .score; def f: if . < 2 then 1 else . * (. - 1 | f) end; own |= (tonumber | f) | .item = \"def x:\"",
    );
    desk.run("import study.toml --out store", &[]);
    let rows = desk.parquet("store/ratings.parquet");
    assert_eq!(
        (column(&rows, "score"), &*rows[0]["item"]),
        (vec!["120.0", "720.0"], "def x:")
    );
}

#[test]
fn among_many_conditions_a_contrast_is_computed_when_its_key_is_asked_for() {
    let mut text = "rater,target,score,condition\n".to_owned();
    for condition in 10..23 {
        for line in grid(4, |rater, target| {
            Some((condition + condition * rater * target % 3) as f64)
        })
        .lines()
        .skip(1)
        {
            text += &format!("{line},c{condition}\n");
        }
    }
    let (desk, key) = (
        Desk::with("ratings.csv", text),
        "peer_score_contrast.c21_minus_c12",
    );
    let estimates = desk.analyze("ratings.csv --only effects", &[]);
    assert!(estimates.has("peer_score_contrast.c21_minus_c10") && !estimates.has(key));
    assert_has(&estimates.warnings, &["more than 12 conditions"]);
    assert_eq!(desk.run("get out", &[key]).stdout, "9.00\n");
    let other = "peer_score_contrast.c20_minus_c12";
    let interval = desk.run("get out --interval", &[other]).stdout;
    desk.analyze("ratings.csv --only effects --baseline c12", &[]);
    assert_eq!(desk.run("get out --interval", &[other]).stdout, interval);
}

#[test]
fn thousands_of_targets_get_ranks_without_intervals_and_thousands_of_axes_a_refusal() {
    let rows = (0..3001).map(|answer| format!("a,t{answer},{answer}\nb,t{answer},{answer}\n"));
    let desk = Desk::with(
        "ratings.csv",
        format!("rater,target,score\n{}", rows.collect::<String>()),
    );
    let estimates = desk.analyze("ratings.csv --only leaderboard", &[]);
    assert_eq!(
        (
            estimates.value("rank.t2999"),
            &*estimates.row("rank.t2999")["conf_low"]
        ),
        (2.0, "")
    );
    assert_has(&estimates.warnings, &["at most 3000 models"]);

    let axes: String = (0..501).map(|axis| format!(",c{axis}")).collect();
    desk.write(
        "ratings.csv",
        format!("rater,target{axes}\na,b{}\n", ",5".repeat(501)),
    );
    assert_has(
        &desk.refusal("analyze ratings.csv --out out", &[]),
        &["limit of 500", "--axes"],
    );
}
