//! Finding a task, and the project that holds it.

use rigger_core::Task;
use rigger_domain::tasks;
use rigger_store::Reader;

use crate::{Context, Place, Result, TaskRef};

/// An id needs no project.
pub fn find(cx: &Context, project: Option<&str>, name: &TaskRef) -> Result<(Place, Task)> {
    let by_id = |reader: &Reader| {
        Ok(name
            .id()
            .map(|id| reader.get::<Task>(id))
            .transpose()?
            .flatten())
    };
    if let Some(task) = cx.read(by_id)? {
        return Ok((
            cx.place_of(task.project, project, &format!("task {}", task.id))?,
            task,
        ));
    }
    let place = cx.place(project)?;
    let task = cx.read(|reader| Ok(tasks::named(reader, &place, name)?))?;
    Ok((place, task))
}
