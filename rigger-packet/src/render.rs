//! The text of a packet. Everything that a user wrote passes through `one_line` or `inert` here.

use crate::{
    Assignment, Document, Hints, LastSession, Packet, Passage, SetAside, Sitting, Task, Unfinished,
};
use rigger_core::text::{count, counts, cut, inert, joined, one_line, titled};
use rigger_core::{Delivery, ProjectKind, TaskStatus};

use crate::fold::Fold;
use crate::hints::Hinter;

/// The packet's text, section by section, each with the name that its cost goes by.
pub(crate) fn sections(packet: &Packet, fold: Fold, hinter: Hinter) -> Vec<(&'static str, String)> {
    let hints = hinter.hints;
    let more = |number: usize, noun: &str, rest: String| {
        (number > 0).then(|| format!("({}{rest})", count(number, &format!("more {noun}"))))
    };
    let lists_them = |command: &str| hinter.say(" - {} lists them", command);
    let left_out = |sentence: &str, command: &str| {
        format!(" left out by the budget{}", hinter.say(sentence, command))
    };
    let tasks = |tasks: &[Task], omitted: usize, command: &str| -> Vec<String> {
        let footer = more(omitted, "task", lists_them(command));
        tasks.iter().map(task).chain(footer).collect()
    };
    let state = state(packet, fold, hinter);
    let mut sections = vec![(
        "state",
        format!("# {}\n\n{state}\n", one_line(&packet.project)),
    )];
    let mut add = |name, heading: &str, lines: Vec<String>| {
        if !lines.is_empty() || name == "current stage" {
            let lines: String = lines.into_iter().map(|line| line + "\n").collect();
            sections.push((name, format!("\n## {heading}\n{lines}")));
        }
    };

    if let Some(it) = &packet.task {
        add("task", "The task", assignment(it, packet, hinter));
    }
    add(
        "unfinished",
        "Unfinished",
        packet.unfinished.iter().map(unfinished).collect(),
    );
    if let Some(stage) = &packet.current {
        let mut lines = tasks(
            &stage.tasks,
            packet.tasks_omitted - packet.backlog_omitted,
            &hints.stage,
        );
        lines.extend(asleep(&stage.asleep));
        lines.extend(set_aside(&stage.set_aside, fold, hinter));
        let label = one_line(&titled(&stage.version, Some(&stage.title)));
        add("current stage", &format!("Current stage: {label}"), lines);
    }
    add(
        "open tasks",
        "Open tasks",
        tasks(&packet.backlog, packet.backlog_omitted, &hints.tasks),
    );
    let footer = more(
        packet.sittings_omitted,
        "sitting",
        lists_them(&hints.sittings),
    );
    add(
        "sittings",
        "Other open sittings",
        packet.sittings.iter().map(sitting).chain(footer).collect(),
    );
    let footer = more(
        packet.questions_omitted,
        "question",
        left_out("; {} lists every one", &hints.questions),
    );
    add(
        "questions",
        "Waiting for the owner",
        listed(&packet.questions, footer),
    );
    let footer = more(
        packet.wishes_omitted,
        "wish",
        left_out("; {} names them", &hints.explain),
    );
    add(
        "wishes",
        "Wishes, not yet sorted",
        listed(&packet.wishes, footer),
    );
    add(
        "standing",
        "Standing",
        listed(&packet.standing, standing_footer(packet, hinter)),
    );
    let nothing = packet
        .nothing_relevant
        .then(|| "Nothing that is known here bears on this work.".to_owned());
    let relevant: Vec<_> = packet
        .relevant
        .iter()
        .filter(|line| !line.of_task || packet.task.is_none())
        .collect();
    add("relevant", "Relevant", listed(&relevant, nothing));
    add(
        "passages",
        "In the repository's documents",
        packet.passages.iter().map(passage).collect(),
    );
    let items: Vec<_> = packet
        .unreleased
        .iter()
        .map(|item| format!("- {}", own_line(item)))
        .collect();
    let footer =
        more(packet.unreleased_omitted, "item", String::new()).filter(|_| !items.is_empty());
    add(
        "unreleased",
        "Unreleased, from the changelog",
        listed(&items, footer),
    );
    add(
        "events",
        "Recent",
        listed(&packet.events, events_footer(packet, hinter)),
    );

    let has_ids = packet.questions.len() + packet.wishes.len() > 0
        || [&packet.standing, &packet.relevant, &packet.events]
            .iter()
            .any(|lines| !lines.is_empty());
    if let Some((_, text)) = sections.last_mut().filter(|_| has_ids) {
        *text += &hinter.say("\n(Any [id] above reads whole with {}.)\n", &hints.event);
    }

    let footer = more(
        packet.documents_omitted,
        "document",
        lists_them(&hints.documents),
    );
    let documents: Vec<_> = packet
        .documents
        .iter()
        .map(|it| document(it, hinter))
        .chain(footer)
        .collect();
    if !documents.is_empty() {
        sections.push((
            "documents",
            format!("\n## Written down\n{}\n", documents.join("\n")),
        ));
    }
    if let Some(next) = &packet.next_step {
        let origin = packet
            .next_step_from
            .as_ref()
            .map(|it| format!("({it}.)\n"));
        let text = format!(
            "\n## Next step\n{}\n{}",
            own_line(next),
            origin.unwrap_or_default()
        );
        sections.push(("next step", text));
    }
    sections
}

