//! The one driver that splits a study by condition, so that no section can pool two of them by oversight.

use std::collections::BTreeSet;

use polars::prelude::DataFrame;

use super::context::Context;
use super::findings::Findings;
use super::question::{SEPARATOR, is_baseline};
use super::ratings::Panel;
use super::section::SectionSpec;
use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisFault, AnalysisWarning};
use crate::base::progress::Progress;
use crate::base::spelling::slug;
use crate::results::words::{condition_name, contrast_name};
use crate::study::schema::{MOST_CONDITIONS, RATINGS, SELF_RATINGS, Schema};
use crate::table::{Record, query, read};

const MOST_CONDITIONS_PAIRED: usize = 12;
/// How the name of every contrast between conditions ends.
pub const CONTRAST: &str = "_contrast";

/// The study, as one section sees it.
pub struct Strata<'a> {
    section: &'static SectionSpec,
    pub context: &'a Context<'a>,
}

/// The part of the study that has one condition.
#[derive(Clone, Copy)]
pub struct Stratum<'a> {
    pub context: &'a Context<'a>,
    /// Only to label the rows of a table.
    pub condition: &'a str,
}

impl<'a> Stratum<'a> {
    /// Its rows of a table, in an order that does not depend on the input's.
    pub fn rows<R: Record<'a>>(self, schema: &Schema) -> Result<Vec<R>> {
        let rows = self
            .context
            .kept(schema)?
            .and_then(|kept| kept.by_condition.get(self.condition));
        rows.map_or(Ok(Vec::new()), read)
    }

    /// Its ratings, on the mean over axes.
    pub fn panel(self) -> Result<Option<&'a Panel>> {
        Ok(self.context.ratings()?.panels(self.condition).first())
    }

    /// For a statistic that joins two tables. Rows without a condition serve every stratum that has none of its own.
    pub fn serving(self, schema: &Schema) -> Result<Self> {
        let has_own = conditions(self.context, schema)?.contains(&self.condition);
        Ok(if has_own { self } else { self.unconditioned() })
    }

    /// The rows that have no condition.
    pub fn unconditioned(self) -> Self {
        Self {
            condition: "",
            ..self
        }
    }
}

fn conditions<'a>(context: &'a Context<'a>, schema: &Schema) -> Result<Vec<&'a str>> {
    if *schema == RATINGS || *schema == SELF_RATINGS {
        return Ok(context.ratings()?.conditions().collect());
    }
    let kept = context.kept(schema)?.into_iter();
    Ok(kept
        .flat_map(|kept| kept.by_condition.keys().map(String::as_str))
        .collect())
}

impl<'a> Strata<'a> {
    pub fn new(section: &'static SectionSpec, context: &'a Context<'a>) -> Self {
        Self { section, context }
    }

