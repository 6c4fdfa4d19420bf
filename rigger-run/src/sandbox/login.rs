//! Login files, as a run gets them.
//!
//! A refresh token works once. A run that used its copy would leave the owner's spent, and so log
//! them out. The run therefore gets the access token alone.

use std::path::{Path, PathBuf};

use rigger_core::limits;
use rigger_os::file;
use rigger_store::secrets;
use serde_json::Value;

/// Google's refresh tokens start so. They can be used again, and its access tokens last only an
/// hour.
const REUSABLE: &str = "1//";

/// A JSON file that holds credentials.
pub(super) struct Login {
    pub path: PathBuf,
    /// Its text without the refresh tokens, if it had any.
    pub disarmed: Option<String>,
    pub secrets: Vec<String>,
}

/// The logins that `named` is or has near its top.
pub(super) fn find(named: &Path) -> Vec<Login> {
    let entries = walkdir::WalkDir::new(named)
        .max_depth(2)
        .into_iter()
        .flatten();
    let is_candidate = |entry: &walkdir::DirEntry| {
        let is_json =
            entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "json");
        is_json || (entry.depth() == 0 && entry.path().is_file())
    };
    entries
        .filter(is_candidate)
        .filter_map(|entry| read(entry.into_path()))
        .collect()
}

fn read(path: PathBuf) -> Option<Login> {
    let old: Value = serde_json::from_str(&file::read(&path, limits::EVENT).ok()?.text).ok()?;
    let mut new = old.clone();
    let mut secrets = Vec::new();
    disarm(&mut new, "", &mut secrets);
    Some(Login {
        path,
        disarmed: (new != old).then(|| new.to_string()),
        secrets,
    })
}

fn disarm(value: &mut Value, name: &str, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| disarm(field, name, found)),
        Value::Array(items) => items.iter_mut().for_each(|item| disarm(item, name, found)),
        Value::String(text) => {
            let is_refresh = ["refreshtoken", "refresh"]
                .contains(&name.replace(['_', '-'], "").to_lowercase().as_str());
            if text.len() >= 16 && (is_refresh || secrets::names_a_secret(name)) {
                found.push(text.clone());
            }
            if is_refresh && !text.starts_with(REUSABLE) {
                text.clear();
            }
        }
        _ => {}
    }
}
