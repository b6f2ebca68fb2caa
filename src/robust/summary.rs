//! A claim's robustness in plain words.

use std::collections::{BTreeMap, BTreeSet};

use super::tables::Robustness;
use super::tested::{Tested, Trial};
use super::{Fate, typed};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::spelling::{alternatives, counted};
use crate::claims::{Verdict, judge};
use crate::results::words::capitalized;
use crate::results::{Form, Results, format};
use crate::settings::Choice;

/// A variation that changes the verdict.
struct Flip<'a> {
    cause: String,
    /// How many things it changes.
    size: usize,
    trial: &'a Trial,
}

/// For each other verdict, the smallest changes that lead to it.
struct Flips<'a>(BTreeMap<Verdict, Vec<Flip<'a>>>);

impl<'a> Flips<'a> {
    fn new(variations: impl Iterator<Item = Flip<'a>>, base: Verdict) -> Self {
        let changed = variations.filter(|flip| flip.trial.judged.verdict != base);
        let mut flips = by(changed, |flip| flip.trial.judged.verdict);
        for flips in flips.values_mut() {
            let smallest = flips.iter().map(|flip| flip.size).min();
            flips.retain(|flip| Some(flip.size) == smallest);
        }
        Self(flips)
    }

    /// From the worst verdict to the best.
    fn causes(&self) -> Vec<String> {
        self.0
            .values()
            .rev()
            .flatten()
            .map(|flip| flip.cause.clone())
            .collect()
    }

    fn sentences(&self, lead: &str, subject: &str) -> Vec<String> {
        let sentences = self.0.iter().rev().map(|(&verdict, flips)| {
            let causes = alternatives(flips.iter().map(|flip| &flip.cause));
            format!("{lead} {causes}, {}", outcome(verdict, flips, subject))
        });
        sentences.collect()
    }
}

fn outcome(verdict: Verdict, flips: &[Flip<'_>], subject: &str) -> String {
    let others: BTreeSet<&String> = flips
        .iter()
        .flat_map(|flip| &flip.trial.leaders)
        .filter(|leader| *leader != subject)
        .collect();
    match verdict {
        Verdict::Holds => "it holds".to_owned(),
        Verdict::Unsupported => "it is unsupported".to_owned(),
        _ if others.is_empty() => "it is contradicted".to_owned(),
        _ => format!(
            "it is contradicted, and first place goes to {}",
            alternatives(others)
        ),
    }
}

/// The lowest and the highest estimate that are on the scale of the main analysis.
fn range(fate: &Fate, form: Form) -> Option<(f64, f64)> {
    let same_scale = fate.specified.iter().filter(|specified| {
        form != Form::Score
            || specified
                .changes
                .iter()
                .all(|change| change.choice() != Choice::Normalize)
    });
    let trials = same_scale
        .map(|specified| &specified.trial)
        .chain(fate.omitted.iter().map(|(_, trial)| trial));
    let values = trials.filter_map(|trial| trial.judged.estimate);
    values.clone().reduce(f64::min).zip(values.reduce(f64::max))
}

fn range_sentence((lowest, highest): (f64, f64), form: Form) -> String {
    let noun = if form == Form::Rank {
        "rank"
    } else {
        "estimate"
    };
    let [lowest, highest] = [lowest, highest].map(|end| format::with_unit(end, form, None));
    if lowest == highest {
        format!("The {noun} stays at {lowest}")
    } else {
        format!(
            "Over these and the runs that leave a model or lab out, the {noun} goes from {lowest} to {highest}"
        )
    }
}

fn count_sentence(row: &Robustness<'_>) -> String {
    let mut sentence = format!(
        "It holds in {} of {}",
        row.holds,
        counted(row.specifications, "specification")
    );
    if row.specifications == 1 {
        sentence += ", as no other choice gives different evidence";
    }
    if row.unsupported > 0 {
        sentence += &format!("; in {} the evidence falls short", row.unsupported);
    }
    if row.contradicted > 0 {
        sentence += &format!("; in {} it is contradicted", row.contradicted);
    }
    sentence
}

/// What could not be judged, and whether the verdict stood in the rest of the runs that leave someone out.
fn closing_sentences(fate: &Fate, is_flipped_by_omission: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut which = "one";
    if !fate.indispensable.is_empty() {
        sentences.push(format!(
            "It cannot be judged without {}",
            alternatives(&fate.indispensable)
        ));
        which = "other";
    }
    if !is_flipped_by_omission && !fate.omitted.is_empty() {
        sentences.push(format!(
            "Leaving out any {which} model or lab does not change the verdict"
        ));
    }
    if let failed @ 1.. = fate.failures.len() - fate.indispensable.len() {
        sentences.push(format!(
            "It could not be judged in {}",
            counted(failed, "further specification")
        ));
    }
    sentences
}

/// A model's name keeps its own letter case.
fn wording(tested: &Tested<'_>) -> String {
    let subject = &tested.own().subject;
    match &tested.claim.text {
        Some(text) if subject.is_empty() || !text.starts_with(subject) => capitalized(text),
        _ => tested.claim.wording(),
    }
}

pub fn row<'a>(tested: &Tested<'a>, fate: &Fate, base: &Results) -> Result<Robustness<'a>> {
    let (own, verdict) = (
        tested.own(),
        judge(tested.claim, Some(base), base.settings.level)?.verdict,
    );
    let specified = fate.specified.iter();
    let choices = Flips::new(
        specified.map(|one| Flip {
            cause: typed(&one.changes),
            size: one.changes.len(),
            trial: &one.trial,
        }),
        verdict,
    );
    let omissions = Flips::new(
        fate.omitted.iter().map(|(who, trial)| Flip {
            cause: who.clone(),
            size: 1,
            trial,
        }),
        verdict,
    );
    let verdicts = fate.specified.iter().map(|one| one.trial.judged.verdict);
    let count = |wanted| verdicts.clone().filter(|&own| own == wanted).count();
    let range = range(fate, base.form(own));
    let mut row = Robustness {
        claim: wording(tested),
        key: &own.key,
        verdict,
        specifications: fate.specified.len(),
        holds: count(Verdict::Holds),
        unsupported: count(Verdict::Unsupported),
        contradicted: count(Verdict::Contradicted),
        lowest: range.map(|(lowest, _)| lowest),
        highest: range.map(|(_, highest)| highest),
        flipped_by: choices.causes(),
        flipped_without: omissions.causes(),
        summary: String::new(),
        failed: Some(fate.failures.len()),
    };

    let mut sentences = vec![count_sentence(&row)];
    sentences.extend(range.map(|range| range_sentence(range, base.form(own))));
    sentences.extend(choices.sentences("With", &own.subject));
    sentences.extend(omissions.sentences("Without", &own.subject));
    sentences.extend(closing_sentences(fate, !row.flipped_without.is_empty()));
    row.summary = sentences.join(". ") + ".";
    Ok(row)
}
