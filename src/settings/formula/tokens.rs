//! A formula's text, read piece by piece.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::pointing;
use crate::base::error::{Error, Result};
use crate::base::messages::QuestionFault;
use crate::base::pattern;

const MOST_PIECES: usize = 500;
const DEEPEST: usize = 20;

pub struct Tokens<'a> {
    pub text: &'a str,
    places: Vec<Range<usize>>,
    next: usize,
    depth: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        static PIECE: LazyLock<Regex> = pattern!(
            r#""[^"]*"|'[^']*'|`[^`]*`|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|\w[\w.]*|[=!<>]=|\S"#
        );
        let places: Vec<Range<usize>> = PIECE.find_iter(text).map(|piece| piece.range()).collect();
        if places.len() > MOST_PIECES {
            return Err(Error::new(QuestionFault::FormulaTooLarge {
                most: MOST_PIECES,
                what: "words and signs",
            }));
        }
        Ok(Self {
            text,
            places,
            next: 0,
            depth: 0,
        })
    }

    /// Where the next piece is.
    pub fn place(&self) -> Range<usize> {
        let end = self.text.trim_end().len();
        self.places.get(self.next).cloned().unwrap_or(end..end)
    }

    /// From `start` to the end of the last piece taken.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.places[self.next - 1].end
    }

    /// The piece `ahead` places after the next. Empty past the end.
    pub fn ahead(&self, ahead: usize) -> &'a str {
        self.places
            .get(self.next + ahead)
            .map_or("", |place| &self.text[place.clone()])
    }

    pub fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    pub fn take(&mut self) -> &'a str {
        let piece = self.peek();
        self.next = self.places.len().min(self.next + 1);
        piece
    }

    pub fn take_if(&mut self, wanted: &str) -> bool {
        let is_there = self.peek() == wanted;
        if is_there {
            self.take();
        }
        is_there
    }

    pub fn require(&mut self, wanted: &str, expected: &'static str) -> Result<()> {
        if self.take_if(wanted) {
            Ok(())
        } else {
            Err(self.lacking(expected))
        }
    }

    pub fn lacking(&self, expected: &'static str) -> Error {
        self.error(QuestionFault::MalformedFormula { expected })
    }

    /// An error at the next piece.
    pub fn error(&self, fault: QuestionFault) -> Error {
        pointing(Error::new(fault), self.text, &self.place())
    }

    /// Reads something between brackets.
    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self.error(QuestionFault::FormulaTooLarge {
                most: DEEPEST,
                what: "brackets in each other",
            }));
        }
        self.require("(", "an opening bracket")?;
        self.depth += 1;
        let inner = read(self)?;
        self.depth -= 1;
        self.require(")", "a closing bracket")?;
        Ok(inner)
    }
}
