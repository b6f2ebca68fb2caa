//! Why the analysis leaves out a row that the import kept.

use super::messages;

messages! {
    pub enum AnalysisReason {
        NoWords => ("the text has no words");
    }
}
