//! The section on the task that a packet is for.

use rigger_core::text::{count, cut, one_line};

use crate::fold::within;
use crate::hints::Hinter;
use crate::{Assignment, Packet, Task, render};

/// As much of it as `allowance` characters hold, for its description and for each list.
pub(crate) fn shortened(whole: &Assignment, allowance: usize) -> Assignment {
    let line = |task: &Task| Task {
        title: cut(&task.title, allowance.max(40)).into_owned(),
        ..task.clone()
    };
    let list = |tasks: &[Task]| within(tasks.iter().map(line), allowance / 2, render::task);
    let blockers = list(&whole.blockers);
    let children = list(&whole.children);
    let unlisted = whole.blockers.len() + whole.children.len() - blockers.len() - children.len();
    Assignment {
        task: line(&whole.task),
        description: whole
            .description
            .as_ref()
            .map(|text| cut(text, allowance.max(1)).into_owned()),
        parent: whole.parent.as_ref().map(line),
        blockers,
        children,
        omitted: whole.omitted.saturating_add(unlisted),
    }
}

pub(crate) fn lines(assignment: &Assignment, packet: &Packet, hinter: Hinter) -> Vec<String> {
    let mut lines = vec![render::task(&assignment.task)];
    let description = assignment.description.as_deref().unwrap_or_default();
    lines.extend(
        description
            .lines()
            .map(|line| format!("  > {}", one_line(line)).trim_end().to_owned()),
    );
    let tasks = |tasks: &[Task]| tasks.iter().map(render::task).collect::<Vec<_>>();
    let own = packet.relevant.iter().filter(|line| line.of_task);
    for (label, items) in [
        ("Part of:", tasks(assignment.parent.as_slice())),
        ("Waits for:", tasks(&assignment.blockers)),
        ("Subtasks:", tasks(&assignment.children)),
        ("So far:", own.map(ToString::to_string).collect()),
    ] {
        if !items.is_empty() {
            lines.push(label.to_owned());
            lines.extend(items);
        }
    }
    let whole = hinter.say_of(
        "; {} reads it whole",
        &hinter.hints.task,
        &assignment.task.id.to_string(),
    );
    if assignment.omitted > 0 {
        lines.push(format!(
            "({} not shown{whole})",
            count(assignment.omitted, "more line")
        ));
    } else if description.ends_with('…') {
        lines.push(format!("(Its description is cut{whole})"));
    }
    lines
}
