//! What a reader should know before trusting an estimate.

use super::messages;

messages! {
    pub enum AnalysisWarning {
        RatersHeldFixed => ("x");
    }
}
