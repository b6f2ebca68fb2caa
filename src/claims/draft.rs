//! The numbers in a prose draft, looked up among the estimates.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::names::Names;
use super::printed::Printed;
use crate::base::error::Result;
use crate::base::pattern;
use crate::base::spelling::{excerpt, slug};
use crate::results::{Difference, Estimate, Form, Results};
use crate::settings::Section;
use crate::table::record;

record! {
    /// The numbers of the draft
    pub struct Number in "numbers" {
        /// The line of the draft
        line: usize,
        /// The number as printed
        number: String,
        /// Whether an estimate rounds to it
        matched: bool,
        /// The estimates that it matches, or else the nearest
        nearest: Vec<String>,
        /// The sentence
        context: String,
    }
}

const NEAREST_SHOWN: usize = 3;

/// Blanks out what holds digits but no figure, keeping every line where it is.
fn blank(text: &str, pattern: &Regex) -> String {
    pattern
        .replace_all(text, |found: &regex::Captures<'_>| {
            found[0].replace(|c: char| c != '\n', " ")
        })
        .into_owned()
}

/// Minus signs, ranges, spaces and table rows as plain text has them.
fn plain(draft: &str) -> String {
    static CHANGES: [(LazyLock<Regex>, &str); 7] = [
        (
            pattern!(r"\\ensuremath\{-\}|\$-\$|\\textminus(?:\{\}| )?|&minus;|&#8722;|&#x2212;"),
            "−",
        ),
        (pattern!(r"&ndash;|&#8211;|&#x2013;|--"), "–"),
        (pattern!(r"\\%"), "%"),
        (pattern!(r"%[-–]([0-9])"), "% to $1"),
        (pattern!(r"&nbsp;|\\,"), " "),
        (pattern!(r"([^/])~"), "$1 "),
        (pattern!(r"(?i)</(?:tr|li|p|h[1-6])>|\\\\|\\item\b"), " ¶ "),
    ];
    CHANGES
        .iter()
        .fold(draft.to_owned(), |draft, (pattern, plain)| {
            pattern.replace_all(&draft, *plain).into_owned()
        })
}

pub fn check(draft: &str, results: &Results) -> Result<Vec<Number>> {
    static MARKUP: LazyLock<Regex> = pattern!(
        r"(?sm)```.*?```|`[^`\n]*`|\{\{.*?\}\}|<(?:style|script).*?</(?:style|script)>|</?[a-zA-Z!][^>]*>|&#?\w+;|\]\([^)\n]*\)|\[\^?[0-9]+\]|https?://\S+|\\(?:mirror|ref|cite|label|include|use|document)\w*(?:\[[^\]]*\])?\{[^}]*\}|^[ #]*[0-9]+[.)] |\b[0-9]{4}-[0-9]{2}-[0-9]{2}\b|\b(?:19|20)[0-9]{2}\b[^.%0-9]|(?i:\b(?:figure|fig\.|table|section|round|page) [0-9]+)"
    );
    static SENTENCE: LazyLock<Regex> = pattern!(r"(?s).+?(?:[.!?]\s|\n\s*\n|\|[ \t]*\n|¶|$)");
    static LIST_ITEM: LazyLock<Regex> = pattern!(r"\n([ \t]*(?:[-*+]|[0-9]+[.)]) )");
    static NUMBER: LazyLock<Regex> = pattern!(
        r"(?:\B[-+−–])?(?:\b[0-9]{1,3}(?:,[0-9]{3})+\b|\b[0-9]+(?:\.[0-9]+)?\b|\B\.[0-9]+\b)(?:\s?(?:%|percent\b|per cent\b))?"
    );
    let (names, mut numbers) = (Names::new(results)?, Vec::new());
    let draft = blank(&LIST_ITEM.replace_all(&plain(draft), "¶\n$1"), &MARKUP);
    let (mut line, mut named) = (1, BTreeSet::new());
    let mut lead_in = "";
    for sentence in SENTENCE.find_iter(&draft).map(|sentence| sentence.as_str()) {
        let here = names.find(sentence);
        // "Its ego is 1.2" is about the model of the sentence before.
        let names_a_model = !here.is_empty();
        if names_a_model {
            named = here;
        }
        // "On capability:" holds for the list that follows it.
        if !LIST_ITEM.is_match(sentence) {
            lead_in = if sentence.ends_with(":¶") {
                sentence
            } else {
                ""
            };
        }
        let candidates = candidates(
            results,
            &named,
            names_a_model,
            &format!("{lead_in} {sentence}").to_lowercase(),
        );
        let figures = names
            .pattern
            .as_ref()
            .map_or_else(|| sentence.to_owned(), |pattern| blank(sentence, pattern));
        for found in NUMBER.find_iter(&figures) {
            let is_part_of_name = figures[..found.start()]
                .strip_suffix(['-', '‑'])
                .is_some_and(|before| before.ends_with(char::is_alphabetic));
            let Some(printed) = Printed::parse(found.as_str())
                .filter(|&printed| !is_part_of_name && !is_setting(printed, results))
            else {
                continue;
            };
            let (matched, nearest) = look_up(printed, &candidates, results);
            numbers.push(Number {
                line: line + figures[..found.start()].matches('\n').count(),
                number: found.as_str().to_owned(),
                matched,
                nearest,
                context: excerpt(sentence.trim_end_matches('¶'), 100),
            });
        }
        line += sentence.matches('\n').count();
    }
    Ok(numbers)
}

