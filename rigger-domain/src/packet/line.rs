//! An event as the packet takes it.

use rigger_core::summary::head;
use rigger_packet as packet;
use rigger_store::{Lane, Reader};

use super::Relevant;
use crate::{Caller, Place, Result, answers, branches, rewriting, ties};

pub fn line(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    Relevant {
        event,
        reason,
        is_reverted,
    }: Relevant,
) -> Result<packet::Event> {
    let question = answers::question_of(reader, &event)?;
    let branch = branches::mark(caller, reader, place, &event)?;
    Ok(packet::Event {
        id: event.id,
        body: event.own_words().to_owned(),
        became: answers::task_of(reader, &event)?.map(|task| task.id),
        kind: event.kind,
        fate: event.fate,
        date: caller.day(event.at),
        from_git: Lane::of(&event) == Lane::Commit,
        beyond_window: false,
        of_task: false,
        pinned: event.pinned,
        everywhere: false,
        relayed: question.is_some() && answers::is_relayed(reader, &event)?,
        answers: question.map(|it| packet::Answered {
            id: it.id,
            head: Some(head(&it.body)),
        }),
        file_gone: ties::any_gone(caller, place, &event),
        // Another branch's file is not the one that is here.
        file_rewritten: branch.is_none() && rewriting::any_rewritten(caller, place, &event),
        branch,
        by: event.writer,
        commit_hash: event.commit_hash,
        reason,
        reverted: is_reverted,
    })
}
