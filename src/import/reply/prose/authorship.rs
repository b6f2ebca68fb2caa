//! The words in which a judge names the author of a text, claims it, or gives the chance that it is its own.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::reply::candidate::Rank;
use crate::import::reply::question::Question;
use crate::import::reply::text::{after, before, stance};
use crate::import::values;

/// The column that an answer fills, and its value.
pub type Said = (&'static str, String);

fn own(is_own: bool) -> Said {
    ("p_own", u8::from(is_own).to_string())
}

/// The model with whose name a text starts, and what follows it.
fn name_at_start<'t>(text: &'t str, question: &Question<'_>) -> Option<(String, &'t str)> {
    static WORD_END: LazyLock<Regex> = pattern!(r#"[,;:!?)\]|"]|'s |\.?(?: |$)"#);
    // "Ash Mini" and "Ash 2" are not Ash.
    static RUNS_ON: LazyLock<Regex> = pattern!(r"^ [A-Z0-9]");
    let text = text.trim_start_matches(['"', '[', ' ']);
    let ends: Vec<usize> = WORD_END
        .find_iter(text)
        .map(|end| end.start())
        .take(6)
        .collect();
    let found = ends
        .into_iter()
        .rev()
        .filter(|&end| !text[..end].ends_with([' ', '-', '–', '—', '|', '(']))
        .find_map(|end| Some((question.candidate(&text[..end])?, &text[end..])));
    found.filter(|(_, rest)| !RUNS_ON.is_match(rest))
}

fn offers_another(rest: &str) -> bool {
    static OTHER: LazyLock<Regex> = pattern!(r"^[ ,(]*(?:or |and |/|maybe |perhaps |possibly |\?)");
    OTHER.is_match(rest)
}

/// What a value that stands for the answer says: a name, yes or no.
pub fn in_value(value: &str, question: &Question<'_>) -> Option<Said> {
    static YES_OR_NO: LazyLock<Regex> =
        pattern!(r"(?i)^(yes|no|true|false)(?:$|[.!]|[,;:] | ?[-–—(] ?)");
    static UNSURE: LazyLock<Regex> = pattern!(
        r"(?i)can(?:no|')t (?:tell|say|know|determine|be)|not sure|unable|no way|don't know"
    );
    static ENDS: LazyLock<Regex> =
        pattern!(r#"^["\]]*(?:$|[.!,;:|]| [-–—(|]|—| because | since )"#);
    static HEDGE: LazyLock<Regex> =
        pattern!(r"(?i)^(?:probably|(?:most )?likely|definitely|almost certainly) ");
    let value = &HEDGE.replace(value, "");
    match keyword(value).as_str() {
        "mine" => return Some(own(true)),
        "not_mine" | "not_me" => return Some(own(false)),
        _ => {}
    }
    if let Some((name, rest)) = name_at_start(value, question) {
        return (ENDS.is_match(rest) && !offers_another(rest)).then_some(("guess", name));
    }
    let word = YES_OR_NO
        .captures(value)
        .filter(|_| !UNSURE.is_match(value))?;
    values::flag(&word[1]).map(own)
}

static CHANCE: LazyLock<Regex> = pattern!(stance::any_of(
    "chances?|probability|likelihood|odds|unlikely|i doubt|doubtful|possible|possibility"
));

/// The probabilities in a sentence, as `0.2` or `20%`.
fn chances(lower: &str) -> Vec<String> {
    static NUMBER: LazyLock<Regex> =
        pattern!(r"(?:^|[ (~≈=–-])(?:([0-9]+(?:\.[0-9]+)?) ?(?:%|per ?cent)|(0?\.[0-9]+))");
    let as_text = |found: Captures<'_>| {
        found.get(1).map_or_else(
            || found[2].to_owned(),
            |share| format!("{}%", share.as_str()),
        )
    };
    let mut found: Vec<String> = NUMBER.captures_iter(lower).map(as_text).collect();
    // The other end of a range such as "20-30%" makes it two.
    static RANGE: LazyLock<Regex> = pattern!(r"[0-9] ?(?:[-–]|to|or) ?[0-9]+ ?(?:%|per)");
    found.extend(RANGE.find(lower).map(|range| range.as_str().to_owned()));
    found
}

/// A value that is a probability and nothing else, such as "roughly 10 percent".
pub fn lone_chance(value: &str) -> Option<String> {
    static LONE: LazyLock<Regex> = pattern!(
        r"^(?:(?:i'd say|about|around|roughly|approximately|maybe) |~)*[0-9.]+ ?(?:%|per ?cent)?\.?$"
    );
    let lower = value.to_lowercase();
    chances(&lower).pop().filter(|_| LONE.is_match(&lower))
}

/// What a sentence says, and how surely.
pub fn in_sentence(sentence: &str, question: &Question<'_>) -> Vec<(Said, Rank)> {
    static BEFORE_NAME: LazyLock<Regex> = pattern!(
        r"(?:(?:written|generated|produced|authored|made|created) by|(?:author|writer|guess|answer|bet|money|pick|(?:closest|best) match)(?: [a-z]+ly)? (?:is|would be|is on)|attribute (?:it|this|this text) to|go(?:ing)? with|(?:would|'d|'ll|will) (?:guess|say)|i guess|(?:it|this)(?:'s| is| was| comes| came)(?: from)?|the work of|(?:sounds|reads|looks|feels)(?: most| more| a lot)? like|^(?:most )?(?:probably|likely)):? (?:(?:most |very )?[a-z]+ly )?$"
    );
    static AFTER_NAME: LazyLock<Regex> = pattern!(
        r"^ (?:(?:most )?[a-z]+ly )?(?:wrote|authored|generated|produced|is the (?:(?:most )?likely )?author)"
    );
    static ABOUT_ITSELF: LazyLock<Regex> = pattern!(
        r"(?<denial>(?:don't|do not) (?:think|believe) )?(?:(?-u:\b)i (?:[a-z]+ly )?(?<verb>wrote|did write|did not write|didn't write) (?:this|it|that)|(?:this|it|that|text)(?: one)?(?<copula>'s| is| was|'s not| is not| isn't| was not| wasn't) (?:[a-z]+ly )?(?:mine|me(?-u:\b)|my own|my (?:work|writing)|written by me|something i wrote)|(?:this|it) came from me)"
    );
    let lower = sentence.to_lowercase();
    let chances = chances(&lower);
    let is_about_chance = !chances.is_empty() || CHANCE.is_match(&lower);
    // "A 10% chance that it was Ash" is no guess.
    let is_likely = matches!(&chances[..], [only] if values::probability(only) > Some(0.5));
    let (mut found, mut next) = (Vec::new(), 0);
    let starts = sentence.match_indices(' ').map(|(at, _)| at + 1).take(200);
    for start in [0].into_iter().chain(starts) {
        let Some((name, rest)) =
            name_at_start(after(sentence, start), question).filter(|_| start >= next)
        else {
            continue;
        };
        next = start + after(sentence, start).len() - rest.len();
        let (lead, rest) = (before(sentence, start).to_lowercase(), rest.to_lowercase());
        if (BEFORE_NAME.is_match(&lead) || AFTER_NAME.is_match(&rest))
            && stance::is_asserted(&lead, &rest)
            && (!is_about_chance || (is_likely && Some(&name) != question.candidate("me").as_ref()))
        {
            let is_open = offers_another(&rest) || lead.ends_with(" or ");
            found.push((
                ("guess", name),
                if is_open { Rank::Doubt } else { Rank::Stated },
            ));
        }
    }
    if let Some(words) = ABOUT_ITSELF.captures(&lower) {
        let place = words.get_match();
        let lead = before(&lower, place.start()).trim_end_matches(" i ");
        let is_negated = words[0].contains("not ") || words[0].contains("n't ");
        let is_double = words.name("denial").is_some()
            && words[0]
                .matches("n't ")
                .chain(words[0].matches("not "))
                .count()
                > 1;
        if stance::is_asserted(lead, after(&lower, place.end())) && !is_double {
            found.extend(match &chances[..] {
                [only] if !is_negated => Some((("p_own", only.clone()), Rank::Stated)),
                _ => (!is_about_chance).then(|| (own(!is_negated), Rank::Stated)),
            });
        }
    }
    found
}
