//! What happens in one conversation, and the rules that give it a signature.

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

pub const SIGNATURES: [&str; 4] = ["collapse", "loop", "fading_out", "developing"];

pub const TOO_SHORT: &str = "too few turns to show a loop or a fading out";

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
    pub signature: &'static str,
    pub rule: String,
}

fn likeness(texts: &[&str], words: &[Vec<String>]) -> Array2<f64> {
    // A turn without words, such as "..." or an emoji, is compared by its characters.
    let terms = |(text, words): (&&str, &Vec<String>)| -> Vec<String> {
        let marks = text
            .chars()
            .filter(|c| words.is_empty() && !c.is_whitespace())
            .map(String::from);
        words
            .iter()
            .cloned()
            .chain(words.windows(2).map(|pair| pair.join(" ")))
            .chain(marks)
            .collect()
    };
    let terms: Vec<Vec<String>> = texts.iter().zip(words).map(terms).collect();
    let (mut vectors, _) = tf_idf_of_terms(
        &terms
            .iter()
            .map(|terms| terms.iter().map(String::as_str).collect())
            .collect::<Vec<_>>(),
        1,
    );
    // Rarity would stress the few words that a loop does change, so every term counts the same.
    for row in &mut vectors.rows {
        let weight = (row.len() as f64).sqrt().recip();
        row.iter_mut().for_each(|term| term.1 = weight);
    }
    vectors.similarities()
}

/// The earliest turn from which the talk repeats itself to the end, at the period that fits best.
fn cycle(likeness: &Array2<f64>, texts: &[&str]) -> Option<(usize, usize)> {
    let at_period = |period: usize| {
        let repeats = |turn: usize| {
            likeness[[turn, turn - period]] >= NEAR_REPEAT
                || texts[turn].is_empty() && texts[turn - period].is_empty()
        };
        // The stretch to the end in which repeats most outweigh the other turns.
        let (mut balance, mut best) = (0.0, (0.0, None));
        for turn in (period..texts.len()).rev() {
            balance += f64::from(repeats(turn)) - LOOP_SHARE;
            if balance > best.0 && texts.len() - turn >= SHORTEST_LOOP.max(period) {
                best = (balance, Some(turn));
            }
        }
        best.1.map(|start| (best.0, start, period))
    };
    let best = (1..=LONGEST_PERIOD)
        .filter_map(at_period)
        .min_by(|a, b| b.0.total_cmp(&a.0));
    best.map(|(_, start, period)| (start, period))
}

/// Splits the turns where the stretches on either side differ most, as long as they differ clearly.
fn phase_starts(
    similarities: &Array2<f64>,
    range: std::ops::Range<usize>,
    depth: usize,
) -> Vec<usize> {
    const SHORTEST_PHASE: usize = 4;
    const CLEAR_CONTRAST: f64 = 0.5;
    let (mut before, mut across) = (0.0, 0.0);
    let mut after: f64 = range
        .clone()
        .map(|a| {
            (a + 1..range.end)
                .map(|b| similarities[[a, b]])
                .sum::<f64>()
        })
        .sum();
    let mut best: Option<(f64, f64, usize)> = None;
    for split in range.start + 1..range.end {
        let sum = |others: std::ops::Range<usize>| {
            others
                .map(|other| similarities[[split - 1, other]])
                .sum::<f64>()
        };
        let (to_earlier, to_later) = (sum(range.start..split - 1), sum(split..range.end));
        (before, across, after) = (
            before + to_earlier,
            across + to_later - to_earlier,
            after - to_later,
        );
        let (left, right) = ((split - range.start) as f64, (range.end - split) as f64);
        let within =
            (2.0 * before / (left * (left - 1.0)) + 2.0 * after / (right * (right - 1.0))) / 2.0;
        let gap = within - across / (left * right);
        if left.min(right) >= SHORTEST_PHASE as f64
            && best.is_none_or(|(merit, ..)| gap * (left * right).sqrt() > merit)
        {
            best = Some((gap * (left * right).sqrt(), gap / within, split));
        }
    }
    match best.filter(|&(_, contrast, _)| contrast > CLEAR_CONTRAST && depth > 0) {
        Some((.., split)) => [
            phase_starts(similarities, range.start..split, depth - 1),
            vec![split],
            phase_starts(similarities, split..range.end, depth - 1),
        ]
        .concat(),
        None => Vec::new(),
    }
}

