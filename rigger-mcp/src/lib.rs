//! The MCP server of rigger, on standard input and output.

mod server;
mod stdio;
mod tools;

use rigger_core::Author;
use rigger_ops::doctor::Server;
use rigger_ops::{Context, Error, Result, Settings};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

/// Serves one client until its input ends.
pub fn serve(mut settings: Settings) -> Result<()> {
    settings.actor = Author::Assistant;
    settings.key_may_be_stale = settings.variable("RIGGER_SESSION").is_none();
    let failed = |error: &dyn std::fmt::Display| Error::program("the MCP server", error);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|error| failed(&error))?;
    runtime.block_on(async {
        match (server::Server {
            context: Context::new(settings).into(),
        })
        .serve(stdio::Stdio::new())
        .await
        {
            Ok(running) => running
                .waiting()
                .await
                .map(drop)
                .map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    })
}

/// What the server offers.
pub fn description() -> Server {
    Server {
        protocol: rmcp::model::ProtocolVersion::LATEST.to_string(),
        version: env!("CARGO_PKG_VERSION"),
        tools: tools::list().len(),
        prompts: server::prompts().len(),
    }
}
