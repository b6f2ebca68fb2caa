//! Long work, during which other Python threads run and Ctrl-C is heard.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;

use crate::base::error::Result;
use crate::base::progress::IS_STOPPING;

const GLANCE: Duration = Duration::from_millis(50);
/// As much as a program's main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// The jobs that are running. The signal to stop reaches them all, so it is given only to a job that is alone.
static RUNNING: Mutex<usize> = Mutex::new(0);

fn running() -> std::sync::MutexGuard<'static, usize> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// False while an interrupted job is still winding up.
fn enter() -> bool {
    let mut running = running();
    let is_free = !IS_STOPPING.load(Ordering::Relaxed);
    *running += usize::from(is_free);
    is_free
}

pub fn interruptibly<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    while !enter() {
        py.detach(|| std::thread::sleep(GLANCE));
        py.check_signals()?;
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(job));
            let mut running = running();
            *running -= 1;
            IS_STOPPING.store(false, Ordering::Relaxed);
            // Nobody is waiting after an interruption.
            sender.send(outcome).ok();
        });
    worker.inspect_err(|_| *running() -= 1)?;
    let receiver = Mutex::new(receiver);
    let wait = |time| {
        receiver
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .recv_timeout(time)
            .ok()
    };
    loop {
        if let Some(outcome) = py.detach(|| wait(GLANCE)) {
            return Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        if let Err(interruption) = py.check_signals() {
            let running = running();
            IS_STOPPING.store(
                *running == 1 && wait(Duration::ZERO).is_none(),
                Ordering::Relaxed,
            );
            return Err(interruption);
        }
    }
}
