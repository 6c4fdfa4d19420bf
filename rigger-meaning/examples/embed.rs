//! Prints the vector of each line of standard input as JSON, for comparing with other implementations.
//!
//! `cargo run --release -p rigger-meaning --example embed -- MODEL_DIR`, for a model that rigger has installed.

use std::time::Instant;

use rigger_meaning::Encoder;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let dir = std::env::args()
        .nth(1)
        .ok_or("name the folder of an installed model")?;
    let input = std::io::read_to_string(std::io::stdin())?;
    let started = Instant::now();
    let vectors = Encoder::open(dir.as_ref())?.embed(&Vec::from_iter(input.lines()))?;
    eprintln!("{} texts in {:?}", vectors.len(), started.elapsed());
    println!("{}", serde_json::to_string(&vectors)?);
    Ok(())
}
