//! What each project did over some days.

use std::path::Path;

use rigger_core::day::Reach;
use rigger_core::text::{count, counts, inert, joined, one_line};
use rigger_core::{Kind, Timestamp, limits};
use rigger_domain::Outlook;
use rigger_os::file;
use rigger_store::Lane;
use serde_json::json;

use crate::{Clock, Context, Report, Result, section};

const OPENS: &str = "<!-- rigger digest -->";
const CLOSES: &str = "<!-- /rigger digest -->";

pub fn digest(cx: &Context, project: Option<&str>, since: &str, note: Option<&Path>) -> Result<Report> {
    let since = cx.parse_day(since, Reach::Back)?;
    let from = cx.start_of(since);
    let until = Timestamp::from_second(cx.now().as_second() + 1).unwrap_or(Timestamp::MAX);
    let (mut projects, mut text, mut markdown) =
        (Vec::new(), vec![format!("Since {since}")], format!("## Since {since}\n"));
    for place in cx.named_or_all(project)? {
        cx.read(|reader| {
            let activity = reader.activity(place.id(), from..until)?;
            let shipped: Vec<_> = reader.shipped_since(place.id(), from)?.into_iter().map(|version| version.name).collect();
            let (decisions, findings) = (activity.of(Kind::Decision), activity.of(Kind::Finding) + activity.of(Kind::Pitfall));
            let (changes, waiting) = (activity.of(Kind::Change) + activity.commits(), reader.totals(place.id())?.lane(Lane::Question));
            let next = Outlook::read(reader, place.id(), cx.today())?.usual().map(|version| version.label());
            let recorded = counts(&[(decisions, "decision"), (findings, "finding"), (changes, "change")]);
            let lines = [
                (!shipped.is_empty()).then(|| format!("shipped {}", joined(&shipped, ", "))),
                Some(if recorded.is_empty() { "nothing was recorded".to_owned() } else { format!("recorded {recorded}") }),
                (waiting > 0).then(|| format!("{} waiting for you", count(waiting, "question"))),
                next.as_ref().map(|next| format!("next: {}", one_line(next))),
            ];
            let lines: Vec<_> = lines.into_iter().flatten().collect();
            section(&mut text, place.name(), lines.clone());
            markdown += &format!("\n### {}\n\n{}\n", inert(place.name()), joined(lines.iter().map(|line| format!("- {line}")), "\n"));
            let facts = json!({"shipped": shipped, "decisions": decisions, "findings": findings, "changes": changes, "waiting": waiting});
            projects.push(json!({"project": place.name(), "facts": facts, "next": next, "lines": lines, "signal": null}));
            Ok(())
        })?;
    }
    let mut data = json!({"since": since, "projects": projects});
    if let Some(path) = note.map(|path| cx.path(path)) {
        let changed = write_block(&path, &markdown.replace("<!--", "&lt;!--"))?;
        text.push(format!("\n{} {}", if changed { "Wrote it to" } else { "It is already in" }, path.display()));
        data["note"] = json!({"path": path.to_string_lossy(), "changed": changed});
    }
    Ok(Report::of_lines(data, text, ""))
}

/// Replaces our block in a note that somebody else keeps, or appends it.
fn write_block(path: &Path, markdown: &str) -> Result<bool> {
    let old = file::read_if_present(path, limits::DOCUMENT)?.unwrap_or_default();
    let newline = if old.text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = format!("{OPENS}\n{markdown}{CLOSES}").replace('\n', newline);
    let closed = old.text.rfind(CLOSES).and_then(|end| Some(old.text[..end].rfind(OPENS)?..end + CLOSES.len()));
    let mut text = old.text.clone();
    match closed {
        Some(range) => text.replace_range(range, &block),
        None if text.is_empty() => text = block + newline,
        None => text += &format!("{}{newline}{block}{newline}", if text.ends_with('\n') { "" } else { newline }),
    }
    if text != old.text {
        file::replace(path, &old.encode(&text))?;
    }
    Ok(text != old.text)
}
