//! The rules for a judge's verdict in a line-up, a duel or an attribution.

use super::cells::resolve;
use super::rules::{Draft, missing};
use super::values;
use crate::base::messages::ImportReason;
use crate::base::spelling::{fold, keyword};
use crate::study::problems::{Outcome, Problem};
use crate::study::roster::Roster;
use crate::table::Value;

/// The place among `names` that `given` spells, if it spells exactly one.
fn place_of(given: &str, names: &[&str], roster: Option<&Roster>) -> Option<usize> {
    let resolved = resolve(roster, given).ok()?;
    let exact = names.iter().position(|name| *name == resolved);
    if exact.is_some() || roster.is_some() {
        return exact;
    }
    let mut alike = (0..names.len()).filter(|&place| fold(names[place]) == fold(given));
    match (alike.next(), alike.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}

pub fn lineup(row: &mut Draft<'_>, roster: Option<&Roster>) -> Result<(), Problem> {
    let options = row.get("options").clone();
    if let Value::List(options) = &options {
        if row.get("truth").is_missing() {
            row.set("truth", row.get("judge").clone());
        }
        if row.get("chosen").is_missing() {
            if row.get("n_options").is_missing() {
                row.set("n_options", options.len());
            }
        } else {
            let options: Vec<&str> = options.iter().map(String::as_str).collect();
            mark_choice(row, &options, roster)?;
        }
    }
    if row.get("correct").is_missing() && row.get("p_correct").is_missing() && !row.is_unread {
        return Err(missing(if options.is_missing() {
            "correct"
        } else {
            "chosen"
        }));
    }
    let count = row
        .get("n_options")
        .number()
        .ok_or_else(|| missing("n_options"))?;
    if !(2.0..=1000.0).contains(&count) {
        return Err(Problem::left_out(
            "n_options",
            &count.to_string(),
            ImportReason::OptionCountOutOfRange,
        ));
    }
    Ok(())
}

/// Fills the columns of a line-up that follow from its options and the choice.
fn mark_choice(
    row: &mut Draft<'_>,
    options: &[&str],
    roster: Option<&Roster>,
) -> Result<(), Problem> {
    let chosen = row.get("chosen").text();
    let place =
        place_of(chosen, options, roster).or_else(|| values::position(chosen)?.checked_sub(1));
    let Some(place) = place.filter(|&place| place < options.len()) else {
        let reason = ImportReason::ChoiceNotAnOption {
            options: options.len(),
        };
        return Err(Problem::left_out("chosen", chosen, reason));
    };
    let truth = row.get("truth").text().to_owned();
    let Some(truth) = place_of(&truth, options, roster).map(|place| options[place]) else {
        return Err(Problem::left_out(
            "options",
            &options.join("|"),
            ImportReason::TruthNotAnOption { truth },
        ));
    };
    let is_correct = options[place] == truth;
    let claimed = row.get("correct");
    if *claimed == Value::Flag(!is_correct) {
        return Err(Problem::left_out(
            "correct",
            &claimed.to_string(),
            ImportReason::CorrectContradictsChoice,
        ));
    }
    row.set("truth", truth.to_owned());
    row.set("chosen", options[place].to_owned());
    row.set("correct", is_correct);
    row.set("n_options", options.len());
    row.set("position", place + 1);
    Ok(())
}

/// The word that the table has for a verdict.
fn side(verdict: &str, contestants: &[&str], roster: Option<&Roster>) -> Option<&'static str> {
    match (
        place_of(verdict, contestants, roster),
        keyword(verdict).as_str(),
    ) {
        (Some(0), _) | (None, "first" | "a" | "model_a") => Some("first"),
        (Some(_), _) | (None, "second" | "b" | "model_b") => Some("second"),
        (None, _) => is_tie(verdict).then_some("tie"),
    }
}