fn listed(lines: &[impl ToString], footer: Option<String>) -> Vec<String> {
    lines
        .iter()
        .map(ToString::to_string)
        .chain(footer)
        .collect()
}

/// A user's text where it begins a line or a list item.
fn own_line(text: &str) -> String {
    let line = one_line(text);
    // An opening bracket could pass for an event's id, or for one of the packet's own counts.
    if line.starts_with(['[', '(']) && line[1..].starts_with(|c: char| c.is_ascii_digit()) {
        format!("\\{line}")
    } else {
        inert(&line).into_owned()
    }
}

fn state(packet: &Packet, fold: Fold, hinter: Hinter) -> String {
    let state = &packet.state;
    let mut lines: Vec<String> = Vec::new();
    lines.extend(
        state
            .since_last_session
            .iter()
            .map(|last| last_session(last, !packet.unfinished.is_empty())),
    );
    lines.extend(
        state
            .warning
            .iter()
            .map(|it| format!("Its README warns: {}", one_line(it))),
    );
    lines.extend(state.about.as_deref().map(own_line));
    match state.kind {
        ProjectKind::Service => {
            lines.push("A service project: it has no directory and no repository".into())
        }
        _ if state.path.is_empty() => {}
        _ => lines.push(own_line(&state.path)),
    }
    if state.kind == ProjectKind::Folder {
        lines.push("A folder with no repository: git is never asked".into());
    }
    lines.extend(state.remote.as_deref().map(own_line));
    lines.extend(
        state
            .branch
            .iter()
            .map(|name| format!("On branch {}", one_line(name))),
    );
    lines.extend(state.claims.iter().map(claim));
    if let Some(retired) = &state.retired {
        let why = retired.decision.zip(retired.head.as_deref());
        let why = why
            .map(|(id, head)| format!(" - [{id}] {}", one_line(head)))
            .unwrap_or_default();
        lines.push(format!("Retired since {}{why}", retired.day));
        lines.push(format!(
            "It takes no new entries{}.",
            hinter.say(" until {}", &hinter.hints.unretire)
        ));
    }
    lines.push(
        state
            .last_shipped
            .as_deref()
            .map_or("Nothing shipped yet".into(), |version| {
                let day = state
                    .last_shipped_on
                    .map(|day| format!(" on {day}"))
                    .unwrap_or_default();
                format!("Last shipped: {}{day}", one_line(version))
            }),
    );
    lines.extend(state.tag_hint.as_deref().map(own_line));
    lines.extend(
        state
            .delivery_short
            .map(|delivery| format!("Delivery: {delivery} - {}", shortfall(delivery))),
    );
    lines.push(format!(
        "{} planned, {} open",
        count(state.versions_planned, "version"),
        count(state.tasks_open, "task")
    ));
    if let Some(commits) = state.commits_since_tag.filter(|&commits| commits > 0) {
        let since = if state.last_shipped.is_some() {
            "since the last release"
        } else {
            "so far"
        };
        let last = state
            .days_since_commit
            .map(|days| format!(", the last one {}", ago(days, "today")));
        lines.push(format!(
            "{} {since}{}",
            count(commits, "commit"),
            last.unwrap_or_default()
        ));
    }
    lines.extend(state.commits_read_so_far.map(|commits| {
        format!(
            "History is still being read, newest first: {} so far",
            count(commits, "commit")
        )
    }));
    lines.extend(state.readable.as_deref().map(own_line));
    lines.extend(state.tier.map(|tier| format!("Tier: {tier}")));
    lines.extend(
        state
            .gate
            .as_deref()
            .map(|gate| format!("Gate: {}", one_line(gate))),
    );
    lines.extend(
        state
            .runs
            .as_deref()
            .map(|runs| format!("Runs: {}", one_line(runs))),
    );
    lines.extend(state.settled.iter().map(ToString::to_string));
    lines.extend(
        state
            .idle_stage
            .as_deref()
            .map(|stage| format!("Planned, with no open task: {}", one_line(stage))),
    );
    lines.extend(set_aside(&state.set_aside, fold, hinter));
    lines.join("\n")
}

