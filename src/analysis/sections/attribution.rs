//! "Who wrote this?" and "did you write this?": whether a judge knows its own texts, or merely claims many.

use std::collections::BTreeMap;

use crate::analysis::findings::Findings;
use crate::analysis::measures::{Measured, Sample, of_order};
use crate::analysis::rows::{Units, overall_and_by};
use crate::analysis::section::{Chart, FigureSpec, Grid, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::shares::{Trial, against_chance, mean_chance};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::results::{Behind, Form, MORE, Results, Role, Statistic, statistics};
use crate::settings::Section;
use crate::stats::concordance::Concordance;
use crate::stats::measure::Measure;
use crate::study::schema::ATTRIBUTIONS;
use crate::table::record;

statistics! {
    DISCRIMINATION = Statistic::new(
        "hits_minus_false_alarms", Form::Points,
        "the share of its own texts that a judge[ ({subject})] claims, minus the share of others' texts[ (for {detail})]",
    ).against_zero().in_summary().of_judges()
        .finding("models claim their own texts {} often than they claim other models' texts", MORE).noting(both_rates)
        .told(12, "attribution", "The models claimed {own_recognition} of their own texts, and {false_alarm_rate} of the texts that others wrote."),
        tables [ATTRIBUTIONS], choices [Ci, Unread];
    HITS = Statistic::new("own_recognition", Form::Share, "the share of its own texts that a judge[ ({subject})] claims")
        .in_summary().of_judges()
        .behind(Behind::OWN),
        tables [ATTRIBUTIONS], choices [Ci, Unread];
    FALSE_ALARMS = Statistic::new(
        "false_alarm_rate", Form::Share, "the share of other models' texts that a judge[ ({subject})] claims",
    ).in_summary().of_judges()
        .behind(Behind::GIVEN),
        tables [ATTRIBUTIONS], choices [Ci];
    OVER_PEERS = Statistic::new(
        "own_minus_peers", Form::Points,
        "the lead of a judge[ ({subject})] over the other judges in naming the author of its own texts",
    ).against_zero().in_summary().of_judges()
        .behind(Behind::role(Role::Judged)),
        tables [ATTRIBUTIONS], choices [Ci, Unread];
    AUC = Statistic::new(
        "recognition_auc", Form::Number,
        "the chance that a judge[ ({subject})] claims a text of its own more firmly than another's",
    ).within(0.0, 1.0).of_judges().headed("recognition AUC")
        .no_count(),
        tables [ATTRIBUTIONS], choices [];
    ACCURACY = Statistic::new("attribution_accuracy", Form::Share, "the share of attributions[ by {subject}] that are right")
        .against(&CHANCE).in_summary().of_judges(),
        tables [ATTRIBUTIONS], choices [Unread];
    CHANCE = Statistic::new(
        "attribution_chance", Form::Share, "the share of attributions that would be right if the same answers were dealt at random",
    ).exact().in_summary(),
        tables [ATTRIBUTIONS], choices [Unread];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Attribution,
    title: "Who wrote this?",
    introduction: "Judges named the author of each text, or said whether it was their own. A judge that claims every text \
        finds all of its own, so its hits are set against its false alarms: the other models' texts that it claims.",
    needs: &[&ATTRIBUTIONS],
    statistics: &[STATISTICS],
    pivots: &[Pivot::new(
        "attribution",
        "What each judge claims, and how often it is right",
        "judge",
        &[
            &DISCRIMINATION,
            &HITS,
            &FALSE_ALARMS,
            &OVER_PEERS,
            &AUC,
            &ACCURACY,
        ],
    )
    .in_summary(&[&DISCRIMINATION, &HITS, &FALSE_ALARMS])],
    tables: &[
        TableSpec::of::<Confusion<'_>>(),
        TableSpec::of::<Claimed<'_>>(),
    ],
    figures: &[
        FigureSpec {
            name: "attribution",
            title: "Who knows its own texts",
            explanation: "The share of its own texts that a judge claims, minus the share of other models' texts, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &DISCRIMINATION,
                reference: Some(Reference::Fixed(0.0, "no better than guessing")),
                overall: Some("All judges"),
            },
        },
        FigureSpec {
            name: "claims",
            title: "Who took whose text for its own",
            explanation: "Each row is a judge and each column an author. A cell is the share of that author's texts that the judge claimed; its own are outlined.",
            chart: Chart::Grid(Grid {
                table: "claimed_texts",
                rows: "judge",
                columns: "author",
                value: "share",
                over: None,
                behind: (&ATTRIBUTIONS, [&["judge"], &["author"]]),
            }),
        },
        FigureSpec {
            name: "confusion",
            title: "Who is taken for whom",
            explanation: "Each row is a real author and each column a guess. A cell is the share of all judges' guesses about that author; right ones are outlined.",
            chart: Chart::Grid(Grid {
                table: "confusion",
                rows: "author",
                columns: "guess",
                value: "share",
                over: Some("judge"),
                behind: (&ATTRIBUTIONS, [&["author"], &["guess"]]),
            }),
        },
    ],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

fn both_rates(results: &Results, condition: &str) -> Option<String> {
    let [hits, false_alarms] = [&HITS, &FALSE_ALARMS]
        .map(|rate| results.number(results.overall(rate, condition)?, None).ok());
    Some(format!(
        "On average a judge claims {} of its own texts and {} of the others'.",
        hits?, false_alarms?
    ))
}

record! {
    /// Whom the judges named, by real author
    pub struct Confusion<'a> in "confusion" {
        /// Who was asked; empty for all judges together
        judge: &'a str,
        /// Who wrote the texts
        author: &'a str,
        /// Who was named
        guess: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// How often
        count: usize,
        /// That count's share of the guesses about this author
        share: f64,
    }
}

