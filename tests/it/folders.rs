//! Stores and results folders: the same every time, safe to write, and open to later versions.

use crate::support::*;

const RATINGS: &str = "rater,target,score\na,b,1\nb,a,2\n";

#[test]
fn results_are_the_same_to_the_byte_on_one_and_four_threads() {
    let desk = Desk::new();
    desk.run("demo --out one --threads 1 --resamples 1000", &[]);
    desk.run("demo --out four --threads 4 --resamples 1000", &[]);
    let (one, four) = (desk.files("one"), desk.files("four"));
    assert!(one.len() > 50 && one.len() == four.len());
    for (name, content) in &one {
        assert!(four[name] == *content, "{name:?} differs");
    }
}

#[test]
fn results_hold_no_absolute_path() {
    let desk = Desk::with("ratings.csv", RATINGS.to_owned() + "c,a,?\n");
    let folder = desk
        .path("")
        .to_str()
        .unwrap()
        .trim_end_matches('/')
        .to_owned();
    desk.run("analyze --out out", &[&format!("{folder}/ratings.csv")]);
    let files = desk.files("out");
    assert!(!files.is_empty());
    for (name, content) in files {
        assert!(
            !String::from_utf8_lossy(&content).contains(&folder),
            "{name:?}"
        );
    }
}

#[test]
fn earlier_results_are_replaced_but_nobody_elses_files_are() {
    let desk = Desk::with("ratings.csv", RATINGS);
    desk.run("analyze ratings.csv --out out", &[]);
    desk.analyze("ratings.csv", &[]);
    assert!(!desk.path("out/report.html").exists());

    desk.run("import ratings.csv --out store", &[]);
    desk.write("out/tables/mine.txt", "keep");
    desk.write("theirs/estimates.csv", "keep");
    let before = desk.files("");
    for (folder, cause) in [
        ("out", "tables/mine.txt"),
        ("theirs", "estimates.csv"),
        ("store", "would replace a store"),
        ("ratings.csv", "is a file"),
    ] {
        assert_has(
            &desk.refusal(&format!("analyze ratings.csv --out {folder}"), &[]),
            &[cause],
        );
    }
    assert!(before == desk.files(""));
}

#[test]
fn a_failed_run_leaves_the_earlier_results_whole() {
    let desk = Desk::with("ratings.csv", RATINGS);
    desk.analyze("ratings.csv", &[]);
    let before = desk.files("");
    desk.refusal("analyze ratings.csv --out out --resample items", &[]);
    assert!(before == desk.files(""));
}

#[test]
fn input_flags_and_further_files_apply_to_a_store() {
    let desk = Desk::with("ratings.csv", RATINGS.to_owned() + "c,a,99\n");
    desk.write("more.csv", "rater,target,score\nd,a,4\n");
    desk.run("import ratings.csv --out store", &[]);
    assert_eq!(
        desk.analyze("store more.csv --scale 1:10", &[])
            .value("peer_score.a"),
        3.0
    );
    assert_has(&desk.read("out/problems.csv"), &["ratings.csv,4,score"]);
}

#[test]
fn a_store_that_lost_a_table_is_refused() {
    let desk = Desk::with("ratings.csv", RATINGS);
    desk.run("import ratings.csv --out store", &[]);
    std::fs::remove_file(desk.path("store/ratings.parquet")).unwrap();
    assert_has(
        &desk.refusal("analyze store --out out", &[]),
        &["ratings.parquet", "missing from the store"],
    );
}
