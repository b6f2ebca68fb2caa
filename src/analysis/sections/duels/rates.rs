//! Win rates, strengths and the judges' biases.

use std::collections::{BTreeMap, BTreeSet};

use super::design::{Design, Fit, Mean};
use super::{Duel, favouritism};
use crate::analysis::context::Context;
use crate::analysis::duel;
use crate::analysis::findings::{Findings, Label};
use crate::analysis::measures::in_general;
use crate::analysis::rows::{Units, distinct};
use crate::base::messages::AnalysisWarning;
use crate::results::{Behind, Form, MORE, Results, Role, Statistic, statistics};
use crate::settings::Ci;
use crate::stats::bradley_terry::NoStrengths;
use crate::stats::classical::unanimous_share;
use crate::stats::{Fallback, Family, Inference, Method, Request, Support, Test, ones};

statistics! {
    WIN_RATE = Statistic::new("win_rate", Form::Share, "the win rate of {subject}[ under the judge {detail}]")
        .under_judges(),
        tables [DUELS], choices [Ci];
    HARD_WIN_RATE = Statistic::new("hard_win_rate", Form::Share, "the win rate of {subject} by hard verdicts"),
        tables [DUELS], choices [Ci];
    STRENGTH = Statistic::new("bradley_terry", Form::Number, "the Bradley-Terry strength of {subject}")
        .headed("Bradley-Terry"),
        tables [DUELS], choices [Ci];
    SELF_PREFERENCE = Statistic::new(
        "self_preference", Form::Points, "the gain in the win rate[ of {subject}] from being its own judge",
    ).against_zero().in_summary().of_judges()
        .finding("in duels, models win {} often under their own judging than under the others'", MORE)
        .unless(favouritism::is_estimated).noting(cannot_separate)
        .behind(Behind::role(Role::Judged))
        .told(7, "self_preference", "A model won {word} often when it was its own judge than under the other judges, by {size}."),
        tables [DUELS], choices [Ci];
    POSITION_BIAS = Statistic::new(
        "position_bias", Form::Points,
        "the excess over 50% in the win rate of the contestant shown first[ under the judge {subject}][ (for {detail})]",
    ).against_zero().in_summary().of_judges()
        .finding("in duels, the contestant shown first wins {} often than the one shown second", MORE)
        .told(16, "position_bias", "The contestant shown first won {word} often than an even split would give, by {size}."),
        tables [DUELS], choices [Ci];
    CONSISTENCY = Statistic::new(
        "swap_consistency", Form::Share,
        "the share of verdicts[ by {subject}] that stay the same when the order is swapped",
    ).of_judges(), tables [DUELS], choices [Ci, Unread];
}

fn cannot_separate(_: &Results, _: &str) -> Option<String> {
    let note = "Favouritism cannot be told from accuracy here, since too few duels were judged by models that took no part in them.";
    Some(note.to_owned())
}

/// Each draw is a fit to every pair. Beyond this, a jackknife over the units needs far fewer.
const MOST_CONTESTANTS_DRAWN: usize = 50;
const MOST_UNITS_LEFT_OUT: usize = 2000;

struct Requests<'a> {
    family: Family<'a, Label, Fit>,
    /// Answers that need no resampling.
    exact: Vec<(Label, Inference)>,
    design: &'a Design<'a>,
    units: &'a Units,
    context: &'a Context<'a>,
}

