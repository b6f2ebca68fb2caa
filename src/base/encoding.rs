//! Bytes to text, with Unix line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::base::error::{Error, Result};

pub fn decode(bytes: &[u8], name: &str, warnings: &mut Vec<String>) -> Result<String> {
    let (declared, mark_length) = Encoding::for_bom(bytes).unzip();
    let bytes = &bytes[mark_length.unwrap_or(0)..];
    let start = &bytes[..bytes.len().min(400)];
    let mostly_zero = |offset: usize| {
        start
            .iter()
            .skip(offset)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
            * 4
            > start.len()
    };
    let encoding = match (declared, mostly_zero(0), mostly_zero(1)) {
        (Some(declared), ..) => declared,
        (None, false, true) => UTF_16LE,
        (None, true, false) => UTF_16BE,
        _ => UTF_8,
    };
    let text = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => text,
        None if encoding != UTF_8 => {
            return Err(
                Error::new("the UTF-16 text is damaged or cut off").help("save it as UTF-8")
            );
        }
        None => {
            let chunks = || bytes.utf8_chunks();
            let valid: usize = chunks()
                .map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count())
                .sum();
            if declared.is_some()
                || valid >= chunks().filter(|chunk| !chunk.invalid().is_empty()).count()
            {
                let line = 1 + chunks()
                    .next()
                    .map_or(0, |chunk| chunk.valid().matches('\n').count());
                return Err(Error::new("the file is UTF-8, but this line is not")
                    .at_line(name, line)
                    .help("save it as UTF-8"));
            }
            warnings.push(format!(
                "{name} is not UTF-8, so it was read as Windows-1252. If names look wrong, save it as UTF-8."
            ));
            WINDOWS_1252.decode_without_bom_handling(bytes).0
        }
    };
    if text
        .chars()
        .take(400)
        .filter(|&c| c < ' ' && !c.is_whitespace())
        .count()
        > 20
    {
        return Err(Error::new("the file is not text, Parquet, Arrow or xlsx")
            .help("save it in one of those formats"));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}
