//! Fitting the task that a packet is for into its share.

use rigger_core::text::cut;

use crate::fold::within;
use crate::{Assignment, Task, render};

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
