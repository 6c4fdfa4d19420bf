//! Repositories of our own. They are written out, since `git init` would give them the user's
//! defaults.

use std::fs;
use std::path::Path;

use gix::hash::Kind;

use crate::Result;

/// Makes `dir` an empty repository. `core` is more lines for that section of its configuration.
pub(crate) fn scaffold(dir: &Path, hash: Kind, head: &str, core: &str) -> Result<()> {
    for folder in ["objects/info", "objects/pack", "refs", "info"] {
        fs::create_dir_all(dir.join(folder))?;
    }
    let format = match hash {
        Kind::Sha256 => "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n",
        _ => "",
    };
    fs::write(dir.join("config"), format!("[core]\n{core}{format}"))?;
    Ok(fs::write(dir.join("HEAD"), format!("{head}\n"))?)
}