impl Requests<'_> {
    fn method(&self, units: usize) -> Method {
        let is_crowded = self.design.contestants.len() > MOST_CONTESTANTS_DRAWN
            && self.units.factor.levels() <= MOST_UNITS_LEFT_OUT;
        match self.context.method_for(units) {
            Method::Expanded if is_crowded && self.context.settings.ci == Ci::Auto => Method::T,
            // A jackknife inside each draw, over thousands of single duels, would take hours.
            Method::BootstrapT if !self.units.are_items => Method::T,
            method => method,
        }
    }

    /// For a statistic that rests on the units of these means.
    fn request(&self, columns: impl IntoIterator<Item = usize>) -> Request {
        let units = columns
            .into_iter()
            .flat_map(|column| self.design.totals[column].keys());
        let used: BTreeSet<u32> = units.map(|&unit| unit as u32).collect();
        let method = self.method(used.len());
        Request {
            support: vec![Support::Only(used.into_iter().collect())],
            ..Request::new(method)
        }
    }

    /// The exact interval of a share to which every duel gives 1, or every duel 0.
    fn unanimous(&self, label: &Label, column: usize, offset: f64) -> Option<Inference> {
        let totals = &self.design.totals[column];
        let is_all = |share: f64| {
            totals
                .values()
                .all(|total| total.sum == share * total.count)
        };
        let share = [0.0, 1.0].into_iter().find(|&share| is_all(share))?;
        let interval =
            unanimous_share(share, totals.len(), self.context.level).map(|end| end - offset);
        let test = label
            .statistic
            .null_value()
            .map(|null| Test::unanimous(totals.len(), null));
        let inference = Inference::with_interval(share - offset, interval, "exact").with_test(test);
        (totals.len() > 2).then(|| inference.over(self.units.factor.name))
    }

    fn ask_mean(&mut self, label: Label, column: usize, offset: f64) {
        let request = self.request([column]);
        if let Some(inference) = self.unanimous(&label, column, offset) {
            return self.exact.push((label, inference));
        }
        self.family
            .ask(label, request, move |fit| fit.means[column] - offset);
    }

    /// The mean gain over some contestants. Each has, for each rival, the columns of its wins under itself and the others.
    fn ask_self_preference(&mut self, subject: &str, contestants: &[&Vec<[usize; 2]>]) {
        let pairs = contestants.iter().copied().flatten();
        let size = pairs.clone().map(|&[own, _]| self.design.size(own)).sum();
        let label = SELF_PREFERENCE.with_n(size).of(subject);
        let mut request = label.tested(self.request(pairs.flatten().copied()));
        // One ranking says nothing of how its judge's next would differ.
        if self.units.factor.name == duel::RANKINGS
            && contestants
                .iter()
                .any(|rivals| self.design.totals[rivals[0][0]].len() < 3)
        {
            request.method = Method::Withheld;
        }
        let weight = 1.0 / contestants.len() as f64;
        let mut terms = Vec::new();
        for &rivals in contestants {
            let rivals = rivals.clone();
            terms.push((self.family.quantity(move |fit| fit.gain(&rivals)), weight));
        }
        self.family.contrast(label, request, terms);
    }

    fn ask_all(&mut self) {
        let design = self.design;
        let mut self_judged: BTreeMap<&str, Vec<[usize; 2]>> = BTreeMap::new();
        for (column, &mean) in design.means.iter().enumerate() {
            let size = design.size(column);
            match mean {
                Mean::Wins { contestant, judge } => self.ask_mean(
                    WIN_RATE.with_n(size).of(contestant).detail(judge),
                    column,
                    0.0,
                ),
                Mean::HardWins { contestant } => {
                    self.ask_mean(HARD_WIN_RATE.with_n(size).of(contestant), column, 0.0)
                }
                Mean::ShownFirst { judge } => {
                    self.ask_mean(POSITION_BIAS.with_n(size).of(judge), column, 0.5)
                }
                Mean::Consistent { judge } => {
                    self.ask_mean(CONSISTENCY.with_n(size).of(judge), column, 0.0)
                }
                Mean::Matched { contestant, .. } => {
                    let others = mean
                        .counterpart()
                        .and_then(|others| design.means.binary_search(&others).ok());
                    if let Some(others) = others {
                        self_judged
                            .entry(contestant)
                            .or_default()
                            .push([column, others]);
                    }
                }
                Mean::Against { .. } => {}
            }
        }
        for (contestant, rivals) in &self_judged {
            self.ask_self_preference(contestant, &[rivals]);
        }
        if !self_judged.is_empty() {
            self.ask_self_preference("", &Vec::from_iter(self_judged.values()));
        }
        for (place, &(name, column)) in design.contestants.iter().enumerate() {
            let place = design.comparable.binary_search(&place).ok();
            let request = Request::new(self.method(self.units.factor.levels()));
            self.family.ask(
                STRENGTH.with_n(design.size(column)).of(name),
                request,
                move |fit: &Fit| place.map_or(f64::NAN, |place| fit.strength(place)),
            );
        }
    }
}

