//! What a statistic says of itself. The tables, the report, `get`, `check` and `robust` need nothing more.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, Serializer};

use super::{Behind, Results};
use crate::settings::{Choice, Section};
use crate::study::schema::Schema;

/// A statistic's unit and format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// In the units of the ratings, and so changed by `--normalize`.
    Score,
    /// From 0 to 1, printed as a percentage.
    Share,
    /// A difference of shares, printed in percentage points.
    Points,
    Count,
    Rank,
    Probability,
    /// In units of its own, and so of any size.
    Coefficient,
    /// Last, so that a form from a later version reads as this one.
    #[default]
    #[serde(other)]
    Number,
}

/// The value that a statistic has when there is nothing to find.
#[derive(Debug, Clone, Copy)]
pub enum Null {
    Zero,
    /// What luck would give, which is a statistic of its own.
    Chance(&'static Statistic),
}

/// How a statistic becomes one of the findings that the report leads with and `robust` tests.
#[derive(Debug, Clone, Copy)]
pub enum Headline {
    /// A subject that is ranked first. The clause follows its name.
    Leader { clause: &'static str },
    /// The study-wide estimate's side of the null. `{}` in the clause is one of `words`: above, then below.
    Direction {
        clause: &'static str,
        words: [&'static str; 2],
    },
    /// A share above a half. The clause has `{detail}`, and `{subject}` unless it is about the whole study.
    Majority { clause: &'static str },
    /// A study-wide contrast between conditions. "Higher under one than under the other" follows these words.
    Contrast { lead: &'static str },
}

/// How a supported headline is told to a lay reader.
#[derive(Debug, Clone, Copy)]
pub struct Story {
    /// Among the report's leading findings, a lower place comes first.
    pub place: u8,
    /// The section's figure that shows it. Without one, its own estimates are drawn.
    pub figure: &'static str,
    /// `{size}` is its estimate without the sign, `{word}` its direction, and `{NAME}` that statistic's estimate.
    pub sentence: &'static str,
}

pub const HIGHER: [&str; 2] = ["higher", "lower"];
pub const MORE: [&str; 2] = ["more", "less"];

/// Whose paired difference a statistic is, so that a claim that compares them can be judged by it.
#[derive(Debug, Clone, Copy)]
pub enum Difference {
    /// Of one statistic, for the subject minus the detail.
    Subjects(&'static Statistic),
    /// Of two study-wide statistics: the first minus the second.
    Statistics(&'static Statistic, &'static Statistic),
}

/// Where the report shows a statistic, beyond the tables that its section declares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    /// Study-wide estimates in the section's overview, and each subject's in a table.
    #[default]
    Everywhere,
    /// Only study-wide estimates, in the overview.
    Overview,
    /// Study-wide estimates in a table of their own, with this caption.
    Apart(&'static str),
    /// As usual, and each subject's on each axis in a table with this caption.
    AlsoByAxis(&'static str),
    Nowhere,
}

/// The column of an estimate that names the one judge it rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JudgeIs {
    Subject,
    Detail,
}

/// A known departure of a 95% interval from its level. The report says so, and the calibration holds it to the range.
#[derive(Debug, Clone, Copy)]
pub struct Caveat {
    pub covers: [f64; 2],
    pub sentence: &'static str,
}

/// Properties that few statistics have.
#[derive(Debug, Clone, Copy, Default)]
pub struct Traits {
    /// The terminal's summary shows its study-wide estimate.
    pub is_in_summary: bool,
    /// `robust` lists it for every subject as each model is left out.
    pub is_followed: bool,
    /// A place on the rating scale, which means nothing once scores are normalised.
    pub is_level: bool,
    /// A difference between conditions, which normalising each condition takes away.
    pub is_shift_of_level: bool,
    /// Two subjects can be compared only if a chain of raters links them.
    pub needs_link: bool,
    /// A least-squares effect, for which a bootstrap is far too wide.
    pub is_fitted: bool,
    /// Its interval takes no account of the sample of items.
    pub holds_items_fixed: bool,
    /// A variance or a covariance of scores, which the range of the scale does not bound.
    pub is_squared: bool,
    /// Its `p_value` is itself adjusted for the others of its kind.
    pub has_adjusted_p: bool,
    /// A share that is not a count of rows over `n`.
    pub is_no_count: bool,
    pub caveat: Option<Caveat>,
    pub judge: Option<JudgeIs>,
}

/// Only the wording is read back from `run.json`; the rest comes from today's declaration.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Statistic {
    #[serde(skip)]
    pub name: Cow<'static, str>,
    pub form: Form,
    /// A noun phrase. A part in square brackets is dropped when its `{subject}` or `{detail}` is empty.
    pub label: Cow<'static, str>,
    #[serde(skip_deserializing)]
    pub section: Option<Section>,
    /// The study's tables that it rests on.
    #[serde(skip_deserializing, serialize_with = "table_names")]
    pub tables: &'static [&'static Schema],
    /// The choices that can move it or its interval.
    #[serde(skip_deserializing)]
    pub choices: &'static [Choice],
    /// A count or a single answer, which has no uncertainty.
    #[serde(skip_deserializing, rename = "exact")]
    pub is_exact: bool,
    /// The values that it can take. Its interval is cut to them.
    #[serde(skip)]
    pub bounds: Option<[f64; 2]>,
    #[serde(skip)]
    pub null: Option<Null>,
    #[serde(skip)]
    pub headline: Option<Headline>,
    #[serde(skip)]
    pub story: Option<Story>,
    #[serde(skip)]
    pub behind: Behind,
    /// Whether the headline's wording would mislead in a condition.
    #[serde(skip)]
    pub misleads: Option<fn(&Results, &str) -> bool>,
    /// What must be said beside its headline in a condition.
    #[serde(skip)]
    pub note: Option<fn(&Results, &str) -> Option<String>>,
    /// The same for these judges only, where a study has few. Its headline is worded as this one's.
    #[serde(skip)]
    pub for_these_judges: Option<&'static Statistic>,
    /// For an adjusted p-value: the name of the statistic that it tests.
    #[serde(skip)]
    pub adjusts: Option<&'static str>,
    /// For a rank: what is ranked.
    #[serde(skip)]
    pub ranks: Option<&'static Statistic>,
    #[serde(skip)]
    pub difference: Option<Difference>,
    #[serde(skip)]
    pub listing: Listing,
    /// Its column's heading, where its name with spaces would not do.
    #[serde(skip)]
    pub heading: Option<&'static str>,
    #[serde(skip)]
    pub traits: Traits,
}

fn table_names<S: Serializer>(tables: &[&Schema], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(tables.iter().map(|table| table.name))
}

impl PartialEq for Statistic {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Declares `const fn method(self, arguments) -> Self` that sets one field.
macro_rules! setters {
    ($($method:ident($($argument:ident: $type:ty),*) => $($field:ident).+ = $value:expr;)+) => {$(
        pub const fn $method(mut self, $($argument: $type),*) -> Self {
            self.$($field).+ = $value;
            self
        }
    )+};
}

impl Statistic {
    pub const fn new(name: &'static str, form: Form, label: &'static str) -> Self {
        Self {
            name: Cow::Borrowed(name),
            form,
            label: Cow::Borrowed(label),
            section: None,
            tables: &[],
            choices: &[],
            is_exact: matches!(form, Form::Count),
            bounds: match form {
                Form::Share => Some([0.0, 1.0]),
                Form::Points => Some([-1.0, 1.0]),
                _ => None,
            },
            null: None,
            headline: None,
            story: None,
            behind: Behind::USUAL,
            misleads: None,
            note: None,
            for_these_judges: None,
            adjusts: None,
            ranks: None,
            difference: None,
            listing: Listing::Everywhere,
            heading: None,
            traits: Traits {
                is_in_summary: false,
                is_followed: false,
                is_level: false,
                is_shift_of_level: false,
                needs_link: false,
                is_fitted: false,
                holds_items_fixed: false,
                is_squared: false,
                has_adjusted_p: false,
                is_no_count: false,
                caveat: None,
                judge: None,
            },
        }
    }

    /// A correlation, tested against zero.
    pub const fn correlation(name: &'static str, label: &'static str) -> Self {
        Self::new(name, Form::Number, label)
            .within(-1.0, 1.0)
            .against_zero()
    }

    setters! {
        resting_on(tables: &'static [&'static Schema]) => tables = tables;
        moved_by(choices: &'static [Choice]) => choices = choices;
        exact() => is_exact = true;
        within(lowest: f64, highest: f64) => bounds = Some([lowest, highest]);
        against_zero() => null = Some(Null::Zero);
        against(chance: &'static Statistic) => null = Some(Null::Chance(chance));
        headline(headline: Headline) => headline = Some(headline);
        finding(clause: &'static str, words: [&'static str; 2]) => headline = Some(Headline::Direction { clause, words });
        told(place: u8, figure: &'static str, sentence: &'static str) => story = Some(Story { place, figure, sentence });
        behind(rows: Behind) => behind = rows;
        no_count() => traits.is_no_count = true;
        unless(misleads: fn(&Results, &str) -> bool) => misleads = Some(misleads);
        noting(note: fn(&Results, &str) -> Option<String>) => note = Some(note);
        beside(these: &'static Statistic) => for_these_judges = Some(these);
        adjusting(name: &'static str) => adjusts = Some(name);
        with_adjusted_p() => traits.has_adjusted_p = true;
        covering(covers: [f64; 2], sentence: &'static str) => traits.caveat = Some(Caveat { covers, sentence });
        squared() => traits.is_squared = true;
        of_judges() => traits.judge = Some(JudgeIs::Subject);
        under_judges() => traits.judge = Some(JudgeIs::Detail);
        ranking(ranked: &'static Statistic) => ranks = Some(ranked);
        difference_of(difference: Difference) => difference = Some(difference);
        listed(listing: Listing) => listing = listing;
        headed(heading: &'static str) => heading = Some(heading);
        in_summary() => traits.is_in_summary = true;
        followed() => traits.is_followed = true;
        level() => traits.is_level = true;
        shift_of_level() => traits.is_shift_of_level = true;
        needing_link() => traits.needs_link = true;
        fitted() => traits.is_fitted = true;
        holding_items_fixed() => traits.holds_items_fixed = true;
    }

    /// The values that it can take, given the scale of the scores if they are on one.
    pub fn limits(&self, scale: Option<[f64; 2]>) -> Option<[f64; 2]> {
        match scale.filter(|_| self.form == Form::Score && !self.traits.is_squared) {
            Some(scale) if self.traits.is_level => Some(scale),
            Some([min, max]) => Some([min - max, max - min]),
            None => self.bounds,
        }
    }

    /// The null, where it is a fixed number.
    pub fn null_value(&self) -> Option<f64> {
        matches!(self.null, Some(Null::Zero)).then_some(0.0)
    }

    pub fn phrase(&self, subject: &str, detail: &str) -> String {
        let mut phrase = String::new();
        for (index, part) in self.label.split(['[', ']']).enumerate() {
            let is_optional = index % 2 == 1;
            let lacks_name = (subject.is_empty() && part.contains("{subject}"))
                || (detail.is_empty() && part.contains("{detail}"));
            if !(is_optional && lacks_name) {
                phrase += &fill(part, subject, detail);
            }
        }
        phrase
    }
}

/// Puts the names in the place of `{subject}` and `{detail}`.
pub fn fill(template: &str, subject: &str, detail: &str) -> String {
    // Split rather than replaced, so that a name that spells a placeholder stays a name.
    let pieces: Vec<String> = template
        .split("{subject}")
        .map(|piece| piece.replace("{detail}", detail))
        .collect();
    pieces.join(subject)
}

/// Declares a file's statistics, each as `NAME = Statistic::new(…), tables […], choices […];`, and lists them as
/// `STATISTICS`. `--exclude-repaired` can move any statistic, so it goes without saying.
macro_rules! statistics {
    ($($name:ident = $statistic:expr, tables [$($table:ident),+], choices [$($choice:ident),*];)+) => {
        $(pub static $name: $crate::results::Statistic = $statistic
            .resting_on(&[$(&$crate::study::schema::$table),+])
            .moved_by(&[$($crate::settings::Choice::$choice,)* $crate::settings::Choice::ExcludeRepaired]);)+

        pub static STATISTICS: &[&$crate::results::Statistic] = &[$(&$name),+];
    };
}
pub(crate) use statistics;
