//! Why the analysis leaves out a row that the import kept.

use super::messages;

messages! {
    pub enum AnalysisReason {
        TextWithoutWords => ("the text has no words");
        SystemTurn => ("a system message is no turn");
        UnnumberedTurn => ("the dialogue's other turns have numbers, so this one has no place");
        UnknownVerdictLabel => ("the labels are states_facts, admits, both and neither");
        RaterWithoutSpread { axis: String, how: String } => (
            "its scores for others{} have no spread, so --normalize {how} leaves its ratings out",
            if axis.is_empty() { String::new() } else { format!(" on {axis}") }
        );
    }
}
