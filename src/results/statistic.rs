//! What a statistic is called and how it is printed. The report, `get` and `check` need nothing more.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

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
    /// Last, so that a form from a later version reads as this one.
    #[default]
    #[serde(other)]
    Number,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Statistic {
    #[serde(skip)]
    pub name: Cow<'static, str>,
    pub form: Form,
    /// A noun phrase. A part in square brackets is dropped when its `{subject}` or `{detail}` is empty.
    pub label: Cow<'static, str>,
    #[serde(default)]
    pub section: String,
}

impl Statistic {
    pub const fn new(name: &'static str, form: Form, label: &'static str) -> Self {
        Self {
            name: Cow::Borrowed(name),
            form,
            label: Cow::Borrowed(label),
            section: String::new(),
        }
    }

    pub fn phrase(&self, subject: &str, detail: &str) -> String {
        let mut phrase = String::new();
        for (index, part) in self.label.split(['[', ']']).enumerate() {
            let lacks =
                |placeholder: &str, value: &str| value.is_empty() && part.contains(placeholder);
            if index % 2 == 0 || !(lacks("{subject}", subject) || lacks("{detail}", detail)) {
                // Split rather than replaced, so that a name that spells a placeholder stays a name.
                let pieces: Vec<String> = part
                    .split("{subject}")
                    .map(|piece| piece.replace("{detail}", detail))
                    .collect();
                phrase += &pieces.join(subject);
            }
        }
        phrase
    }
}

/// Declares statistics as `CONSTANT = "name", Form, "label";`.
macro_rules! statistics {
    ($($constant:ident = $name:literal, $form:ident, $label:literal;)*) => {$(
        pub static $constant: $crate::results::Statistic =
            $crate::results::Statistic::new($name, $crate::results::Form::$form, $label);
    )*};
}
pub(crate) use statistics;
