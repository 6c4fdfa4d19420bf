//! What a run's assistant is told.

use rigger_core::Task;
use rigger_core::text::joined;
use rigger_ops::{Place, packet};

use crate::validate;

/// The packet that ends the brief.
pub(crate) fn about(task: &Task) -> packet::Request {
    packet::Request {
        task: Some(task.id.into()),
        omits_description: true,
        ..Default::default()
    }
}

/// What the assistant is given. Each attempt is a new conversation, so it holds all that the
/// attempt needs.
pub(crate) fn brief(
    task: &Task,
    place: &Place,
    packet: &packet::Packet,
    directions: &[String],
    feedback: Option<&str>,
) -> String {
    let scope = joined(validate::labelled(task, "scope:"), ", ");
    let parts = [
        Some(format!("# Task {}: {}", task.id, task.title)),
        task.description.clone(),
        Some(
            "Do this task in the working directory, and do not commit: your changes are validated \
             and committed for you. Record what you learn with `rigger note --kind \
             decision|finding|pitfall TEXT`, ask the owner with `rigger note --kind question \
             TEXT`, and read the record with `rigger find WORDS` and `rigger event ID`."
                .to_owned(),
        ),
        (!scope.is_empty()).then(|| format!("Change only files in: {scope}")),
        place
            .project
            .gate
            .as_ref()
            .map(|gate| format!("This must pass: {gate}")),
        (!directions.is_empty()).then(|| {
            format!(
                "## Directions from the owner\n\n{}",
                directions.join("\n\n")
            )
        }),
        feedback.map(|feedback| {
            format!("## Your earlier changes are in place, and were sent back\n\n{feedback}")
        }),
        Some(packet.text().to_owned()),
    ];
    joined(parts.into_iter().flatten(), "\n\n")
}
