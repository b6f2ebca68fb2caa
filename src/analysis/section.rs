//! What a section says of itself: its statistics, its introduction, its tables and its figures.

use super::findings::Findings;
use super::strata::Strata;
use crate::base::error::Result;
use crate::results::{Results, Statistic};
use crate::settings::Section;
use crate::study::schema::Schema;
use crate::table::{Field, Record};

pub struct SectionSpec {
    pub id: Section,
    pub title: &'static str,
    /// What its numbers mean.
    pub introduction: &'static str,
    /// It runs when the study has any of these tables.
    pub needs: &'static [&'static Schema],
    /// The `STATISTICS` of each of its files.
    pub statistics: &'static [&'static [&'static Statistic]],
    pub pivots: &'static [Pivot<'static>],
    pub tables: &'static [TableSpec],
    pub figures: &'static [FigureSpec],
    /// What to say of a condition in the place of a table that is absent.
    pub notice: Option<fn(&Results, &str) -> Option<&'static str>>,
    pub(super) run: fn(&Strata<'_>, &mut Findings) -> Result<()>,
}

impl SectionSpec {
    pub fn statistics(&self) -> impl Iterator<Item = &'static Statistic> + use<> {
        self.statistics
            .iter()
            .flat_map(|statistics| statistics.iter().copied())
    }

    /// One of its statistics, as results keep it.
    pub fn own(&self, statistic: &Statistic) -> Statistic {
        Statistic {
            section: Some(self.id),
            ..statistic.clone()
        }
    }
}

/// A table with one row per subject and one column per statistic, drawn from the estimates.
#[derive(Clone, Copy)]
pub struct Pivot<'a> {
    pub name: &'a str,
    pub description: &'static str,
    /// What the subject and the detail are called here. Rows with a detail are used only if it has a name.
    pub subject: &'static str,
    pub detail: Option<&'static str>,
    /// Rows are sorted by the first: a rank upward, anything else downward.
    pub statistics: &'a [&'static Statistic],
    /// Whether the subjects are models, which have a lab and a group.
    pub is_of_models: bool,
    /// The statistics that the terminal's summary shows. With none, it does not show the table.
    pub in_summary: &'static [&'static Statistic],
    /// The summary shows it only if it has few rows, as where each is one of a handful of judges.
    pub needs_few_rows: bool,
    /// The report folds it when it has more rows than this.
    pub most_unfolded: usize,
}

/// A longer table starts folded, so that the page can be skimmed.
pub const MOST_ROWS_UNFOLDED: usize = 14;

impl<'a> Pivot<'a> {
    pub const fn new(
        name: &'a str,
        description: &'static str,
        subject: &'static str,
        statistics: &'a [&'static Statistic],
    ) -> Self {
        Self {
            name,
            description,
            subject,
            detail: None,
            statistics,
            is_of_models: true,
            in_summary: &[],
            needs_few_rows: false,
            most_unfolded: MOST_ROWS_UNFOLDED,
        }
    }

    pub const fn by(self, detail: &'static str) -> Self {
        Self {
            detail: Some(detail),
            ..self
        }
    }

    pub const fn not_of_models(self) -> Self {
        Self {
            is_of_models: false,
            ..self
        }
    }

    pub const fn in_summary(self, in_summary: &'static [&'static Statistic]) -> Self {
        Self { in_summary, ..self }
    }

    pub const fn in_summary_if_few(self, in_summary: &'static [&'static Statistic]) -> Self {
        Self {
            in_summary,
            needs_few_rows: true,
            ..self
        }
    }

    pub const fn unfolded_up_to(self, most_unfolded: usize) -> Self {
        Self {
            most_unfolded,
            ..self
        }
    }
}

