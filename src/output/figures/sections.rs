//! The charts that are drawn from estimates.

use std::collections::BTreeMap;

use super::canvas::{BLUE, NEUTRAL, ORANGE};
use super::rows::{Row, Rows};
use super::studio::Studio;
use crate::analysis::section::Reference;
use crate::results::{Estimate, Form, Statistic};

impl Studio<'_> {
    /// A row for each subject's estimate, from the highest down.
    pub fn by_subject(&self, statistic: &Statistic) -> Rows {
        let mut rows = Vec::new();
        for estimate in self.results.of(statistic, self.condition) {
            if !estimate.subject.is_empty() && estimate.detail.is_empty() {
                let heading = self
                    .groups
                    .get(&estimate.subject)
                    .map(|group| format!("Group {group}"))
                    .unwrap_or_default();
                rows.extend(
                    Row::new(self.results.name(&estimate.subject), estimate)
                        .map(|row| Row { heading, ..row }),
                );
            }
        }
        let form = self
            .results
            .run
            .statistics
            .get(&*statistic.name)
            .unwrap_or(statistic)
            .form;
        let rows = Rows::new(rows, form);
        if statistic.form == Form::Coefficient {
            rows
        } else {
            rows.sorted()
        }
    }

    pub fn dots(
        &self,
        statistic: &Statistic,
        reference: Option<&Reference>,
        overall: Option<&str>,
    ) -> Rows {
        let mut rows = self.by_subject(statistic);
        let first = overall
            .zip(self.results.overall(statistic, self.condition))
            .and_then(|(label, overall)| Row::new(label, overall));
        rows.rows
            .splice(..0, first.map(|row| Row { ink: ORANGE, ..row }));
        rows.reference = match reference {
            Some(&Reference::Fixed(value, name)) => Some((value, name)),
            Some(&Reference::StudyWide(statistic, name)) => self
                .results
                .overall(statistic, self.condition)
                .and_then(|line| Some((line.estimate?, name))),
            None => None,
        };
        rows
    }

    pub fn ranked(&self, rank: &Statistic) -> Rows {
        let ranks = self.results.of(rank, self.condition).into_iter();
        let ranges: BTreeMap<&str, [f64; 2]> = ranks
            .filter_map(|rank| Some((self.results.name(&rank.subject), rank.interval()?)))
            .collect();
        let mut rows = self.by_subject(rank.ranks.unwrap_or(rank));
        for row in &mut rows.rows {
            if let Some([best, worst]) = ranges.get(row.label.as_str()) {
                row.note = if best == worst {
                    best.to_string()
                } else {
                    format!("{best} to {worst}")
                };
                rows.notes_heading = "rank";
            }
        }
        rows
    }

    pub fn signed_bars(&self, statistic: &Statistic) -> Rows {
        let mut rows = self.by_subject(statistic);
        for row in &mut rows.rows {
            row.ink = match row.interval {
                Some([low, _]) if low > 0.0 => ORANGE,
                Some([_, high]) if high < 0.0 => BLUE,
                _ => NEUTRAL,
            };
        }
        rows.has_bars = true;
        rows
    }

    pub fn shares(&self, share: &Statistic, count: &'static Statistic, most: usize) -> Rows {
        let counts = self.results.of(count, self.condition).into_iter();
        let counts: BTreeMap<_, &Estimate> = counts
            .map(|count| ((&count.subject, &count.detail), count))
            .collect();
        let rows = self
            .results
            .of(share, self.condition)
            .into_iter()
            .filter_map(|share| {
                let note = counts
                    .get(&(&share.subject, &share.detail))?
                    .estimate?
                    .to_string();
                Some(Row {
                    heading: share.detail.replace('_', " "),
                    note,
                    ..Row::new(self.results.name(&share.subject), share)?
                })
            });
        let mut rows = Rows::new(rows, share.form).sorted();
        let mut shown: BTreeMap<String, usize> = BTreeMap::new();
        rows.rows.retain(|row| {
            *shown
                .entry(row.heading.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1)
                <= most
        });
        (rows.has_bars, rows.notes_heading) = (true, &count.name);
        rows
    }

    pub fn parts(&self, share: &Statistic) -> Rows {
        let overall = self
            .results
            .of(share, self.condition)
            .into_iter()
            .filter(|share| share.subject.is_empty());
        let rows = overall.filter_map(|share| Row::new(&share.detail.replace('_', " "), share));
        let mut rows = Rows::new(rows, share.form).sorted();
        rows.has_bars = true;
        rows
    }

    /// A study-wide estimate, and below it the same on each axis and for each subject.
    pub fn with_parts(&self, whole: &Estimate) -> Rows {
        let mut rows = Rows::new(
            Row::new("Overall", whole).map(|row| Row { ink: ORANGE, ..row }),
            self.results.form(whole),
        );
        for part in &self.results.estimates {
            let is_alike = (&part.statistic, &part.detail, &part.condition)
                == (&whole.statistic, &whole.detail, &whole.condition);
            if is_alike && part.subject.is_empty() != part.axis.is_empty() {
                rows.rows.extend(Row::new(
                    &format!("{}{}", self.results.name(&part.subject), part.axis),
                    part,
                ));
            }
        }
        rows.reference = whole
            .null
            .map(|null| (null, if null == 0.0 { "no effect" } else { "chance" }));
        rows
    }
}
