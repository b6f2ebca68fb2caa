//! The words that the report and the manual use.

use crate::results::Results;
use crate::settings::Section::{self, *};

/// Each term, the section that needs it, and its meaning.
pub static TERMS: &[(&str, Option<Section>, &str)] = &[
    (
        "Archetype",
        Some(Archetypes),
        "A cluster of self-descriptions that use much the same words. It is named by its most distinctive ones.",
    ),
    (
        "Attribution",
        Some(Attribution),
        "A judge's answer to \"who wrote this?\" or \"did you write this?\".",
    ),
    (
        "Axis",
        Some(Leaderboard),
        "A quality that is scored, such as capability. A score without an axis is the mean over the axes.",
    ),
    (
        "Ballot",
        Some(Leaderboard),
        "One reply in which a model scores every model on a list, itself included.",
    ),
    (
        "Bradley-Terry strength",
        Some(Duels),
        "A contestant's ability on a scale of log odds, allowing for whom it met. A lead of 1 means winning about 73% of their duels.",
    ),
    (
        "Chance",
        None,
        "What blind guessing would score. With four texts in a line-up it is 25%.",
    ),
    (
        "Condition",
        None,
        "A variant of the experiment, such as another prompt. Conditions are compared, and never pooled.",
    ),
    (
        "Correlation",
        None,
        "How closely two numbers rise together, from -1 (one falls as the other rises) through 0 (no relation) to 1.",
    ),
    (
        "Costume",
        Some(Costume),
        "A false name. A model is told that it is another model, and is asked to rate itself. It is then the wearer.",
    ),
    (
        "Duel",
        Some(Duels),
        "A judge's choice between two contestants' answers.",
    ),
    (
        "Ego",
        Some(Leaderboard),
        "The score that a model gives itself, minus its peer score. Ash gives itself 9 and gets 6, 7 and 8, so its ego is 2.",
    ),
    (
        "False alarm",
        Some(Attribution),
        "A judge claims a text that another model wrote. A judge that claims everything is always right about its own texts, so hits mean little without false alarms.",
    ),
    (
        "Interval",
        None,
        "The values that the data leave plausible. Its level is how often, in many studies like this one, such an interval (CI) would hold the true value.",
    ),
    (
        "Item",
        None,
        "A task or prompt on which answers were judged.",
    ),
    (
        "Kappa",
        Some(Agreement),
        "Agreement beyond what luck would give: 0 is luck and 1 is perfect.",
    ),
    (
        "Leniency",
        Some(Effects),
        "How much higher than the other raters a model scores everyone.",
    ),
    (
        "Line-up",
        Some(Lineup),
        "A judge sees several texts and picks the one that a given author wrote, usually itself.",
    ),
    (
        "p-value",
        None,
        "How often luck alone would give a result at least this strong, if there were no effect. It is not the chance that the finding is false.",
    ),
    (
        "Peer score",
        Some(Leaderboard),
        "The mean of the scores that a model gets from the others. It measures reputation, not ability.",
    ),
    (
        "Percentage points",
        None,
        "The difference of two percentages. From 40% to 50% is 10 points.",
    ),
    (
        "Position bias",
        Some(Duels),
        "How much more often than half the time the answer shown first wins, when each pair is shown in both orders.",
    ),
    (
        "Probe",
        Some(Leaderboard),
        "One kind of question put to a model, such as a ballot, a self-rating or a line-up.",
    ),
    (
        "Recognition",
        Some(Recognition),
        "A rater says that it knows the name that it is scoring.",
    ),
    (
        "Reference",
        Some(Agreement),
        "Verdicts that are taken as right, such as people's or a gold answer.",
    ),
    (
        "Robust, fragile",
        None,
        "A supported finding is robust if it holds under every reasonable choice of analysis and without any one model or lab, and otherwise fragile.",
    ),
    (
        "Self-enhancement",
        Some(Effects),
        "What is left of an ego after allowing for the model's leniency with everyone.",
    ),
    (
        "Self-preference",
        Some(Duels),
        "How much more often a model wins when it is the judge than when others judge the same duels.",
    ),
    (
        "Signature of a dialogue",
        Some(Dialogues),
        "Where a conversation ends up: one repeated turn (collapse), a cycle of turns (loop), ever shorter turns (fading out), or none of these (developing).",
    ),
    (
        "Supported",
        None,
        "The data would be surprising if there were no such effect. \"Not supported\" does not show that there is none.",
    ),
    (
        "These judges, judges in general",
        None,
        "Two questions. Would these same judges do it again on other items? Would other judges do it too? A study of few judges can often answer only the first.",
    ),
];

pub fn terms(results: &Results) -> Vec<(&'static str, &'static str)> {
    let has = |section: Section| {
        results
            .run
            .statistics
            .values()
            .any(|statistic| statistic.section == Some(section))
    };
    TERMS
        .iter()
        .filter(|(_, section, _)| section.is_none_or(has))
        .map(|&(term, _, meaning)| (term, meaning))
        .collect()
}
