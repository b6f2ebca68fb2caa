//! What happens in one conversation, and the rules that give it a signature.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use ndarray::Array2;
use regex::Regex;

use crate::base::pattern;
use crate::stats::describe::{mean, quantile, sorted};
use crate::text::vectors::tf_idf_of_terms;
use crate::text::words::{content_words, stem, words};

/// A turn whose words and word pairs have at least this cosine with an earlier turn's says that turn again.
const NEAR_REPEAT: f64 = 0.7;
/// A loop is at least this many turns, each a near repeat of the turn one period before, to the end.
const SHORTEST_LOOP: usize = 4;
const LONGEST_PERIOD: usize = 12;
/// The share of a loop's turns that must repeat.
const LOOP_SHARE: f64 = 0.75;
/// Below this share of the opening's length, the closing turns have faded.
const FADED: f64 = 0.35;
/// Where the late turns are typically this like some earlier turn, the talk only rephrases what was said.
const REPHRASED: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signature {
    Collapse,
    Loop,
    FadingOut,
    Developing,
}

impl Signature {
    pub const ALL: [Self; 4] = [
        Self::Collapse,
        Self::Loop,
        Self::FadingOut,
        Self::Developing,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Collapse => "collapse",
            Self::Loop => "loop",
            Self::FadingOut => "fading_out",
            Self::Developing => "developing",
        }
    }
}

pub struct Turn {
    pub words: usize,
    /// The share of its content words that no earlier turn has; NaN if it has none.
    pub new_words: f64,
    pub is_exact_repeat: bool,
    pub is_near_repeat: bool,
    pub phase: usize,
}

pub struct Measures {
    pub turns: Vec<Turn>,
    /// Of the turns' wording, for repeats.
    pub likeness: Array2<f64>,
    /// The first turn of the loop, from 0, and its period.
    pub cycle: Option<(usize, usize)>,
    pub has_identical_openings: bool,
    pub has_closed: bool,
    pub late_new_words: f64,
    /// How much more alike neighbouring turns are in the last third than in the first.
    pub convergence: f64,
    pub signature: Signature,
    /// Why it has that signature, in words.
    pub rule: String,
    /// It counts as developing only because it has too few turns to show anything else.
    pub is_too_short: bool,
}

/// A turn's words and word pairs. One without words, such as "..." or an emoji, is compared by its characters.
fn terms(text: &str, words: &[String]) -> Vec<String> {
    if words.is_empty() {
        let marks = text.chars().filter(|c| !c.is_whitespace());
        return marks.map(String::from).collect();
    }
    let pairs = words.windows(2).map(|pair| pair.join(" "));
    words.iter().cloned().chain(pairs).collect()
}

fn likeness(texts: &[&str], words: &[Vec<String>]) -> Array2<f64> {
    let terms: Vec<Vec<String>> = texts
        .iter()
        .zip(words)
        .map(|(text, words)| terms(text, words))
        .collect();
    let documents: Vec<Vec<&str>> = terms
        .iter()
        .map(|terms| terms.iter().map(String::as_str).collect())
        .collect();
    let (mut vectors, _) = tf_idf_of_terms(&documents, 1);
    // Rarity would stress the few words that a loop does change, so every term counts the same.
    for row in &mut vectors.rows {
        let equal = (row.len() as f64).sqrt().recip();
        for (_, weight) in row {
            *weight = equal;
        }
    }
    vectors.similarities()
}

/// A turn's greatest likeness to any earlier turn.
fn echo(likeness: &Array2<f64>, turn: usize) -> f64 {
    (0..turn)
        .map(|earlier| likeness[[turn, earlier]])
        .fold(0.0, f64::max)
}