fn shortfall(delivery: Delivery) -> &'static str {
    match delivery {
        Delivery::TagOnly => "the tag has no release",
        Delivery::NoAssets => "the release has no files",
        Delivery::Released => "nothing says that it reached a registry",
        Delivery::PublishRunning => "publishing has not finished",
        Delivery::PublishFailed => "it did not reach its registry",
        Delivery::Published => "it can be installed",
    }
}

fn ago(days: i64, today: &str) -> String {
    match days {
        ..=0 => today.to_owned(),
        1 => "yesterday".to_owned(),
        _ => format!("{days} days ago"),
    }
}

fn last_session(last: &LastSession, has_unfinished: bool) -> String {
    let parts = [
        (last.events, "event", "recorded"),
        (last.commits, "change", "committed"),
    ];
    let parts = parts
        .iter()
        .filter(|part| part.0 > 0)
        .map(|(number, noun, verb)| format!("{} {verb}", count(*number, noun)));
    let since = Some(joined(parts, ", ")).filter(|since| !since.is_empty());
    let nothing = if has_unfinished {
        "work is unfinished"
    } else {
        "nothing has happened since"
    };
    format!(
        "Last session ended {}: {}",
        ago(last.days_ago, "earlier today"),
        since.as_deref().unwrap_or(nothing)
    )
}

