//! Why a study cannot be simulated, or its questionnaire written, or its texts encoded.

use super::messages;

messages! {
    pub enum DesignFault {
        TooManySimulatedRatings => ("that would be more than 100 million ratings");
    }
}
