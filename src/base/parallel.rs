//! Large jobs side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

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
    let work = || {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < count)
            .map(|index| (index, job(index)))
            .collect::<Vec<_>>()
    };
    let mut done: Vec<(usize, T)> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

pub fn try_map<T: Send>(
    count: usize,
    job: impl Fn(usize) -> crate::base::error::Result<T> + Sync,
) -> crate::base::error::Result<Vec<T>> {
    map(count, job).into_iter().collect()
}