    /// Calls `analyze` once for each condition of the tables that the section's statistics rest on.
    pub fn each(
        &self,
        out: &mut Findings,
        analyze: impl Fn(Stratum<'a>, &mut Findings) -> Result<()>,
    ) -> Result<()> {
        self.each_keeping(out, |stratum, out| analyze(stratum, out).map(Some))?;
        Ok(())
    }

    /// The same, keeping what each call gives for the contrasts between conditions.
    pub fn each_keeping<T>(
        &self,
        out: &mut Findings,
        analyze: impl Fn(Stratum<'a>, &mut Findings) -> Result<Option<T>>,
    ) -> Result<Conditions<'a, T>> {
        let mut tables: Vec<&Schema> = self
            .section
            .statistics()
            .flat_map(|statistic| statistic.tables)
            .copied()
            .collect();
        tables.sort_by_key(|schema| schema.name);
        tables.dedup_by_key(|schema| schema.name);
        let mut names = BTreeSet::new();
        for schema in tables {
            names.extend(conditions(self.context, schema)?);
        }
        if names.len() > MOST_CONDITIONS {
            return Err(Error::new(AnalysisFault::TooManyLevels {
                column: "condition",
                limit: MOST_CONDITIONS,
            }));
        }
        let has_too_many =
            names.len() > MOST_CONDITIONS_PAIRED && self.context.settings.baseline.is_none();
        let hub = names.first().copied().filter(|_| has_too_many);
        let (mut kept, progress) = (
            Vec::new(),
            (names.len() > 3).then(|| Progress::start("conditions", names.len())),
        );
        for condition in names {
            out.within(condition, "");
            let found = analyze(
                Stratum {
                    context: self.context,
                    condition,
                },
                out,
            )?;
            kept.extend(found.map(|found| (condition, found)));
            if let Some(progress) = &progress {
                progress.advance(1);
            }
        }
        out.within("", "");
        let has_contrasts = self
            .section
            .statistics()
            .any(|statistic| statistic.name.ends_with(CONTRAST));
        if let Some(first) = hub.filter(|_| has_contrasts) {
            out.warn(AnalysisWarning::TooManyConditionsToPair {
                most: MOST_CONDITIONS_PAIRED,
                first: condition_name(first).to_owned(),
            });
        }
        Ok(Conditions {
            kept,
            baseline: self.context.settings.baseline.as_deref(),
            hub,
            asked: &self.context.focus.contrasts,
        })
    }

    /// Calls `analyze` with each condition's rows of one table, for a section that reads the user's own columns.
    pub fn each_frame(
        &self,
        rows: &DataFrame,
        out: &mut Findings,
        analyze: impl Fn(&str, &DataFrame, &mut Findings) -> Result<()>,
    ) -> Result<()> {
        for (condition, rows) in query::split(rows, "condition")? {
            out.within(&condition, "");
            analyze(&condition, &rows, out)?;
        }
        out.within("", "");
        Ok(())
    }

    /// Calls `analyze` with the ratings of each condition: on the mean over axes, then on each axis.
    ///
    /// Keeps the first of those for the contrasts.
    pub fn each_axis(
        &self,
        out: &mut Findings,
        analyze: impl Fn(&Panel, &Context<'_>, &mut Findings) -> Result<()>,
    ) -> Result<Conditions<'a, &'a Panel>> {
        self.each_keeping(out, |stratum, out| {
            for panel in self.context.ratings()?.panels(stratum.condition) {
                out.within(stratum.condition, &panel.axis);
                analyze(panel, self.context, out)?;
            }
            stratum.panel()
        })
    }
}

/// What a section kept of each condition.
pub struct Conditions<'a, T> {
    kept: Vec<(&'a str, T)>,
    baseline: Option<&'a str>,
    /// Where the pairs are too many: the one condition that is subtracted from all.
    hub: Option<&'a str>,
    /// The slugs of further contrasts.
    asked: &'a BTreeSet<String>,
}

/// The later of two conditions in the alphabet, minus the earlier; or any other minus the baseline.
pub struct Contrast<'a, T> {
    /// The `detail` of its estimates.
    pub name: String,
    pub later: &'a T,
    pub earlier: &'a T,
}

impl<'a, T> Conditions<'a, T> {
    pub fn contrasts(&self) -> impl Iterator<Item = Contrast<'_, T>> {
        let pairs = self
            .kept
            .iter()
            .flat_map(|later| self.kept.iter().map(move |earlier| (later, earlier)));
        let wanted = pairs.filter(|(later, earlier)| self.subtracts(later.0, earlier.0));
        wanted.map(|((later_name, later), (earlier_name, earlier))| Contrast {
            name: contrast_name(later_name, earlier_name),
            later,
            earlier,
        })
    }

    /// A baseline that is a value of `--by` is subtracted within each condition.
    fn subtracts(&self, later: &str, earlier: &str) -> bool {
        let Some(baseline) = self.baseline else {
            let is_asked = || self.asked.contains(&slug(&contrast_name(later, earlier)));
            return earlier < later && (self.hub.is_none_or(|hub| hub == earlier) || is_asked());
        };
        let [first, second] =
            [later, earlier].map(|name| name.rsplit_once(SEPARATOR).map_or("", |(start, _)| start));
        later != earlier
            && is_baseline(earlier, baseline)
            && (first == second || earlier == baseline)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.kept.iter().map(|(_, value)| value)
    }

    /// The conditions for which `part` gives something.
    pub fn filter_map<'b, U>(
        &'b self,
        mut part: impl FnMut(&'b T) -> Option<U>,
    ) -> Conditions<'a, U> {
        let kept = self
            .kept
            .iter()
            .filter_map(|(name, value)| Some((*name, part(value)?)));
        Conditions {
            kept: kept.collect(),
            baseline: self.baseline,
            hub: self.hub,
            asked: self.asked,
        }
    }
}
