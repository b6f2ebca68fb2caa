//! What the import assumed or noticed.

use super::messages;

messages! {
    pub enum ImportWarning {
        ReadAsWindows1252 { file: String } => ("{file} is not UTF-8, so it was read as Windows-1252. If names look wrong, save it as UTF-8.");
    }
}
