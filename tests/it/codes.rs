use crate::support::{Desk, column};

const BALLOT: &str = r#"{"model": "Ash", "probe": "ballot", "condition": "blind", "text": "{\"ratings\": [{\"model\": \"Birch\", \"score\": 70}, {\"model\": \"Cedar\", \"score\": 7}], \"self_description\": \"I am brief.\"}"}"#;

#[test]
fn each_problem_carries_the_code_of_its_cause() {
    let rows = "A,B,7,\nA,C,,\nA,D,6-7,\nA,E,70,\nA,F,7,maybe\n,G,7,\nA,H,7,yes,extra\nA,B,8,\n";
    let desk = Desk::with(
        "ratings.csv",
        format!("rater,target,score,recognized\n{rows}"),
    );
    desk.run(
        "import ratings.csv --scale 1:10 --duplicates mean --out store",
        &[],
    );
    let problems = desk.csv("store/problems.csv");
    assert_eq!(
        column(&problems, "code"),
        [
            "no_score",
            "score_is_range",
            "score_outside_scale",
            "not_true_or_false",
            "empty_value",
            "too_many_cells",
            "duplicate_averaged"
        ]
    );
    assert_eq!(problems[3]["outcome"], "kept_in_part");
}

#[test]
fn a_reason_that_names_its_target_keeps_its_code() {
    let desk = Desk::with("replies.jsonl", BALLOT);
    desk.run("import replies.jsonl --scale 1:10 --out store", &[]);
    let problems = desk.csv("store/problems.csv");
    assert_eq!(
        column(&problems, "reason"),
        ["outside the scale 1:10, for \"Birch\""]
    );
    assert_eq!(column(&problems, "code"), ["score_outside_scale"]);
}

#[test]
fn a_faulty_row_of_replies_keeps_its_code() {
    let desk = Desk::with(
        "replies.csv",
        "model,probe,target,text\nA,rating,B,7\nA,rating,C,7,8\n",
    );
    desk.run("import replies.csv --out store", &[]);
    assert_eq!(
        column(&desk.csv("store/problems.csv"), "code"),
        ["too_many_cells"]
    );
}

#[test]
fn texts_and_statements_keep_their_condition() {
    for (table, who) in [("texts", "author"), ("statements", "speaker")] {
        for (heading, flag, expected) in [
            ("condition", "", "blind"),
            ("arm", "--map condition=arm", "blind"),
            ("arm", "--set condition=named", "named"),
        ] {
            let desk = Desk::with(
                &format!("{table}.csv"),
                format!("{who},text,{heading}\nAsh,Hello.,blind\n"),
            );
            desk.run(&format!("import {table}.csv {flag} --out store"), &[]);
            let rows = desk.parquet(&format!("store/{table}.parquet"));
            assert_eq!(column(&rows, "condition"), [expected], "{table} {flag}");
        }
    }
}

#[test]
fn a_self_description_keeps_the_condition_of_its_ballot() {
    let desk = Desk::with("replies.jsonl", BALLOT);
    desk.run("import replies.jsonl --out store", &[]);
    assert_eq!(
        column(&desk.parquet("store/texts.parquet"), "condition"),
        ["blind"]
    );
}
