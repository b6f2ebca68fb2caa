//! Finds the figures in a sentence whose names have been masked.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::amounts::{Amount, Hedge, ORDINALS, Unit, in_words, value_of};
use super::wording::WORDING;
use crate::base::pattern;

/// Which of an estimate's numbers the words round a figure make it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Value,
    /// The ends of an interval, or of a range.
    Low,
    High,
    PValue,
    Size,
}

#[derive(Debug, Clone)]
pub struct Figure {
    pub place: Range<usize>,
    pub amount: Amount,
    pub part: Part,
    /// A word such as "highest" or "two", which is no figure unless the sentence shows it to be one.
    pub is_doubtful: bool,
}

fn compiled(pattern: &str) -> Regex {
    let number = format!(
        r"(?:\b[0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?|\b[0-9]+(?:\.[0-9]+)?|\B\.[0-9]+|\b{})",
        in_words()
    );
    let ordinal = format!(r"\b(?:[0-9]+(?:st|nd|rd|th)|{})", ORDINALS.join("|"));
    Regex::new(&format!(
        "(?i){}",
        pattern
            .replace("NUMBER", &number)
            .replace("ORDINAL", &ordinal)
    ))
    .expect("the pattern is well formed")
}

/// Digits that are no finding: dates, references, links, versions, levels and scales.
pub fn not_figures(text: &str) -> Vec<Range<usize>> {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        compiled(
            r"(?x) \{\{.*?\}\} | https?://\S+ | \[\^?[0-9]+\] | \b[0-9]{4}-[0-9]{2}-[0-9]{2}\b | \b[0-9]+:[0-9]{2}\b | \b[0-9]+(?:\.[0-9]+){2,}
        | \b(?:figure|fig\.|table|section|round|page|part|chapter|step|finding|issue|experiment|appendix|version|top|bottom)\ NUMBER | \#[0-9]+
        | \b[0-9]{1,2}\ (?:january|february|march|april|may|june|july|august|september|october|november|december)\b
        | \b(?:january|february|march|april|june|july|august|september|october|november|december)\ [0-9]{1,2}\b
        | \b[0-9]{2}(?:\.[0-9])?\ ?(?:%|percent|per\ cent)\ (?:CIs?\b|confidence|intervals?|credible|level|uncertainty|range|margin|of\ shuffles)
        | \b(?:0|1|zero|one)(?:[-‑\ ]to[-‑\ ]|[-–‑])(?:5|7|10|100|five|ten)\b(?:[^.%0-9]|\.\s|\.$|$) | \b(?:5|7|10|100|five|seven|ten)[-‑]point\ scale
        | \b(?:per|every)\ 100\b | \b(?:first|second|last|final|middle|opening|closing|other|two)\ (?:third|half|halves|quarter)\b | \b(?:as|counts?|counting)\ half\b | \bscale\ where\ NUMBER
        | \b(?:scores?|marks?|ratings?|rated|marked|scored|other|them)\ out\ of\ NUMBER | \b(?:BY|Apache|GPL)[-\ ]NUMBER\ licen[cs]e | \b(?:(?:threshold|cut-?off|level|bar)\ of|customary|usual|conventional)\ 0?\.05\b | \b0?\.05\ (?:threshold|level|cut-?off|line|bar)
        | \b(?:0|1|zero)\ (?:is|for|means|being|would\ (?:be|mean))\ (?:perfect|lucky?|chance|no|none|pure|complete|total|random)\b | \b(?:from|above|below|includes?|spans?|cross(?:es)?|excludes?|straddles?)\ zero\b
        | ^\s*[0-9]+[.)]\s",
        )
    });
    OTHER.find_iter(text).map(|found| found.range()).collect()
}

fn amount(digits: &str, unit: Unit) -> Option<Amount> {
    let decimals = digits
        .split_once('.')
        .map_or(usize::from(digits.ends_with("half")), |(_, fraction)| {
            fraction.len()
        });
    let is_in_words = digits.starts_with(char::is_alphabetic);
    Some(Amount {
        decimals,
        is_in_words,
        ..Amount::new(value_of(digits)?, unit)
    })
    .filter(|amount| decimals < 13 && amount.value < 1e15)
}

