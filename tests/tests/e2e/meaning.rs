//! Search by meaning, with a toy model that knows a few synonyms. `cargo xtask e2e` tries real ones.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rigger_tests::{Shell, column, eventually};
use safetensors::tensor::{Dtype, TensorView};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::assistants::{call, mcp};

const SIZE: usize = 64;
const SYNONYMS: [&str; 8] = [
    "pool database",
    "deadlocks hangs freezes",
    "water irrigate",
    "dawn sunrise",
    "ladder steps",
    "slips slides",
    "quince",
    "fig",
];

/// Its one layer does nothing, so a text's vector is the sum of its known words'.
pub fn toy_model(shell: &Shell) -> PathBuf {
    let mut vocabulary = json!({"[UNK]": 0, "[CLS]": 1, "[SEP]": 2});
    let mut words = vec![0.0_f32; 3 * SIZE];
    for (sense, synonyms) in (1..).zip(SYNONYMS) {
        for word in synonyms.split(' ') {
            vocabulary[word] = (words.len() / SIZE).into();
            words.extend((0..SIZE).map(|at: usize| {
                if (at & sense).count_ones().is_multiple_of(2) {
                    1.0
                } else {
                    -1.0
                }
            }));
        }
    }
    let mut tensors = vec![
        ("embeddings.word_embeddings.weight".to_owned(), words),
        (
            "embeddings.position_embeddings.weight".to_owned(),
            vec![0.0; 512 * SIZE],
        ),
        (
            "embeddings.token_type_embeddings.weight".to_owned(),
            vec![0.0; SIZE],
        ),
    ];
    let parts = "attention.self.query attention.self.key attention.self.value attention.output.dense \
                 attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm";
    for name in parts
        .split(' ')
        .map(|part| format!("encoder.layer.0.{part}"))
        .chain(["embeddings.LayerNorm".into()])
    {
        let weight = if name.ends_with("Norm") {
            vec![1.0; SIZE]
        } else {
            vec![0.0; SIZE * SIZE]
        };
        tensors.extend([
            (format!("{name}.weight"), weight),
            (format!("{name}.bias"), vec![0.0; SIZE]),
        ]);
    }
    let bytes: Vec<Vec<u8>> = tensors
        .iter()
        .map(|(_, values)| values.iter().flat_map(|it| it.to_le_bytes()).collect())
        .collect();
    let views = tensors.iter().zip(&bytes).map(|((name, values), bytes)| {
        (
            name,
            TensorView::new(Dtype::F32, vec![values.len() / SIZE, SIZE], bytes).unwrap(),
        )
    });
    let config = json!({"model_type": "bert", "hidden_size": SIZE, "intermediate_size": SIZE, "num_attention_heads": 2, "num_hidden_layers": 1});
    shell.write("../toy/config.json", config.to_string());
    let tokeniser = json!({"normalizer": {"lowercase": true}, "model": {"vocab": vocabulary}});
    shell.write("../toy/tokenizer.json", tokeniser.to_string());
    shell.write(
        "../toy/model.safetensors",
        safetensors::serialize(views, None).unwrap(),
    );
    shell.dir.join("../toy")
}

fn with_model() -> Shell {
    let shell = Shell::orchard();
    toy_model(&shell);
    shell.all_ok(
        "note --kind pitfall 'The pool deadlocks past 20 connections.'
         note --kind decision 'Water at dawn.'
         model install ../toy",
    );
    shell
}

fn found(shell: &Shell, query: &str) -> Vec<String> {
    column(&shell.json(&format!("find {query}"))["hits"], "id")
}

#[test]
fn every_search_uses_the_model() {
    let shell = with_model();
    assert_eq!(found(&shell, "the database hangs"), ["1"]);
    assert_eq!(
        column(
            &shell.json("context --about 'irrigate at sunrise'")["relevant"],
            "body"
        ),
        ["Water at dawn."]
    );
    assert!(
        shell
            .hook("a", "prompt", json!({"prompt": "the database freezes"}))
            .contains("deadlocks")
    );
    shell.ok("project set --capture off");
    assert!(
        found(&shell, "what is a quince").is_empty()
            && found(&shell, "'\"database hangs\"'").is_empty()
    );

    shell.ok("note 'The fig hangs over the database of quince prices.'");
    assert_eq!(found(&shell, "database hangs"), ["3", "1"]);
    shell.ok("model remove");
    assert_eq!(found(&shell, "database hangs"), ["3"]);
    assert!(!shell.data().join("vectors.db").exists());
}

#[test]
fn what_is_written_is_embedded_afterwards_and_by_section() {
    let shell = with_model();
    let filler = "Nothing much. ".repeat(60);
    shell.feed(
        "doc add Guide --body -",
        format!("# Figs\nfig {filler}\n# Safety\nThe ladder slips. {filler}"),
    );
    shell.ok("task add 'Pick the quince'");
    eventually("all is embedded", || {
        shell.json("model status")["pending"] == 0
    });
    assert!(
        shell
            .ok("find steps slides")
            .contains("# Safety The ladder slips.")
    );

    shell.ok("task edit 1 --title 'Mend the ladder'");
    shell.ok("model index");
    assert_eq!(found(&shell, "steps --kind task"), ["1"]);
    assert_eq!(shell.json("model status")["indexed"], 4);
}

