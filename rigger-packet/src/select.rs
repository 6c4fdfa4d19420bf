//! Sharing what the fixed sections leave between the queue and the events.

use std::cell::OnceCell;
use std::collections::HashSet;

use rigger_core::Kind;

use crate::budget::{Budget, Size};
use crate::hints::Hinter;
use crate::{Dropped, EventLine, Packet, QueueLine, Record, head};

const WINDOW: usize = 200;
const COMMIT_PLACES: usize = 50;
/// The most commits that Recent lists.
pub const RECENT_COMMITS: usize = 15;

/// Given how many written events and commits exist, how many of the newest of each a packet looks
/// at.
///
/// Written events take the 200 places first, leaving commits at least 50.
pub fn window(written: usize, commits: usize) -> (usize, usize) {
    let commits = commits.min(WINDOW.saturating_sub(written).max(COMMIT_PLACES));
    (written.min(WINDOW - commits), commits)
}

/// The record's lines in their orders of payment. A line is made and measured only once it is in
/// reach.
pub(crate) struct Candidates<'a> {
    record: &'a Record,
    budget: &'a Budget<'a>,
    /// Indexes into the questions followed by the wishes.
    queue: Vec<usize>,
    /// Indexes into the events, as are the fields below.
    written: Vec<usize>,
    commits: Vec<usize>,
    pitfalls: Vec<usize>,
    relevant: Vec<usize>,
    pub pinned: Vec<usize>,
    queue_lines: Vec<OnceCell<(QueueLine, Size)>>,
    event_lines: Vec<OnceCell<(EventLine, Size)>>,
}

/// Some lines and their size together.
#[derive(Default)]
struct Taken {
    lines: Vec<usize>,
    size: Size,
}

/// The lines that one amount of room pays for.
pub(crate) struct Selection {
    queue: Taken,
    relevant: Taken,
    pitfalls: Taken,
    recent: Taken,
}

impl Selection {
    fn events_size(&self) -> Size {
        self.relevant.size + self.pitfalls.size + self.recent.size
    }

    pub fn size(&self) -> Size {
        self.queue.size + self.events_size()
    }
}

/// The start of `order` that fits: the first line that does not fit ends the list.
fn take(order: impl Iterator<Item = usize>, room: Size, size: impl Fn(usize) -> Size) -> Taken {
    let mut taken = Taken::default();
    for line in order {
        let grown = taken.size + size(line);
        if !grown.fits(room) {
            break;
        }
        taken.lines.push(line);
        taken.size = grown;
    }
    taken
}

/// An answer is paid for with its question's head, which it needs only if the question has no line.
fn say_each_question_once(packet: &mut Packet) {
    let mut lines: Vec<_> = [
        &mut packet.standing,
        &mut packet.relevant,
        &mut packet.events,
    ]
    .into_iter()
    .flatten()
    .collect();
    let printed: HashSet<_> = lines.iter().map(|line| line.id).collect();
    for question in lines.iter_mut().filter_map(|line| line.answers.as_mut()) {
        if printed.contains(&question.id) {
            question.head = None;
        }
    }
}

impl<'a> Candidates<'a> {
    pub fn new(record: &'a Record, budget: &'a Budget<'a>) -> Self {
        let Record {
            questions,
            wishes,
            events,
            ..
        } = record;
        let wishes_from = |neighbour| {
            (0..wishes.len())
                .filter(move |&at| wishes[at].asked_by.is_some() == neighbour)
                .map(|at| at + questions.len())
        };
        let queue: Vec<_> = (0..questions.len())
            .chain(wishes_from(true))
            .chain(wishes_from(false).rev())
            .collect();
        let (mut commits, mut written): (Vec<_>, Vec<_>) = (0..events.len())
            .filter(|&at| !events[at].beyond_window && events[at].id.0 >= 0)
            .partition(|&at| events[at].from_git);
        let places = window(written.len(), commits.len());
        written.truncate(places.0);
        commits.truncate(places.1.min(RECENT_COMMITS));
        let mut seen = HashSet::new();
        let ranked = record.relevant.iter().filter(|id| seen.insert(**id));
        Self {
            record,
            budget,
            written,
            commits,
            pitfalls: (0..events.len())
                .filter(|&at| events[at].kind == Kind::Pitfall)
                .collect(),
            relevant: ranked
                .filter_map(|id| events.iter().position(|event| event.id == *id))
                .collect(),
            pinned: (0..events.len()).filter(|&at| events[at].pinned).collect(),
            queue_lines: vec![OnceCell::new(); queue.len()],
            event_lines: vec![OnceCell::new(); events.len()],
            queue,
        }
    }

