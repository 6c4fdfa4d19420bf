//! `rigger mcp` as a binary of its own.

use std::process::ExitCode;

fn main() -> ExitCode {
    match rigger_ops::Settings::from_environment().and_then(rigger_mcp::serve) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", error.explained());
            ExitCode::FAILURE
        }
    }
}
