//! A score, a choice or a verdict stated in a sentence.
//!
//! Each reader tries patterns from the most explicit down. The first pattern that matches decides, and if its
//! matches disagree there is no answer.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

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
    static SCALE: LazyLock<Regex> = pattern!(
        r"(?i)(?:scale (?:of|from) |from |[(\[])[01]\s*(?:\p{Pd}|to)\s*([0-9]+)[)\]]?|\b[01]\s*(?:\p{Pd}|to)\s*([0-9]+) scale"
    );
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
    static RANGE_AFTER: LazyLock<Regex> = pattern!(
        r"(?i)^(?:\s*,?\s*(?:\p{Pd}|[-=]>|→|~|\.\.+|to|or|maybe|perhaps|and)\s*(?:maybe |perhaps )?(?:an? )?[0-9]| [0-9]/[0-9]|[\p{L}%+½/]|[.,][0-9]|\s*(?:%|percent)| and a half| points? (?:lower|higher|less|more|below|above)|\s*\([^)]*\)\s*[-+−]\s*[0-9][^\n]*=)"
    );
    static RANGE_BEFORE: LazyLock<Regex> =
        pattern!(r"(?i)(?:[0-9]\s*(?:\p{Pd}|to|or)|[<≤≥]=?|[: ]>=?)\s*(?:an? )?$");
    // A number without a label is a score only if it counts nothing, and the reply does not decline to give one.
    static COUNTS_NOTHING: LazyLock<Regex> = pattern!(
        r"(?i)^[ \t]*(?:[^\p{L}\s]|\n|$|(?:overall|because|since|as|for|on|in|at|to|with|due|given|but|and|here|from me|points?|stars?|score|rating|seems|feels|is)\b)"
    );
    static LIST_ITEM: LazyLock<Regex> = pattern!(r"^1[.)][ \t]+\S[^\n]*\n(?s:.*?)\b2[.)]\s");
    static OUT_OF: LazyLock<Regex> =
        pattern!(r"(?i)([0-9]) (?:(?:stars?|points?) )?out of (?:(five)|(ten)|([0-9]))");
    const LABELLED_TIERS: usize = 3;

    let text = replace_names(
        text,
        &names
            .iter()
            .map(|&name| (name, "MODEL"))
            .collect::<Vec<_>>(),
    );
    let in_digits = |parts: &regex::Captures<'_>| {
        let top = parts
            .get(4)
            .map_or(if parts.get(2).is_some() { "5" } else { "10" }, |digit| {
                digit.as_str()
            });
        format!("{} out of {top}", &parts[1])
    };
    let text = OUT_OF.replace_all(&text, in_digits);
    // A score on a scale that the reply names is read as a fraction of that scale's top.
    let top = SCALE.captures(&text).and_then(|scale| {
        scale
            .get(1)
            .or(scale.get(2))
            .map(|top| top.as_str().to_owned())
    });
    let text = SCALE.replace_all(&text, "");
    let attempt = |(tier, pattern): (usize, &LazyLock<Regex>)| {
        let mut candidates = Vec::new();
        for value in pattern
            .captures_iter(&text)
            .filter_map(|parts| parts.name("value").or(parts.name("tagged")))
        {
            let before =
                &text[text.floor_char_boundary(value.start().saturating_sub(20))..value.start()];
            if before.trim_end_matches(' ').ends_with('\n')
                && LIST_ITEM.is_match(&text[value.start()..])
            {
                continue;
            }
            if RANGE_AFTER.is_match(&text[value.end()..]) || RANGE_BEFORE.is_match(before) {
                return Found::Conflicting;
            }
            let is_score = tier < LABELLED_TIERS
                || (COUNTS_NOTHING.is_match(&text[value.end()..])
                    && !DECLINES.is_match(&text)
                    && !text.contains("I disagree"));
            if tier < 1 || (is_score && !is_unasserted(&text, value.start())) {
                let value = value
                    .as_str()
                    .replace("out of", "/")
                    .replace([' ', '('], "");
                candidates.push(
                    top.as_ref()
                        .filter(|_| !value.contains('/'))
                        .map_or(value.clone(), |top| format!("{value}/{top}")),
                );
            }
        }
        agreed(candidates)
    };
    first_found(PATTERNS.iter().enumerate().map(attempt))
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
    let attempt = |pattern: &LazyLock<Regex>| {
        let mut candidates = Vec::new();
        for parts in pattern
            .captures_iter(&text)
            .filter(|parts| !is_unasserted(&text, parts.get_match().start()))
        {
            match parts.name("more").map(|more| more.as_str()) {
                Some(" or" | " and") => return Found::Conflicting,
                // "The answer is A matter of taste".
                Some(word) if &parts["place"] == "A" && word != " bec" => {}
                _ => candidates.push(parts["place"].to_owned()),
            }
        }
        agreed(candidates)
    };
    first_found(PATTERNS.iter().map(attempt))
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

/// The winner of a duel: `first`, `second` or `tie`.
pub fn winner(text: &str, contestants: [&str; 2]) -> Found {
    const ROLE: &str = "(?:assistant|answer|response|model|option)";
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
    // Anything else after a side may reverse or narrow it: "Verdict: A loses", "A is better formatted".
    static STANDS: LazyLock<Regex> = pattern!(
        r"(?i)^[ \t]*(?:[^\p{L}\s]|\n|$|(?:because|since|as|due|for|over|than|overall|here|in this|on this|by|with|based|which|wins|answers?|responses?|choice|one|option|assistant|and (?:more|is|I)|provide[sd]|(?:is|was) (?:\w+ly |the )?(?:better|superior|winner|best))\b)"
    );
    static TAKEN_BACK: LazyLock<Regex> = pattern!(format!(
        r"^[^.\n]*\b(?i:but|however)\b,? (?i:{ROLE} )?[12AB]\b"
    ));
    // With B shown first and A second, "A" could be the name or the place.
    let misleads = |(name, place): (&str, &str)| {
        (name.len() == 1 || name.to_lowercase().starts_with("assistant"))
            && side(name).is_some_and(|side| side != place)
    };
    if contestants
        .into_iter()
        .zip(["first", "second"])
        .any(misleads)
    {
        return Found::Conflicting;
    }
    static RANKED: LazyLock<Regex> = pattern!(r"\[\[(?:([AB])>+[AB]|[AB]=[AB])\]\]");
    let text = replace_names(
        text,
        &[
            (contestants[0], "Assistant 1"),
            (contestants[1], "Assistant 2"),
        ],
    );
    let text = RANKED.replace_all(&text, |parts: &regex::Captures<'_>| {
        format!("[[{}]]", parts.get(1).map_or("C", |side| side.as_str()))
    });
    let attempt = |pattern: &LazyLock<Regex>| {
        let mut candidates = Vec::new();
        for parts in pattern.captures_iter(&text) {
            let is_doubted = parts
                .name("side")
                .is_some_and(|side| is_unasserted(&text, side.start()));
            let rest = &text[parts.get_match().end()..];
            match parts.name("more") {
                _ if is_doubted => {}
                Some(_) => return Found::Conflicting,
                None if TAKEN_BACK.is_match(rest) => return Found::Conflicting,
                None if !STANDS.is_match(rest) && !parts[0].ends_with("]]") => {}
                None => candidates.extend(side(&parts["side"]).map(str::to_owned)),
            }
        }
        agreed(candidates)
    };
    first_found(PATTERNS.iter().map(attempt))
}
