//! A run's network.
//!
//! The sandbox has a network namespace of its own, which closes this machine's loopback and
//! abstract sockets to it. The one way out is a socket file: a [`relay`] inside leads to it, and
//! the supervisor's proxy answers there.

pub(crate) mod proxy;
pub mod relay;

use std::io;
use std::net::Shutdown;

use socket2::Socket;
use ureq::http::Uri;

/// The port of a model or a gateway on this machine, if a variable that the owner passes to the run
/// names one.
pub(crate) fn local_model_port(name: &str, value: &str) -> Option<u16> {
    let names_a_model = ["BASE_URL", "API_BASE", "OLLAMA_HOST"]
        .iter()
        .any(|end| name.ends_with(end));
    let address: Uri = value
        .parse()
        .ok()
        .filter(|_| names_a_model && !name.ends_with("DATABASE_URL"))?;
    address
        .port_u16()
        .filter(|_| matches!(address.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

/// Copies each socket to the other until both have ended.
fn splice(one: &Socket, other: &Socket) {
    let copy = |mut from: &Socket, mut to: &Socket| {
        let how = if io::copy(&mut from, &mut to).is_ok() {
            Shutdown::Write
        } else {
            Shutdown::Both
        };
        // This fails only if the peer has gone already.
        let _ = to.shutdown(how);
    };
    std::thread::scope(|scope| {
        scope.spawn(|| copy(one, other));
        copy(other, one);
    });
}

/// Reads the head of a request or a response, and not a byte more.
fn read_head(mut socket: &Socket) -> io::Result<Vec<u8>> {
    const LONGEST: usize = 64 << 10;
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if head.len() >= LONGEST {
            return Err(io::Error::other("the head is over 64 KiB"));
        }
        let mut byte = [0];
        io::Read::read_exact(&mut socket, &mut byte)?;
        head.extend(byte);
    }
    Ok(head)
}
