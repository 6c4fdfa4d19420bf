//! Reading a model as sentence-transformers saves it.

use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::manifest::WEIGHTS;
use crate::network::Shape;
use crate::tokeniser::{Piece, Rules, Scheme};

const CONFIG: &str = "config.json";
const TOKENISER: &str = "tokenizer.json";
const MODULES: &str = "modules.json";
const POOLING: &str = "1_Pooling/config.json";
const LENGTH: &str = "sentence_bert_config.json";

/// The files beside the weights, each with whether a model must have it.
pub(crate) const SETTINGS: [(&str, bool); 5] = [
    (CONFIG, true),
    (MODULES, false),
    (POOLING, false),
    (LENGTH, false),
    (TOKENISER, true),
];

pub(crate) struct Description {
    pub shape: Shape,
    pub rules: Rules,
    pub pieces: Vec<(String, Piece)>,
}

fn unsupported<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Unsupported(why.into()))
}

/// Null for a file that may be missing, and is.
fn json(dir: &Path, name: &str) -> Result<Value> {
    let path = dir.join(name);
    match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound && SETTINGS.contains(&(name, false)) => {
            Ok(Value::Null)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            unsupported(format!("it has no {name}"))
        }
        Err(error) => Err(Error::at(path)(error)),
        Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::Damaged(format!("{name}: {error}"))),
    }
}

pub(crate) fn check_has_weights(dir: &Path) -> Result<()> {
    if dir.join(WEIGHTS).is_file() {
        Ok(())
    } else {
        unsupported(format!("it has no {WEIGHTS}"))
    }
}

pub(crate) fn describe(dir: &Path) -> Result<Description> {
    let config = json(dir, CONFIG)?;
    for (key, wanted) in [
        ("model_type", "bert"),
        ("hidden_act", "gelu"),
        ("position_embedding_type", "absolute"),
    ] {
        if let Some(found) = config[key].as_str().filter(|found| *found != wanted) {
            return unsupported(format!("its {key} is {found}, and not {wanted}"));
        }
    }
    for module in json(dir, MODULES)?.as_array().into_iter().flatten() {
        let kind = module["type"]
            .as_str()
            .and_then(|name| name.rsplit('.').next())
            .unwrap_or_default();
        if !["Transformer", "Pooling", "Normalize"].contains(&kind) {
            return unsupported(format!("it has a {kind} module"));
        }
    }
    let mut shape = Shape::deserialize(&config)
        .map_err(|error| Error::Damaged(format!("{CONFIG}: {error}")))?;
    let pooling = json(dir, POOLING)?;
    shape.pools_first =
        pooling["pooling_mode_cls_token"] == true || pooling["pooling_mode"] == "cls";
    if !shape.pools_first && pooling["pooling_mode_mean_tokens"] == false {
        return unsupported("it pools neither by the mean nor by the first token");
    }
    let limits = [
        config["max_position_embeddings"].as_u64(),
        json(dir, LENGTH)?["max_seq_length"].as_u64(),
    ];
    let most_tokens = limits.into_iter().flatten().fold(512, u64::min) as usize;
    let (rules, pieces) = tokeniser(&json(dir, TOKENISER)?, most_tokens)?;
    Ok(Description {
        shape,
        rules,
        pieces,
    })
}

fn tokeniser(file: &Value, most_tokens: usize) -> Result<(Rules, Vec<(String, Piece)>)> {
    let model = &file["model"];
    let damaged = |error| Error::Damaged(format!("{TOKENISER}: {error}"));
    let (scheme, marks, pieces): (_, _, Vec<(String, Piece)>) = match &model["vocab"] {
        Value::Object(_) if model["merges"].is_null() => {
            let lowercase = file["normalizer"]["lowercase"] == true;
            let strip_accents = file["normalizer"]["strip_accents"]
                .as_bool()
                .unwrap_or(lowercase);
            let tokens = std::collections::HashMap::<String, u32>::deserialize(&model["vocab"])
                .map_err(damaged)?;
            let pieces = tokens
                .into_iter()
                .map(|(text, token)| (text, Piece { token, score: 0.0 }));
            (
                Scheme::WordPiece {
                    lowercase,
                    strip_accents,
                },
                ["[CLS]", "[SEP]", "[UNK]"],
                pieces.collect(),
            )
        }
        list @ Value::Array(_) => {
            let scored = Vec::<(String, f32)>::deserialize(list).map_err(damaged)?;
            let pieces = (0..)
                .zip(scored)
                .map(|(token, (text, score))| (text, Piece { token, score }));
            (Scheme::Unigram, ["<s>", "</s>", "<unk>"], pieces.collect())
        }
        _ => return unsupported("its tokeniser is neither WordPiece nor Unigram"),
    };
    let [opening, closing, unknown] = marks.map(|mark| {
        let found = pieces.iter().find(|(text, _)| text == mark);
        found.map_or_else(
            || unsupported(format!("its vocabulary has no {mark}")),
            |(_, piece)| Ok(piece.token),
        )
    });
    Ok((
        Rules {
            scheme,
            opening: opening?,
            closing: closing?,
            unknown: unknown?,
            most_tokens,
        },
        pieces,
    ))
}