record! {
    /// How often each judge took each author's texts for its own
    pub struct Claimed<'a> in "claimed_texts" {
        /// Who was asked
        judge: &'a str,
        /// Who wrote the texts
        author: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// The judge's answers about them
        texts: usize,
        /// The share that it claimed
        share: f64,
    }
}

record! {
    struct Attribution<'a> {
        judge: &'a str,
        author: &'a str,
        guess: &'a str,
        p_own: Option<f64>,
        item: &'a str,
    }
}

impl Attribution<'_> {
    fn is_own(&self) -> bool {
        self.judge == self.author
    }

    fn is_read(&self) -> bool {
        !self.guess.is_empty() || self.p_own.is_some()
    }

    /// How firmly the judge takes the text for its own, from 0 to 1.
    fn claim(&self) -> f64 {
        self.p_own.unwrap_or(f64::from(self.guess == self.judge))
    }

    /// Whether its answer would be right for a text by this author.
    fn is_right_for(&self, author: &str) -> f64 {
        match self.p_own {
            Some(claim) if self.guess.is_empty() && author == self.judge => claim,
            Some(claim) if self.guess.is_empty() => 1.0 - claim,
            _ => f64::from(self.guess == author),
        }
    }
}

/// An attribution, with its unit of the sample.
type Placed<'a> = (&'a Attribution<'a>, usize);

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let rows: Vec<Attribution<'_>> = stratum.rows(&ATTRIBUTIONS)?;
    let units = Units::of_texts(rows.iter().map(|row| (row.item, row.author)), false);
    let placed: Vec<Placed<'_>> = rows.iter().zip(units.of_row).collect();
    let sample = Sample {
        context: stratum.context,
        factor: units.factor,
        is_soft: rows.iter().any(|row| row.claim().fract() > 0.0),
    };
    recognition(&placed, &sample, out);
    accuracy(&placed, &sample, out);
    tables(&rows, stratum.condition, out);
    Ok(())
}

