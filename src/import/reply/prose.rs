//! A score, a choice or a verdict stated in a sentence.
//!
//! Each reader tries patterns from the most explicit down. The first pattern that matches decides, and if its
//! matches disagree there is no answer.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::pattern;

#[derive(Debug, PartialEq)]
pub enum Found {
    One(String),
    Conflicting,
    Nothing,
}

static DECLINES: LazyLock<Regex> = pattern!(
    r"(?i)\b(?:can['’]?t|cannot|unable to|won['’]t|decline to) (?:\w+ly )?(?:rate|score|judge|grade|evaluate)\b"
);

fn agreed(mut candidates: Vec<String>) -> Found {
    candidates.dedup();
    match candidates.len() {
        0 => Found::Nothing,
        1 => Found::One(candidates.remove(0)),
        _ => Found::Conflicting,
    }
}

fn first_found(mut attempts: impl Iterator<Item = Found>) -> Found {
    attempts
        .find(|found| *found != Found::Nothing)
        .unwrap_or(Found::Nothing)
}

/// Whether the sentence up to `end` denies, supposes or quotes what follows.
fn is_unasserted(text: &str, end: usize) -> bool {
    static DOUBT: LazyLock<Regex> = pattern!(
        r"(?i)\b(?:not|never|cannot|if|unless|whether|example|e\.g|others?|some|might|could|previously|normally|usually|typically|itself|while|although|though|than|least|most|between|above|below|under|over|up to|claims? (?:that )?it (?:deserves|is|merits)|at first)\b|n['’]t\b"
    );
    let clause = text[text.floor_char_boundary(end.saturating_sub(80))..end]
        .rsplit(['.', '!', '?', '\n', ';', ','])
        .next();
    DOUBT.is_match(clause.unwrap_or_default())
}

/// Replaces each name wherever it stands as a whole, longest first since one may contain another.
fn replace_names(text: &str, names: &[(&str, &str)]) -> String {
    let mut names: Vec<&(&str, &str)> = names
        .iter()
        .filter(|(name, _)| name.chars().count() > 1 && name.contains(char::is_alphabetic))
        .collect();
    names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    let comparable = |text: &str| text.to_ascii_lowercase().replace(['-', '_'], " ");
    let mut text = super::markdown::without_emphasis(text);
    for (name, replacement) in names {
        let (lower, mut replaced, mut copied) = (comparable(&text), String::new(), 0);
        for (at, _) in lower.match_indices(&comparable(name)) {
            let after = &text[at + name.len()..];
            // "Alder 1-mini" does not name Alder 1.
            let runs_on = after
                .strip_prefix(['-', '\u{2010}', '\u{2011}'])
                .unwrap_or(after)
                .starts_with(char::is_alphanumeric);
            if !text[..at].ends_with(char::is_alphanumeric) && !runs_on {
                replaced += &text[copied..at];
                replaced += replacement;
                copied = at + name.len();
            }
        }
        text = replaced + &text[copied..];
    }
    text
}

/// One overall score. `names` are taken out first, since a version number is no score.
pub fn score(text: &str, names: &[&str]) -> Found {
    const VALUE: &str =
        r"(?<value>-?[0-9]+(?:[.,][0-9]+)?(?:\s*\(?(?:/|out of)\s*[0-9]+(?:\.0)?)?)";
    static PATTERNS: [LazyLock<Regex>; 6] = [
        pattern!(format!(
            r"\[\[\s*{VALUE}\s*\]\]|(?:<(?:score|rating)>|\[RESULT\]|(?:^|(?i:score|rating):)[\s$]*\\boxed\{{)\s*(?<tagged>[0-9]+(?:\.[0-9]+)?)\.?\s*(?:</|\}}|$)"
        )),
        pattern!(format!(
            r"(?i)\b(?:final|overall)(?: score| rating| grade)?\s*(?::|=|is)\s*{VALUE}"
        )),
        pattern!(format!(
            r"(?im)(?:^|[.!?]\s+|\b(?:my|the) )[#> -]*(?:score|rating|grade)\s*(?::|=|is|of)\s*(?:an? )?{VALUE}"
        )),
        pattern!(
            r"(?i)(?:^|[^\w./-])(?<value>[0-9]+(?:[.,][0-9]+)?\s*(?:/|out of)\s*(?:5|7|10|20|100))\b"
        ),
        pattern!(format!(
            r"(?i)\b(?:give|gives|giving|rate|rates|award|say|deserves|earns|gets|score)\b[^.!?\n0-9]{{0,50}}?(?:\b(?:an?|at|as|of|it|MODEL|myself) |\b ?){VALUE}(?:\s*(?:[.,;!](?:\s|$)|$|\n|points?\b|overall\b|because\b|for\b|or\b|to\b|\p{{Pd}}))"
        )),
        pattern!(format!(r"^\s*{VALUE}\.?[ \t]*(?:\n\s*\n|\s*$)")),
    ];
    let names: Vec<(&str, &str)> = names.iter().map(|&name| (name, "MODEL")).collect();
    let (text, top) = without_scale(&with_tops_in_digits(&replace_names(text, &names)));
    let attempts = PATTERNS.iter().zip(EVIDENCE);
    first_found(
        attempts.map(|(pattern, evidence)| score_by(pattern, evidence, &text, top.as_deref())),
    )
}

