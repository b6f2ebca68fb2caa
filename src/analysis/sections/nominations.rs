//! Votes on questions such as "most underrated", by model and by lab.

use std::collections::{BTreeMap, BTreeSet};

use super::SectionSpec;
use super::context::{Context, by};
use super::findings::{Findings, Pivot};
use super::ratings::Panel;
use super::ratings::peers::peer_scores;
use super::shares::{Trial, against_chance, mean_chance};
use crate::base::error::Result;
use crate::base::spelling::keyword;
use crate::results::{Statistic, statistics};
use crate::stats::classical::{Cluster, clustered_share};
use crate::stats::{Inference, TOLERANCE};
use crate::study::schema::NOMINATIONS;
use crate::table::old::Row;

statistics! {
    VOTES = "votes", Count, "the number of votes for {subject} on {detail}";
    VOTE_SHARE = "vote_share", Share, "the share of voters who named {subject} on {detail}";
    LAB_VOTES = "lab_votes", Count, "the number of votes for models of {subject} on {detail}";
    LAB_VOTE_SHARE = "lab_vote_share", Share, "the share of voters who named a model of {subject} on {detail}";
    RIVAL_UPWARD = "rival_upward", Share, "the share of named rivals that have a higher peer score than the voter";
    RIVAL_UPWARD_CHANCE = "rival_upward_chance", Share, "the share of rivals that would have a higher peer score if named at random";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Votes",
    tables: &[&NOMINATIONS],
    pivots: &[
        Pivot {
            name: "votes",
            description: "Votes by model",
            subject: "nominee",
            detail: Some("question"),
            statistics: &[&VOTES, &VOTE_SHARE],
        },
        Pivot {
            name: "lab_votes",
            description: "Votes by lab",
            subject: "maker",
            detail: Some("question"),
            statistics: &[&LAB_VOTES, &LAB_VOTE_SHARE],
        },
    ],
    run,
};

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let conditions = by(&context.rows(&NOMINATIONS)?, "condition");
    let panels: Vec<&Panel> = context.overall_panels()?.collect();
    for (&condition, rows) in &conditions {
        out.within(condition, "");
        for (question, votes) in by(rows, "question") {
            tally(question, &votes, [&VOTES, &VOTE_SHARE], Some, context, out);
            tally(
                question,
                &votes,
                [&LAB_VOTES, &LAB_VOTE_SHARE],
                |nominee| context.labs.get(nominee).copied(),
                context,
                out,
            );
        }
    }
    // Votes or ratings that have no condition serve every condition that has none of its own.
    let names: BTreeSet<&str> = conditions
        .keys()
        .copied()
        .chain(panels.iter().map(|panel| panel.condition.as_str()))
        .collect();
    let panel = |condition: &str| panels.iter().find(|panel| panel.condition == condition);
    for condition in names {
        out.within(condition, "");
        match (
            conditions.get(condition).or(conditions.get("")),
            panel(condition).or(panel("")),
        ) {
            (Some(votes), Some(panel)) => upward(votes, panel, context, out),
            (_, None) if !condition.is_empty() && !panels.is_empty() => {
                out.warn(
                    "No rating has this condition, so rivals cannot be set against peer scores.",
                );
            }
            _ => {}
        }
    }
    Ok(())
}

/// A ballot is one voter's answer on one item, and may name several models.
fn tally<'a>(
    question: &str,
    votes: &[Row<'a>],
    [count, share]: [&'static Statistic; 2],
    recipient: impl Fn(&'a str) -> Option<&'a str>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let mut ballots: BTreeMap<&str, BTreeMap<&str, BTreeSet<&str>>> = BTreeMap::new();
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    for row in votes {
        let named = recipient(row.text("nominee"));
        ballots
            .entry(row.text("voter"))
            .or_default()
            .entry(row.text("item"))
            .or_default()
            .extend(named);
        named
            .into_iter()
            .for_each(|named| *totals.entry(named).or_default() += 1);
    }
    let cast = ballots.values().map(BTreeMap::len).sum();
    for (name, total) in totals {
        let voters = ballots.values().map(|ballots| {
            ballots
                .values()
                .map(|named| named.contains(name))
                .collect::<Cluster>()
        });
        out.add(count, cast, Inference::observed(total as f64))
            .of(name)
            .detail(question);
        out.add(
            share,
            cast,
            clustered_share(voters, context.level).over("voters"),
        )
        .of(name)
        .detail(question);
    }
}

/// A model near the bottom can hardly help naming a rival above it, so each vote has a chance of its own.
fn upward(votes: &[Row<'_>], panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let is_rival = |row: &Row<'_>| {
        keyword(row.text("question"))
            .split('_')
            .any(|word| word == "rival")
    };
    let rivals: Vec<Row<'_>> = votes.iter().copied().filter(is_rival).collect();
    if rivals.is_empty() {
        return;
    }
    let scores = peer_scores(panel, context.settings.average_over);
    let score = |name: &str| {
        panel
            .index(name)
            .map(|model| scores[model])
            .filter(|score| !score.is_nan())
    };
    let rated = scores.iter().filter(|score| !score.is_nan()).count() as f64;
    let trials = |(voter, votes): (&str, Vec<Row<'_>>)| {
        let own = score(voter)?;
        let chance = scores
            .iter()
            .filter(|&&theirs| theirs > own + TOLERANCE)
            .count() as f64
            / (rated - 1.0);
        let named = votes
            .iter()
            .map(|row| row.text("nominee"))
            .filter(|nominee| *nominee != voter)
            .filter_map(score);
        Some(
            named
                .map(|theirs| Trial {
                    is_success: theirs > own + TOLERANCE,
                    chance,
                })
                .collect(),
        )
    };
    let voters: Vec<Vec<Trial>> = by(&rivals, "voter")
        .into_iter()
        .filter_map(trials)
        .collect();
    let votes = voters.iter().map(Vec::len).sum();
    if votes > 0 {
        out.add(
            &RIVAL_UPWARD,
            votes,
            against_chance(&voters, context.level).over("voters"),
        );
        out.add(
            &RIVAL_UPWARD_CHANCE,
            votes,
            Inference::observed(mean_chance(&voters)),
        );
    }
}
