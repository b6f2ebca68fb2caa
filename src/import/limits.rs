//! Limits on input, far above real use, so that a damaged or hostile file is refused quickly.

use std::io::Read;

use crate::base::error::{Error, Result};
use crate::base::messages::ImportFault;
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

pub fn mebibytes(bytes: u64) -> u64 {
    bytes / MIB
}

/// Reads packed content, taking its size off `allowance`.
pub fn unpack(reader: impl Read, allowance: &mut u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Err(cause) = reader.take(*allowance + 1).read_to_end(&mut bytes) {
        let cause = cause.to_string();
        return Err(Error::new(ImportFault::DamagedPacking { cause }));
    }
    let Some(left) = allowance.checked_sub(bytes.len() as u64) else {
        let mebibytes = mebibytes(*allowance);
        return Err(Error::new(ImportFault::UnpackedTooLarge { mebibytes }));
    };
    *allowance = left;
    Ok(bytes)
}

pub fn check_lines(text: &str, file: &str) -> Result<()> {
    let Some(index) = text.split('\n').position(|line| line.len() > LINE_BYTES) else {
        return Ok(());
    };
    let mebibytes = mebibytes(LINE_BYTES as u64);
    Err(Error::new(ImportFault::LineTooLong { mebibytes }).at_line(file, index + 1))
}