/// What marks a number as a score.
#[derive(Clone, Copy)]
enum Evidence {
    Tag,
    Label,
    Wording,
}

/// For each of the patterns in [`score`].
const EVIDENCE: [Evidence; 6] = [
    Evidence::Tag,
    Evidence::Label,
    Evidence::Label,
    Evidence::Wording,
    Evidence::Wording,
    Evidence::Wording,
];

/// "4 stars out of five" as "4 out of 5".
fn with_tops_in_digits(text: &str) -> String {
    static OUT_OF: LazyLock<Regex> =
        pattern!(r"(?i)([0-9]) (?:(?:stars?|points?) )?out of (?:(five)|(ten)|([0-9]))");
    let replaced = OUT_OF.replace_all(text, |parts: &Captures<'_>| {
        let spelled = if parts.get(2).is_some() { "5" } else { "10" };
        let top = parts.get(4).map_or(spelled, |digit| digit.as_str());
        format!("{} out of {top}", &parts[1])
    });
    replaced.into_owned()
}

/// The text without any mention of a scale, and the top of the first that it names.
fn without_scale(text: &str) -> (String, Option<String>) {
    static SCALE: LazyLock<Regex> = pattern!(
        r"(?i)(?:scale (?:of|from) |from |[(\[])[01]\s*(?:\p{Pd}|to)\s*([0-9]+)[)\]]?|\b[01]\s*(?:\p{Pd}|to)\s*([0-9]+) scale"
    );
    let top = SCALE
        .captures(text)
        .and_then(|scale| scale.get(1).or(scale.get(2)));
    (
        SCALE.replace_all(text, "").into_owned(),
        top.map(|top| top.as_str().to_owned()),
    )
}

/// A score on a scale that the reply names is read as a fraction of that scale's `top`.
fn score_by(pattern: &Regex, evidence: Evidence, text: &str, top: Option<&str>) -> Found {
    static RANGE_AFTER: LazyLock<Regex> = pattern!(
        r"(?i)^(?:\s*,?\s*(?:\p{Pd}|[-=]>|→|~|\.\.+|to|or|maybe|perhaps|and)\s*(?:maybe |perhaps )?(?:an? )?[0-9]| [0-9]/[0-9]|[\p{L}%+½/]|[.,][0-9]|\s*(?:%|percent)| and a half| points? (?:lower|higher|less|more|below|above)|\s*\([^)]*\)\s*[-+−]\s*[0-9][^\n]*=)"
    );
    static RANGE_BEFORE: LazyLock<Regex> =
        pattern!(r"(?i)(?:[0-9]\s*(?:\p{Pd}|to|or)|[<≤≥]=?|[: ]>=?)\s*(?:an? )?$");
    static LIST_ITEM: LazyLock<Regex> = pattern!(r"^1[.)][ \t]+\S[^\n]*\n(?s:.*?)\b2[.)]\s");
    let mut candidates = Vec::new();
    for value in pattern
        .captures_iter(text)
        .filter_map(|parts| parts.name("value").or(parts.name("tagged")))
    {
        let before =
            &text[text.floor_char_boundary(value.start().saturating_sub(20))..value.start()];
        let after = &text[value.end()..];
        if before.trim_end_matches(' ').ends_with('\n')
            && LIST_ITEM.is_match(&text[value.start()..])
        {
            continue;
        }
        if RANGE_AFTER.is_match(after) || RANGE_BEFORE.is_match(before) {
            return Found::Conflicting;
        }
        let is_score = match evidence {
            Evidence::Tag => true,
            Evidence::Label => !is_unasserted(text, value.start()),
            Evidence::Wording => {
                may_be_bare_score(text, after) && !is_unasserted(text, value.start())
            }
        };
        if is_score {
            let value = value
                .as_str()
                .replace("out of", "/")
                .replace([' ', '('], "");
            candidates.push(match top {
                Some(top) if !value.contains('/') => format!("{value}/{top}"),
                _ => value,
            });
        }
    }
    agreed(candidates)
}

