//! The first process in the sandbox. It listens where programs there expect the network, then runs
//! the command.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::path::Path;

use rigger_ops::{Error, Result};
use socket2::{Domain, SockAddr, Socket, Type};

use super::{read_head, splice};

const PROXY_VARIABLES: [&str; 6] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
];
/// What the run itself serves stays inside.
const OWN_HOSTS: &str = "localhost,127.0.0.1,::1";

/// Runs `line` with a proxy that leads to `way_out`, and with each of `ports` leading to that port
/// of the machine. Gives its exit code.
pub fn run(way_out: &Path, ports: &[u16], line: &str) -> Result<i32> {
    let relay = || -> io::Result<i32> {
        let way_out = SockAddr::unix(way_out)?;
        for port in BTreeSet::from_iter(ports) {
            serve(
                TcpListener::bind((Ipv4Addr::LOCALHOST, *port))?,
                way_out.clone(),
                Some(*port),
            );
            // The kernel may have no IPv6.
            if let Ok(listener) = TcpListener::bind((Ipv6Addr::LOCALHOST, *port)) {
                serve(listener, way_out.clone(), Some(*port));
            }
        }
        let proxy = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let url = format!("http://{}", proxy.local_addr()?);
        serve(proxy, way_out, None);
        let mut shell = rigger_os::process::shell(line);
        shell.envs(PROXY_VARIABLES.map(|name| (name, &url)));
        shell.envs([
            ("NO_PROXY", OWN_HOSTS),
            ("no_proxy", OWN_HOSTS),
            ("NODE_USE_ENV_PROXY", "1"),
        ]);
        Ok(shell.status()?.code().unwrap_or(128))
    };
    relay().map_err(|error| Error::program("the run's network", error))
}

fn serve(listener: TcpListener, way_out: SockAddr, port: Option<u16>) {
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let way_out = way_out.clone();
            // A failure shows as a closed connection, as it would on any network.
            std::thread::spawn(move || lead_out(&client.into(), &way_out, port));
        }
    });
}

fn lead_out(client: &Socket, way_out: &SockAddr, port: Option<u16>) -> io::Result<()> {
    let mut outside = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    outside.connect(way_out)?;
    if let Some(port) = port {
        write!(outside, "CONNECT localhost:{port} HTTP/1.1\r\n\r\n")?;
        if !read_head(&outside)?.starts_with(b"HTTP/1.1 200") {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
    }
    splice(client, &outside);
    Ok(())
}
