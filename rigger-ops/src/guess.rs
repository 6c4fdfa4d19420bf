//! What a word means where a project's name was expected, and no project has it.

use rigger_workspace::typed;

use crate::{Context, Error, EventRef, Result, TaskRef, event, task};

/// What `context WORD` is about.
pub enum Subject {
    Project,
    File,
    Task,
    Words,
}

pub fn subject(cx: &Context, word: &str) -> Result<Subject> {
    if cx.is_project(word)? || cx.settings.variable(crate::RUN_CHANNEL).is_some() {
        return Ok(Subject::Project);
    }
    let place = cx.place_to_rehearse(None).ok();
    let spot = place
        .as_ref()
        .and_then(|place| Some((place, typed::spot(cx, place, word).ok()?)));
    let has_space = word.trim().contains(char::is_whitespace);
    let is_file = spot.is_some_and(|(place, spot)| {
        place.root.join(spot.path).exists() || (!has_space && word.contains('/'))
    });
    if is_file {
        Ok(Subject::File)
    } else if has_space {
        Ok(Subject::Words)
    } else if is_task(cx, word) {
        Ok(Subject::Task)
    } else {
        // One word may as well be a misspelt project.
        let error = cx
            .place(Some(word))
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default();
        Err(Error::missing(
            error,
            "`rigger project list` shows the names, and `rigger context --about WORDS` gives the packet for a subject",
        ))
    }
}

/// What `show WORD` shows.
pub enum Shown {
    Project,
    Task(TaskRef),
    Event(EventRef),
}

pub fn shown(cx: &Context, word: &str) -> Result<Shown> {
    if cx.is_project(word)? {
        return Ok(Shown::Project);
    }

    let is_event = event::show(cx, None, &word.into()).is_ok();
    let hint =
        format!("`rigger task show {word}` shows a task, and `rigger event {word}` an event");
    match (is_task(cx, word), is_event) {
        (true, false) => Ok(Shown::Task(word.into())),
        (false, true) => Ok(Shown::Event(word.into())),
        (true, true) => Err(Error::refused(
            format!("{word} is both a task and an event"),
            hint,
        )),
        (false, false) if TaskRef::from(word).id().is_some() => Err(Error::missing(
            format!("there is no project, task or event {word}"),
            hint,
        )),
        (false, false) => Ok(Shown::Project),
    }
}

/// The mere start of a title may as well be a misspelt project.
fn is_task(cx: &Context, word: &str) -> bool {
    let found = task::find(cx, None, &word.into());
    found.is_ok_and(|(_, task)| {
        word.contains(|c: char| c.is_ascii_digit())
            || task.title.to_lowercase() == word.to_lowercase()
    })
}