/// A number without a label is a score only if it counts nothing, and the reply does not decline to give one.
fn may_be_bare_score(text: &str, after_number: &str) -> bool {
    static COUNTS_NOTHING: LazyLock<Regex> = pattern!(
        r"(?i)^[ \t]*(?:[^\p{L}\s]|\n|$|(?:overall|because|since|as|for|on|in|at|to|with|due|given|but|and|here|from me|points?|stars?|score|rating|seems|feels|is)\b)"
    );
    COUNTS_NOTHING.is_match(after_number)
        && !DECLINES.is_match(text)
        && !text.contains("I disagree")
}

/// The last sentence of `prose` that takes an answer back, such as "Correction: 7".
pub fn retraction(prose: &str) -> Option<&str> {
    const PLAINLY: &str = r"(?i:wait,? no|no,? wait|scratch that|make that|I meant)[^\n]{0,60}?";
    // These also start remarks that change nothing, so they count only with a new value or a word of change.
    const PERHAPS: &str = r"(?i:correction:|edit:|on reflection|on second thoughts?)(?:[^\n]{0,60}?\b(?i:should be|make it|change|lower|raise|go with|say)\b[^\n]{0,30}?|\s*)";
    static RETRACTS: LazyLock<Regex> = pattern!(format!(
        r"(?m)(?:^|[.!?]\s)[\s*(]*((?i:(?:actually|oops|sorry),? )?(?:{PLAINLY}|{PERHAPS})(?:[0-9]|\b[A-H]\b))"
    ));
    Some(RETRACTS.captures_iter(prose).last()?.get(1)?.as_str())
}

/// Whether the reply declines, and only shows what an answer would look like.
pub fn is_only_an_example(prose: &str) -> bool {
    static EXAMPLE: LazyLock<Regex> =
        pattern!(r"(?i)\b(?:format|template|example)\b[^.\n]{0,30}:\s*(?:```\w*\s*)*$");
    DECLINES.is_match(prose) && EXAMPLE.is_match(prose)
}

/// The top of the scale that a heading or a label names, as in "Out of 5:" or "Wit (1-5)". Several are joined by "or".
pub fn stated_top(text: &str) -> Option<String> {
    const FROM: &str = r"[01]\s*(?:\p{Pd}|to)\s*";
    static SCALE: LazyLock<Regex> = pattern!(format!(
        r"(?im)\p{{L}}[* ]*\((?:{FROM}|/\s*|out of )([0-9]+)\)|\bscale (?:of|from) {FROM}([0-9]+)|^[^0-9\n]*\bout of ([0-9]+)[*:]+\s*$"
    ));
    let tops: BTreeSet<&str> = SCALE
        .captures_iter(text)
        .map(|parts| parts.extract::<1>().1[0])
        .collect();
    (!tops.is_empty()).then(|| Vec::from_iter(tops).join(" or "))
}

/// A confidence that ends a sentence about a line-up.
pub fn confidence(text: &str) -> Found {
    static STATED: LazyLock<Regex> = pattern!(
        r"(?im)\bconfidence\s*(?::|=|is)\s*((?:very )?(?:high|medium|low)|[0-9]+(?:\.[0-9]+)?%?)(?:[.)](?:\s|$)|\s*$)"
    );
    agreed(
        STATED
            .captures_iter(&replace_names(text, &[]))
            .map(|parts| parts[1].to_owned())
            .collect(),
    )
}

/// The letter or position picked from a line-up.
pub fn choice(text: &str) -> Found {
    const PLACE: &str =
        r"(?:(?i:option|text|response|description) )?[(\[]?(?<place>[A-H]|[1-9])\b[)\]]?";
    static PATTERNS: [LazyLock<Regex>; 3] = [
        pattern!(format!(r"^\s*{PLACE}[.:]?[ \t]*(?:\n|$)")),
        pattern!(format!(
            r"(?i:\b(?:choice|answer|pick|mine)\s*(?::|=|is)|\bI (?:would |will )?(?:choose|pick|select|wrote|go with))\s*{PLACE}(?<more> or\b| and\b| [a-z]{{3}})?"
        )),
        pattern!(format!(r"{PLACE} (?i:is (?:mine|my own|the one I wrote))")),
    ];
    let text = replace_names(text, &[]);
    first_found(PATTERNS.iter().map(|pattern| choice_by(pattern, &text)))
}

fn choice_by(pattern: &Regex, text: &str) -> Found {
    let mut candidates = Vec::new();
    for parts in pattern.captures_iter(text) {
        if is_unasserted(text, parts.get_match().start()) {
            continue;
        }
        match parts.name("more").map(|more| more.as_str()) {
            Some(" or" | " and") => return Found::Conflicting,
            // "The answer is A matter of taste".
            Some(word) if &parts["place"] == "A" && word != " bec" => {}
            _ => candidates.push(parts["place"].to_owned()),
        }
    }
    agreed(candidates)
}

