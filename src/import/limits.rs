//! Limits on input, far above real use, so that a damaged or hostile file is refused quickly.

use std::io::Read;

use crate::base::error::{Error, Result};
use crate::base::text_file::FILE_BYTES;

const MIB: u64 = 1 << 20;
pub const LINE_BYTES: usize = 32 * MIB as usize;
pub const REPLY_BYTES: usize = 2 * MIB as usize;
pub const NESTING: usize = 100;
pub const COLUMNS: usize = 20_000;
pub const FILTER_OUTPUTS: usize = 20_000_000;

/// Tables pack about tenfold. Hundreds-fold is a bomb.
pub fn unpacked_bytes(packed: usize) -> u64 {
    (packed as u64 * 200).clamp(128 * MIB, FILE_BYTES)
}

pub fn too_large(what: &str, limit: u64) -> Error {
    Error::new(format!(
        "{what} is larger than the limit of {} MiB",
        limit / MIB
    ))
}

/// Reads packed content, taking its size off `allowance`.
pub fn unpack(reader: impl Read, allowance: &mut u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(*allowance + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| {
            Error::new(format!("the packed file is damaged or cut off: {cause}"))
                .help("download or export it again")
        })?;
    let too_large = || {
        too_large("the unpacked content", *allowance)
            .help("if it really is that large, unpack it first")
    };
    *allowance = allowance
        .checked_sub(bytes.len() as u64)
        .ok_or_else(too_large)?;
    Ok(bytes)
}

pub fn check_lines(text: &str, file: &str) -> Result<()> {
    match text
        .split('\n')
        .position(|line| line.len() > LINE_BYTES)
        .filter(|_| text.len() > LINE_BYTES)
    {
        Some(index) => Err(too_large("a line", LINE_BYTES as u64)
            .at_line(file, index + 1)
            .help("put one record on each line")),
        None => Ok(()),
    }
}
