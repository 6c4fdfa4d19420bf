//! Copies of the record.

use std::path::Path;

use rigger_store::backups;
use serde_json::json;

use crate::{Clock, Context, Error, Report, Result, share};

pub const KEEP: usize = 10;

pub fn take(cx: &Context, keep: usize) -> Result<Report> {
    let store = cx.store()?;
    let copy = store.backup(cx.now())?;
    let removed: Vec<_> = store.prune_backups(&copy, keep)?.iter().map(|path| path.display().to_string()).collect();
    let mut lines = vec![format!("Copied the record to {}", copy.display())];
    lines.extend(removed.iter().map(|path| format!("removed {path}")));
    Ok(Report::of_lines(json!({"backup": copy.to_string_lossy(), "removed": removed}), lines, ""))
}

pub(crate) fn has_todays(cx: &Context) -> bool {
    backups(&cx.settings.data_dir).iter().any(|backup| cx.day(backup.taken_at) == cx.today())
}

/// Takes today's copy unless there is one.
pub(crate) fn daily(cx: &Context) -> Result<Option<String>> {
    let store = cx.store()?;
    let Some(copy) = store.backup_unless_since(cx.start_of(cx.today()), cx.now())? else { return Ok(None) };
    store.prune_backups(&copy, KEEP)?;
    Ok(Some(copy.display().to_string()))
}

pub fn list(cx: &Context) -> Result<Report> {
    let backups = backups(&cx.settings.data_dir);
    let lines = backups.iter().map(|backup| format!("{}  {}", backup.taken_at, backup.path.display())).collect();
    let data: Vec<_> =
        backups.iter().map(|it| json!({"path": it.path.to_string_lossy(), "taken_at": it.taken_at})).collect();
    Ok(Report::of_lines(json!({"backups": data}), lines, "No backups yet. `rigger backup` takes one."))
}

/// Puts `file`, or else the newest backup that passes its check, in the record's place.
pub fn restore(cx: &Context, file: Option<&Path>) -> Result<Report> {
    use rigger_store::Error::{Damaged, Foreign};
    let dir = &cx.settings.data_dir;
    let named = |file: &Path| {
        Some(dir.join(file)).filter(|copy| copy.exists() && !cx.path(file).exists()).unwrap_or(cx.path(file))
    };
    let candidates =
        file.map_or_else(|| backups(dir).into_iter().map(|it| it.path).collect(), |file| vec![named(file)]);
    for candidate in candidates {
        match rigger_store::restore(dir, &candidate, cx.now()) {
            Ok(restored) => {
                share::after_restore(cx)?;
                let aside = restored.set_aside.map(|path| path.display().to_string());
                let mut lines = vec![format!("Restored the record from {}", candidate.display())];
                lines.extend(aside.iter().map(|path| format!("The file that it replaced is now {path}")));
                return Ok(Report::of_lines(
                    json!({"restored": candidate.to_string_lossy(), "set_aside": aside}),
                    lines,
                    "",
                ));
            }
            Err(Damaged(_) | Foreign(_)) => {
                cx.notice(format!("{} is damaged or is not a copy of a record", candidate.display()))
            }
            Err(error) => return Err(error.into()),
        }
    }
    Err(Error::missing(
        "there is no good copy to restore, and nothing was changed",
        "`rigger backup --list` shows the copies",
    ))
}
