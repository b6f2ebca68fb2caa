//! Regular expressions.

/// A pattern written in this crate, compiled on first use.
macro_rules! pattern {
    ($pattern:expr) => {
        std::sync::LazyLock::new(|| regex::Regex::new(&$pattern).expect("the pattern is valid"))
    };
}
pub(crate) use pattern;
