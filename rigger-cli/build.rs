//! Shortens the time that the dynamic loader takes on Linux.

use std::env::var;
use std::process::Command;

/// The first glibc that can load packed relocations.
const PACKED_SINCE: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_gnu_linux = var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu"));
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if !is_gnu_linux || is_static {
        return;
    }
    // With the unwinder inside, there is one shared library less to load.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");

    let is_native = var("TARGET") == var("HOST");
    if is_native && glibc().is_some_and(|version| version >= PACKED_SINCE) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<(u32, u32)> {
    let output = Command::new("getconf")
        .arg("GNU_LIBC_VERSION")
        .output()
        .ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let mut numbers = text.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