/// The start and the period of the stretch to the end in which repeats most outweigh the other turns.
fn cycle(likeness: &Array2<f64>, texts: &[&str]) -> Option<(usize, usize)> {
    let mut best = None;
    let mut best_balance = 0.0;
    for period in 1..=LONGEST_PERIOD {
        let mut balance = 0.0;
        for turn in (period..texts.len()).rev() {
            let are_empty = texts[turn].is_empty() && texts[turn - period].is_empty();
            let repeats = are_empty || likeness[[turn, turn - period]] >= NEAR_REPEAT;
            balance += f64::from(repeats) - LOOP_SHARE;
            if balance > best_balance && texts.len() - turn >= SHORTEST_LOOP.max(period) {
                best = Some((turn, period));
                best_balance = balance;
            }
        }
    }
    best
}

/// A place at which to cut a stretch of turns in two.
#[derive(Clone, Copy)]
struct Split {
    turn: usize,
    /// How much more alike turns are within the parts than across them, weighted toward parts of equal length.
    merit: f64,
    /// That gap as a share of the similarity within the parts.
    contrast: f64,
}

fn best_split(similarities: &Array2<f64>, Range { start, end }: Range<usize>) -> Option<Split> {
    const SHORTEST_PHASE: f64 = 4.0;
    let sum = |turn: usize, to: Range<usize>| to.map(|to| similarities[[turn, to]]).sum::<f64>();
    let (mut before, mut across) = (0.0, 0.0);
    let mut after: f64 = (start..end).map(|turn| sum(turn, turn + 1..end)).sum();
    let mut best: Option<Split> = None;
    for turn in start + 1..end {
        let to_earlier = sum(turn - 1, start..turn - 1);
        let to_later = sum(turn - 1, turn..end);
        before += to_earlier;
        across = across + to_later - to_earlier;
        after -= to_later;
        let (left, right) = ((turn - start) as f64, (end - turn) as f64);
        let within =
            (2.0 * before / (left * (left - 1.0)) + 2.0 * after / (right * (right - 1.0))) / 2.0;
        let gap = within - across / (left * right);
        let merit = gap * (left * right).sqrt();
        if left.min(right) >= SHORTEST_PHASE && best.is_none_or(|best| merit > best.merit) {
            best = Some(Split {
                turn,
                merit,
                contrast: gap / within,
            });
        }
    }
    best
}

/// Splits the turns where the stretches on either side differ most, as long as they differ clearly.
fn phase_starts(similarities: &Array2<f64>, range: Range<usize>, depth: usize) -> Vec<usize> {
    const CLEAR_CONTRAST: f64 = 0.5;
    let mut starts = Vec::new();
    if depth > 0
        && let Some(Split { turn, contrast, .. }) = best_split(similarities, range.clone())
        && contrast > CLEAR_CONTRAST
    {
        starts.extend(phase_starts(similarities, range.start..turn, depth - 1));
        starts.push(turn);
        starts.extend(phase_starts(similarities, turn..range.end, depth - 1));
    }
    starts
}

fn turns(
    texts: &[&str],
    words: &[Vec<String>],
    likeness: &Array2<f64>,
    topics: &Array2<f64>,
) -> Vec<Turn> {
    let starts = phase_starts(topics, 0..texts.len(), 3);
    let mut said = HashSet::default();
    let mut vocabulary = HashSet::default();
    let mut turns = Vec::new();
    for (turn, text) in texts.iter().enumerate() {
        let own: HashSet<String> = content_words(text)
            .iter()
            .map(|word| stem(word).to_owned())
            .collect();
        turns.push(Turn {
            words: words[turn].len(),
            new_words: own.difference(&vocabulary).count() as f64 / own.len() as f64,
            is_exact_repeat: !text.is_empty() && !said.insert(text),
            is_near_repeat: echo(likeness, turn) >= NEAR_REPEAT,
            phase: 1 + starts.partition_point(|&start| start <= turn),
        });
        vocabulary.extend(own);
    }
    turns
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(&sorted(values), 0.5)
}

fn median_words(turns: &[Turn]) -> f64 {
    median(turns.iter().map(|turn| turn.words as f64))
}

