//! Where two contestants that each judged their own duel agree, and where one dodges.

use std::collections::BTreeMap;

use super::first_scores;
use crate::analysis::findings::{Findings, TableSpec};
use crate::results::{Statistic, statistics};
use crate::stats::Inference;
use crate::stats::describe::mean;
use crate::table::old::{Row, push_row};
use crate::table::text;

statistics! {
    AGREED = "tasks_agreed", Count, "the number of tasks on which {subject} and {detail} gave the same verdict";
    CONCEDED = "tasks_conceded", Count, "the number of tasks that {subject} conceded to {detail}";
    CLAIMED_BY_BOTH = "tasks_claimed_by_both", Count, "the number of tasks that both {subject} and {detail} claimed";
    PUNTS = "punts", Count, "the number of tasks that {subject} called a tie while its rival[ {detail}] claimed the win";
}

static TASKS: TableSpec = TableSpec {
    name: "duel_tasks",
    description: "Each task on which both contestants judged their own duel",
    fields: &[
        text("model", "One contestant"),
        text("rival", "The other"),
        text("item", "The task"),
        text("condition", "The variant of the experiment"),
        text(
            "model_says",
            "The first's verdict on itself: wins, tie or loses. Over both orders, the side that it favours",
        ),
        text("rival_says", "The other's verdict on itself"),
        text(
            "outcome",
            "agreed, claimed_by_both, conceded_by_both, punted or declined",
        ),
    ],
};

static PAIRS: TableSpec = TableSpec {
    name: "duel_pairs",
    description: "How each contestant's verdicts compare with its rival's",
    fields: &[
        text("model", "One contestant"),
        text("rival", "The other"),
        text("condition", "The variant of the experiment"),
        crate::table::integer("tasks", "Tasks that both judged"),
        crate::table::integer("agreed", "Those on which they gave the same verdict"),
        crate::table::integer("conceded", "Those that the model gave to the rival"),
        crate::table::integer("claimed_by_both", "Those that each gave to itself"),
        crate::table::integer(
            "punts",
            "Those that the model called a tie and the rival claimed",
        ),
    ],
};

/// Whether a contestant's and its rival's verdicts on themselves are of some kind.
type Test = fn(&[usize; 2]) -> bool;

const WORDS: [&str; 3] = ["loses", "tie", "wins"];
const LOSES: usize = 0;
const TIE: usize = 1;
const WINS: usize = 2;

pub fn report(rows: &[Row<'_>], out: &mut Findings) {
    // What a contestant, as judge, scored itself against a rival on an item.
    let mut own: BTreeMap<[&str; 3], Vec<f64>> = BTreeMap::new();
    for &row in rows.iter().filter(|row| !row.text("item").is_empty()) {
        for (side, other, score) in [
            ("first", "second", first_scores(row)),
            ("second", "first", 1.0 - first_scores(row)),
        ] {
            if row.text(side) == row.text("judge") {
                own.entry([row.text(side), row.text(other), row.text("item")])
                    .or_default()
                    .push(score);
            }
        }
    }
    let says =
        |scores: &Vec<f64>| (mean(scores.iter().copied()).total_cmp(&0.5) as i8 + 1) as usize;
    let mut pairs: BTreeMap<[&str; 2], Vec<[usize; 2]>> = BTreeMap::new();
    let condition = rows[0].text("condition");
    for (&[model, rival, item], scores) in &own {
        let Some(theirs) = own.get(&[rival, model, item]) else {
            continue;
        };
        let verdicts = [says(scores), says(theirs)];
        pairs.entry([model, rival]).or_default().push(verdicts);
        let outcome = match verdicts {
            [a, b] if a + b == WINS => "agreed",
            [WINS, WINS] => "claimed_by_both",
            [LOSES, LOSES] => "conceded_by_both",
            [TIE, WINS] | [WINS, TIE] => "punted",
            _ => "declined",
        };
        if model < rival {
            push_row!(
                out.table(&TASKS),
                model,
                rival,
                item,
                condition,
                WORDS[verdicts[0]],
                WORDS[verdicts[1]],
                outcome
            );
        }
    }
    let mut punts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for ([model, rival], tasks) in pairs {
        let tests: [(&'static Statistic, Test); 4] = [
            (&AGREED, |[own, theirs]| own + theirs == WINS),
            (&CONCEDED, |&[own, _]| own == LOSES),
            (&CLAIMED_BY_BOTH, |&verdicts| verdicts == [WINS, WINS]),
            (&PUNTS, |&verdicts| verdicts == [TIE, WINS]),
        ];
        let counts = tests.map(|(statistic, test)| {
            let count = tasks.iter().filter(|verdicts| test(verdicts)).count();
            out.add(statistic, tasks.len(), Inference::observed(count as f64))
                .of(model)
                .detail(rival);
            count
        });
        push_row!(
            out.table(&PAIRS),
            model,
            rival,
            condition,
            tasks.len(),
            counts[0],
            counts[1],
            counts[2],
            counts[3]
        );
        let total = punts.entry(model).or_default();
        *total = (total.0 + counts[3], total.1 + tasks.len());
    }
    punts.into_iter().for_each(|(model, (count, tasks))| {
        _ = out
            .add(&PUNTS, tasks, Inference::observed(count as f64))
            .of(model)
    });
}
