//! Parallel work whose results arrive in the order of its items.

use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};

/// How many results may wait for a slow item before them.
const WAITING: usize = 64;

/// Has at most `jobs` items in hand at once. rayon cannot promise that: a thread that waits for
/// nested work may start on another item.
pub fn map<T: Sync, R: Send, E>(
    items: &[T],
    jobs: NonZeroUsize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(&T, R) -> Result<(), E>,
) -> Result<(), E> {
    let (promise, promised) = mpsc::sync_channel(jobs.get().min(items.len()) + WAITING);
    let queue = Mutex::new((items.iter(), promise));
    let next = || {
        let (rest, promise) = &mut *queue.lock().ok()?;
        let (item, (sender, receiver)) = (rest.next()?, mpsc::channel());
        promise.send(receiver).ok().map(|()| (item, sender))
    };
    std::thread::scope(|scope| {
        for _ in 0..jobs.get().min(items.len()) {
            scope.spawn(|| {
                std::iter::from_fn(&next).try_for_each(|(item, sender)| sender.send(work(item)).ok())
            });
        }
        // A result fails to come only if its worker panicked, and the scope passes that on.
        let results = promised.into_iter().map_while(|receiver| receiver.recv().ok());
        items.iter().zip(results).try_for_each(|(item, result)| take(item, result))
    })
}
