//! Why results cannot be looked up, checked or set.

use super::messages;

messages! {
    pub enum ResultsFault {
        NoClaims => ("x");
    }
}
