//! Whether a judge gives itself more wins than its way of judging other models' duels predicts.
//!
//! A sharp judge gives a good contestant more wins than blunt judges do, so it would seem to favour itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Duel;
use super::rates::SELF_PREFERENCE;
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::measures::in_general;
use crate::analysis::rows::{Units, distinct};
use crate::results::{Form, Results, Statistic, statistics};
use crate::stats::describe::connected_parts;
use crate::stats::sharpness::{Record, Sharpness};
use crate::stats::{Factor, Fallback, Family, Inference, Method, Request, each_draw};

statistics! {
    NET = Statistic::new(
        "self_preference_net", Form::Points,
        "the self-preference[ of {subject}] beyond what the judging of other duels predicts[ (for {detail})]",
    ).against_zero().in_summary().of_judges()
        .finding("in duels, models give themselves {} wins than their judging of other duels predicts", ["more", "fewer"])
        .covering([0.93, 0.99], "For judges in general, the interval of net self-preference is slightly cautious.")
        .told(7, "self_preference_net", "As their own judges, models gave themselves {word} wins than expected from their other verdicts, by {size}."),
        tables [DUELS], choices [];
}

/// Each leave-one-out value takes a fit, so more units than this are dealt into this many blocks.
const MOST_BLOCKS: usize = 200;

/// The raw gain is a finding only where nothing better can be estimated.
pub fn is_estimated(results: &Results, condition: &str) -> bool {
    results.overall(&NET, condition).is_some()
}

/// The duels gathered by judge and pair, and within those by block.
struct Design {
    names: Vec<String>,
    /// In a judge's own duels, the judge is the contestant.
    records: Vec<Record>,
    /// For each record, the block, the wins and the duels of each part of it.
    parts: Vec<Vec<(usize, f64, f64)>>,
}

fn is_own(record: &Record) -> bool {
    record.judge == record.contestant
}

