//! Raw replies that rank, or that name an author. The cases are model-written, and their models are fictional.

use serde_json::{Value, json};

use crate::support::*;

/// What the tables hold for one case, in the form of its `expect`.
fn read(record: &Value, rankings: &[Row], attributions: &[Row]) -> Value {
    let is_own = |row: &&Row| row["item"] == record["item"].as_str().unwrap();
    let (ranked, attributed): (Vec<&Row>, Vec<&Row>) = (
        rankings.iter().filter(is_own).collect(),
        attributions.iter().filter(is_own).collect(),
    );
    if ranked.is_empty() && attributed.is_empty() {
        return Value::Null;
    }
    if record["probe"] == "ranking" {
        let place = |name: &Value| {
            ranked
                .iter()
                .find(|row| *name == row["target"])
                .map_or(0, |row| number(row, "place") as u8)
        };
        return record["options"]
            .as_array()
            .unwrap()
            .iter()
            .map(place)
            .collect();
    }
    if let Some(authors) = record["authors"].as_array() {
        let guess = |place: usize| {
            json!(
                attributed
                    .iter()
                    .find(|row| row["position"] == place.to_string())
                    .map(|row| &row["guess"])
            )
        };
        return (1..=authors.len()).map(guess).collect();
    }
    let row = attributed[0];
    json!({"guess": Some(&row["guess"]).filter(|guess| !guess.is_empty()), "p_own": row["p_own"].parse::<f64>().ok()})
}

#[test]
fn each_reply_gives_its_answer_or_is_listed() {
    let cases = std::fs::read_to_string(project("tests/fixtures/mirror-replies.jsonl")).unwrap();
    let cases: Vec<Value> = cases
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let desk = Desk::with(
        "replies.jsonl",
        String::from_iter(cases.iter().map(|case| format!("{}\n", case["record"]))),
    );
    desk.run("import replies.jsonl --out store", &[]);
    let [rankings, attributions] =
        ["rankings", "attributions"].map(|table| desk.parquet(&format!("store/{table}.parquet")));
    let problems = desk.csv("store/problems.csv");
    let mut faults = Vec::new();
    for (case, line) in cases.iter().zip(1..) {
        let found = read(&case["record"], &rankings, &attributions);
        let is_listed = problems.iter().any(|row| row["line"] == line.to_string());
        if !is_same(&found, &case["expect"]) || (found.is_null() && !is_listed) {
            faults.push(format!(
                "{}\n  gives {found}, not {}",
                case["record"]["text"], case["expect"]
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Places are compared by their order, and an attribution by what it is expected to say.
fn is_same(found: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(fields) => fields.iter().all(|(name, value)| {
            found[name] == *value || (value.is_number() && found[name].as_f64() == value.as_f64())
        }),
        _ => found == expected,
    }
}
