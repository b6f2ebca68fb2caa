//! The numbers in a prose draft, looked up among the estimates.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::names::Names;
use super::printed::Printed;
use crate::base::pattern;
use crate::base::spelling::{excerpt, slug};
use crate::results::{Estimate, Form, Results};
use crate::table::old::{Table, push_row};
use crate::table::{flag, integer, list, text};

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

pub fn check(draft: &str, results: &Results) -> Table {
    static MARKUP: LazyLock<Regex> = pattern!(
        r"(?sm)```.*?```|`[^`\n]*`|\{\{.*?\}\}|<(?:style|script).*?</(?:style|script)>|</?[a-zA-Z!][^>]*>|&#?\w+;|\]\([^)\n]*\)|\[\^?[0-9]+\]|https?://\S+|\\(?:mirror|ref|cite|label|include|use|document)\w*(?:\[[^\]]*\])?\{[^}]*\}|^[ #]*[0-9]+[.)] |\b[0-9]{4}-[0-9]{2}-[0-9]{2}\b|\b(?:19|20)[0-9]{2}\b[^.%0-9]|(?i:\b(?:figure|fig\.|table|section|round|page) [0-9]+)"
    );
    static SENTENCE: LazyLock<Regex> = pattern!(r"(?s).+?(?:[.!?]\s|\n\s*\n|\|[ \t]*\n|¶|$)");
    static LIST_ITEM: LazyLock<Regex> = pattern!(r"\n([ \t]*(?:[-*+]|[0-9]+[.)]) )");
    static NUMBER: LazyLock<Regex> = pattern!(
        r"(?:\B[-+−–])?(?:\b[0-9]{1,3}(?:,[0-9]{3})+\b|\b[0-9]+(?:\.[0-9]+)?\b|\B\.[0-9]+\b)(?:\s?(?:%|percent\b|per cent\b))?"
    );
    let fields = [
        integer("line", "The line of the draft"),
        text("number", "The number as printed"),
        flag("matched", "Whether an estimate rounds to it"),
        list(
            "nearest",
            "The estimates that it matches, or else the nearest",
        ),
        text("context", "The sentence"),
    ];
    let mut table = Table::new("numbers", "The numbers of the draft", fields);
    let names = Names::new(results);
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
            push_row!(
                table,
                line + figures[..found.start()].matches('\n').count(),
                found.as_str(),
                matched,
                nearest,
                excerpt(sentence.trim_end_matches('¶'), 100)
            );
        }
        line += sentence.matches('\n').count();
    }
    table
}

/// The level and the ends of the scale are said in most drafts, and are no findings.
fn is_setting(printed: Printed, results: &Results) -> bool {
    match printed.is_percentage() {
        true => (printed.value() - results.run.level()).abs() < 1e-9,
        false => {
            printed.is_whole()
                && results
                    .run
                    .scale
                    .is_some_and(|scale| scale.contains(&printed.value()))
        }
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
    let could_be_meant = |estimate: &&Estimate| {
        let is_headline = results.statistic(&estimate.statistic).section == "leaderboard"
            && !names_a_model
            && (rest == words || rest.contains(&estimate.statistic));
        let subject_fits =
            estimate.subject.is_empty() || is_named(&estimate.subject) || is_headline;
        let pair_fits = estimate.statistic != "peer_difference" || is_named(&estimate.detail);
        subject_fits && pair_fits && sentence.contains(&estimate.axis.to_lowercase())
    };
    results.estimates.iter().filter(could_be_meant).collect()
}

fn look_up(printed: Printed, candidates: &[&Estimate], results: &Results) -> (bool, Vec<String>) {
    let mut figures: Vec<(f64, &Estimate, &str)> = Vec::new();
    for &estimate in candidates {
        let form = results.form(estimate);
        let (is_share, is_count) = (
            matches!(form, Form::Share | Form::Points),
            matches!(form, Form::Count | Form::Rank),
        );
        let is_plain_whole = printed.is_whole() && !printed.is_percentage();
        if if printed.is_percentage() {
            is_share
        } else {
            is_plain_whole == is_count
        } {
            let values = [
                (estimate.estimate, ""),
                (estimate.conf_low, " (lower end)"),
                (estimate.conf_high, " (upper end)"),
            ];
            figures.extend(
                values
                    .into_iter()
                    .filter_map(|(value, part)| Some((value?, estimate, part))),
            );
        }
        if is_plain_whole {
            figures.extend(estimate.n.map(|n| (n as f64, estimate, " (n)")));
            figures.extend(
                estimate
                    .estimate
                    .zip(estimate.n)
                    .filter(|_| form == Form::Share)
                    .map(|(share, n)| (share * n as f64, estimate, " (as a count)")),
            );
        } else if !printed.is_percentage() {
            figures.extend(estimate.p_value.map(|p| (p, estimate, " (p)")));
        }
    }
    let is_match = |value: f64| printed.matches(value);
    let matched = figures.iter().any(|&(value, ..)| is_match(value));
    figures.retain(|&(value, _, part)| {
        if matched {
            is_match(value)
        } else {
            part.is_empty()
        }
    });
    // A match on the estimate itself comes before one on an end, a count or a p-value.
    let distance = |&(value, _, part): &(f64, &Estimate, &str)| {
        (value - printed.value()).abs() + if part.is_empty() { 0.0 } else { 1.0 }
    };
    figures.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    (
        matched,
        figures
            .iter()
            .take(NEAREST_SHOWN)
            .map(|(value, estimate, part)| {
                format!("{}{part} = {}", estimate.key, printed.show(*value))
            })
            .collect(),
    )
}
