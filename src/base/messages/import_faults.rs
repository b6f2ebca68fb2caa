//! Why the inputs cannot be made into a study.

use super::messages;

messages! {
    pub enum ImportFault {
        EmptyFile => ("the file is empty"), help("export it again, or leave it out");
    }
}