#[test]
fn forget_erases_the_vectors() {
    let shell = with_model();
    let vectors = || {
        let file = rusqlite::Connection::open(shell.data().join("vectors.db")).unwrap();
        let mut all = file
            .prepare("SELECT parts FROM entries WHERE parts IS NOT NULL")
            .unwrap();
        all.query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect::<Vec<Vec<u8>>>()
    };
    let before = vectors();
    shell.all_ok("forget 2 --yes\nforget --text deadlocks --yes\nmodel index");
    let file = std::fs::read(shell.data().join("vectors.db")).unwrap();
    assert!(
        before.len() == 2
            && before
                .iter()
                .all(|old| !file.windows(SIZE).any(|it| it == old))
    );
    assert!(found(&shell, "sunrise").is_empty() && found(&shell, "hangs").is_empty());
    assert_eq!(found(&shell, "database"), ["1"]);
}

#[test]
fn with_a_damaged_model_words_are_searched_and_doctor_says_why() {
    let shell = with_model();
    std::fs::write(shell.data().join("vectors.db"), "damaged").unwrap();
    assert_eq!(found(&shell, "pool"), ["1"]);
    shell.ok("model index");
    assert_eq!(found(&shell, "database"), ["1"]);

    let weights = shell.data().join("model/model.safetensors");
    let mut bytes = std::fs::read(&weights).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&weights, bytes).unwrap();
    assert!(found(&shell, "database").is_empty() && found(&shell, "pool") == ["1"]);
    assert!(shell.ok("doctor").contains("model.safetensors has changed"));

    shell.edit("../toy/config.json", "bert", "mpnet");
    assert!(
        shell
            .fails("model install ../toy")
            .contains("its model_type is mpnet")
    );
}

/// Serves a folder as the hub does, with the weights behind a redirect. Gives its address and the heads of the requests.
fn hub(dir: PathBuf, spoils: bool) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::<Mutex<Vec<String>>>::default();
    let log = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = lines
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n");
            let path = head.split(' ').nth(1).unwrap();
            let name = path
                .rsplit_once("/main/")
                .map_or("model.safetensors", |(_, name)| name);
            let (status, body) = match std::fs::read(dir.join(name)) {
                Err(_) => ("404 Not Found".to_owned(), Vec::new()),
                Ok(bytes) if path.ends_with(".safetensors") => {
                    let checksum = hex::encode(Sha256::digest(&bytes[usize::from(spoils)..]));
                    (
                        format!(
                            "302 Found\r\nLocation: /store/weights\r\nX-Linked-Etag: \"{checksum}\""
                        ),
                        Vec::new(),
                    )
                }
                Ok(bytes) => ("200 OK".to_owned(), bytes),
            };
            log.lock().unwrap().push(head.to_lowercase());
            write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    (address, requests)
}

#[test]
fn a_model_from_the_hub_is_checked() {
    let shell = Shell::orchard();
    let (spoilt, _) = hub(toy_model(&shell), true);
    assert!(
        shell
            .env("HF_ENDPOINT", spoilt)
            .fails("model install")
            .contains("checksum")
    );
    assert_eq!(shell.json("model status")["installed"], Value::Bool(false));

    let (address, requests) = hub(toy_model(&shell), false);
    let shell = shell
        .env("HF_ENDPOINT", format!("{address}/hub"))
        .env("HF_TOKEN", "pass");
    assert!(
        shell
            .env("HF_HUB_OFFLINE", "1")
            .fails("model install")
            .contains("HF_HUB_OFFLINE")
    );
    assert!(
        shell
            .fails("model install ../nowhere")
            .contains("is not a folder")
    );
    assert!(requests.lock().unwrap().is_empty());
    assert_eq!(
        shell.json("model install toy")["name"],
        "sentence-transformers/toy"
    );
    let has_token_only_on_hub =
        |head: &String| head.contains("bearer pass") == head.starts_with("get /hub/");
    assert!(requests.lock().unwrap().iter().all(has_token_only_on_hub));
}

#[test]
fn what_says_the_same_is_named() {
    let shell = with_model();
    let record = |arguments: Value| {
        mcp(&shell, &[call("record_decision", arguments)])[0]["result"]["content"][0]["text"]
            .clone()
    };
    let told = record(json!({"text": "Irrigate at sunrise."}));
    assert!(
        told.as_str()
            .unwrap()
            .contains("[2] says nearly the same: Water at dawn."),
        "{told}"
    );
    assert_eq!(
        record(json!({"text": "Irrigate at sunrise.", "supersedes": 2})),
        "Recorded decision [3] in orchard, in place of [2]."
    );
    insta::assert_snapshot!(shell.transcript(
        "task add 'Mend the ladder'
         task add 'Mend the steps'
         note --file gone.rs 'The database freezes.'
         note 'irrigating at sunrise'
         tidy
         model remove
         tidy"
    ));
}