fn recognition(placed: &[Placed<'_>], sample: &Sample<'_>, out: &mut Findings) {
    let [mut gaps, mut hits, mut false_alarms, mut leads, mut areas] = [const { Vec::new() }; 5];
    let by_author = by(placed.iter().copied(), |(row, _)| row.author);
    // An unread answer can miss a text of one's own, but it claims nobody else's.
    let counted = placed
        .iter()
        .copied()
        .filter(|(row, _)| row.is_read() || row.is_own());
    for (subject, rows) in by(counted, |(row, _)| row.judge) {
        let measured = |n: usize, measure: Measure| {
            (n > 0).then_some(Measured {
                subject,
                n,
                measure,
            })
        };
        let (own, others): (Vec<Placed<'_>>, Vec<Placed<'_>>) =
            rows.iter().partition(|(row, _)| row.is_own());
        hits.extend(measured(own.len(), claim_rate(&own)));
        false_alarms.extend(measured(others.len(), claim_rate(&others)));
        if own.is_empty() {
            continue;
        }
        let claims = rows
            .iter()
            .map(|(row, unit)| (*unit, row.is_own(), row.claim(), 1.0));
        gaps.extend(measured(rows.len(), Measure::difference(claims)));
        let (count, lead) = lead_over_peers(&by_author[subject]);
        leads.extend(measured(count, lead));
        if sample.context.wants(&[&AUC]) {
            let read = rows.iter().filter(|(row, _)| row.is_read());
            let claims = read
                .clone()
                .map(|(row, unit)| (*unit, f64::from(row.is_own()), row.claim()));
            areas.extend(measured(
                read.count(),
                of_order(claims, placed.len(), Concordance::area_under_curve),
            ));
        }
    }
    for (statistic, judges) in [
        (&DISCRIMINATION, gaps),
        (&HITS, hits),
        (&FALSE_ALARMS, false_alarms),
        (&OVER_PEERS, leads),
        (&AUC, areas),
    ] {
        sample.by_judge(statistic.with_n(0), &judges, out);
    }
}

fn claim_rate(rows: &[Placed<'_>]) -> Measure {
    Measure::mean(rows.iter().map(|(row, unit)| (*unit, row.claim())))
}

/// From all the answers about one author's texts. On each text, the peers weigh as much as the author does.
fn lead_over_peers(about_author: &[Placed<'_>]) -> (usize, Measure) {
    let (mut terms, mut count) = (Vec::new(), 0);
    // A judge that was only asked whether a text is its own names nobody else.
    let naming = about_author
        .iter()
        .filter(|(row, _)| row.p_own.is_none() || !row.guess.is_empty());
    for text in by(naming, |(row, _)| row.item).values() {
        let own = text.iter().filter(|(row, _)| row.is_own()).count();
        if own == 0 || own == text.len() {
            continue;
        }
        count += own;
        for (row, unit) in text {
            let weight = if row.is_own() {
                1.0
            } else {
                own as f64 / (text.len() - own) as f64
            };
            terms.push((*unit, row.is_own(), row.is_right_for(row.author), weight));
        }
    }
    (count, Measure::difference(terms))
}

/// Chance is what a judge's answers would get if they were dealt at random to the texts that it saw.
fn accuracy(placed: &[Placed<'_>], sample: &Sample<'_>, out: &mut Findings) {
    let mut trials = Vec::new();
    for (judge, rows) in by(placed, |(row, _)| row.judge) {
        let texts: BTreeMap<&str, usize> = by(&rows, |(row, _)| row.author)
            .into_iter()
            .map(|(author, own)| (author, own.len()))
            .collect();
        let share = |author: &str| {
            texts
                .get(author)
                .map_or(0.0, |&count| count as f64 / rows.len() as f64)
        };
        for (row, unit) in &rows {
            let chance = match row.p_own.filter(|_| row.guess.is_empty()) {
                Some(claim) => claim * share(judge) + (1.0 - claim) * (1.0 - share(judge)),
                None => share(row.guess),
            };
            trials.push((
                judge,
                *unit,
                Trial {
                    success: row.is_right_for(row.author),
                    chance,
                },
            ));
        }
    }
    for (judge, own) in overall_and_by(&trials, |&(judge, ..)| judge) {
        let units: Vec<Vec<Trial>> = by(&own, |(_, unit, _)| *unit)
            .into_values()
            .map(|unit| unit.iter().map(|trial| trial.2).collect())
            .collect();
        out.add(
            ACCURACY.with_n(own.len()).of(judge),
            against_chance(&units, sample.context.level).over(sample.factor.name),
        );
        if judge.is_empty() {
            out.observe(CHANCE.with_n(own.len()), mean_chance(&units));
        }
    }
}

fn tables(rows: &[Attribution<'_>], condition: &str, out: &mut Findings) {
    let read: Vec<&Attribution<'_>> = rows.iter().filter(|row| row.is_read()).collect();
    for ([judge, author], own) in by(&read, |row| [row.judge, row.author]) {
        let share = own.iter().map(|row| row.claim()).sum::<f64>() / own.len() as f64;
        out.list([Claimed {
            judge,
            author,
            condition,
            texts: own.len(),
            share,
        }]);
    }
    let guesses: Vec<&Attribution<'_>> = read
        .into_iter()
        .filter(|row| !row.guess.is_empty())
        .collect();
    for (judge, own) in overall_and_by(&guesses, |row| row.judge) {
        for (author, about) in by(own, |row| row.author) {
            let named = by(&about, |row| row.guess).into_iter();
            out.list(named.map(|(guess, same)| Confusion {
                judge,
                author,
                guess,
                condition,
                count: same.len(),
                share: same.len() as f64 / about.len() as f64,
            }));
        }
    }
}
