//! Bytes to text, with Unix line ends.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::error::{Error, Result};
use super::messages::{FileFault, FileWarning};
use super::warning::Warning;

/// How much of a file's start is enough to tell what it holds.
const START: usize = 400;
/// How far the detector reads past the first byte that is not UTF-8. It is too slow for all of a large file.
const SAMPLE: usize = 1 << 20;
/// Makes the detector prefer Windows-1252. Without it, a table whose only accent is in "Naïve" is taken for Baltic.
const WESTERN_DOMAIN: &[u8] = b"fr";

pub fn decode(bytes: &[u8], name: &str, warnings: &mut Vec<Warning>) -> Result<String> {
    // A byte order mark overrides the encoding that is asked for.
    let (text, encoding, is_malformed) = unmarked_utf16(bytes).unwrap_or(UTF_8).decode(bytes);
    let text = match is_malformed {
        false => text,
        true if encoding == UTF_8 => decode_legacy(bytes, name, warnings)?,
        true => return Err(Error::new(FileFault::DamagedUtf16)),
    };
    if is_binary(&text) {
        return Err(Error::new(FileFault::NotText));
    }
    Ok(with_unix_line_ends(text.into_owned()))
}

pub fn with_unix_line_ends(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// Text that is not valid UTF-8, in the encoding that the detector finds.
fn decode_legacy<'a>(
    bytes: &'a [u8],
    name: &str,
    warnings: &mut Vec<Warning>,
) -> Result<Cow<'a, str>> {
    let sound = &bytes[..Encoding::utf8_valid_up_to(bytes)];
    let line = 1 + sound.iter().filter(|&&byte| byte == b'\n').count();
    if is_damaged_utf8(bytes) {
        return Err(Error::new(FileFault::DamagedUtf8).at_line(name, line));
    }
    let sample = &bytes[..bytes.len().min(sound.len() + SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny);
    warnings.push(Warning::new(FileWarning::EncodingGuessed {
        file: name.to_owned(),
        encoding: encoding.name().replace("windows", "Windows"),
        line,
    }));
    Ok(encoding.decode_without_bom_handling(bytes).0)
}

/// Whether it is marked as UTF-8, or has no more faults than sound letters, which any other reading would garble.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let (mut sound, mut faults) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        faults += usize::from(!chunk.invalid().is_empty());
    }
    sound >= faults || Encoding::for_bom(bytes).is_some()
}

/// The detector does not know UTF-16, in which Latin text has a zero in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(START)];
    match (is_mostly_zero(start, 0), is_mostly_zero(start, 1)) {
        (false, true) => Some(UTF_16LE),
        (true, false) => Some(UTF_16BE),
        _ => None,
    }
}

/// Looks at every other byte, from `offset`.
fn is_mostly_zero(bytes: &[u8], offset: usize) -> bool {
    let alternate = bytes.iter().skip(offset).step_by(2);
    alternate.filter(|&&byte| byte == 0).count() * 4 > bytes.len()
}

fn is_binary(text: &str) -> bool {
    let start = text.chars().take(START);
    start.filter(|&c| c < ' ' && !c.is_whitespace()).count() > 20
}
