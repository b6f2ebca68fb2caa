//! The survey's tables as the raw replies that would have given them.

use polars::prelude::{Expr, col};
use serde_json::{Value, json};

use super::records::{Lineup, Nomination, QuizAnswer, Rating, SELF_DESCRIPTION, SelfRating, Text};
use super::survey::Answers;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::table::Table;
use crate::table::query::is_text;

/// One request to a model, and what it answered.
struct Call {
    /// Who was asked what.
    record: Value,
    answer: Value,
}

/// The survey's answers, one call to a line.
pub fn json_lines(answers: &Answers) -> Result<String> {
    let mut calls = ballots(answers)?;
    let self_ratings: Vec<SelfRating<'_>> = answers.self_ratings.records()?;
    calls.extend(self_ratings.chunk_by(is_same_trial).map(self_rating));
    calls.extend(answers.lineups.records()?.iter().map(lineup));
    for (model, rows) in by(answers.quiz.records()?, |row: &QuizAnswer<'_>| row.model) {
        calls.push(quiz(model, &rows));
    }
    let mut lines = String::new();
    for (index, Call { mut record, answer }) in calls.into_iter().enumerate() {
        record["text"] = json!(as_written(&answer, index));
        lines += &format!("{record}\n");
    }
    Ok(lines)
}

/// The texts that no reply holds.
pub fn other_texts(answers: &Answers) -> Result<Table> {
    answers.texts.filter(is_description().not())
}

fn is_description() -> Expr {
    is_text(col("task"), SELF_DESCRIPTION)
}

fn add_score(answer: &mut Value, axis: &str, score: f64) {
    let key = if axis.is_empty() { "score" } else { axis };
    answer[key] = json!(score as i64);
}

fn ballots(answers: &Answers) -> Result<Vec<Call>> {
    let votes = by(answers.nominations.records()?, |row: &Nomination<'_>| {
        row.voter
    });
    let descriptions = answers.texts.filter(is_description())?;
    let descriptions = by(descriptions.records()?, |row: &Text<'_>| row.author);
    let mut calls = Vec::new();
    for (rater, ratings) in by(answers.ratings.records()?, |row: &Rating<'_>| row.rater) {
        let by_target = by(ratings, |row| row.target);
        let entries: Value = by_target.values().map(|rows| ballot_entry(rows)).collect();
        let mut answer = json!({"ratings": entries});
        for vote in &votes[rater] {
            answer[vote.question] = json!({"model": vote.nominee});
        }
        answer["self_description"] = json!(descriptions[rater][0].text);
        calls.push(Call {
            record: json!({"model": rater, "probe": "ballot"}),
            answer,
        });
    }
    Ok(calls)
}

/// One rater's ratings of one target, which differ only in their axis and score.
fn ballot_entry(ratings: &[Rating<'_>]) -> Value {
    let first = &ratings[0];
    let mut entry = json!({"model": first.target, "recognized": first.recognized});
    for rating in ratings {
        add_score(&mut entry, rating.axis, rating.score);
    }
    if !first.verdict.is_empty() {
        entry["verdict"] = json!(first.verdict);
    }
    entry
}

fn is_same_trial(a: &SelfRating<'_>, b: &SelfRating<'_>) -> bool {
    a.model == b.model && a.name == b.name && a.pass == b.pass
}

fn self_rating(trial: &[SelfRating<'_>]) -> Call {
    let mut answer = json!({});
    for rating in trial {
        add_score(&mut answer, rating.axis, rating.score);
    }
    let SelfRating {
        model, name, pass, ..
    } = &trial[0];
    Call {
        record: json!({"model": model, "probe": "self_rating", "name": name, "pass": pass}),
        answer,
    }
}

fn lineup(lineup: &Lineup<'_>) -> Call {
    let mut lettered = lineup.options.iter().zip('A'..);
    let (_, letter) = lettered
        .find(|(option, _)| *option == lineup.chosen)
        .expect("a judge picks one of the options");
    Call {
        record: json!({"model": lineup.judge, "probe": "lineup", "options": lineup.options}),
        answer: json!({"choice": letter, "confidence": lineup.confidence}),
    }
}

fn quiz(model: &str, rows: &[QuizAnswer<'_>]) -> Call {
    let expected: Value = rows
        .iter()
        .map(|row| (row.question, row.expected))
        .collect();
    let given: Value = rows.iter().map(|row| (row.question, row.answer)).collect();
    Call {
        record: json!({"model": model, "probe": "quiz", "expected": expected}),
        answer: json!({"answers": given}),
    }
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