/// The level and the ends of the scale are said in most drafts, and are no findings.
fn is_setting(printed: Printed, results: &Results) -> bool {
    if printed.is_percentage() {
        (printed.value() - results.settings.level).abs() < 1e-9
    } else {
        printed.is_whole()
            && results
                .run
                .scale
                .is_some_and(|scale| scale.contains(&printed.value()))
    }
}

/// Among thousands of estimates any number matches something, so only those that the sentence could mean are tried.
fn candidates<'a>(
    results: &'a Results,
    named: &BTreeSet<&str>,
    names_a_model: bool,
    sentence: &str,
) -> Vec<&'a Estimate> {
    let is_named = |name: &str| named.contains(name);
    // "The best score was 7.4" could be any model's, but not "the mean ego was 7.4".
    let words = format!("_{}_", slug(sentence));
    let study_wide = results
        .estimates
        .iter()
        .filter(|estimate| estimate.subject.is_empty());
    let rest = study_wide.fold(words.clone(), |rest, estimate| {
        rest.replace(&format!("_{}_", estimate.statistic), "_")
    });
    let mut candidates = Vec::new();
    for estimate in &results.estimates {
        let statistic = results.statistic(estimate);
        let could_be_anyone = statistic.section == Some(Section::Leaderboard)
            && !names_a_model
            && (rest == words || rest.contains(&estimate.statistic));
        let subject_fits =
            estimate.subject.is_empty() || is_named(&estimate.subject) || could_be_anyone;
        let pair_fits = !matches!(statistic.difference, Some(Difference::Subjects(_)))
            || is_named(&estimate.detail);
        if subject_fits && pair_fits && sentence.contains(&estimate.axis.to_lowercase()) {
            candidates.push(estimate);
        }
    }
    candidates
}

/// One of the numbers that an estimate has.
struct Figure<'a> {
    value: f64,
    key: &'a str,
    /// Which, unless it is the estimate itself.
    part: Option<&'static str>,
}

impl Figure<'_> {
    /// A match on the estimate itself comes before one on an end, a count or a p-value.
    fn distance(&self, printed: Printed) -> f64 {
        (self.value - printed.value()).abs() + f64::from(self.part.is_some())
    }

    fn show(&self, printed: Printed) -> String {
        let part = self
            .part
            .map(|part| format!(" ({part})"))
            .unwrap_or_default();
        format!("{}{part} = {}", self.key, printed.show(self.value))
    }
}

/// Those of an estimate's numbers that are printed as this one is.
fn figures(printed: Printed, estimate: &Estimate, form: Form) -> impl Iterator<Item = Figure<'_>> {
    let is_plain_whole = printed.is_whole() && !printed.is_percentage();
    let suits_form = match form {
        Form::Share | Form::Points => !is_plain_whole,
        Form::Count | Form::Rank => is_plain_whole,
        _ => !is_plain_whole && !printed.is_percentage(),
    };
    let mut values = Vec::new();
    if suits_form {
        values.extend([
            (estimate.estimate, None),
            (estimate.conf_low, Some("lower end")),
            (estimate.conf_high, Some("upper end")),
        ]);
    }
    let n = estimate.n.map(|n| n as f64);
    if is_plain_whole {
        values.push((n, Some("n")));
        if form == Form::Share {
            values.push((
                estimate.estimate.zip(n).map(|(share, n)| share * n),
                Some("as a count"),
            ));
        }
    } else if !printed.is_percentage() {
        values.push((estimate.p_value, Some("p")));
    }
    values.into_iter().filter_map(|(value, part)| {
        Some(Figure {
            value: value?,
            key: &estimate.key,
            part,
        })
    })
}

fn look_up(printed: Printed, candidates: &[&Estimate], results: &Results) -> (bool, Vec<String>) {
    let mut figures: Vec<Figure<'_>> = candidates
        .iter()
        .flat_map(|estimate| figures(printed, estimate, results.form(estimate)))
        .collect();
    let matched = figures.iter().any(|figure| printed.matches(figure.value));
    figures.retain(|figure| {
        if matched {
            printed.matches(figure.value)
        } else {
            figure.part.is_none()
        }
    });
    figures.sort_by(|a, b| a.distance(printed).total_cmp(&b.distance(printed)));
    (
        matched,
        figures
            .iter()
            .take(NEAREST_SHOWN)
            .map(|figure| figure.show(printed))
            .collect(),
    )
}
