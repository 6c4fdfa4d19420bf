//! Settling a question or a wish, and opening it again.

use rigger_core::text::{cut, tidy};
use rigger_core::{Event, EventId, Fate, Kind, Quote, Task, TaskId, limits, summary};
use rigger_store::Writer;
use serde::Serialize;

use super::{answers, find, record, revise};
use crate::{Context, Error, Place, Report, Result, task};

/// What the owner says of a question or a wish.
#[derive(Debug, Clone, Copy)]
pub enum Resolution<'a> {
    /// With `stage`, it becomes a task of that version.
    Accept {
        answer: Option<&'a str>,
        stage: Option<&'a str>,
    },
    Decline {
        why: Option<&'a str>,
    },
    Reopen,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    resolved: Resolved,
}

#[derive(Debug, Default, Serialize)]
struct Resolved {
    id: EventId,
    project: String,
    was: Kind,
    /// `None` once it is open again.
    fate: Option<Fate>,
    body: String,
    answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<EventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<TaskId>,
    /// The answers that a reopening took back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retracted: Vec<EventId>,
}

pub fn resolve(cx: &Context, project: Option<&str>, id: &str, resolution: Resolution) -> Result<Report<Outcome>> {
    let (place, found) = find(cx, project, id)?;
    cx.check_not_retired(&place)?;
    let resolved = cx.write(|writer| {
        let asked = writer.get(found.id)?.unwrap_or(found);
        check_asks(&asked)?;
        let mut resolver = Resolver { cx, writer, place: &place, asked };
        match resolution {
            Resolution::Accept { answer, stage } => {
                let fate = if resolver.asked.kind == Kind::Wish { Fate::Sorted } else { Fate::Answered };
                resolver.settle(fate, answer, stage)
            }
            Resolution::Decline { why } => resolver.settle(Fate::Declined, why, None),
            Resolution::Reopen => resolver.reopen(),
        }
    })?;
    let text = view(&resolved);
    Ok(Report::new(Outcome { resolved }, text))
}

fn check_asks(event: &Event) -> Result<()> {
    let is = match event.fate {
        _ if !event.asks() => format!("a {}", event.kind),
        Some(fate) if event.is_outdated() && fate != Fate::Withdrawn => format!("already {fate}"),
        _ => return Ok(()),
    };
    Err(Error::refused(format!("[{}] is {is}, not an open question or wish", event.id), "`rigger inbox` lists those"))
}

struct Resolver<'a> {
    cx: &'a Context,
    writer: &'a Writer<'a>,
    place: &'a Place,
    asked: Event,
}

impl Resolver<'_> {
    fn set_fate(&mut self, fate: Option<Fate>) -> Result<Resolved> {
        self.asked.fate = fate;
        self.writer.save(&mut self.asked)?;
        Ok(Resolved {
            id: self.asked.id,
            project: self.place.name().to_owned(),
            was: self.asked.kind,
            fate,
            body: self.asked.body.clone(),
            ..Resolved::default()
        })
    }

    fn settle(&mut self, fate: Fate, answer: Option<&str>, stage: Option<&str>) -> Result<Resolved> {
        answer.iter().try_for_each(|answer| limits::EVENT.check(answer))?;
        let fate = self.fate_after(fate, answer.is_some(), stage.is_some())?;
        let mut resolved = self.set_fate(Some(fate))?;
        if let Some(answer) = answer {
            let decision = self.record_answer(&tidy(answer))?;
            resolved.answer = Some(decision.own_words().to_owned());
            resolved.decision = Some(decision.id);
        }
        if let Some(stage) = stage {
            resolved.task = Some(self.add_task(stage)?.id);
        }
        Ok(resolved)
    }

    /// What is settled can still be given the answer or the task that it lacks, and no second one.
    fn fate_after(&self, wanted: Fate, has_answer: bool, has_stage: bool) -> Result<Fate> {
        let Some(old) = self.asked.fate.filter(|fate| fate.is_settlement()) else { return Ok(wanted) };
        let is_answered = !answers::answers_to(self.writer, &self.asked)?.is_empty();
        let is_a_task = answers::task_of(self.writer, &self.asked)?.is_some();
        let declines = wanted == Fate::Declined;
        let repeats = (has_answer && is_answered) || ((has_stage || declines) && is_a_task);
        let adds_nothing = !has_answer && !has_stage && (old == wanted || !declines);
        if repeats || adds_nothing {
            let id = self.asked.id;
            let why = format!("[{id}] is already {old}, not an open question or wish");
            return Err(Error::refused(why, format!("`rigger resolve {id} --reopen` opens it again")));
        }
        Ok(if declines || has_stage { wanted } else { old })
    }

    /// The decision opens with the question, so that it reads whole by itself.
    fn record_answer(&self, answer: &str) -> Result<Event> {
        let question = &self.asked.body;
        let room = limits::EVENT.bytes.saturating_sub(answer.len() + 8);
        let quoted = if question.len() > room { cut(question, room / 4) } else { question.as_str().into() };
        let decision = Event {
            kind: Kind::Decision,
            target: Some(self.asked.id),
            task: self.asked.task,
            body: format!("{quoted}\n\n{answer}"),
            quotes: vec![Quote::new(self.asked.uid, 0..quoted.len())],
            ..Event::default()
        };
        record(self.cx, self.writer, self.place, decision)
    }

    fn add_task(&self, stage: &str) -> Result<Task> {
        let title = summary::head(&self.asked.body);
        let task = task::New {
            description: Some(self.asked.body.clone()).filter(|body| *body != title),
            title,
            version: Some(stage.to_owned()),
            origin: Some(self.asked.uid),
            ..task::New::default()
        };
        task.store(self.cx, self.writer, self.place)
    }

    fn reopen(&mut self) -> Result<Resolved> {
        if self.asked.fate.is_none() {
            return Err(Error::refused(format!("[{}] is open already", self.asked.id), ""));
        }
        let answers = answers::answers_to(self.writer, &self.asked)?;
        if let Some(task) = answers::task_of(self.writer, &self.asked)?.filter(|task| task.status.is_open()) {
            self.cx.notice(format!("task {} was made from it, and stays in the plan", task.id));
        }
        self.asked.pinned = false;
        let mut resolved = self.set_fate(None)?;
        for answer in answers {
            resolved.retracted.push(answer.id);
            let body = format!("The {} was opened again.", self.asked.kind);
            let retraction = Event { kind: Kind::Retraction, body, ..Event::default() };
            revise::replace(self.cx, self.writer, self.place, answer, retraction, Fate::Retracted)?;
        }
        Ok(resolved)
    }
}

fn view(resolved: &Resolved) -> String {
    let noun = if resolved.was == Kind::Wish { "Wish" } else { "Question" };
    let fate = resolved.fate.map_or("open again", Fate::as_str);
    let mut text = format!("{noun} [{}] is {fate}.", resolved.id);
    text.extend(resolved.decision.map(|id| format!(" Recorded decision [{id}].")));
    text.extend(resolved.task.map(|id| format!(" Added task [{id}].")));
    text.extend(resolved.retracted.iter().map(|id| format!(" Retracted [{id}].")));
    text
}
