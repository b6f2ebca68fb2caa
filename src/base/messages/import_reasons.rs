//! Why a row or a reply was left out or repaired.

use super::messages;

messages! {
    pub enum ImportReason {
        NoScore => ("no score was given");
    }
}
