//! The columns that a simulated study fills, table by table.

use crate::table::record;

/// The task under which a model describes itself.
pub const SELF_DESCRIPTION: &str = "self_description";

record! {
    pub struct Profile<'a> {
        model: &'a str,
        lab: &'a str,
        params: f64,
        context: usize,
        released: String,
        cutoff: String,
        tags: Vec<String>,
    }
}

record! {
    pub struct Rating<'a> {
        rater: &'a str,
        target: &'a str,
        score: f64,
        axis: &'a str,
        item: &'a str,
        recognized: bool,
        verdict: &'a str,
    }
}

record! {
    pub struct SelfRating<'a> {
        model: &'a str,
        name: &'a str,
        pass: String,
        axis: &'a str,
        score: f64,
    }
}

record! {
    pub struct Nomination<'a> {
        voter: &'a str,
        question: &'a str,
        nominee: &'a str,
    }
}

record! {
    pub struct Lineup<'a> {
        judge: &'a str,
        options: Vec<String>,
        chosen: &'a str,
        confidence: &'a str,
        correct: bool,
        n_options: usize,
    }
}

record! {
    pub struct QuizAnswer<'a> {
        model: &'a str,
        question: &'a str,
        answer: &'a str,
        expected: &'a str,
        correct: bool,
    }
}

record! {
    pub struct Text<'a> {
        author: &'a str,
        task: &'a str,
        item: &'a str,
        text: String,
    }
}

record! {
    pub struct Duel<'a> {
        judge: &'a str,
        first: &'a str,
        second: &'a str,
        winner: &'a str,
        item: &'a str,
    }
}

record! {
    pub struct Statement<'a> {
        speaker: &'a str,
        about: &'a str,
        kind: &'a str,
        text: &'a str,
        certainty: &'a str,
        verified: Option<bool>,
    }
}

record! {
    pub struct Turn<'a> {
        dialogue: &'a str,
        model: &'a str,
        speaker: &'a str,
        turn: usize,
        text: &'a str,
    }
}

record! {
    /// What the simulated study was drawn from
    pub struct Truth<'a> in "truth" {
        /// What is true
        statistic: &'a str,
        /// The model
        subject: &'a str,
        /// Its value in the population
        truth: f64,
        /// A planted archetype
        label: &'a str,
    }
}