impl Design {
    fn new(duels: &[Duel<'_>], units: &Units) -> Self {
        let names = distinct(
            duels
                .iter()
                .flat_map(|duel| [duel.judge, duel.first, duel.second]),
        );
        let place = |name: &str| names.partition_point(|other| other.as_str() < name);
        let mut tallies: BTreeMap<[usize; 3], BTreeMap<usize, [f64; 2]>> = BTreeMap::new();
        for (duel, unit) in duels.iter().zip(&units.of_row) {
            let mut sides = duel.sides();
            sides.sort_by_key(|side| (side.contestant != duel.judge, side.contestant));
            let key = [duel.judge, sides[0].contestant, sides[0].rival].map(place);
            let [wins, count] = tallies
                .entry(key)
                .or_default()
                .entry(unit % MOST_BLOCKS)
                .or_default();
            *wins += sides[0].score;
            *count += 1.0;
        }
        let (mut records, mut parts) = (Vec::new(), Vec::new());
        for ([judge, contestant, rival], blocks) in tallies {
            let [wins, duels] = [0, 1].map(|part| blocks.values().map(|tally| tally[part]).sum());
            records.push(Record {
                judge,
                contestant,
                rival,
                wins,
                duels,
            });
            parts.push(
                blocks
                    .into_iter()
                    .map(|(block, [wins, duels])| (block, wins, duels))
                    .collect(),
            );
        }
        Self {
            names,
            records,
            parts,
        }
    }

    /// The judge's own duels and then the third-party ones, with each block weighted.
    fn weighted(&self, weights: &[f64]) -> (Vec<Record>, Vec<Record>) {
        let mut records = self.records.clone();
        for (record, parts) in records.iter_mut().zip(&self.parts) {
            record.wins = parts
                .iter()
                .map(|&(block, wins, _)| weights[block] * wins)
                .sum();
            record.duels = parts
                .iter()
                .map(|&(block, _, duels)| weights[block] * duels)
                .sum();
        }
        records.into_iter().partition(is_own)
    }

    /// The judges whose sharpness can be measured against another's, and whose rivals the third-party duels reach.
    fn estimable(&self) -> BTreeSet<usize> {
        let mut judges_of: BTreeMap<[usize; 2], Vec<usize>> = BTreeMap::new();
        let third_party = self.records.iter().filter(|record| !is_own(record));
        let part_of = connected_parts(
            self.names.len(),
            third_party
                .clone()
                .map(|record| (record.contestant, record.rival)),
        );
        for record in third_party {
            judges_of
                .entry([record.contestant, record.rival])
                .or_default()
                .push(record.judge);
        }
        let compared = judges_of.into_values().filter(|judges| judges.len() > 1);
        let mut estimable: BTreeSet<usize> = compared.flatten().collect();
        for own in self.records.iter().filter(|record| is_own(record)) {
            if part_of[own.contestant] != part_of[own.rival] {
                estimable.remove(&own.judge);
            }
        }
        estimable
    }

    /// For each name, its own win rate minus the predicted one.
    fn excesses(&self, start: &Sharpness, weights: &[f64]) -> Vec<f64> {
        let (own, third_party) = self.weighted(weights);
        let Some(fit) = start.clone().fitted(&third_party) else {
            return vec![f64::NAN; self.names.len()];
        };
        let mut totals = vec![[0.0; 2]; self.names.len()];
        for record in own {
            totals[record.judge][0] += record.wins - record.duels * fit.chance(&record);
            totals[record.judge][1] += record.duels;
        }
        totals
            .into_iter()
            .map(|[excess, duels]| excess / duels)
            .collect()
    }
}

pub(super) fn report(duels: &[Duel<'_>], units: &Units, context: &Context<'_>, out: &mut Findings) {
    let is_self_judged = |duel: &Duel<'_>| duel.judge == duel.first || duel.judge == duel.second;
    if !context.wants(&[&NET, &SELF_PREFERENCE]) || !duels.iter().any(is_self_judged) {
        return;
    }
    let design = Design::new(duels, units);
    let mut sizes: BTreeMap<usize, usize> = BTreeMap::new();
    for own in design.records.iter().filter(|record| is_own(record)) {
        *sizes.entry(own.judge).or_default() += own.duels as usize;
    }
    let factor = Factor::new(units.factor.name, units.factor.levels().min(MOST_BLOCKS));
    let whole = design.weighted(&vec![1.0; factor.levels()]).1;
    let fit = Sharpness::neutral(design.names.len(), design.names.len()).fitted(&whole);
    let estimable = if fit.is_some() {
        design.estimable()
    } else {
        BTreeSet::new()
    };
    let absent = Inference::observed(f64::NAN).after_if(fit.is_none(), Fallback::NotConverged);
    let request = Request::new(if factor.levels() < 3 {
        Method::Withheld
    } else {
        Method::T
    });
    let (mut family, mut terms, mut total) = (Family::default(), Vec::new(), 0);
    for (&judge, &size) in &sizes {
        let label = NET.with_n(size).of(&design.names[judge]);
        if estimable.contains(&judge) {
            let excess = family.quantity(move |excesses: &Vec<f64>| excesses[judge]);
            family.contrast(
                label.clone(),
                label.tested(request.clone()),
                [(excess, 1.0)],
            );
            terms.push(excess);
            total += size;
        } else {
            out.add(label, absent.clone());
        }
    }
    let Some(fit) = fit.filter(|_| !terms.is_empty()) else {
        return out.add(NET.with_n(sizes.values().sum()), absent);
    };
    let (label, weight) = (NET.with_n(total), 1.0 / terms.len() as f64);
    let mean = terms.into_iter().map(|excess| (excess, weight));
    family.contrast(label.clone(), label.tested(request), mean);
    let fits = each_draw(|weights| design.excesses(&fit, &weights[0]));
    let answers = family.infer(&context.engine, &[factor], &fits);
    out.add_all(in_general(&NET, &answers, context.level));
    out.add_all(answers);
}