/// Where one of a section's own tables is shown. All of them are written as files.
pub struct TableSpec {
    pub name: &'static str,
    pub description: &'static str,
    pub fields: &'static [Field],
    /// The report shows it, folded if it has more rows than this.
    pub most_unfolded: Option<usize>,
    /// Columns that would make it too wide for a page.
    pub left_to_the_files: &'static [&'static str],
    /// The columns that the terminal's summary shows. With none, it does not show the table.
    pub in_summary: &'static [&'static str],
    /// The study's table behind a row.
    pub behind: Option<(&'static Schema, Links)>,
}

/// Columns of a table of results, each with those of a study's table that can hold the same value.
pub type Links = &'static [(&'static str, &'static [&'static str])];

impl TableSpec {
    pub const fn of<R: Record<'static>>() -> Self {
        Self {
            name: R::NAME,
            description: R::DESCRIPTION,
            fields: R::FIELDS,
            most_unfolded: None,
            left_to_the_files: &[],
            behind: None,
            in_summary: &[],
        }
    }

    pub const fn shown(self) -> Self {
        Self {
            most_unfolded: Some(MOST_ROWS_UNFOLDED),
            ..self
        }
    }

    pub const fn folded(self) -> Self {
        Self {
            most_unfolded: Some(0),
            ..self
        }
    }

    pub const fn from(self, schema: &'static Schema, links: Links) -> Self {
        Self {
            behind: Some((schema, links)),
            ..self
        }
    }

    pub const fn without(self, left_to_the_files: &'static [&'static str]) -> Self {
        Self {
            left_to_the_files,
            ..self
        }
    }

    pub const fn in_summary(self, in_summary: &'static [&'static str]) -> Self {
        Self { in_summary, ..self }
    }
}

/// A figure that is drawn for each condition.
pub struct FigureSpec {
    /// Its files' stem.
    pub name: &'static str,
    pub title: &'static str,
    /// How to read it. `{level}` stands for the intervals' level.
    pub explanation: &'static str,
    pub chart: Chart,
}

pub enum Chart {
    /// A dot and an interval for each subject.
    Dots {
        statistic: &'static Statistic,
        reference: Option<Reference>,
        /// The label of a first row with the study-wide estimate.
        overall: Option<&'static str>,
    },
    /// The same for what a rank ranks, with the rank's range beside each.
    Ranked { rank: &'static Statistic },
    /// A bar for each subject, coloured by its side of zero.
    SignedBars { statistic: &'static Statistic },
    /// For each detail, bars for the subjects with the largest shares, with their counts beside them.
    Shares {
        share: &'static Statistic,
        count: &'static Statistic,
        most: usize,
    },
    /// A bar for each detail of a study-wide share.
    Parts { share: &'static Statistic },
    /// The `cells` table as a heat map, in the order of a statistic.
    Cells { order: &'static Statistic },
    /// A table of shares between two models, as a heat map.
    Grid(Grid),
    /// A table's column `y` against some others.
    Scatters {
        table: &'static str,
        y: &'static str,
        plots: &'static [Scatter],
        /// The study's table behind a point. The first link names the point's model.
        behind: (&'static Schema, Links),
    },
    /// The `dendrogram` table.
    Tree,
    /// The `turn_similarity` table, as one heat map for each signature.
    Turns,
    /// The `plan` table, as lines.
    Plan,
}

/// A dashed line, and its name.
pub enum Reference {
    Fixed(f64, &'static str),
    StudyWide(&'static Statistic, &'static str),
}

/// The names of a table and of its columns.
pub struct Grid {
    pub table: &'static str,
    pub rows: &'static str,
    pub columns: &'static str,
    pub value: &'static str,
    /// Only the rows in which this column is empty are drawn, since they sum up the others.
    pub over: Option<&'static str>,
    /// The study's table behind a cell, and its columns that can hold the row's name and the column's.
    pub behind: (&'static Schema, [&'static [&'static str]; 2]),
}

pub struct Scatter {
    pub x: &'static str,
    pub x_label: &'static str,
    pub correlation: &'static Statistic,
}
