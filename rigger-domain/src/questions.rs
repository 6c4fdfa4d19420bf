//! Settling a question or a wish, and opening it again.

use rigger_core::summary::head;
use rigger_core::text::{cut, tidy};
use rigger_core::{Event, EventId, Fate, Kind, Quote, Task, TaskId, limits};
use rigger_store::Writer;

use crate::{Caller, Error, Place, Result, answers, events, tasks};

#[derive(Debug, Default)]
pub struct Resolved {
    /// The question or the wish, as it now is.
    pub asked: Event,
    pub answer: Option<Event>,
    /// The task that it became.
    pub task: Option<TaskId>,
    /// The answers that a reopening took back.
    pub retracted: Vec<EventId>,
    /// The task that a reopening leaves in the plan.
    pub task_left: Option<TaskId>,
}

pub fn resolve(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    asked: Event,
    resolution: Resolution,
) -> Result<Resolved> {
    let asked = writer.get(asked.id)?.unwrap_or(asked);
    check_asks(&asked)?;
    let accepted = if asked.kind == Kind::Wish {
        Fate::Sorted
    } else {
        Fate::Answered
    };
    let mut resolver = Resolver {
        caller,
        writer,
        place,
        asked,
    };
    match resolution {
        Resolution::Accept { answer, stage } => resolver.settle(accepted, answer, stage),
        Resolution::Decline { why } => resolver.settle(Fate::Declined, why, None),
        Resolution::Reopen => resolver.reopen(),
    }
}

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

fn check_asks(event: &Event) -> Result<()> {
    let is = match event.fate {
        _ if !event.asks() => format!("a {}", event.kind),
        Some(fate) if event.is_outdated() && fate != Fate::Withdrawn => format!("already {fate}"),
        _ => return Ok(()),
    };
    Err(Error::refused(
        format!("[{}] is {is}, not an open question or wish", event.id),
        "`rigger inbox` lists those",
    ))
}

struct Resolver<'a> {
    caller: &'a dyn Caller,
    writer: &'a Writer<'a>,
    place: &'a Place,
    asked: Event,
}

impl Resolver<'_> {
    fn set_fate(&mut self, fate: Option<Fate>) -> Result<Resolved> {
        self.asked.fate = fate;
        self.writer.save(&mut self.asked)?;
        Ok(Resolved {
            asked: self.asked.clone(),
            ..Resolved::default()
        })
    }

    fn settle(
        &mut self,
        fate: Fate,
        answer: Option<&str>,
        stage: Option<&str>,
    ) -> Result<Resolved> {
        answer
            .iter()
            .try_for_each(|answer| limits::EVENT.check(answer))?;
        let fate = self.fate_after(fate, answer.is_some(), stage.is_some())?;
        let mut resolved = self.set_fate(Some(fate))?;
        if let Some(answer) = answer {
            resolved.answer = Some(self.record_answer(&tidy(answer))?);
        }
        if let Some(stage) = stage {
            resolved.task = Some(self.add_task(stage)?.id);
        }
        Ok(resolved)
    }

    /// What is settled can still be given the answer or the task that it lacks, and no second one.
    fn fate_after(&self, wanted: Fate, has_answer: bool, has_stage: bool) -> Result<Fate> {
        let Some(old) = self.asked.fate.filter(|fate| fate.is_settlement()) else {
            return Ok(wanted);
        };
        let is_answered = !answers::answers_to(self.writer, &self.asked)?.is_empty();
        let is_a_task = answers::task_of(self.writer, &self.asked)?.is_some();
        let declines = wanted == Fate::Declined;
        let repeats = (has_answer && is_answered) || ((has_stage || declines) && is_a_task);
        let adds_nothing = !has_answer && !has_stage && (old == wanted || !declines);
        if repeats || adds_nothing {
            let id = self.asked.id;
            let why = format!("[{id}] is already {old}, not an open question or wish");
            return Err(Error::refused(
                why,
                format!("`rigger resolve {id} --reopen` opens it again"),
            ));
        }
        Ok(if declines || has_stage { wanted } else { old })
    }

    /// The decision opens with the question, so that it reads whole by itself.
    fn record_answer(&self, answer: &str) -> Result<Event> {
        let question = &self.asked.body;
        let room = limits::EVENT.bytes.saturating_sub(answer.len() + 8);
        let quoted = if question.len() > room {
            cut(question, room / 4)
        } else {
            question.as_str().into()
        };
        let decision = Event {
            kind: Kind::Decision,
            target: Some(self.asked.id),
            task: self.asked.task,
            body: format!("{quoted}\n\n{answer}"),
            quotes: vec![Quote::new(self.asked.uid, 0..quoted.len())],
            ..Event::default()
        };
        events::record(self.caller, self.writer, self.place, decision)
    }

    fn add_task(&self, stage: &str) -> Result<Task> {
        let title = head(&self.asked.body);
        let task = tasks::New {
            description: Some(self.asked.body.clone()).filter(|body| *body != title),
            title,
            version: Some(stage.to_owned()),
            origin: Some(self.asked.uid),
            ..tasks::New::default()
        };
        tasks::add(self.caller, self.writer, self.place, task)
    }

    fn reopen(&mut self) -> Result<Resolved> {
        if self.asked.fate.is_none() {
            return Err(Error::refused(
                format!("[{}] is open already", self.asked.id),
                "",
            ));
        }
        let answers = answers::answers_to(self.writer, &self.asked)?;
        let task = answers::task_of(self.writer, &self.asked)?.filter(|task| task.status.is_open());
        self.asked.pinned = false;
        let mut resolved = self.set_fate(None)?;
        resolved.task_left = task.map(|task| task.id);
        for answer in answers {
            resolved.retracted.push(answer.id);
            let body = format!("The {} was opened again.", self.asked.kind);
            events::retract(self.caller, self.writer, self.place, answer, &body)?;
        }
        Ok(resolved)
    }
}
