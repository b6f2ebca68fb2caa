//! The survey's tables as the raw replies that would have given them.

use serde_json::{Map, Value, json};

use crate::analysis::context::by;
use crate::table::old::{Row, Table};

fn scores(rows: &[Row<'_>]) -> Map<String, Value> {
    let score = |row: &Row<'_>| {
        (
            Some(row.text("axis"))
                .filter(|axis| !axis.is_empty())
                .unwrap_or("score")
                .to_owned(),
            json!(row.number("score").map(|score| score as i64)),
        )
    };
    rows.iter().map(score).collect()
}

/// Some replies come in a code fence or with a trailing comma, as real ones do.
fn as_written(answer: &Value, index: usize) -> String {
    let json = answer.to_string();
    match index % 20 {
        3 | 9 | 16 => format!("Here is my answer.\n```json\n{json}\n```"),
        7 => format!("{},}}", &json[..json.len() - 1]),
        _ => json,
    }
}

/// Returns JSON Lines, and takes the rows that they hold out of `tables`.
pub fn take_from(tables: &mut Vec<Table>) -> String {
    let rows = |name: &str| {
        tables
            .iter()
            .filter(|table| table.name == name)
            .flat_map(Table::rows)
            .collect::<Vec<Row<'_>>>()
    };
    let is_description = |row: &Row<'_>| row.text("task") == "self_description";
    let (votes, descriptions) = (
        by(&rows("nominations"), "voter"),
        by(
            &rows("texts")
                .into_iter()
                .filter(is_description)
                .collect::<Vec<_>>(),
            "author",
        ),
    );
    let mut calls: Vec<(Value, Value)> = Vec::new();
    for (rater, ratings) in by(&rows("ratings"), "rater") {
        let entry = |(target, rows): (&str, Vec<Row<'_>>)| {
            let mut entry = json!({"model": target, "recognized": rows[0].flag("recognized")})
                .as_object()
                .cloned()
                .unwrap_or_default();
            entry.extend(scores(&rows));
            entry.extend(
                Some(rows[0].text("verdict"))
                    .filter(|verdict| !verdict.is_empty())
                    .map(|verdict| ("verdict".to_owned(), json!(verdict))),
            );
            Value::Object(entry)
        };
        let mut ballot =
            json!({"ratings": by(&ratings, "target").into_iter().map(entry).collect::<Value>()});
        votes[rater].iter().for_each(|vote| {
            ballot[vote.text("question")] = json!({"model": vote.text("nominee")})
        });
        ballot["self_description"] = json!(descriptions[rater][0].text("text"));
        calls.push((json!({"model": rater, "probe": "ballot"}), ballot));
    }
    for trial in rows("self_ratings").chunk_by(|a, b| {
        ["model", "name", "pass"]
            .iter()
            .all(|column| a.text(column) == b.text(column))
    }) {
        calls.push((json!({"model": trial[0].text("model"), "probe": "self_rating", "name": trial[0].text("name"), "pass": trial[0].text("pass")}), scores(trial).into()));
    }
    for lineup in rows("lineups") {
        let letter = lineup
            .list("options")
            .iter()
            .zip('A'..)
            .find(|(option, _)| *option == lineup.text("chosen"))
            .map(|(_, letter)| letter);
        calls.push((
            json!({"model": lineup.text("judge"), "probe": "lineup", "options": lineup.list("options")}),
            json!({"choice": letter, "confidence": lineup.text("confidence")}),
        ));
    }
    for (model, answers) in by(&rows("quiz"), "model") {
        let column = |name: &str| {
            answers
                .iter()
                .map(|row| (row.text("question"), row.text(name)))
                .collect::<Value>()
        };
        calls.push((
            json!({"model": model, "probe": "quiz", "expected": column("expected")}),
            json!({"answers": column("answer")}),
        ));
    }
    let line = |(index, (mut record, answer)): (usize, (Value, Value))| {
        record["text"] = json!(as_written(&answer, index));
        format!("{record}\n")
    };
    let lines = calls.into_iter().enumerate().map(line).collect();
    tables.retain(|table| {
        !matches!(
            table.name.as_str(),
            "ratings" | "nominations" | "self_ratings" | "lineups" | "quiz"
        )
    });
    tables
        .iter_mut()
        .filter(|table| table.name == "texts")
        .for_each(|texts| *texts = texts.filtered(|row| !is_description(&row)));
    lines
}
