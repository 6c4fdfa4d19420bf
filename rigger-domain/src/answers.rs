//! How questions and wishes are tied to their answers, through the corrections of either.

use rigger_core::{Author, Event, Fate, Kind, Task, summary};
use rigger_packet::Settled;
use rigger_store::Reader;

use crate::{Clock, Place, Result};

/// No chain of corrections is followed further, since shared rows could form a circle.
const MOST_WORDINGS: usize = 100;
/// How long, and how many, settled wishes are told to the project that asked.
const NEWS_DAYS: i64 = 14;
const MOST_NEWS: usize = 3;
const WISHES_LOOKED_AT: usize = 200;

/// `event`, then the wordings that it corrected, newest first.
pub fn wordings(reader: &Reader, event: &Event) -> Result<Vec<Event>> {
    let mut wordings = vec![event.clone()];
    while let Some(target) = wordings.last().and_then(|last| last.target)
        && let Some(earlier) = reader.get::<Event>(target)?
        && earlier.fate == Some(Fate::Amended)
        && earlier.asks() == event.asks()
        && !wordings.contains(&earlier)
    {
        wordings.push(earlier);
    }
    Ok(wordings)
}

/// What `event` has been corrected to, or itself.
fn last_wording(reader: &Reader, mut event: Event) -> Result<Event> {
    for _ in 0..MOST_WORDINGS {
        if event.fate != Some(Fate::Amended) {
            break;
        }
        match reader
            .successors(event.id)?
            .into_iter()
            .rfind(|next| next.kind == event.kind)
        {
            Some(next) => event = next,
            None => break,
        }
    }
    Ok(event)
}

/// A decision may also follow a question by superseding it.
fn is_answer_to(first_wording: &Event, asked: &Event) -> bool {
    let quotes_it = first_wording.own_words().len() < first_wording.body.len();
    asked.asks()
        && first_wording.kind == Kind::Decision
        && (quotes_it || asked.fate != Some(Fate::Superseded))
}

/// The question or wish that `event` answers, as it is now worded.
pub fn question_of(reader: &Reader, event: &Event) -> Result<Option<Event>> {
    if event.kind != Kind::Decision || event.target.is_none() {
        return Ok(None);
    }
    let Some(first) = wordings(reader, event)?.pop() else {
        return Ok(None);
    };
    let Some(target) = first.target else {
        return Ok(None);
    };
    let asked = reader
        .get::<Event>(target)?
        .filter(|asked| is_answer_to(&first, asked));
    asked.map(|asked| last_wording(reader, asked)).transpose()
}

/// The answers to `asked` that still hold.
pub fn answers_to(reader: &Reader, asked: &Event) -> Result<Vec<Event>> {
    let mut answers = Vec::new();
    for wording in wordings(reader, asked)? {
        for follower in reader.successors(wording.id)? {
            if is_answer_to(&follower, &wording) {
                answers.push(last_wording(reader, follower)?);
            }
        }
    }
    answers.retain(|answer| !answer.is_outdated());
    Ok(answers)
}

/// Whether `event` is the owner's answer as an assistant passed it on, or to a question that one
/// has reworded since.
pub fn is_relayed(reader: &Reader, event: &Event) -> Result<bool> {
    let Some(question) = question_of(reader, event)? else {
        return Ok(false);
    };
    let answered = wordings(reader, event)?
        .pop()
        .and_then(|first| first.target);
    let is_reworded = question.author == Author::Assistant && answered != Some(question.id);
    Ok(is_reworded || event.author == Author::Assistant)
}

/// The task that a settled wish or question became.
pub fn task_of(reader: &Reader, asked: &Event) -> Result<Option<Task>> {
    if !matches!(asked.fate, Some(Fate::Sorted | Fate::Answered)) {
        return Ok(None);
    }
    for wording in wordings(reader, asked)? {
        if let Some(task) = reader.task_made_from(&wording)? {
            return Ok(Some(task));
        }
    }
    Ok(None)
}

/// What neighbours have lately made of the wishes that this project placed with them, latest first.
pub fn settled_for(clock: &dyn Clock, reader: &Reader, place: &Place) -> Result<Vec<Settled>> {
    let mut news = Vec::new();
    for wish in reader.wishes_from(place.name(), WISHES_LOOKED_AT)? {
        if let Some(fate) = wish.fate.filter(|fate| fate.is_settlement()) {
            news.push((reader.fate_changed_at(&wish)?, fate, wish));
        }
    }
    news.retain(|(at, ..)| clock.days_since(*at) < NEWS_DAYS);
    news.sort_by_key(|(at, ..)| std::cmp::Reverse(*at));
    let describe = |(_, fate, wish): (_, Fate, Event)| {
        Ok(Settled {
            project: reader.project(wish.project)?.unwrap_or_default().name,
            id: wish.id,
            head: summary::head(&wish.body),
            fate,
            task: task_of(reader, &wish)?.map(|task| task.id),
            answer: answers_to(reader, &wish)?
                .pop()
                .map(|answer| summary::summary(answer.own_words())),
        })
    };
    news.into_iter().take(MOST_NEWS).map(describe).collect()
}
