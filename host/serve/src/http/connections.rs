//! Accepts a bounded number of connections, and lets none of them stay for ever.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::tls::Certificates;
use super::{LONGEST_TIMEOUT, Verified, router};
use crate::state::State;

/// Well under the usual limit of 1,024 open files.
const MOST_CONNECTIONS: u32 = 512;
const LARGEST_HEAD: usize = 64 << 10;
/// For the handshake, and again for the first request's head.
const GREETING: Duration = Duration::from_secs(10);
/// Go's clients drop an idle connection after 90 s. Closing it first could lose them a request.
const IDLE: Duration = Duration::from_secs(100);
/// This also ends a client that never reads its answer.
const LIFETIME: Duration = Duration::from_secs(900);

/// Once `stop` is ready, finishes the requests under way and returns.
pub(crate) async fn serve(
    listener: TcpListener,
    certificates: Option<Arc<Certificates>>,
    state: &Arc<State>,
    stop: impl Future<Output = ()>,
) {
    let (router, places) = (router(state.clone()), Arc::new(Semaphore::new(MOST_CONNECTIONS as usize)));
    let (stopping, stopped) = watch::channel(());
    let accept = async {
        loop {
            let place = places.clone().acquire_owned().await;
            let stream = match listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(Duration::from_millis(200)).await;
                    continue;
                }
            };
            let acceptor = certificates.as_ref().map(|certificates| certificates.acceptor());
            let (router, stopped) = (router.clone(), stopped.clone());
            tokio::spawn(async move {
                greet(stream, acceptor, router, stopped).await;
                drop(place);
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop((listener, stopping));
    timeout(LONGEST_TIMEOUT, places.acquire_many(MOST_CONNECTIONS)).await.ok();
}

async fn greet(stream: TcpStream, tls: Option<TlsAcceptor>, router: Router, stopped: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let Some(tls) = tls else { return converse(stream, false, router, stopped).await };
    if let Ok(Ok(stream)) = timeout(GREETING, tls.accept(stream)).await {
        let is_verified = stream.get_ref().1.peer_certificates().is_some();
        converse(stream, is_verified, router, stopped).await;
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    is_verified: bool,
    router: Router,
    mut stopped: watch::Receiver<()>,
) {
    let (router, has_spoken) = (TowerToHyperService::new(router), AtomicBool::new(false));
    let service = service_fn(|mut request: hyper::Request<Incoming>| {
        has_spoken.store(true, Relaxed);
        if is_verified {
            request.extensions_mut().insert(Verified);
        }
        router.call(request)
    });
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(LARGEST_HEAD);
    let mut connection = pin!(settings.serve_connection(TokioIo::new(stream), service));
    let expiry = async {
        sleep(GREETING).await;
        if has_spoken.load(Relaxed) {
            sleep(LIFETIME).await;
        }
    };
    tokio::select! {
        _ = &mut connection => return,
        () = expiry => {}
        _ = stopped.changed() => {}
    }
    if has_spoken.load(Relaxed) {
        connection.as_mut().graceful_shutdown();
        timeout(LONGEST_TIMEOUT, connection).await.ok();
    }
}
