//! Servers that stay up while their requests are timed.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::shell::Scratch;

pub struct Server {
    child: Child,
    lines: BufReader<ChildStdout>,
    /// The first line that it printed.
    address: String,
}

impl Server {
    fn start(scratch: &Scratch, line: &str) -> Result<Self> {
        let mut child = scratch
            .command(line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self {
            lines: BufReader::new(child.stdout.take().context("no pipe")?),
            child,
            address: String::new(),
        })
    }

    pub fn mcp(scratch: &Scratch) -> Result<Self> {
        let mut server = Self::start(scratch, "mcp")?;
        let client = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"},
        });
        server.ask("initialize", &client).map(|_| server)
    }

    pub fn web(scratch: &Scratch) -> Result<Self> {
        let mut server = Self::start(scratch, "serve --port 0")?;
        server.lines.read_line(&mut server.address)?;
        Ok(server)
    }

    pub fn ask(&mut self, method: &str, params: &Value) -> Result<String> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.child
            .stdin
            .as_ref()
            .context("no pipe")?
            .write_all(format!("{request}\n").as_bytes())?;
        let mut reply = String::new();
        self.lines.read_line(&mut reply)?;
        ensure!(
            reply.contains("\"result\"") && !reply.contains("\"isError\":true"),
            "{request} gave {reply}"
        );
        Ok(reply)
    }

    pub fn get(&self, path: &str) -> Result<()> {
        let (host, token) = self
            .address
            .trim()
            .trim_start_matches("http://")
            .split_once("/?token=")
            .context("no address")?;
        let port = host.rsplit(':').next().unwrap_or_default();
        let mut stream = TcpStream::connect(host)?;
        stream.write_all(
            format!(
                "GET {path} HTTP/1.1\r\nHost: {host}\r\nCookie: \
                 rigger-{port}={token}\r\nConnection: close\r\n\r\n"
            )
            .as_bytes(),
        )?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        ensure!(reply.starts_with("HTTP/1.1 200"), "{path} gave {reply}");
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
