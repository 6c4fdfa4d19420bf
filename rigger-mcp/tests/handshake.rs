//! A client of the newest revision opens with `server/discover`, and needs no `initialize`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

#[test]
fn discovery_and_a_list_need_no_handshake() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let mut server = Command::new(env!("CARGO_BIN_EXE_rigger-mcp"));
    let server = server
        .env_clear()
        .env("RIGGER_DATA_DIR", "unused")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    for (id, method) in ["server/discover", "tools/list"].iter().enumerate() {
        writeln!(
            server.stdin.as_ref().unwrap(),
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": {"_meta": meta}})
        )
        .unwrap();
    }
    let output = server.wait_with_output().unwrap();
    let replies: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    assert!(
        replies[0]["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .contains(&json!("2026-07-28"))
    );
    let list = &replies[1]["result"];
    assert_eq!(
        (&list["resultType"], &list["tools"][0]["name"]),
        (&json!("complete"), &json!("context"))
    );
    assert!(list["ttlMs"].is_u64() && list["cacheScope"].is_string());
}