    /// The characters that each section from the repository's own files may take. They are paid
    /// before the events, so they get little.
    pub fn repository_allowance(&self) -> usize {
        (self.budget.limit.tokens / 3).min(self.budget.limit.chars / 12)
    }

    /// The characters that a task's description may take, which leave room for its events.
    pub fn task_allowance(&self) -> usize {
        self.repository_allowance().saturating_mul(4)
    }

    pub fn has_relevant(&self) -> bool {
        !self.relevant.is_empty()
    }

    pub fn hinter(&self) -> Hinter<'a> {
        Hinter {
            hints: self.budget.hints,
            project: &self.record.project,
        }
    }

    fn queued(&self, at: usize) -> (&'a crate::Queued, Kind) {
        match at.checked_sub(self.record.questions.len()) {
            None => (&self.record.questions[at], Kind::Question),
            Some(at) => (&self.record.wishes[at], Kind::Wish),
        }
    }

    fn measured<L: ToString>(&self, line: L) -> (L, Size) {
        let size = self.budget.size(&(line.to_string() + "\n"));
        (line, size)
    }

    fn queue_line(&self, at: usize) -> &(QueueLine, Size) {
        self.queue_lines[at].get_or_init(|| self.measured(self.queued(at).0.into()))
    }

    pub fn event_line(&self, at: usize) -> &(EventLine, Size) {
        self.event_lines[at].get_or_init(|| self.measured((&self.record.events[at]).into()))
    }

    /// Takes from `order`, passing over pinned events and those in `shown`.
    fn take_events(&self, order: &[usize], shown: &[&Taken], room: Size) -> Taken {
        let unshown = |at: &usize| {
            !self.record.events[*at].pinned && !shown.iter().any(|t| t.lines.contains(at))
        };
        take(order.iter().copied().filter(unshown), room, |at| {
            self.event_line(at).1
        })
    }

    /// Commits get a quarter of the room, and whatever written events leave.
    fn take_recent(&self, relevant: &Taken, room: Size) -> Taken {
        let reserved = self.take_events(&self.commits, &[relevant], room / 4).size;
        let mut recent = self.take_events(&self.written, &[relevant], room - reserved);
        let commits = self.take_events(&self.commits, &[relevant], room - recent.size);
        recent.lines.extend(commits.lines);
        recent.lines.sort_unstable();
        recent.size = recent.size + commits.size;
        recent
    }

    fn select_events(&self, queue: Taken, room: Size) -> Selection {
        let relevant = self.take_events(&self.relevant, &[], room);
        let room = room - relevant.size;
        let frame = self
            .budget
            .size(&crate::render::standing_frame(self.hinter()));
        let fifth = (self.budget.standing_share() - frame).min(room / 2);
        // Making room for old pitfalls can push newer ones out of Recent, which then need room too.
        let mut reserved = Size::default();
        loop {
            let recent = self.take_recent(&relevant, room - reserved);
            let pitfalls = self.take_events(&self.pitfalls, &[&relevant, &recent], fifth);
            if (recent.size + pitfalls.size).fits(room) {
                return Selection {
                    queue,
                    relevant,
                    pitfalls,
                    recent,
                };
            }
            reserved = reserved.max(pitfalls.size);
        }
    }

    /// The queue may take what the events do not need, and never less than half.
    pub fn select(&self, room: Size) -> Selection {
        let alone = self.select_events(Taken::default(), room);
        if self.queue.is_empty() {
            return alone;
        }
        let is_whole = self.record.unread.events_in_window == 0
            && self.omitted(&alone, self.pinned.len()).is_empty();
        let events_need = if is_whole { alone.events_size() } else { room };
        let share = (room / 2).max(room - events_need);
        let queue = take(self.queue.iter().copied(), share, |at| {
            self.queue_line(at).1
        });
        let left = room - queue.size;
        if events_need.fits(left) {
            Selection { queue, ..alone }
        } else {
            self.select_events(queue, left)
        }
    }

    /// Which events are printed, given how many of the pinned ones are.
    fn printed(&self, selection: &Selection, pinned: usize) -> Vec<bool> {
        let mut printed = vec![false; self.record.events.len()];
        let Selection {
            relevant,
            pitfalls,
            recent,
            ..
        } = selection;
        for &at in [
            &self.pinned[..pinned],
            &relevant.lines,
            &pitfalls.lines,
            &recent.lines,
        ]
        .into_iter()
        .flatten()
        {
            printed[at] = true;
        }
        printed
    }

    /// The events of the window that are not printed, newest first.
    fn omitted(&self, selection: &Selection, pinned: usize) -> Vec<usize> {
        let printed = self.printed(selection, pinned);
        let mut omitted: Vec<_> = self
            .written
            .iter()
            .chain(&self.commits)
            .copied()
            .filter(|&at| !printed[at])
            .collect();
        omitted.sort_unstable();
        omitted
    }

    /// Adds the selected lines and the counts of the others to a packet that has its fixed
    /// sections.
    pub fn fill(&self, packet: &mut Packet, selection: &Selection) {
        let Record {
            questions,
            wishes,
            events,
            unread,
            ..
        } = self.record;
        let mut queue = selection.queue.lines.clone();
        queue.sort_unstable();
        let (asked, wished) = queue.split_at(queue.partition_point(|&at| at < questions.len()));
        packet.questions = asked
            .iter()
            .map(|&at| self.queue_line(at).0.clone())
            .collect();
        packet.wishes = wished
            .iter()
            .map(|&at| self.queue_line(at).0.clone())
            .collect();
        packet.questions_omitted = (questions.len() - asked.len()).saturating_add(unread.questions);
        packet.wishes_omitted = (wishes.len() - wished.len()).saturating_add(unread.wishes);

        let pinned = packet.standing.len();
        let lines = |taken: &Taken| {
            taken
                .lines
                .iter()
                .map(|&at| self.event_line(at).0.clone())
                .collect::<Vec<_>>()
        };
        packet.standing.extend(lines(&selection.pitfalls));
        packet.relevant = lines(&selection.relevant);
        packet.events = lines(&selection.recent);
        say_each_question_once(packet);

        let printed = self.printed(selection, pinned);
        let unprinted = || {
            events
                .iter()
                .zip(&printed)
                .filter(|(event, printed)| !**printed && event.id.0 >= 0)
                .map(|(event, _)| event)
        };
        if let Some(task) = &mut packet.task {
            task.omitted = task
                .omitted
                .saturating_add(unprinted().filter(|event| event.of_task).count());
        }
        let standing = unprinted().filter(|event| event.pinned || event.kind == Kind::Pitfall);
        packet.standing_omitted = standing.count().saturating_add(unread.pitfalls);
        let omitted = self.omitted(selection, pinned).len();
        packet.events_omitted = omitted.saturating_add(unread.events_in_window);
        let of_project = unprinted().filter(|event| !(event.everywhere && event.beyond_window));
        packet.events_beyond_window = (of_project.count() - omitted).saturating_add(unread.events);
    }

    /// Names what `selection` leaves out, in the order that it was refused.
    pub fn dropped(&self, selection: &Selection, pinned: usize) -> Vec<Dropped> {
        let queue = self.queue[selection.queue.lines.len()..].iter().map(|&at| {
            let (line, size) = self.queue_line(at);
            let (queued, kind) = self.queued(at);
            let why = "the queue's share of the budget is spent";
            Dropped {
                id: line.id,
                kind: kind.as_str(),
                date: queued.date,
                head: line.head.clone(),
                tokens: size.tokens,
                why,
            }
        });
        let events = self.omitted(selection, pinned).into_iter().map(|at| {
            let (line, size) = self.event_line(at);
            let head = head(&self.record.events[at].body);
            Dropped {
                id: line.id,
                kind: line.kind,
                date: line.date,
                head,
                tokens: size.tokens,
                why: "over the budget",
            }
        });
        queue.chain(events).collect()
    }
}
