//! Stops a jq filter that would loop or recurse without end, for which jaq has no limit of its own.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::LazyLock;

use jaq_core::data::JustLut;
use jaq_core::{Exn, native};
use jaq_json::Val;
use regex::{Captures, Regex};

use crate::base::pattern;

const STACK_BYTES: usize = 256 << 20;
/// For one record, and one more for each of its bytes.
const STEPS: usize = 1_000_000;

/// jq's own loops, with a step taken in each round. `_step` is a condition, so that it can be part of a path.
pub const LOOPS: &str = "
    def _step: if _spend then . else . end;
    def _range($from; $to; $by): range($from; $to; $by);
    def range($from; $to; $by): _range($from; $to; $by) | _step;
    def range($from; $to): range($from; $to; 1);
    def range($to): range(0; $to);
    def _repeat(f): repeat(f);
    def repeat(f): _repeat(_step | f);
    def _recurse(f): recurse(f);
    def recurse(f): _recurse(_step | f);
    def recurse(f; condition): recurse(f | select(condition));
    def _while(condition; f): while(condition; f);
    def while(condition; f): _while(condition; _step | f);
    def _until(condition; f): until(condition; f);
    def until(condition; f): _until(condition; _step | f);
";

thread_local! {
    static LEFT: Cell<usize> = const { Cell::new(0) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
}

fn stack_position() -> usize {
    let marker = 0_u8;
    std::hint::black_box(&raw const marker).addr()
}

/// The same filter, with a step taken at the start of each function that it defines.
pub fn metered(code: &str) -> Cow<'_, str> {
    static PART: LazyLock<Regex> =
        pattern!(r#""(?:\\.|[^"\\])*"|#.*|(?<start>\bdef\s+\w+\s*(?:\([^)]*\))?\s*:)"#);
    PART.replace_all(code, |part: &Captures<'_>| {
        format!(
            "{}{}",
            &part[0],
            part.name("start").map_or("", |_| " _step |")
        )
    })
}

/// The function `_spend`. It halts, since an error could be caught.
pub fn meter() -> native::Fun<JustLut<Val>> {
    native::run(("_spend", native::v(0), |_| {
        let is_too_deep = stack_position().abs_diff(STACK_START.get()) > STACK_BYTES / 4;
        LEFT.set(if is_too_deep {
            0
        } else {
            LEFT.get().saturating_sub(1)
        });
        Box::new(std::iter::once(if is_spent() {
            Err(Exn::halt(1))
        } else {
            Ok(Val::from(true))
        }))
    }))
}

pub fn fill(record_bytes: usize) {
    LEFT.set(STEPS + record_bytes);
    STACK_START.set(stack_position());
}

pub fn is_spent() -> bool {
    LEFT.get() == 0
}

pub fn on_large_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, job);
        let outcome = thread.expect("a thread can be started").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
