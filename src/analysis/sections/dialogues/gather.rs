//! Which rows make up each conversation, and in what order.

use crate::analysis::findings::Findings;
use crate::analysis::rows::distinct;
use crate::analysis::strata::Stratum;
use crate::base::error::{Error, Result};
use crate::base::gather::by;
use crate::base::messages::{AnalysisFault, AnalysisReason};
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{TURNS, is_system};
use crate::table::record;

const MOST_TURNS: usize = 10_000;

record! {
    pub struct Turn<'a> {
        dialogue: &'a str,
        speaker: &'a str,
        text: &'a str,
        model: &'a str,
        turn: Option<i64>,
        /// Whether it passes the filters.
        is_kept: bool,
        source_file: &'a str,
        source_line: Option<usize>,
        source_record: Option<usize>,
    }
}

impl Turn<'_> {
    fn origin(&self) -> Origin {
        Origin::new(self.source_file, self.source_line, self.source_record)
    }
}

/// The models that are named behind some turns.
pub fn models<'a>(turns: impl IntoIterator<Item = &'a Turn<'a>>) -> Vec<String> {
    distinct(
        turns
            .into_iter()
            .map(|turn| turn.model)
            .filter(|model| !model.is_empty()),
    )
}

pub fn gather<'a>(stratum: Stratum<'a>, out: &mut Findings) -> Result<Vec<Vec<Turn<'a>>>> {
    let mut dialogues = Vec::new();
    for turns in by(stratum.rows::<Turn<'a>>(&TURNS)?, |turn| turn.dialogue).into_values() {
        // Ids that start again for each model, as 1, 2, 3 do, are kept apart.
        if by(&turns, |turn| turn.speaker)
            .into_values()
            .any(|own| models(own).len() > 1)
        {
            dialogues.extend(by(turns, |turn| turn.model).into_values());
        } else {
            dialogues.push(turns);
        }
    }
    dialogues.retain(|turns| turns.iter().all(|turn| turn.is_kept));
    for turns in &mut dialogues {
        drop_system_messages(turns, out);
        put_in_order(turns, out);
        if turns.len() > MOST_TURNS {
            let dialogue = turns[0].dialogue.to_owned();
            return Err(Error::new(AnalysisFault::TooManyTurns {
                dialogue,
                most: MOST_TURNS,
            }));
        }
    }
    Ok(dialogues)
}

fn drop_system_messages(turns: &mut Vec<Turn<'_>>, out: &mut Findings) {
    // With only one other speaker, "System" is a party to the talk.
    if distinct(
        turns
            .iter()
            .map(|turn| turn.speaker)
            .filter(|speaker| !is_system(speaker)),
    )
    .len()
        < 2
    {
        return;
    }
    for turn in turns.extract_if(.., |turn| is_system(turn.speaker)) {
        out.leave_out(
            turn.origin(),
            Problem::left_out("speaker", turn.speaker, AnalysisReason::SystemTurn),
        );
    }
}

/// Without numbers, the order of the rows stands.
fn put_in_order(turns: &mut Vec<Turn<'_>>, out: &mut Findings) {
    if turns.iter().all(|turn| turn.turn.is_none()) {
        return;
    }
    for turn in turns.extract_if(.., |turn| turn.turn.is_none()) {
        out.leave_out(
            turn.origin(),
            Problem::left_out("turn", "", AnalysisReason::UnnumberedTurn),
        );
    }
    turns.sort_by_key(|turn| turn.turn);
}
