//! Works on the pieces of a stream side by side, while one thread fetches them and takes the results in order.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};

use rayon::Yield;

/// Enough that no thread runs dry while the fetching one takes a turn at the work.
const PIECES_PER_THREAD: usize = 4;

/// Nothing more is fetched once `fetch` has nothing or `finish` says false. All that was fetched is finished.
///
/// `work` must not wait for rayon, since this thread may be waiting for it.
pub(crate) fn in_order<S, P: Send, R: Send>(
    state: &mut S,
    mut fetch: impl FnMut(&mut S) -> Option<P>,
    work: impl Fn(P) -> R + Sync,
    mut finish: impl FnMut(&mut S, R) -> bool,
) {
    rayon::in_place_scope(|scope| {
        let (most, work) = (PIECES_PER_THREAD * rayon::current_num_threads(), &work);
        let (mut begun, mut goes_on) = (VecDeque::new(), true);
        loop {
            while goes_on && begun.len() < most {
                let piece = fetch(state);
                goes_on = piece.is_some();
                begun.extend(piece.map(|piece| {
                    let (sender, receiver) = mpsc::sync_channel(1);
                    scope.spawn(move |_| drop(sender.send(work(piece))));
                    receiver
                }));
            }
            // The scope passes on the panic of a piece that sent nothing.
            let Some(result) = begun.pop_front().and_then(|receiver| help_until(&receiver)) else { return };
            goes_on &= finish(state, result);
        }
    });
}

fn help_until<R>(receiver: &Receiver<R>) -> Option<R> {
    loop {
        match receiver.try_recv() {
            Ok(result) => return Some(result),
            Err(_) if rayon::yield_now() == Some(Yield::Executed) => {}
            Err(_) => return receiver.recv().ok(),
        }
    }
}