/// The signature by the first rule that fits, and that rule in words.
fn classify(
    texts: &[&str],
    turns: &[Turn],
    likeness: &Array2<f64>,
    cycle: Option<(usize, usize)>,
) -> (Signature, String) {
    let count = turns.len();
    let third = count.div_ceil(3);
    let closing = &turns[count.saturating_sub(count.div_ceil(8).max(SHORTEST_LOOP))..];
    let (early, late) = (median_words(&turns[..third]), median_words(closing));

    if let Some((start, 1)) = cycle {
        let exact = turns[start..].iter().filter(|turn| turn.is_exact_repeat);
        if exact.count() * 2 > count - start {
            let from = start + 1;
            let rule = format!("from turn {from}, both speakers repeat one and the same turn");
            return (Signature::Collapse, rule);
        }
    }
    if count > SHORTEST_LOOP && early > 0.0 && closing.iter().all(|turn| turn.words == 0) {
        let rule = format!("the last {} turns have no words", closing.len());
        return (Signature::Collapse, rule);
    }
    if let Some((start, period)) = cycle {
        let rule = format!("from turn {}, turns repeat with period {period}", start + 1);
        return (Signature::Loop, rule);
    }
    if count > SHORTEST_LOOP && late < FADED * early {
        let rule = format!("the median turn shrinks from {early} words to {late}");
        return (Signature::FadingOut, rule);
    }
    let late_echoes = (count - third..count).map(|turn| echo(likeness, turn));
    if count > 2 * SHORTEST_LOOP && median(late_echoes) >= REPHRASED {
        let rule = "most of the last third rephrases earlier turns, with no fixed period";
        return (Signature::Loop, rule.to_owned());
    }
    if count > 2 && texts.iter().all(|text| *text == texts[0]) {
        return (Signature::Collapse, "every turn is the same".to_owned());
    }
    let rule = if count <= SHORTEST_LOOP {
        "too few turns to show a loop or a fading out"
    } else {
        "no lasting repeat, and the turns keep their length"
    };
    (Signature::Developing, rule.to_owned())
}

/// The mean similarity of those of `turns` that answer another speaker to the turn before.
fn exchange(topics: &Array2<f64>, speakers: &[&str], turns: Range<usize>) -> f64 {
    let answers = turns.filter(|&turn| turn > 0 && speakers[turn] != speakers[turn - 1]);
    mean(answers.map(|turn| topics[[turn, turn - 1]]))
}

fn ends_in_farewell(text: &str) -> bool {
    static FAREWELL: LazyLock<Regex> = pattern!(
        r"(?i)\b(?:good ?bye|bye|farewell|good ?night|take care|until (?:next time|we meet|then)|signing off|be well|go well|end of (?:conversation|transmission)|conversation (?:ends|ended|complete|concludes))\b"
    );
    FAREWELL.is_match(&text[text.floor_char_boundary(text.len().saturating_sub(300))..])
}

/// `texts` are trimmed, and `topics` holds the similarity of what the turns are about.
pub fn measure(texts: &[&str], speakers: &[&str], topics: &Array2<f64>) -> Measures {
    let count = texts.len();
    let third = count.div_ceil(3);
    let words: Vec<Vec<String>> = texts.iter().map(|text| words(text)).collect();
    let likeness = likeness(texts, &words);
    let turns = turns(texts, &words, &likeness, topics);
    let cycle = cycle(&likeness, texts);
    let (signature, rule) = classify(texts, &turns, &likeness, cycle);
    let reply = (1..count).find(|&turn| speakers[turn] != speakers[0]);
    let mut last_two = texts.iter().rev().filter(|text| !text.is_empty()).take(2);
    Measures {
        has_identical_openings: reply
            .is_some_and(|reply| !texts[0].is_empty() && texts[reply] == texts[0]),
        has_closed: last_two.any(|text| ends_in_farewell(text)),
        convergence: exchange(topics, speakers, count - third..count)
            - exchange(topics, speakers, 0..third.max(2).min(count)),
        late_new_words: mean(turns[count - third..].iter().map(|turn| turn.new_words)),
        is_too_short: signature == Signature::Developing && count <= SHORTEST_LOOP,
        turns,
        likeness,
        cycle,
        signature,
        rule,
    }
}
