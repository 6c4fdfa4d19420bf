//! The transport: one request at a time, read and answered on the thread that does its work.
//!
//! tokio's own standard streams hand each read and write to another thread, which costs more than most calls do.

use std::io::{self, Read, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use rigger_core::limits;
use rmcp::RoleServer;
use rmcp::model::JsonRpcMessage;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::Semaphore;

pub struct Stdio {
    lines: AsyncRwTransport<RoleServer, Blocking, Blocking>,
    /// Taken by a request and given back by its reply, since a read holds up the whole runtime.
    turn: Arc<Semaphore>,
}

impl Stdio {
    pub fn new() -> Self {
        let lines = AsyncRwTransport::new_server(Blocking, Blocking).with_max_line_length(limits::MESSAGE.bytes);
        Self { lines, turn: Arc::new(Semaphore::new(1)) }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, item: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let is_reply = matches!(item, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
        let (sent, turn) = (self.lines.send(item), self.turn.clone());
        async move {
            let sent = sent.await;
            turn.add_permits(is_reply.into());
            sent
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let turn = self.turn.acquire().await.ok()?;
        loop {
            match self.lines.receive().await? {
                request @ JsonRpcMessage::Request(_) => {
                    turn.forget();
                    return Some(request);
                }
                notification @ JsonRpcMessage::Notification(_) => return Some(notification),
                // We ask nothing, so a reply is a stray line, and before the handshake rmcp would stop at one.
                _ => {}
            }
        }
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.lines.close()
    }
}

/// The process's standard input and output.
struct Blocking;

impl AsyncRead for Blocking {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Poll::Ready(io::stdin().read(buffer.initialize_unfilled()).map(|read| buffer.advance(read)))
    }
}

impl AsyncWrite for Blocking {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(io::stdout().write(bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(io::stdout().flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