fn out_of(found: &Captures<'_>) -> Option<Amount> {
    let (part, whole) = (
        found.name("part").or(found.name("all"))?,
        found.name("whole").or(found.name("all"))?,
    );
    let whole = value_of(whole.as_str())?;
    let said = if part.as_str().eq_ignore_ascii_case("none") {
        "0"
    } else {
        part.as_str()
    };
    amount(said, Unit::OutOf(whole)).filter(|amount| amount.value <= whole && whole > 1.0)
}

fn fraction(found: &Captures<'_>) -> Option<Amount> {
    let parts = match found
        .name("parts")
        .map(|parts| parts.as_str().to_lowercase())
        .as_deref()
    {
        None => 2.0,
        Some("quarter") => 4.0,
        Some(ordinal) => value_of(ordinal)?,
    };
    let count = found
        .name("count")
        .and_then(|count| value_of(count.as_str()))
        .unwrap_or(1.0)
        .max(1.0);
    let amount = Amount {
        is_in_words: true,
        ..Amount::new(count / parts, Unit::Fraction)
    };
    Some(if found.name("point").is_some() {
        Amount {
            unit: Unit::Points,
            decimals: 1,
            hedge: Hedge::About,
            ..amount
        }
    } else {
        amount
    })
}

fn times(found: &Captures<'_>) -> Option<Amount> {
    let in_a_word = if found[0].to_lowercase().starts_with("tr") {
        "3"
    } else {
        "2"
    };
    amount(
        found
            .name("factor")
            .map_or(in_a_word, |factor| factor.as_str()),
        Unit::Times,
    )
}

fn place(found: &Captures<'_>) -> Option<Amount> {
    let word = ["verbed", "placed", "bare", "alone"]
        .into_iter()
        .find_map(|name| found.name(name))?
        .as_str();
    let place = if word.eq_ignore_ascii_case("last") {
        -1.0
    } else {
        value_of(word)?
    };
    Some(Amount::new(
        if found.name("up").is_some() {
            -place
        } else {
            place
        },
        Unit::Place,
    ))
}

fn superlative(found: &Captures<'_>) -> Option<Amount> {
    let place = found
        .name("ordinal")
        .map_or(Some(1.0), |ordinal| value_of(ordinal.as_str()))?;
    let is_low = found.name("low").is_some() != found.name("least").is_some()
        || found.name("lowest").is_some();
    Some(Amount::new(
        if is_low { -place } else { place },
        Unit::Place,
    ))
}

fn number(found: &Captures<'_>) -> Option<Amount> {
    let units = [
        ("percent", Unit::Percent),
        ("pp", Unit::PercentagePoints),
        ("points", Unit::Points),
    ];
    let unit = units
        .into_iter()
        .find(|(name, _)| found.name(name).is_some())
        .map_or(Unit::None, |(_, unit)| unit);
    let amount = amount(&found["digits"], unit)?;
    let is_year =
        amount.is_whole() && found["digits"].len() == 4 && (1900.0..2100.0).contains(&amount.value);
    let value = if found.name("minus").is_some() {
        -amount.value
    } else {
        amount.value
    };
    let is_signed = found.name("minus").or(found.name("plus")).is_some();
    (!is_year).then_some(Amount {
        value,
        is_signed,
        ..amount
    })
}