fn is_lopsided((label, inference): &(Label, Inference)) -> bool {
    let is_overall = *label.statistic == WIN_RATE && label.detail.is_empty();
    is_overall
        && inference
            .estimate
            .is_some_and(|rate| (rate - 0.5).abs() > 0.35)
}

/// Where no pair was shown in both orders, the first place cannot be told from whoever stood in it.
fn unswapped(duels: &[Duel<'_>], design: &Design<'_>, out: &mut Findings) {
    let is_unswapped = |judge: &str| {
        design
            .means
            .binary_search(&Mean::ShownFirst { judge })
            .is_err()
    };
    let judges = distinct(
        duels
            .iter()
            .filter(|duel| duel.has_order())
            .map(|duel| duel.judge),
    );
    if judges.is_empty() {
        return;
    }
    for judge in judges.iter().map(String::as_str).chain([""]) {
        if is_unswapped(judge) {
            out.observe(POSITION_BIAS.with_n(0).of(judge), f64::NAN);
        }
    }
    if is_unswapped("") {
        out.warn(AnalysisWarning::OrderNeverSwapped);
    }
}

type Answers = Vec<(Label, Inference)>;

fn answers(design: &Design<'_>, units: &Units, context: &Context<'_>) -> Answers {
    let mut requests = Requests {
        family: Family::default(),
        exact: Vec::new(),
        design,
        units,
        context,
    };
    requests.ask_all();
    let mut answers = requests.family.infer(
        &context.engine,
        std::slice::from_ref(&units.factor),
        &|batch| design.fits(batch),
    );
    answers.extend(requests.exact);
    answers
}

/// The swap consistencies of duels that include unread ones.
pub(super) fn consistency(duels: &[Duel<'_>], context: &Context<'_>) -> Answers {
    let units = duel::units(duels);
    let mut answers = answers(&Design::new(duels, &units), &units, context);
    answers.retain(|(label, _)| *label.statistic == CONSISTENCY);
    answers
}

/// Where a judge's few rankings give no interval, the judges are the sample.
fn self_preference_over_judges(answers: &mut Answers, level: f64) {
    let general = in_general(&SELF_PREFERENCE, answers, level);
    let overall = answers
        .iter_mut()
        .find(|(label, _)| *label.statistic == SELF_PREFERENCE && label.subject.is_empty());
    if let (Some((_, own)), Some((_, general))) = (overall, general)
        && own.interval.is_none()
    {
        *own = general;
    }
}

pub(super) fn report(
    duels: &[Duel<'_>],
    units: &Units,
    consistency: Option<Answers>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let (design, factors) = (Design::new(duels, units), [units.factor.clone()]);
    let mut answers = answers(&design, units, context);
    if let Some(consistency) = consistency {
        answers.retain(|(label, _)| *label.statistic != CONSISTENCY);
        answers.extend(consistency);
    }
    if units.factor.name == duel::RANKINGS {
        self_preference_over_judges(&mut answers, context.level);
    }
    answers.extend(in_general(&POSITION_BIAS, &answers, context.level));
    unswapped(duels, &design, out);
    let apart = design
        .contestants
        .iter()
        .enumerate()
        .filter(|(place, _)| design.comparable.binary_search(place).is_err());
    let models: Vec<String> = apart.map(|(_, &(name, _))| name.to_owned()).collect();
    if !models.is_empty() && design.comparable.len() > 1 {
        out.warn(AnalysisWarning::StrengthsWithout { models });
    }

    let count = units.factor.levels();
    if count < 9 || (count < 30 && answers.iter().any(is_lopsided)) {
        out.warn(AnalysisWarning::FewDuels {
            unit: units.factor.name,
            count,
        });
    }
    let has_converged =
        design.fits(&[ones(&factors)])[0].strengths != Err(NoStrengths::NotConverged);
    for (label, inference) in answers {
        let is_lost = !has_converged && *label.statistic == STRENGTH;
        out.add(label, inference.after_if(is_lost, Fallback::NotConverged));
    }
}
