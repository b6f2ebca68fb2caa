//! The tables of the dialogues.

use super::Dialogue;
use super::measures::Signature;
use crate::analysis::findings::Findings;
use crate::base::spelling::excerpt;
use crate::table::record;

record! {
    /// Each dialogue
    pub struct DialogueRow<'a> in "dialogues" {
        /// Its id
        dialogue: &'a str,
        /// The model, or the models joined by +
        model: &'a str,
        /// Its number of turns, empty ones included
        turns: usize,
        /// Turns that are not empty and, trimmed, equal an earlier one
        repeated_turns: usize,
        /// By rule: collapse, loop, fading_out or developing
        signature: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// Turns that have much the same wording as an earlier one
        near_repeats: usize,
        /// Turns without text
        empty_turns: usize,
        /// Its number of words
        words: usize,
        /// The first turn of a repeat that lasts to the end
        loop_start: Option<usize>,
        /// How many turns back each repeat reaches
        loop_period: Option<usize>,
        /// Whether both speakers opened with the same text
        identical_openings: bool,
        /// By rule: whether one of the last two turns ends in a farewell
        closed: bool,
        /// The mean share of new content words in the last third of the turns
        late_new_words: f64,
        /// The similarity of neighbouring turns in the last third, minus that in the first
        convergence: f64,
        /// The number of stretches with a subject of their own
        phases: Option<usize>,
        /// Why it has its signature
        rule: &'a str,
        /// The start of the turn at which the loop begins, or else of the last turn with text
        passage: Option<String>,
    }
}

record! {
    /// Each turn of each dialogue
    pub struct TurnRow<'a> in "dialogue_turns" {
        /// Its id
        dialogue: &'a str,
        /// The model
        model: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// The turn, from 1
        turn: usize,
        /// Its number of words
        words: usize,
        /// The share of its content words that no earlier turn has
        new_words: f64,
        /// Whether it equals an earlier turn
        exact_repeat: bool,
        /// Whether it has much the same wording as an earlier turn
        near_repeat: bool,
        /// The stretch that it belongs to, from 1
        phase: usize,
    }
}

record! {
    /// The rule-based signatures of each model's dialogues
    pub struct Counts<'a> in "dialogue_signatures" {
        /// The model
        model: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// Its number of dialogues
        dialogues: usize,
        /// Those that end in one repeated turn, or in turns without words
        collapse: usize,
        /// Those that end going round the same turns
        looping as "loop": usize,
        /// Those whose turns shrink to a fraction of their length
        fading_out: usize,
        /// The rest
        developing: usize,
    }
}

record! {
    /// How alike the wording of each pair of turns is, in one dialogue of each signature
    pub struct Likeness<'a> in "turn_similarity" {
        /// Its id
        dialogue: &'a str,
        /// Its signature
        signature: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// One turn, from 1
        turn: usize,
        /// Another
        other: usize,
        /// The cosine of their sets of words and word pairs
        similarity: f64,
    }
}

/// Of a longer dialogue, the figure shows this many last turns.
const MOST_TURNS_DRAWN: usize = 120;

pub(super) fn list_dialogue(dialogue: &Dialogue<'_>, condition: &str, out: &mut Findings) {
    let Dialogue {
        id,
        model,
        texts,
        measures,
    } = dialogue;
    let (start, loop_period) = measures.cycle.unzip();
    let at_loop = start
        .map(|start| &texts[start])
        .filter(|text| !text.is_empty());
    let passage = at_loop.or_else(|| texts.iter().rfind(|text| !text.is_empty()));
    out.list([DialogueRow {
        dialogue: id,
        model,
        turns: texts.len(),
        repeated_turns: measures
            .turns
            .iter()
            .filter(|turn| turn.is_exact_repeat)
            .count(),
        signature: measures.signature.name(),
        condition,
        near_repeats: dialogue.near_repeats(),
        empty_turns: texts.iter().filter(|text| text.is_empty()).count(),
        words: measures.turns.iter().map(|turn| turn.words).sum(),
        loop_start: start.map(|start| start + 1),
        loop_period,
        identical_openings: measures.has_identical_openings,
        closed: measures.has_closed,
        late_new_words: measures.late_new_words,
        convergence: measures.convergence,
        phases: measures.turns.last().map(|turn| turn.phase),
        rule: &measures.rule,
        passage: passage.map(|text| excerpt(text, 200)),
    }]);
    out.list(
        measures
            .turns
            .iter()
            .zip(1..)
            .map(|(measured, turn)| TurnRow {
                dialogue: id,
                model,
                condition,
                turn,
                words: measured.words,
                new_words: measured.new_words,
                exact_repeat: measured.is_exact_repeat,
                near_repeat: measured.is_near_repeat,
                phase: measured.phase,
            }),
    );
}

pub(super) fn counts<'a>(
    model: &'a str,
    dialogues: &[Dialogue<'_>],
    condition: &'a str,
) -> Counts<'a> {
    let signatures = dialogues.iter().map(|one| one.measures.signature);
    let count = |wanted| signatures.clone().filter(|&own| own == wanted).count();
    Counts {
        model,
        condition,
        dialogues: dialogues.len(),
        collapse: count(Signature::Collapse),
        looping: count(Signature::Loop),
        fading_out: count(Signature::FadingOut),
        developing: count(Signature::Developing),
    }
}

pub(super) fn list_likeness(dialogue: &Dialogue<'_>, condition: &str, out: &mut Findings) {
    let turns = dialogue.texts.len().saturating_sub(MOST_TURNS_DRAWN)..dialogue.texts.len();
    let pairs = turns
        .clone()
        .flat_map(|a| turns.clone().map(move |b| (a, b)));
    out.list(pairs.map(|(a, b)| Likeness {
        dialogue: dialogue.id,
        signature: dialogue.measures.signature.name(),
        condition,
        turn: a + 1,
        other: b + 1,
        similarity: dialogue.measures.likeness[[a, b]],
    }));
}
