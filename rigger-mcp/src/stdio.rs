//! The transport: one request at a time, read and answered on the thread that does its work.
//!
//! rmcp's own hands each read and write to another thread, which costs more than most calls do. It
//! is also silent on a request that it cannot decode, which leaves the client waiting.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;

use rigger_core::{limits, surrogates};
use rmcp::RoleServer;
use rmcp::model::{ErrorData, JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::Semaphore;

pub struct Stdio {
    /// Taken by a request and given back by its reply, since a read holds up the whole runtime.
    turn: Arc<Semaphore>,
}

impl Stdio {
    pub fn new() -> Self {
        Self {
            turn: Arc::new(Semaphore::new(1)),
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = write(&item);
        self.turn.add_permits(
            matches!(item, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)).into(),
        );
        std::future::ready(sent)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let turn = self.turn.acquire().await.ok()?;
        let message = read().ok()??;
        if matches!(message, JsonRpcMessage::Request(_)) {
            turn.forget();
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &TxJsonRpcMessage<RoleServer>) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}

/// As much of a request as it takes to refuse it.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

/// The next request or notification. We ask nothing, so a reply is as stray as any other line.
fn read() -> io::Result<Option<RxJsonRpcMessage<RoleServer>>> {
    let mut input = io::stdin().lock();
    while !input.fill_buf()?.is_empty() {
        let mut line = Line {
            input: &mut input,
            has_ended: false,
        };
        let mut start = Vec::new();
        line.by_ref()
            .take(limits::MESSAGE.bytes as u64 + 1)
            .read_to_end(&mut start)?;
        surrogates::mend(&mut start);
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        let why = match serde_json::from_slice(text) {
            _ if start.len() > limits::MESSAGE.bytes => limits::MESSAGE.exceeded().to_string(),
            Ok(message @ (JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_))) => {
                return Ok(Some(message));
            }
            Ok(_) => "it is not a request".to_owned(),
            Err(error) => format!("the request cannot be read: {error}"),
        };
        match serde_json::from_reader(BufReader::new(text.chain(&mut line))) {
            Ok(Envelope { id, .. }) => write(&JsonRpcMessage::error(
                ErrorData::invalid_request(why, None),
                Some(id),
            ))?,
            Err(error) if !error.is_data() && !text.trim_ascii().is_empty() => write(
                &JsonRpcMessage::error(ErrorData::parse_error(why, None), None),
            )?,
            Err(_) => {}
        }
        io::copy(&mut line, &mut io::sink())?;
    }
    Ok(None)
}

/// What is left of one line of `input`, however long that is.
struct Line<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for Line<R> {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let ready = if self.has_ended {
            &[]
        } else {
            self.input.fill_buf()?
        };
        let end = ready
            .iter()
            .take(buffer.len())
            .position(|byte| *byte == b'\n');
        let length = buffer.write(&ready[..end.unwrap_or(ready.len())])?;
        self.input.consume(length + usize::from(end.is_some()));
        self.has_ended |= end.is_some();
        Ok(length)
    }
}
