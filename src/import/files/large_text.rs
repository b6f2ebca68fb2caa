//! A UTF-8 file that is too large to hold, as a stream with Unix line ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::base::encoding::with_unix_line_ends;
use crate::import::limits::LINE_BYTES;

const PIECE_BYTES: u64 = 1 << 20;

pub struct LargeText {
    /// Its first megabyte or so.
    pub start: String,
    pub length: u64,
    pub ends_with_newline: bool,
    piece: Cursor<String>,
    file: BufReader<File>,
}

/// The next whole lines, which are empty at the end. It is an error if they are not UTF-8, or one is too long.
fn next_piece(file: &mut BufReader<File>) -> io::Result<String> {
    let mut piece = Vec::with_capacity(2 * PIECE_BYTES as usize);
    file.take(PIECE_BYTES).read_to_end(&mut piece)?;
    if file.take(LINE_BYTES as u64).read_until(b'\n', &mut piece)? == LINE_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(with_unix_line_ends(
        String::from_utf8(piece).map_err(io::Error::other)?,
    ))
}

impl LargeText {
    /// Reads it through once, so that a file in another encoding is known before any row is.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let start = next_piece(&mut file)?
            .trim_start_matches('\u{feff}')
            .to_owned();
        let (mut length, mut ends_with_newline) = (start.len() as u64, start.ends_with('\n'));
        while let piece = next_piece(&mut file)?
            && !piece.is_empty()
        {
            (length, ends_with_newline) = (length + piece.len() as u64, piece.ends_with('\n'));
        }
        let mut file = BufReader::new(File::open(path)?);
        next_piece(&mut file)?;
        Ok(Self {
            piece: Cursor::new(start.clone()),
            start,
            length,
            ends_with_newline,
            file,
        })
    }
}

impl Read for LargeText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.fill_buf()?.is_empty() {
            self.piece = Cursor::new(next_piece(&mut self.file)?);
        }
        self.piece.read(buffer)
    }
}
