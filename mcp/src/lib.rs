//! The MCP server of rigger, on standard input and output.

mod server;
mod tools;

use rigger_core::{Author, limits};
use rigger_ops::{Context, Error, Result, Settings};
use rmcp::model::JsonRpcMessage;
use rmcp::service::{RxJsonRpcMessage, ServerInitializeError, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};

/// Serves one client until its input ends.
pub fn serve(mut settings: Settings) -> Result<()> {
    settings.actor = Author::Assistant;
    settings.key_may_be_stale = settings.variable("RIGGER_SESSION").is_none();
    let failed = |error: &dyn std::fmt::Display| Error::program("the MCP server", error);
    // On one thread, calls take effect in the order that they were sent.
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|error| failed(&error))?;
    runtime.block_on(async {
        let stdio = AsyncRwTransport::new_server(tokio::io::stdin(), tokio::io::stdout())
            .with_max_line_length(limits::MESSAGE.bytes);
        match (server::Server { context: Context::new(settings).into() }).serve(OnlyRequests(stdio)).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    })
}

/// Drops replies. We ask nothing, so any reply is a stray line, and before the handshake rmcp would stop at one.
struct OnlyRequests<T>(T);

impl<T: Transport<RoleServer>> Transport<RoleServer> for OnlyRequests<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.0.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let message @ (JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_)) = self.0.receive().await? {
                return Some(message);
            }
        }
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.0.close()
    }
}
