//! The supervisor's HTTP proxy, which takes a run anywhere but to this machine.

use std::fs::File;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use socket2::{Domain, SockAddr, Socket, Type};
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::{read_head, splice};

const PATIENCE: Duration = Duration::from_secs(20);
/// Each takes two threads of the supervisor.
const MOST_CONNECTIONS: usize = 256;

struct Rules {
    /// The ports of this machine that are open.
    ports: Vec<u16>,
    /// The proxy through which this machine itself reaches the network.
    upstream: Option<Proxy>,
}

/// Answers on a new socket at `path` until the process ends.
pub(crate) fn listen(path: &Path, ports: Vec<u16>) -> io::Result<()> {
    let dir = File::open(path.parent().unwrap_or(path))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let listener = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    listener.bind(&SockAddr::unix(rigger_os::file::short_path(&dir, &name))?)?;
    listener.listen(1024)?;
    let rules = Arc::new(Rules {
        ports,
        upstream: Proxy::try_from_env(),
    });
    std::thread::spawn(move || {
        loop {
            match (Arc::strong_count(&rules) <= MOST_CONNECTIONS).then(|| listener.accept()) {
                Some(Ok((client, _))) => {
                    let rules = rules.clone();
                    std::thread::spawn(move || rules.answer(&client));
                }
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    });
    Ok(())
}

/// Whether `address` is this machine's own, or is on its link alone, as a cloud's service of
/// credentials is.
fn is_local(address: SocketAddr) -> bool {
    /// Amazon's, which is not in the link's own range.
    const METADATA: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);
    let ip = address.ip().to_canonical();
    let (is_on_the_link, any): (bool, IpAddr) = match ip {
        IpAddr::V4(ip) => (ip.is_link_local(), Ipv4Addr::UNSPECIFIED.into()),
        IpAddr::V6(ip) => (
            ip.is_unicast_link_local() || ip == METADATA,
            Ipv6Addr::UNSPECIFIED.into(),
        ),
    };
    // This sends nothing. It only has the kernel choose the address that it would send from.
    let source = || {
        let probe = UdpSocket::bind((any, 0))?;
        probe.connect((ip, address.port().max(1)))?;
        probe.local_addr()
    };
    ip.is_loopback()
        || ip.is_unspecified()
        || is_on_the_link
        || source().is_ok_and(|source| source.ip() == ip)
}

fn connect(addresses: &[SocketAddr]) -> io::Result<Socket> {
    let mut failure = io::Error::other("its name was not found");
    for address in addresses {
        match TcpStream::connect_timeout(address, PATIENCE) {
            Ok(stream) => return stream.set_nodelay(true).map(|()| stream.into()),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn resolve(host: &str, port: u16) -> Vec<SocketAddr> {
    // The hosts file may give only one of the two.
    if host == "localhost" {
        return vec![
            (Ipv4Addr::LOCALHOST, port).into(),
            (Ipv6Addr::LOCALHOST, port).into(),
        ];
    }
    (host.trim_matches(['[', ']']), port)
        .to_socket_addrs()
        .map(Vec::from_iter)
        .unwrap_or_default()
}

impl Rules {
    fn answer(&self, mut client: &Socket) {
        match self.open(client) {
            Ok(server) => splice(client, &server),
            Err(error) => {
                let is_closed = error.kind() == io::ErrorKind::PermissionDenied;
                let status = if is_closed {
                    "403 Forbidden"
                } else {
                    "502 Bad Gateway"
                };
                // The client may have gone.
                let _ = write!(
                    client,
                    "HTTP/1.1 {status}\r\nConnection: close\r\n\r\nrigger: {error}\n"
                );
            }
        }
    }

    /// Reads a request, and gives a connection to where it leads.
    fn open(&self, mut client: &Socket) -> io::Result<Socket> {
        client.set_read_timeout(Some(PATIENCE))?;
        let head = read_head(client)?;
        client.set_read_timeout(None)?;
        let mut headers = [httparse::EMPTY_HEADER; 128];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).map_err(io::Error::other)?;
        let target: Uri = request
            .path
            .unwrap_or_default()
            .parse()
            .map_err(io::Error::other)?;
        let host = target
            .host()
            .ok_or_else(|| io::Error::other("the request names no host"))?;
        let port = target.port_u16().unwrap_or(80);
        let addresses = resolve(host, port);
        let is_here = addresses.iter().any(|address| is_local(*address));
        if is_here && !self.ports.contains(&port) {
            let why = format!(
                "{host}:{port} is closed to a run; `rigger project set --allow-port {port}` opens \
                 it"
            );
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
        }
        if let Some(upstream) = self
            .upstream
            .as_ref()
            .filter(|upstream| !is_here && !upstream.is_no_proxy(&target))
        {
            return hand_on(upstream, &request, &target);
        }
        let mut server = connect(&addresses)?;
        if request.method == Some("CONNECT") {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        } else {
            server.write_all(&rewritten(
                &request,
                target.path_and_query().map_or("/", |path| path.as_str()),
                "",
            ))?;
        }
        Ok(server)
    }
}

/// Gives the request to the machine's own proxy, whose answer then goes to the client.
fn hand_on(upstream: &Proxy, request: &httparse::Request, target: &Uri) -> io::Result<Socket> {
    if upstream.protocol() != ProxyProtocol::Http {
        return Err(io::Error::other(
            "this machine's proxy is not plain HTTP; `--host-network on` lets a run use it",
        ));
    }
    let login = upstream
        .username()
        .map(|user| format!("{user}:{}", upstream.password().unwrap_or_default()));
    let login =
        login.map(|login| percent_encoding::percent_decode_str(&login).collect::<Vec<u8>>());
    let encoded = login.map(|login| base64::engine::general_purpose::STANDARD.encode(login));
    let authorization = encoded
        .map(|login| format!("Proxy-Authorization: Basic {login}\r\n"))
        .unwrap_or_default();
    let mut server = connect(&resolve(upstream.host(), upstream.port()))?;
    server.write_all(&rewritten(request, &target.to_string(), &authorization))?;
    Ok(server)
}

/// A request's head for the next hop. Only one request goes over a connection, since only that one
/// was checked.
fn rewritten(request: &httparse::Request, target: &str, more_headers: &str) -> Vec<u8> {
    let method = request.method.unwrap_or_default();
    let mut head = format!(
        "{method} {target} HTTP/1.{}\r\n{more_headers}",
        request.version.unwrap_or(1)
    )
    .into_bytes();
    for header in request.headers.iter() {
        let name = header.name.to_ascii_lowercase();
        if name != "connection" && !name.starts_with("proxy-") {
            head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
        }
    }
    head.extend(if method == "CONNECT" {
        &b"\r\n"[..]
    } else {
        b"Connection: close\r\n\r\n"
    });
    head
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_this_machine_is_local() {
        for host in [
            "127.0.0.1",
            "127.9.9.9",
            "0.0.0.0",
            "[::1]",
            "[::]",
            "[::ffff:127.0.0.1]",
            "169.254.1.1",
            "[fe80::1]",
        ] {
            assert!(is_local(format!("{host}:80").parse().unwrap()), "{host}");
        }
        assert!(!is_local("203.0.113.9:443".parse().unwrap()));
    }
}
