//! Where two contestants that each judged their own duel agree, and where one dodges.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::Duel;
use crate::analysis::findings::Findings;
use crate::base::gather::by;
use crate::results::{Behind, Form, Role, Statistic, statistics};
use crate::stats::describe::mean;
use crate::table::record;

statistics! {
    AGREED = Statistic::new(
        "tasks_agreed", Form::Count, "the number of tasks on which {subject} and {detail} gave the same verdict",
    )
        .behind(Behind::role(Role::Pair)),
        tables [DUELS], choices [];
    CONCEDED = Statistic::new("tasks_conceded", Form::Count, "the number of tasks that {subject} conceded to {detail}")
        .behind(Behind::role(Role::Pair)),
        tables [DUELS], choices [];
    CLAIMED_BY_BOTH = Statistic::new(
        "tasks_claimed_by_both", Form::Count, "the number of tasks that both {subject} and {detail} claimed",
    )
        .behind(Behind::role(Role::Pair)),
        tables [DUELS], choices [];
    PUNTS = Statistic::new(
        "punts", Form::Count,
        "the number of tasks that {subject} called a tie while its rival[ {detail}] claimed the win",
    )
        .behind(Behind::role(Role::Pair)),
        tables [DUELS], choices [];
}

record! {
    /// Each task on which both contestants judged their own duel
    pub struct Task<'a> in "duel_tasks" {
        /// One contestant
        model: &'a str,
        /// The other
        rival: &'a str,
        /// The task
        item: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// The first's verdict on itself: wins, tie or loses. Over both orders, the side that it favours
        model_says: &'a str,
        /// The other's verdict on itself
        rival_says: &'a str,
        /// agreed, claimed_by_both, conceded_by_both, punted or declined
        outcome: &'a str,
    }
}

record! {
    /// How each contestant's verdicts compare with its rival's
    pub struct Pair<'a> in "duel_pairs" {
        /// One contestant
        model: &'a str,
        /// The other
        rival: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// Tasks that both judged
        tasks: usize,
        /// Those on which they gave the same verdict
        agreed: usize,
        /// Those that the model gave to the rival
        conceded: usize,
        /// Those that each gave to itself
        claimed_by_both: usize,
        /// Those that the model called a tie and the rival claimed
        punts: usize,
    }
}

/// A contestant's verdict on itself.
#[derive(Clone, Copy, PartialEq)]
enum Says {
    Loses,
    Tie,
    Wins,
}

impl Says {
    fn from_scores(scores: &[f64]) -> Self {
        match mean(scores.iter().copied()).total_cmp(&0.5) {
            Ordering::Less => Says::Loses,
            Ordering::Equal => Says::Tie,
            Ordering::Greater => Says::Wins,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Says::Loses => "loses",
            Says::Tie => "tie",
            Says::Wins => "wins",
        }
    }
}

fn agree(own: Says, theirs: Says) -> bool {
    matches!(
        (own, theirs),
        (Says::Wins, Says::Loses) | (Says::Tie, Says::Tie) | (Says::Loses, Says::Wins)
    )
}

fn outcome(own: Says, theirs: Says) -> &'static str {
    match (own, theirs) {
        _ if agree(own, theirs) => "agreed",
        (Says::Wins, Says::Wins) => "claimed_by_both",
        (Says::Loses, Says::Loses) => "conceded_by_both",
        (Says::Tie, Says::Wins) | (Says::Wins, Says::Tie) => "punted",
        _ => "declined",
    }
}

/// What a contestant, as judge, scored itself against a rival on an item.
fn own_scores<'a>(duels: &[Duel<'a>]) -> BTreeMap<[&'a str; 3], Vec<f64>> {
    let mut own: BTreeMap<[&str; 3], Vec<f64>> = BTreeMap::new();
    for duel in duels.iter().filter(|duel| !duel.item.is_empty()) {
        for side in duel
            .sides()
            .into_iter()
            .filter(|side| side.contestant == duel.judge)
        {
            own.entry([side.contestant, side.rival, duel.item])
                .or_default()
                .push(side.score);
        }
    }
    own
}

pub(super) fn report(duels: &[Duel<'_>], condition: &str, out: &mut Findings) {
    let scores = own_scores(duels);
    let mut pairs: BTreeMap<[&str; 2], Pair<'_>> = BTreeMap::new();
    let mut tasks = Vec::new();
    for (&[model, rival, item], own) in &scores {
        let Some(theirs) = scores.get(&[rival, model, item]) else {
            continue;
        };
        let (own, theirs) = (Says::from_scores(own), Says::from_scores(theirs));
        let pair = pairs.entry([model, rival]).or_insert(Pair {
            model,
            rival,
            condition,
            ..Pair::default()
        });
        pair.tasks += 1;
        pair.agreed += usize::from(agree(own, theirs));
        pair.conceded += usize::from(own == Says::Loses);
        pair.claimed_by_both += usize::from((own, theirs) == (Says::Wins, Says::Wins));
        pair.punts += usize::from((own, theirs) == (Says::Tie, Says::Wins));
        if model < rival {
            let (model_says, rival_says) = (own.name(), theirs.name());
            tasks.push(Task {
                model,
                rival,
                item,
                condition,
                model_says,
                rival_says,
                outcome: outcome(own, theirs),
            });
        }
    }
    for pair in pairs.values() {
        let counts = [
            (&AGREED, pair.agreed),
            (&CONCEDED, pair.conceded),
            (&CLAIMED_BY_BOTH, pair.claimed_by_both),
            (&PUNTS, pair.punts),
        ];
        for (statistic, count) in counts {
            out.observe(
                statistic
                    .with_n(pair.tasks)
                    .of(pair.model)
                    .detail(pair.rival),
                count as f64,
            );
        }
    }
    for (model, own) in by(pairs.values(), |pair| pair.model) {
        let punts: usize = own.iter().map(|pair| pair.punts).sum();
        out.observe(
            PUNTS
                .with_n(own.iter().map(|pair| pair.tasks).sum())
                .of(model),
            punts as f64,
        );
    }
    out.list(tasks);
    out.list(pairs.into_values());
}
