//! A claim's robustness in plain words.

use std::collections::{BTreeMap, BTreeSet};

use super::Trial;
use crate::base::error::Result;
use crate::base::spelling::{counted, listed};
use crate::claims::{Claim, Verdict, judge};
use crate::results::words::capitalized;
use crate::results::{Estimate, Form, Results, format};
use crate::table::old::{Table, push_row};
use crate::table::{integer, list, number, text};

pub fn table() -> Table {
    let fields = [
        text("claim", "What is claimed"),
        text("key", "The estimate that it is about"),
        text("verdict", "Its verdict in the main analysis"),
        integer(
            "specifications",
            "The combinations of choices that can change it",
        ),
        integer("holds", "In how many of them it holds"),
        integer(
            "unsupported",
            "In how many the estimate leans that way, but the interval does not clear the bound",
        ),
        integer(
            "contradicted",
            "In how many the estimate is on the other side",
        ),
        number(
            "lowest",
            "The lowest estimate, on the scale of the main analysis",
        ),
        number("highest", "The highest"),
        list(
            "flipped_by",
            "Choices that change the verdict, and the fewest that together do",
        ),
        list(
            "flipped_without",
            "Models and labs without which the verdict changes",
        ),
        text("summary", "All this in words"),
    ];
    Table::new(
        "robustness",
        "Which findings survive other reasonable choices",
        fields,
    )
}

/// For each other verdict, the smallest changes that lead to it.
fn flips(trials: &[Trial], base: Verdict) -> BTreeMap<Verdict, Vec<&Trial>> {
    let mut flips: BTreeMap<Verdict, Vec<&Trial>> = BTreeMap::new();
    trials
        .iter()
        .filter(|trial| trial.judged.verdict != base)
        .for_each(|trial| flips.entry(trial.judged.verdict).or_default().push(trial));
    for trials in flips.values_mut() {
        let fewest = trials.iter().map(|trial| trial.changes.len()).min();
        trials.retain(|trial| Some(trial.changes.len()) == fewest);
    }
    flips
}

fn causes(trials: &[&Trial]) -> Vec<String> {
    trials.iter().map(|trial| trial.changes.join(" ")).collect()
}

fn outcome(verdict: Verdict, trials: &[&Trial], own: &Estimate) -> String {
    let others: BTreeSet<&String> = trials
        .iter()
        .flat_map(|trial| &trial.leaders)
        .filter(|leader| **leader != own.subject)
        .collect();
    match verdict {
        Verdict::Holds => "it holds".to_owned(),
        Verdict::Unsupported => "it is unsupported".to_owned(),
        _ if others.is_empty() => "it is contradicted".to_owned(),
        _ => format!(
            "it is contradicted, and first place goes to {}",
            listed(others).replace(" and ", " or ")
        ),
    }
}

pub fn add(
    table: &mut Table,
    base: &Results,
    claim: &Claim,
    own: &Estimate,
    by_choice: &[Trial],
    by_omission: &[Trial],
) -> Result<()> {
    let (verdict, form) = (
        judge(claim, Some(base), base.run.level())?.verdict,
        base.form(own),
    );
    let count = |verdict: Verdict| {
        by_choice
            .iter()
            .filter(|trial| trial.judged.verdict == verdict)
            .count()
    };
    let (holds, unsupported, contradicted) = (
        count(Verdict::Holds),
        count(Verdict::Unsupported),
        count(Verdict::Contradicted),
    );
    let rescales = |trial: &&Trial| {
        form == Form::Score
            && trial
                .changes
                .iter()
                .any(|change| change.starts_with("--normalize"))
    };
    let values = by_choice
        .iter()
        .filter(|trial| !rescales(trial))
        .chain(by_omission)
        .filter_map(|trial| trial.judged.estimate);
    let range = values.clone().reduce(f64::min).zip(values.reduce(f64::max));

    let mut sentences = vec![format!(
        "It holds in {holds} of {}",
        counted(by_choice.len(), "specification")
    )];
    if unsupported > 0 {
        sentences[0] += &format!("; in {unsupported} the evidence falls short");
    }
    if contradicted > 0 {
        sentences[0] += &format!("; in {contradicted} it is contradicted");
    }
    let noun = if form == Form::Rank {
        "rank"
    } else {
        "estimate"
    };
    sentences.extend(range.map(
        |(lowest, highest)| match [lowest, highest].map(|end| format::with_unit(end, form, None)) {
            [lowest, highest] if lowest == highest => format!("The {noun} stays at {lowest}"),
            [lowest, highest] => format!(
                "Over these and the runs that leave a model or lab out, the {noun} goes from {lowest} to {highest}"
            ),
        },
    ));
    let (choices, omissions) = (flips(by_choice, verdict), flips(by_omission, verdict));
    for (lead, flips) in [("With", &choices), ("Without", &omissions)] {
        let sentence = |(verdict, trials): (&Verdict, &Vec<&Trial>)| {
            format!(
                "{lead} {}, {}",
                listed(causes(trials)).replace(" and ", " or "),
                outcome(*verdict, trials, own)
            )
        };
        sentences.extend(flips.iter().rev().map(sentence));
    }
    if omissions.is_empty() && !by_omission.is_empty() {
        sentences.push("Leaving out any one model or lab does not change the verdict".to_owned());
    }
    let [flipped_by, flipped_without] = [choices, omissions].map(|flips| {
        flips
            .values()
            .rev()
            .flat_map(|trials| causes(trials))
            .collect::<Vec<_>>()
    });
    let (lowest, highest) = range.unzip();
    let wording = claim
        .text
        .as_ref()
        .filter(|text| !text.starts_with(&own.subject) || own.subject.is_empty())
        .map_or_else(|| claim.wording(), |text| capitalized(text));
    push_row!(
        table,
        wording,
        &own.key,
        verdict.name(),
        by_choice.len(),
        holds,
        unsupported,
        contradicted,
        lowest,
        highest,
        flipped_by,
        flipped_without,
        sentences.join(". ") + "."
    );
    Ok(())
}