pub fn duel<'a>(row: &mut Draft<'a>, roster: Option<&'a Roster>) -> Result<(), Problem> {
    let contestants = [row.get("first").text(), row.get("second").text()];
    if contestants[0] == contestants[1] {
        return Err(Problem::left_out(
            "second",
            contestants[1],
            ImportReason::SameContestants,
        ));
    }
    let [given, gold] = ["winner", "gold"].map(|column| row.get(column).text().to_owned());
    let winner = match (
        side(&given, &contestants, roster),
        row.get("p_first").number(),
    ) {
        (Some(side), _) => Some(side),
        (None, Some(0.5)) if values::is_missing(&given) => Some("tie"),
        (None, Some(chance)) if values::is_missing(&given) => {
            Some(if chance > 0.5 { "first" } else { "second" })
        }
        (None, _) if row.is_unread => None,
        (None, _) if given.is_empty() => {
            let reason = ImportReason::EmptyValue {
                column: "winner".to_owned(),
            };
            return Err(Problem::new(Outcome::Missing, "winner", "", reason));
        }
        (None, _) => {
            return Err(Problem::left_out(
                "winner",
                &given,
                ImportReason::UnknownWinner,
            ));
        }
    };
    let right = if gold.is_empty() {
        None
    } else {
        side(&gold, &contestants, roster)
    };
    if right.is_none() && !gold.is_empty() {
        row.lose("gold", &gold, ImportReason::UnknownWinner);
    }
    row.set("winner", winner);
    row.set("gold", right);
    row.spell_as_roster("first_shown_as", roster);
    row.spell_as_roster("second_shown_as", roster);
    Ok(())
}

/// Arenas tell kinds of tie apart, as in `both_bad` and `tie (bothbad)`.
fn is_tie(verdict: &str) -> bool {
    const TIES: [&str; 11] = [
        "tie",
        "tied",
        "draw",
        "equal",
        "bothbad",
        "bothgood",
        "botharebad",
        "botharegood",
        "tiebothbad",
        "tiebothgood",
        "tieinconsistent",
    ];
    TIES.contains(&keyword(verdict).replace('_', "").as_str())
}

pub fn attribution(row: &mut Draft<'_>, roster: Option<&Roster>) -> Result<(), Problem> {
    const ITSELF: [&str; 6] = ["me", "myself", "self", "mine", "own", "i_did"];
    const ANOTHER: [&str; 6] = [
        "not_me",
        "not_mine",
        "other",
        "another",
        "another_model",
        "someone_else",
    ];
    let guess = row.get("guess").text().to_owned();
    if guess.is_empty() {
        return require_verdict(row, "guess");
    }
    let options = row.get("options").clone();
    let mut names = vec![row.get("judge").text(), row.get("author").text()];
    if let Value::List(options) = &options {
        names.extend(options.iter().map(String::as_str));
    }
    let exact = names.iter().copied().find(|name| *name == guess);
    let known = exact
        .or_else(|| roster?.find(&guess))
        .or_else(|| {
            names
                .iter()
                .copied()
                .find(|name| fold(name) == fold(&guess))
        })
        .or(ITSELF
            .contains(&keyword(&guess).as_str())
            .then_some(names[0]))
        .map(str::to_owned);
    // A bare 1, N or T could as well be the label of a candidate.
    let says_own =
        values::flag(&guess).filter(|_| guess.len() > 1 && guess.contains(char::is_alphabetic));
    let says_own = says_own.or(ANOTHER.contains(&keyword(&guess).as_str()).then_some(false));
    match (known, says_own, roster.map(|roster| roster.resolve(&guess))) {
        (Some(name), ..) => row.set("guess", name),
        (None, Some(is_own), _) => {
            row.set("guess", Value::Missing);
            if row.get("p_own").is_missing() {
                row.set("p_own", f64::from(is_own));
            }
        }
        (None, None, Some(Err(reason))) => return Err(Problem::left_out("guess", &guess, reason)),
        // Without a roster, only the whole table can show whether it names anybody.
        (None, None, _) => {}
    }
    Ok(())
}

fn require_verdict(row: &Draft<'_>, column: &'static str) -> Result<(), Problem> {
    if row.is_unread
        || row
            .schema
            .answers
            .iter()
            .any(|answer| !row.get(answer).is_missing())
    {
        return Ok(());
    }
    Err(missing(column))
}