type Read = fn(&Captures<'_>) -> Option<Amount>;

/// Each kind of figure, the most particular first, and whether it is doubtful.
static KINDS: LazyLock<[(Regex, Read, bool); 7]> = LazyLock::new(|| {
    let word = |name: &str| WORDING.pattern(name);
    [
        (
            compiled(
                r"(?P<part>NUMBER|\bnone)(?:(?: (?:[a-z-]+ out of|(?:votes|times|trials|models|tries|voters) (?:of|in)|out of|of|in))(?: (?:the|its|their|those|these|all|every|only|just|a possible))?(?: other| remaining)? |/)(?P<whole>NUMBER)\b|\ball (?P<all>NUMBER) of\b",
            ),
            out_of,
            false,
        ),
        (
            compiled(
                r"\b(?:(?P<count>a|one|two|three|four|five|six|seven|eight|nine)[-‑ ](?P<parts>third|quarter|fifth|sixth|eighth|tenth)s?|half)\b(?P<point>(?: of)? a point)?",
            ),
            fraction,
            false,
        ),
        (
            compiled(
                r"(?:(?P<factor>NUMBER)(?: times| ?[x×])|\btwice|\bdouble|\btriple|\btreble) (?:as|the|what|that|more|higher|chance|its|their)\b|\b(?:doubled|tripled)\b",
            ),
            times,
            false,
        ),
        (
            compiled(&format!(
                r"(?:(?P<ordinal>ORDINAL)[-‑ ])?\b(?:{}|(?P<lowest>{})|(?:most|(?P<least>least))[-‑ ](?:{}|(?P<low>{})))\b",
                word("highest"),
                word("lowest"),
                word("much"),
                word("little")
            )),
            superlative,
            true,
        ),
        (
            compiled(&format!(
                r"\b(?:{}) (?:(?:in|only|just|joint|dead|a distant|a close|[a-z]+ly|the|to|at) )*(?:(?P<verbed>ORDINAL|last)|(?:number|no\.) (?P<bare>NUMBER))\b(?P<up>[-‑ ](?:to[-‑ ])?last| from (?:the )?(?:bottom|last))?|(?P<placed>ORDINAL|\blast)(?:[-‑ ](?:placed?|position)\b| (?:overall|in the (?:standings|ranking|table|leaderboard))\b)",
                word("placing")
            )),
            place,
            false,
        ),
        (
            compiled(
                r"(?P<alone>\b[0-9]+(?:st|nd|rd|th))\b|\b(?:as|from|to|and|in|joint) (?P<verbed>ORDINAL)(?:\s*(?:[.,;)]|$)| (?:to|and|on|in|for|with|at|of|when)\b)",
            ),
            place,
            true,
        ),
        (
            compiled(
                r"(?:(?P<minus>\B[-−–]|\bminus |\bnegative )|(?P<plus>\B\+|\bplus ))?(?P<digits>NUMBER)(?:\b|$)(?:(?P<percent> ?(?:%|percent\b|per cent\b))|(?P<pp>[-‑ ](?:percentage[-‑ ]points?|pp|ppt)\b)|(?P<points>[-‑ ](?:whole |full )?(?:points?|pts)\b))?",
            ),
            number,
            false,
        ),
    ]
});

fn overlaps(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

/// The last few words before a place, in which to look for a hedge or a label.
pub fn before(text: &str, at: usize) -> &str {
    &text[text.floor_char_boundary(at.saturating_sub(48))..at]
}

fn with_surroundings(mut figure: Figure, text: &str) -> Option<Figure> {
    static P_VALUE: LazyLock<Regex> = pattern!(
        r"(?i)\bp(?:[-‑ ]?value,?)?\s*(?:[=<>≤≥≈]|of|was|is|becomes|(?:comes|came|rises|rose|falls|fell) to|stands at|below|under|less than)?\s*(?:just |only |about |below |under |less than )?$"
    );
    static SIZE: LazyLock<Regex> = pattern!(r"(?i)\bn\s*=\s*$");
    static JOINED: LazyLock<Regex> = pattern!(r"\p{L}[-‑]$");
    static LETTER: LazyLock<Regex> = pattern!(r"^\p{L}");
    let lead = before(text, figure.place.start);
    let is_in_name = JOINED.is_match(lead) || LETTER.is_match(&text[figure.place.end..]);
    let hedges = [
        ("at_most", Hedge::LessThan),
        ("about", Hedge::About),
        ("more_than", Hedge::MoreThan),
        ("less_than", Hedge::LessThan),
    ];
    let hedge = hedges
        .into_iter()
        .find(|(name, _)| WORDING.ends(name, lead));
    figure.amount.hedge = hedge
        .filter(|_| figure.amount.unit != Unit::Place)
        .map_or(figure.amount.hedge, |(_, hedge)| hedge);
    if P_VALUE.is_match(lead) && figure.amount.decimals > 0 {
        figure.part = Part::PValue;
    } else if SIZE.is_match(lead) {
        figure.part = Part::Size;
    }
    let (written, rest) = (&text[figure.place.clone()], &text[figure.place.end..]);
    let is_end = WORDING.ends("rank_end", lead) && value_of(written).is_some();
    let is_one_of_some =
        figure.amount.unit == Unit::Place && WORDING.ends("one_of_some", lead) && !is_end;
    let is_part_of_number = figure.amount.unit == Unit::Fraction && lead.ends_with("and a ");
    let is_field = figure.amount.is_whole() && WORDING.ends("of_field", lead);
    let is_pronoun = written.eq_ignore_ascii_case("one") && !rest.starts_with(" vote");
    let is_turn = figure.amount.unit == Unit::Place && WORDING.starts("no_place", rest);
    if figure.amount.unit == Unit::Fraction && rest.starts_with(" as ") {
        (figure.amount.unit, figure.amount.decimals) = (Unit::Times, 0);
    }
    figure.is_doubtful |= figure.amount.is_in_words && figure.amount.is_whole();
    (!is_in_name && !is_one_of_some && !is_pronoun && !is_field && !is_part_of_number && !is_turn)
        .then_some(figure)
}

/// Two numbers that are joined by "to", "and" or a dash are the ends of something, and have one unit.
fn pair_ends(figures: &mut [Figure], text: &str) {
    static TO: LazyLock<Regex> = pattern!(
        r"(?i)^\s*(?:[-–‑]|(?:up |all the way )?to(?: about)?|(?P<and>and|,)|or as (?:much|high|many|good|strong) as)\s*$"
    );
    static OPENS: LazyLock<Regex> = pattern!(r"(?i)(?:between|\[|CI:?)\s*$");
    for second in 1..figures.len() {
        let [low, high] = &mut figures[second - 1..=second] else {
            continue;
        };
        let (lead, between) = (
            before(text, low.place.start),
            &text[low.place.end..high.place.start],
        );
        // As in "they ranged from 2 at one end to 9 at the other".
        let is_range = WORDING.has("range", lead)
            && lead.ends_with("from ")
            && between.ends_with(" to ")
            && !between.contains('Q');
        let is_joined = TO
            .captures(between)
            .is_some_and(|joint| joint.name("and").is_none() || OPENS.is_match(lead));
        let is_number = |figure: &Figure| {
            figure.part == Part::Value && !matches!(figure.amount.unit, Unit::OutOf(_))
        };
        let are_places = [&low, &high].map(|figure| figure.amount.unit == Unit::Place);
        let are_alike =
            are_places == [false; 2] || are_places == [true; 2] && WORDING.has("interval", text);
        if is_number(low) && is_number(high) && are_alike && (is_joined || is_range) {
            (low.part, high.part) = (Part::Low, Part::High);
            if low.amount.unit == Unit::None {
                low.amount.unit = high.amount.unit;
            }
        }
    }
}

pub fn find(text: &str) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    for (pattern, read, is_doubtful) in &*KINDS {
        for found in pattern.captures_iter(text) {
            let mut place = found.get_match().range();
            // The verb before a place is no part of it, and nor is a dash that ends a range a minus sign.
            place.start = found
                .name("verbed")
                .map_or(place.start, |word| word.start());
            place.end = found
                .name("verbed")
                .filter(|_| *is_doubtful)
                .map_or(place.end, |word| word.end());
            let is_range = found.name("minus").is_some() && text[..place.start].ends_with('%');
            place.start = found
                .name("digits")
                .filter(|_| is_range)
                .map_or(place.start, |digits| digits.start());
            let amount = read(&found).map(|amount| Amount {
                value: if is_range {
                    -amount.value
                } else {
                    amount.value
                },
                ..amount
            });
            let figure = amount.map(|amount| Figure {
                place: place.clone(),
                amount,
                part: Part::Value,
                is_doubtful: *is_doubtful,
            });
            if !figures.iter().any(|other| overlaps(&other.place, &place)) {
                figures.extend(figure.and_then(|figure| with_surroundings(figure, text)));
            }
        }
    }
    figures.sort_by_key(|figure| figure.place.start);
    pair_ends(&mut figures, text);
    figures
}