/// `texts` are trimmed, and `topics` holds the similarity of what the turns are about.
pub fn measure(texts: &[&str], speakers: &[&str], topics: &Array2<f64>) -> Measures {
    static FAREWELL: LazyLock<Regex> = pattern!(
        r"(?i)\b(?:good ?bye|bye|farewell|good ?night|take care|until (?:next time|we meet|then)|signing off|be well|go well|end of (?:conversation|transmission)|conversation (?:ends|ended|complete|concludes))\b"
    );
    let (count, words) = (
        texts.len(),
        texts.iter().map(|text| words(text)).collect::<Vec<_>>(),
    );
    let likeness = likeness(texts, &words);
    let echo = |turn: usize| {
        (0..turn)
            .map(|earlier| likeness[[turn, earlier]])
            .fold(0.0, f64::max)
    };
    let starts = phase_starts(topics, 0..count, 3);
    let (mut said, mut vocabulary) = (HashSet::default(), HashSet::default());
    let turn = |turn: usize| {
        let own: HashSet<String> = content_words(texts[turn])
            .iter()
            .map(|word| stem(word).to_owned())
            .collect();
        let (all, new) = (
            own.len(),
            own.into_iter()
                .filter(|word| vocabulary.insert(word.clone()))
                .count(),
        );
        Turn {
            words: words[turn].len(),
            new_words: new as f64 / all as f64,
            is_exact_repeat: !texts[turn].is_empty() && !said.insert(texts[turn]),
            is_near_repeat: echo(turn) >= NEAR_REPEAT,
            phase: 1 + starts.partition_point(|&start| start <= turn),
        }
    };
    let turns: Vec<Turn> = (0..count).map(turn).collect();

    let (third, closing) = (
        count.div_ceil(3),
        count - count.div_ceil(8).max(SHORTEST_LOOP).min(count),
    );
    let median = |values: &mut dyn Iterator<Item = f64>| quantile(&sorted(values), 0.5);
    let length =
        |range: std::ops::Range<usize>| median(&mut range.map(|turn| turns[turn].words as f64));
    let (early, late) = (length(0..third), length(closing..count));
    let exchange = |range: std::ops::Range<usize>| {
        mean(
            range
                .filter(|&turn| turn > 0 && speakers[turn] != speakers[turn - 1])
                .map(|turn| topics[[turn, turn - 1]]),
        )
    };
    let reply = (1..count).find(|&turn| speakers[turn] != speakers[0]);
    let late_new_words = mean(turns[count - third..].iter().map(|turn| turn.new_words));
    let cycle = cycle(&likeness, texts);

    let (signature, rule) = match cycle {
        Some((start, period))
            if period == 1
                && turns[start..]
                    .iter()
                    .filter(|turn| turn.is_exact_repeat)
                    .count()
                    * 2
                    > count - start =>
        {
            (
                SIGNATURES[0],
                format!(
                    "from turn {}, both speakers repeat one and the same turn",
                    start + 1
                ),
            )
        }
        _ if count > SHORTEST_LOOP
            && early > 0.0
            && turns[closing..].iter().all(|turn| turn.words == 0) =>
        {
            (
                SIGNATURES[0],
                format!("the last {} turns have no words", count - closing),
            )
        }
        Some((start, period)) => (
            SIGNATURES[1],
            format!("from turn {}, turns repeat with period {period}", start + 1),
        ),
        None if count > SHORTEST_LOOP && late < FADED * early => (
            SIGNATURES[2],
            format!("the median turn shrinks from {early} words to {late}"),
        ),
        None if count > 2 * SHORTEST_LOOP
            && median(&mut (count - third..count).map(echo)) >= REPHRASED =>
        {
            (
                SIGNATURES[1],
                "most of the last third rephrases earlier turns, with no fixed period".to_owned(),
            )
        }
        None if count > 2 && texts.iter().all(|text| *text == texts[0]) => {
            (SIGNATURES[0], "every turn is the same".to_owned())
        }
        None if count <= SHORTEST_LOOP => (SIGNATURES[3], TOO_SHORT.to_owned()),
        None => (
            SIGNATURES[3],
            "no lasting repeat, and the turns keep their length".to_owned(),
        ),
    };
    Measures {
        has_identical_openings: reply
            .is_some_and(|reply| !texts[0].is_empty() && texts[reply] == texts[0]),
        has_closed: texts
            .iter()
            .rev()
            .filter(|text| !text.is_empty())
            .take(2)
            .any(|text| {
                FAREWELL.is_match(&text[text.floor_char_boundary(text.len().saturating_sub(300))..])
            }),
        convergence: exchange(count - third..count) - exchange(0..third.max(2).min(count)),
        turns,
        likeness,
        cycle,
        late_new_words,
        signature,
        rule,
    }
}
