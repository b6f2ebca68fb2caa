//! A progress bar on stderr, which appears only on a terminal and only once the work has taken a while.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

/// False in library use, and while a bar is running, so that work inside other work draws none.
static AVAILABLE: AtomicBool = AtomicBool::new(false);

/// Set when the caller has lost interest, as after Ctrl-C in Python.
pub static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// Unwinds the work, without a message, if it has been asked to stop.
pub fn stop_if_asked() {
    if IS_STOPPING.load(Ordering::Relaxed) {
        std::panic::resume_unwind(Box::new(()));
    }
}

pub fn enable() {
    AVAILABLE.store(std::io::stderr().is_terminal(), Ordering::Relaxed);
}

pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn start(label: &'static str, steps: usize) -> Self {
        if !AVAILABLE.swap(false, Ordering::Relaxed) {
            return Self(None);
        }
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent}% {eta}")
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
        Self(Some(bar.with_style(style).with_message(label)))
    }

    pub fn advance(&self, steps: usize) {
        stop_if_asked();
        let Some(bar) = &self.0 else { return };
        if bar.is_hidden() && bar.elapsed() > PATIENCE {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(steps as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.0 {
            bar.finish_and_clear();
            AVAILABLE.store(true, Ordering::Relaxed);
        }
    }
}
