//! Why a study cannot be analysed as the settings ask.

use super::messages;

messages! {
    pub enum AnalysisFault {
        RosterOnly => ("the study has only a roster, and nothing to analyse");
    }
}