fn assignment(assignment: &Assignment, packet: &Packet, hinter: Hinter) -> Vec<String> {
    let mut lines = vec![task(&assignment.task)];
    let description = assignment.description.as_deref().unwrap_or_default();
    lines.extend(
        description
            .lines()
            .map(|line| format!("  > {}", one_line(line)).trim_end().to_owned()),
    );
    let tasks = |tasks: &[Task]| tasks.iter().map(task).collect::<Vec<_>>();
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

pub(crate) fn task(task: &Task) -> String {
    let mut facts = vec![format!("task {}", task.id)];
    if !task.priority.is_usual() {
        facts.push(task.priority.to_string());
    }
    if task.status != TaskStatus::New {
        facts.push(task.status.to_string());
    }
    if !task.blocked_by.is_empty() {
        facts.push(format!(
            "blocked by {}",
            first_few(&task.blocked_by, " and ")
        ));
    }
    if task.open_children > 0 {
        facts.push(count(task.open_children, "open subtask"));
    }
    facts.extend(
        task.claimed_by
            .map(|sitting| format!("claimed by sitting {sitting}")),
    );
    format!("- {} ({})", own_line(&task.title), facts.join(", "))
}

fn first_few(items: &[impl ToString], separator: &str) -> String {
    const FEW: usize = 6;
    let named = joined(
        items.iter().take(FEW).map(|it| one_line(&it.to_string())),
        separator,
    );
    match items.len().saturating_sub(FEW) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

pub(crate) fn numbered(task: &Task) -> String {
    format!("task {}, {}", task.id, cut(&one_line(&task.title), 120))
}

pub(crate) fn claim(task: &Task) -> String {
    format!("You have claimed {}", numbered(task))
}

pub(crate) fn unfinished(work: &Unfinished) -> String {
    let whose = match (work.is_own, work.is_open) {
        (true, _) => "this one",
        (false, true) => "at work beside you, or killed",
        (false, false) => "ended",
    };
    let mut text = format!("- Sitting {} of {} ({whose})", work.sitting, work.date);
    let tasks: Vec<String> = work.tasks.iter().map(numbered).collect();
    let parts = [
        ("Working on", first_few(&tasks, "; ")),
        ("Uncommitted", first_few(&work.files, ", ")),
        (
            "First asked",
            work.asked.as_deref().map(one_line).unwrap_or_default(),
        ),
        (
            if work.has_edited_since {
                "Said before its last edits"
            } else {
                "Stopped at"
            },
            work.stopped_at.as_deref().map(one_line).unwrap_or_default(),
        ),
    ];
    for (label, words) in parts.iter().filter(|(_, words)| !words.is_empty()) {
        text += &format!("\n  {label}: {words}");
    }
    text
}

fn asleep(tasks: &[Task]) -> Option<String> {
    let days = || tasks.iter().filter_map(|task| task.snoozed_until);
    let first = days().min()?;
    let last = days().max()?;
    let until = if first == last {
        format!("until {first}")
    } else {
        format!("until {first} or later")
    };
    Some(format!("({} asleep {until})", count(tasks.len(), "task")))
}

fn set_aside(versions: &[SetAside], fold: Fold, hinter: Hinter) -> Option<String> {
    let one = |aside: &SetAside| {
        let parts = [(aside.frozen, "frozen"), (aside.asleep, "asleep")];
        let parts = parts
            .iter()
            .filter(|part| part.0 > 0)
            .map(|(number, word)| format!("{number} {word}"));
        format!(
            "{} ({})",
            one_line(&titled(&aside.version, aside.title.as_deref())),
            joined(parts, ", ")
        )
    };
    let named = joined(versions.iter().map(one), "; ");
    let counted = counts(&[(versions.len(), "version")])
        + &hinter.say(" - {} names them", &hinter.hints.versions);
    let is_over = named.chars().count() > fold.sections.max(counted.len());
    (!versions.is_empty())
        .then(|| format!("(set aside: {})", if is_over { counted } else { named }))
}

pub(crate) fn passage(passage: &Passage) -> String {
    format!(
        "- {}:{} · {}",
        own_line(&passage.path),
        passage.line,
        one_line(&passage.text)
    )
}

pub(crate) fn sitting(sitting: &Sitting) -> String {
    let parts = [
        ("on", &sitting.branch),
        ("claimed:", &sitting.task),
        ("next:", &sitting.next_step),
    ];
    let parts = parts
        .iter()
        .filter_map(|(label, text)| Some(format!(" · {label} {}", one_line(text.as_ref()?))));
    format!("- sitting {}{}", sitting.id, joined(parts, ""))
}

pub(crate) fn document(document: &Document, hinter: Hinter) -> String {
    let Document {
        kind,
        slug,
        title,
        updated_on,
        ..
    } = document;
    let hint = hinter.say_of(" — {}", &hinter.hints.document, slug);
    format!("- {kind} · {} · {updated_on}{hint}", one_line(title))
}

fn pitfalls_footer(omitted: usize, hinter: Hinter) -> String {
    let hint = hinter.say("; {} lists them", &hinter.hints.pitfalls);
    format!("({} not shown{hint})", count(omitted, "more pitfall"))
}

/// The most that Standing takes beside its lines.
pub(crate) fn standing_frame(hinter: Hinter) -> String {
    format!("\n## Standing\n{}\n", pitfalls_footer(999_999, hinter))
}

fn standing_footer(packet: &Packet, hinter: Hinter) -> Option<String> {
    match packet.standing_omitted {
        0 => None,
        omitted if packet.pins_folded => {
            let hint = hinter.say("; {} lists the pinned", &hinter.hints.pinned);
            Some(format!("({omitted} more pinned or pitfalls{hint})"))
        }
        // With nothing in the section, the count under Recent is account enough.
        omitted => (!packet.standing.is_empty()).then(|| pitfalls_footer(omitted, hinter)),
    }
}

fn events_footer(packet: &Packet, hinter: Hinter) -> Option<String> {
    let Hints {
        explain, search, ..
    } = hinter.hints;
    let left_out = format!(
        "{} left out by the budget",
        count(packet.events_omitted, "event")
    );
    let verb = if packet.events_beyond_window == 1 {
        "is"
    } else {
        "are"
    };
    let beyond = format!(
        "{} more {verb} beyond the window",
        packet.events_beyond_window
    );
    match (packet.events_omitted, packet.events_beyond_window) {
        (0, 0) => None,
        (_, 0) => Some(format!(
            "({left_out}{})",
            hinter.say("; {} names them", explain)
        )),
        (0, _) => Some(format!(
            "({beyond}{})",
            hinter.say("; {} searches them", search)
        )),
        _ => Some(format!(
            "({left_out}{} and {beyond})",
            hinter.say(" - {} names them -", explain)
        )),
    }
}
