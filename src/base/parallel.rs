//! Jobs on threads of their own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::ScopedJoinHandle;

use polars_async::executor::ALLOW_RAYON_THREADS;

use super::error::Result;

/// `job` of each of `0..count`, in order.
///
/// A rayon thread that waits for polars takes up other jobs meanwhile, each on top of the last, until its stack or
/// the memory runs out. These plain threads take one job at a time.
pub fn map<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let threads = rayon::current_num_threads().min(count);
    if threads <= 1 {
        return (0..count).map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let mut done: Vec<(usize, T)> = Vec::new();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads)
            .map(|_| scope.spawn(|| work(&next, count, &job)))
            .collect();
        done.extend(workers.into_iter().flat_map(outcome));
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Takes the next job until none is left, and gives each one's index and outcome.
fn work<T>(next: &AtomicUsize, count: usize, job: impl Fn(usize) -> T) -> Vec<(usize, T)> {
    if count >= rayon::current_num_threads() {
        keep_queries_on_this_thread();
    }
    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
        .take_while(|&index| index < count)
        .map(|index| (index, job(index)))
        .collect()
}

pub fn try_map<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    map(count, job).into_iter().collect()
}

/// For a job of many small queries, which cost less than handing each to polars' threads and waiting for it.
pub fn on_one_thread<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    if !ALLOW_RAYON_THREADS.get() {
        return job();
    }
    std::thread::scope(|scope| {
        outcome(scope.spawn(|| {
            keep_queries_on_this_thread();
            job()
        }))
    })
}

/// Polars then makes the thread a rayon pool of one for good, so this is only for threads that end with their job.
fn keep_queries_on_this_thread() {
    ALLOW_RAYON_THREADS.set(false);
}

fn outcome<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
