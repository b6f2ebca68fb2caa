//! The one error type: what went wrong, where, and how to go on.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::Path;

use super::messages::{FileFault, Message, ResultsFault};
use super::warning::Warning;

/// The result of anything that can fail on bad input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in the input or the settings. It prints as a message for the user.
#[derive(Debug, Clone)]
pub struct Error {
    code: String,
    message: String,
    place: Option<String>,
    help: Option<String>,
    notes: Vec<String>,
}

impl Error {
    pub(crate) fn new(fault: impl Message) -> Self {
        Self {
            code: fault.code(),
            message: fault.to_string(),
            place: None,
            help: fault.help(),
            notes: Vec::new(),
        }
    }

    /// The kind of fault, such as `empty_file`. Unlike the wording, it stays the same in later releases.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What went wrong, without the place and the help.
    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    /// The first place given stands, because the innermost caller knows it best.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    pub(crate) fn at_line(self, file: impl Display, line: usize) -> Self {
        self.at(format!("{file}, line {line}"))
    }

    /// Offers the nearest of `known` in the place of the fault's own help, if any is near.
    pub(crate) fn or_nearest<'a>(
        mut self,
        given: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        if let Some(nearest) = super::spelling::nearest(given, known) {
            self.help = Some(format!("did you mean \"{nearest}\"?"));
        }
        self
    }

    /// For a name that some results lack, with those that they have.
    pub(crate) fn unknown_name<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: BTreeSet<&str> = known.into_iter().collect();
        let fault = ResultsFault::UnknownName {
            kind,
            name: name.to_owned(),
            known: known.iter().map(|&name| name.to_owned()).collect(),
        };
        Self::new(fault).or_nearest(name, known)
    }

    /// Adds warnings that may explain the fault, and that a run which stops here would never print.
    pub(crate) fn noting(mut self, warnings: &[Warning]) -> Self {
        let messages = warnings.iter().map(|warning| warning.message.clone());
        self.notes.extend(messages);
        self
    }

    pub(crate) fn cannot(action: &'static str, path: &Path, cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self::new(FileFault::CannotAccess { action, cause }).at(path.display())
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.message)?;
        if let Some(place) = &self.place {
            write!(formatter, "\n  {place}")?;
        }
        if let Some(help) = &self.help {
            write!(formatter, "\n  help: {help}")?;
        }
        for note in &self.notes {
            write!(formatter, "\n  note: {note}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

impl From<polars::error::PolarsError> for Error {
    fn from(cause: polars::error::PolarsError) -> Self {
        let cause = cause.to_string();
        Self::new(FileFault::QueryFailed { cause })
    }
}