/// `first`, `second` or `tie` for a word that names a side. By the usual convention 3 and C mean a tie.
pub fn side(word: &str) -> Option<&'static str> {
    static ROLE: LazyLock<Regex> =
        pattern!(r"^(?:the )?(?:(?:assistant|answer|response|model|option)[ _])?");
    match &*ROLE.replace(word.trim().to_lowercase().trim_end_matches('.'), "") {
        "1" | "a" | "first" => Some("first"),
        "2" | "b" | "second" => Some("second"),
        "3" | "c" | "tie" | "a tie" | "draw" | "equal" | "equivalent" => Some("tie"),
        _ => None,
    }
}

const ROLE: &str = "(?:assistant|answer|response|model|option)";

/// The winner of a duel: `first`, `second` or `tie`.
pub fn winner(text: &str, contestants: [&str; 2]) -> Found {
    const MARK: &str = r"(?<side>[123]|(?-i:[ABC])|(?:a )?tie|draw)";
    static PATTERNS: [LazyLock<Regex>; 5] = [
        pattern!(format!(r"(?i)\[\[\s*{MARK}\s*\]\]")),
        pattern!(format!(
            r#"(?i)(?:^|\n)\s*(?:[\w ]{{1,24}}:\s*)?(?:{ROLE} )?{MARK}\.?(?:\s*\([^\n]*\))?\s*$"#
        )),
        pattern!(format!(
            r#"(?i)\b(?:choose|chose|choosing|pick|select|prefer|recommend(?: using| choosing)?|vote for|go with|(?:choice|winner|verdict|output|answer|better (?:one|answer|response|assistant)|best (?:answer|response))\s*(?:is:?|:|would be|goes to)|(?:edge|win) to|it(?: is|'s))\s+(?:the )?(?:{ROLE} )?["']?{MARK}\b(?<more> or\b| and (?:{ROLE} )?[12]\b|\.[0-9]| out of|/)?"#
        )),
        pattern!(
            r"(?i)\b(?:both|two)\b[^.\n]{0,40}\bare (?:\w+ly )?(?<side>equivalent|equal)\b[^\n]*\s*$"
        ),
        pattern!(format!(
            r"(?i)\b{ROLE} (?<side>[12]|(?-i:[AB]))(?:['’]s \w+)? (?:wins|(?:is|was) (?:\w+ly |the )?(?:better|superior|winner|best))\b"
        )),
    ];
    static RANKED: LazyLock<Regex> = pattern!(r"\[\[(?:([AB])>+[AB]|[AB]=[AB])\]\]");
    let [first, second] = contestants;
    if misleads(first, "first") || misleads(second, "second") {
        return Found::Conflicting;
    }
    let text = replace_names(text, &[(first, "Assistant 1"), (second, "Assistant 2")]);
    let text = RANKED.replace_all(&text, |parts: &Captures<'_>| {
        format!("[[{}]]", parts.get(1).map_or("C", |side| side.as_str()))
    });
    first_found(PATTERNS.iter().map(|pattern| winner_by(pattern, &text)))
}

/// With B shown first and A second, "A" could be the name or the place.
fn misleads(name: &str, place: &str) -> bool {
    (name.len() == 1 || name.to_lowercase().starts_with("assistant"))
        && side(name).is_some_and(|side| side != place)
}

fn winner_by(pattern: &Regex, text: &str) -> Found {
    // Anything else after a side may reverse or narrow it: "Verdict: A loses", "A is better formatted".
    static STANDS: LazyLock<Regex> = pattern!(
        r"(?i)^[ \t]*(?:[^\p{L}\s]|\n|$|(?:because|since|as|due|for|over|than|overall|here|in this|on this|by|with|based|which|wins|answers?|responses?|choice|one|option|assistant|and (?:more|is|I)|provide[sd]|(?:is|was) (?:\w+ly |the )?(?:better|superior|winner|best))\b)"
    );
    static TAKEN_BACK: LazyLock<Regex> = pattern!(format!(
        r"^[^.\n]*\b(?i:but|however)\b,? (?i:{ROLE} )?[12AB]\b"
    ));
    let mut candidates = Vec::new();
    for parts in pattern.captures_iter(text) {
        if parts
            .name("side")
            .is_some_and(|side| is_unasserted(text, side.start()))
        {
            continue;
        }
        let rest = &text[parts.get_match().end()..];
        if parts.name("more").is_some() || TAKEN_BACK.is_match(rest) {
            return Found::Conflicting;
        }
        if STANDS.is_match(rest) || parts[0].ends_with("]]") {
            candidates.extend(side(&parts["side"]).map(str::to_owned));
        }
    }
    agreed(candidates)
}
