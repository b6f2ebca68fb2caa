//! Splitting text into words and terms, in any script.

use std::sync::LazyLock;

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// Cutting words to this many letters joins "hedge" with "hedges" in most languages, with no dictionary.
const STEM_LETTERS: usize = 5;

const FUNCTION_WORDS: &str = "a about above across after again against all almost also although always am an and another any are \
    around as at be because been before being below between both but by can can't cannot could did do does doesn't doing don't down \
    during each either else even ever every few for from further get give had has have having he her here hers him his how however \
    i i'd i'll i'm i've if in into is isn't it it's its itself just let may me might more most much must my myself neither no nor \
    not now of off often on once one only onto or other others our ours out over own per perhaps quite rather same she should since \
    so some something sometimes still such than that that's the their theirs them then there there's these they this those though \
    through to too toward under until up upon us very was we we're well were what when where whether which while who whom whose \
    why will with within without would yet you you're you've your yours";

pub fn is_function_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| FUNCTION_WORDS.split_whitespace().collect());
    WORDS.contains(word)
}

/// Whether a character belongs to a script that puts no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The words, in lower case. In a script without spaces, each character counts as a word.
pub fn words(text: &str) -> Vec<String> {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc()
            .collect::<String>()
            .to_lowercase()
            .replace('’', "'")
    };
    lower.unicode_words().map(str::to_owned).collect()
}

/// Whether a word is one character of a script without spaces.
fn is_character(word: &str) -> bool {
    word.starts_with(is_unspaced) && word.graphemes(true).count() == 1
}

/// The words that carry meaning. In a script without spaces, each pair of neighbouring characters is one.
pub fn content_words(text: &str) -> Vec<String> {
    let words = words(text);
    let mut content = Vec::new();
    for run in words.chunk_by(|a, b| is_character(a) && is_character(b)) {
        match run {
            [word] if is_function_word(word) || word.len() < 2 => {}
            [word] => content.push(word.clone()),
            characters => content.extend(characters.windows(2).map(<[String]>::concat)),
        }
    }
    content
}

pub fn stem(word: &str) -> &str {
    let word = word.strip_suffix("'s").unwrap_or(word);
    match word.char_indices().nth(STEM_LETTERS) {
        Some((end, _)) => &word[..end],
        None if word.len() > 3 && !word.ends_with("ss") => word.strip_suffix('s').unwrap_or(word),
        None => word,
    }
}

/// Words put back together, with spaces where their script has them.
pub fn join(words: &[String]) -> String {
    let mut text = String::new();
    for word in words {
        if !(text.is_empty() || text.ends_with(is_unspaced) && word.starts_with(is_unspaced)) {
            text.push(' ');
        }
        text += word;
    }
    text
}
