//! Large jobs side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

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
        for worker in workers {
            match worker.join() {
                Ok(outcomes) => done.extend(outcomes),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Takes the next job until none is left, and gives each one's index and outcome.
fn work<T>(next: &AtomicUsize, count: usize, job: impl Fn(usize) -> T) -> Vec<(usize, T)> {
    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
        .take_while(|&index| index < count)
        .map(|index| (index, job(index)))
        .collect()
}

pub fn try_map<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    map(count, job).into_iter().collect()
}
