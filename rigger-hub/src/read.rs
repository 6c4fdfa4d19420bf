//! Finding the items in a hub's files. Any text can be read; what is not an item is prose.

use std::ops::Range;

use rigger_core::text::{joined, one_line};
use rigger_core::{Number, day};

use crate::item::{Spans, unmarked};
use crate::layout::Words;
use crate::{Item, Part, Sort, checkboxes};
use rigger_formats::changelog::{date_in, is_unfinished};
use rigger_formats::markdown::{Bullet, Line, item_length, lines, prose};

/// Makes a text what the record would hold, so that a file and the record compare equal.
pub type Filter<'a> = &'a dyn Fn(&mut String);

/// The text of one file.
#[derive(Debug, Clone)]
pub struct Sheet {
    pub part: Part,
    pub text: String,
    /// Whether [`write`](crate::write()) may change it.
    pub is_writable: bool,
}

/// The items of `sheets`, in the order of their text.
pub fn read(sheets: &[Sheet], filter: Filter) -> Vec<Item> {
    let mut items: Vec<Item> = sheets
        .iter()
        .flat_map(|sheet| items(sheet.part, &sheet.text))
        .collect();
    for item in &mut items {
        filter(&mut item.title);
        filter(&mut item.body);
    }
    items
}

pub(crate) fn items(part: Part, text: &str) -> Vec<Item> {
    let lines = lines(text);
    match part {
        Part::Plan | Part::Changelog => {
            let mut items = stages(part, text, &lines);
            if part == Part::Plan {
                items.extend(backlog(text, &lines, &items));
            }
            items.extend(
                listed(part, text, &lines)
                    .into_iter()
                    .filter(|item| !is_placeholder(&item.body)),
            );
            items
        }
        Part::Diary => dated(&lines, 2).map(entry).collect(),
        Part::Decisions => dated(&lines, 6).map(decision).collect(),
        Part::Wishes => wishes(&lines),
        Part::Readme => listed(part, text, &lines)
            .into_iter()
            .filter(|item| !is_placeholder(&item.body))
            .collect(),
        Part::Vision | Part::Rituals | Part::Research => Vec::new(),
    }
}

/// How many list items of a plan are neither a task nor under one, and how many of those have a
/// box with some other sign in it.
pub fn other_list_items(text: &str) -> (usize, usize) {
    let lines = lines(text);
    let bullets = checkboxes::read(Part::Plan, text, &lines)
        .1
        .into_iter()
        .filter_map(Line::bullet);
    let has_box = |bullet: &Bullet| {
        let mut signs = text[bullet.rest.clone()].chars();
        signs.next() == Some('[') && signs.nth(1) == Some(']') && signs.next() == Some(' ')
    };
    let bullets: Vec<Bullet> = bullets.collect();
    (
        bullets.len(),
        bullets.iter().filter(|bullet| has_box(bullet)).count(),
    )
}

/// What stands above the first decision.
pub fn preamble(text: &str) -> String {
    let lines = lines(text);
    let length = lines
        .iter()
        .position(|line| is_dated(line, 6))
        .unwrap_or(lines.len());
    prose(without_closing_rule(&lines[..length]))
}

/// A document's first `# ` line.
pub fn title(text: &str) -> Option<String> {
    lines(text)
        .iter()
        .filter_map(Line::heading)
        .find(|(level, _)| *level == 1)
        .map(|(_, title)| one_line(title))
}

fn spans(lines: &[Line], words: Range<usize>, depth: usize) -> Spans {
    let first = &lines[0];
    let whole = first.start..lines.last().map_or(first.next, |last| last.next);
    Spans {
        whole,
        line: first.start..first.next,
        words,
        depth,
        ..Spans::default()
    }
}

fn bulleted(lines: &[Line], bullet: &Bullet) -> Spans {
    let checkbox = bullet.checkbox.unwrap_or_default();
    Spans {
        checkbox,
        marker: bullet.marker.to_owned(),
        ..spans(lines, bullet.rest.clone(), bullet.indent)
    }
}

fn without_closing_rule<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    &lines[..lines
        .iter()
        .rposition(|line| !line.is_blank() && !line.is_rule())
        .map_or(0, |last| last + 1)]
}

/// A version as a hub writes it: `v`, digits and a dot.
fn version(word: &str) -> Option<(&str, Number)> {
    let name = word.trim_matches(|c: char| !c.is_alphanumeric());
    (name.starts_with(['v', 'V']) && name.contains('.'))
        .then(|| Some((name, name.parse().ok()?)))?
}

/// What would end a stage's title or date the stage, and how a title spells it instead.
pub(crate) const ENTITIES: [(&str, &str); 4] = [
    ("—", "&mdash;"),
    ("–", "&ndash;"),
    ("-", "&#45;"),
    (".", "&#46;"),
];

fn stage(part: Part, heading: &str) -> Option<Item> {
    let heading = one_line(heading);
    let unled = ["Release ", "Version "]
        .iter()
        .find_map(|word| heading.strip_prefix(word));
    let heading = unled.unwrap_or(&heading);
    let first = heading.split([' ', '·', '—', '–', ':']).next()?;
    let rest = &heading[first.len()..];
    let is_aim = |before: &str| {
        let words = before
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty());
        words.rev().take(2).any(|word| {
            [
                "target",
                "due",
                "eta",
                "deadline",
                "planned",
                "срок",
                "дедлайн",
            ]
            .contains(&word.to_lowercase().as_str())
        })
    };
    let date = day::first_in(rest).filter(|(_, at)| !is_aim(&rest[..at.start]));
    // A changelog in the usual style, `[1.2.0] - 2024-05-01`, lists the same releases.
    let bare = first
        .trim_start_matches('[')
        .split(']')
        .next()
        .filter(|bare| {
            let is_usual =
                part == Part::Changelog && (date.is_some() || bare.matches('.').count() == 2);
            (is_usual || unled.is_some()) && day::written(bare).is_none()
        });
    let (mut name, mut number) =
        version(first).or_else(|| Some((bare?, Number::of_release(bare?)?)))?;
    let opening = rest.trim_start_matches(|c: char| c.is_whitespace() || "·-—–:".contains(c));
    let mut title = opening.split(['—', '–']).next().unwrap_or_default();
    let is_shipped = |word: &str| {
        Words::ALL
            .iter()
            .map(|it| it.shipped)
            .chain(["released", "закрыт"])
            .any(|it| word.to_lowercase().starts_with(it))
    };
    if let Some((_, date)) = day::first_in(title).filter(|_| date.is_some()) {
        title =
            title[..date.start].trim_end_matches(|c: char| c.is_whitespace() || "·-(,".contains(c));
        title = title
            .strip_suffix(
                title
                    .rsplit(' ')
                    .next()
                    .filter(|word| is_shipped(word))
                    .unwrap_or_default(),
            )
            .unwrap_or(title);
    }
    let mut after_shipped = rest
        .split_whitespace()
        .skip_while(|word| !is_shipped(word))
        .filter(|_| date.is_some());
    if let Some(replacement) = after_shipped.find_map(version) {
        (name, number) = replacement;
    }
    let title = title.trim_end_matches(|c: char| c.is_whitespace() || "·-(,".contains(c));
    // What a changelog has in brackets after a version is often its date, or that it has none yet.
    let aside = title
        .strip_prefix('(')
        .and_then(|it| it.strip_suffix(')'))
        .filter(|_| part == Part::Changelog);
    let spelled = aside
        .filter(|aside| aside.split(' ').count() <= 3)
        .and_then(date_in);
    let title = if spelled.is_some() || aside.is_some_and(is_unfinished) {
        ""
    } else {
        title
    };
    let title = ENTITIES
        .iter()
        .fold(title.to_owned(), |title, (plain, entity)| {
            title.replace(entity, plain)
        });
    Some(Item {
        stage: Some(number),
        name: name.to_owned(),
        title,
        day: date.map(|(day, _)| day).or(spelled),
        ..Item::new(Sort::Stage, part)
    })
}

fn stages(part: Part, text: &str, lines: &[Line]) -> Vec<Item> {
    let mut items = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let Some((level, mut found)) = line
            .heading()
            .and_then(|(level, heading)| Some((level, stage(part, heading)?)))
        else {
            continue;
        };
        let ends = |line: &Line| {
            line.heading().is_some_and(|(depth, heading)| {
                depth <= level || stage(part, heading).is_some() || opens_list(part, heading)
            })
        };
        let length = lines[at + 1..]
            .iter()
            .position(ends)
            .map_or(lines.len() - at, |length| length + 1);
        let block = without_closing_rule(&lines[at..at + length]);
        let (mut tasks, mut notes) = checkboxes::read(part, text, &block[1..]);
        for task in &mut tasks {
            task.stage = found.stage;
        }
        notes.dedup_by(|next, last| next.is_blank() && last.is_blank());
        found.body = prose(notes);
        found.at = spans(block, line.text_start()..line.end(), level);
        // Many changelogs give no dates.
        let is_to_come = tasks.iter().any(|task| !task.done)
            || line.heading().is_some_and(|(_, it)| is_unfinished(it));
        found.done = found.day.is_some() || (part == Part::Changelog && !is_to_come);
        items.push(found);
        items.extend(tasks);
    }
    items
}

/// The tasks that stand in no stage, and not among the questions.
fn backlog(text: &str, lines: &[Line], staged: &[Item]) -> Vec<Item> {
    let stages = staged.iter().filter(|item| item.sort == Sort::Stage);
    let mut taken: Vec<Range<usize>> = stages.map(|stage| stage.at.whole.clone()).collect();
    taken.extend(list_section(Part::Plan, lines).map(|section| spans(section, 0..0, 0).whole));
    taken.sort_by_key(|span| span.start);
    let is_free = |line: &Line| {
        let before = taken.partition_point(|span| span.start <= line.start);
        taken[..before]
            .last()
            .is_none_or(|span| span.end <= line.start)
    };
    let stretches = lines.chunk_by(|a, b| is_free(a) == is_free(b));
    let free = stretches.filter(|stretch| is_free(&stretch[0]));
    free.flat_map(|stretch| checkboxes::read(Part::Plan, text, stretch).0)
        .collect()
}

/// What follows `Answer:` at the start of a line, which may be bold, quoted or a list item.
fn answer_in<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (label, answer) = line
        .text
        .trim_start_matches([' ', '\t', '>', '-', '*', '_'])
        .split_once(':')?;
    let is_bold = line.text[..line.text.len() - answer.len()]
        .matches("**")
        .count()
        == 1;
    let label = label.trim_end_matches(['*', '_']).to_lowercase();
    let is_label = Words::ALL
        .iter()
        .any(|words| words.answer.to_lowercase() == label);
    let answer = answer
        .strip_prefix("**")
        .filter(|_| is_bold)
        .unwrap_or(answer);
    (is_label && !line.is_quoted).then(|| answer.trim())
}

/// Whether an answer only keeps the place for one.
fn is_still_open(answer: &str) -> bool {
    let words = answer
        .trim_matches(|c: char| c.is_ascii_punctuation() || " …—".contains(c))
        .to_lowercase();
    ["", "tbd", "tba", "todo", "pending"].contains(&words.as_str())
}

/// The length of the list item that opens `lines`, with an answer that follows it unindented.
fn length_with_answer(lines: &[Line]) -> usize {
    let length = item_length(lines);
    let next = lines
        .iter()
        .skip(length)
        .position(|line| !line.is_blank())
        .map(|gap| length + gap);
    next.filter(|at| answer_in(&lines[*at]).is_some())
        .map_or(length, |at| at + item_length(&lines[at..]))
}

fn opens_list(part: Part, heading: &str) -> bool {
    let plain = |text: &str| {
        text.to_lowercase()
            .replace('ё', "е")
            .replace("е\u{308}", "е")
    };
    let heading = plain(&one_line(heading));
    Words::ALL.iter().any(|words| match part {
        Part::Plan => heading.starts_with(&plain(words.questions)),
        // "State management" is a README's own business.
        Part::Readme => heading
            .strip_prefix(&plain(words.state))
            .is_some_and(|rest| {
                !words.state.is_ascii() || !rest.trim_start().starts_with(char::is_alphabetic)
            }),
        _ => false,
    })
}

/// The heading and the lines of the plan's questions or the README's state.
pub(crate) fn list_section<'a>(part: Part, lines: &'a [Line<'a>]) -> Option<&'a [Line<'a>]> {
    let start = lines.iter().position(|line| {
        line.heading()
            .is_some_and(|(_, heading)| opens_list(part, heading))
    })?;
    let length = lines[start + 1..]
        .iter()
        .position(|line| line.heading().is_some())
        .map_or(lines.len() - start, |length| length + 1);
    Some(without_closing_rule(&lines[start..start + length]))
}

/// Whether `text` has that section.
pub fn has_list(part: Part, text: &str) -> bool {
    list_section(part, &lines(text)).is_some()
}

/// The items of that section, placeholders too.
pub(crate) fn listed(part: Part, text: &str, lines: &[Line]) -> Vec<Item> {
    let mut items = Vec::new();
    let mut rest = list_section(part, lines).unwrap_or_default();
    while let Some(line) = rest.first() {
        let Some(bullet) = line.bullet() else {
            rest = &rest[1..];
            continue;
        };
        let (first, mark) = unmarked(&text[bullet.rest.clone()]);
        let is_question = part != Part::Readme;
        let (whole, after) = rest.split_at(if is_question {
            length_with_answer(rest)
        } else {
            item_length(rest)
        });
        let answered_at = whole
            .iter()
            .skip(1)
            .position(|line| is_question && answer_in(line).is_some());
        let (own, answer) = whole.split_at(answered_at.map_or(whole.len(), |at| at + 1));
        let answer = answer.split_first().map(|(first, others)| {
            let others = others.iter().map(|line| line.text.trim_start());
            joined(answer_in(first).into_iter().chain(others), "\n")
                .trim()
                .to_owned()
        });
        let body: String = [first.as_str()]
            .into_iter()
            .chain(
                own[1..]
                    .iter()
                    .flat_map(|line| ["\n", line.text.trim_start()]),
            )
            .collect();
        let stamped = body
            .strip_prefix("**")
            .and_then(|bold| bold.split_once("**"))
            .filter(|_| part == Part::Readme);
        let dated = stamped.and_then(|(stamp, words)| {
            Some((
                day::first_in(stamp).filter(|(_, at)| at.start == 0)?.0,
                words,
            ))
        });
        let words = dated.map_or(body.as_str(), |(_, words)| undashed(words));
        let sort = if part == Part::Readme {
            Sort::State
        } else {
            Sort::Question
        };
        items.push(Item {
            day: dated.map(|(day, _)| day),
            mark,
            answer: answer.filter(|answer| !is_still_open(answer)),
            at: bulleted(whole, &bullet),
            ..Item::text(sort, part, words.trim_end().to_owned())
        });
        rest = after;
    }
    items
}

/// What follows a date, without the dash or colon between them.
fn undashed(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || "—–-:".contains(c))
}

pub(crate) fn is_placeholder(text: &str) -> bool {
    let opening = text
        .split(['—', '–'])
        .next()
        .unwrap_or_default()
        .trim()
        .trim_matches(['_', '*'])
        .to_lowercase();
    ["", "-", "(пусто)", "(нет)", "(none)", "(empty)"].contains(&opening.as_str())
}

fn is_dated(line: &Line, deepest: usize) -> bool {
    line.heading()
        .is_some_and(|(level, heading)| level <= deepest && day::first_in(heading).is_some())
}

/// The runs of lines that each start at a dated heading.
fn dated<'a>(lines: &'a [Line<'a>], deepest: usize) -> impl Iterator<Item = &'a [Line<'a>]> {
    let blocks = lines.chunk_by(move |_, next| !is_dated(next, deepest));
    blocks
        .filter(move |block| is_dated(&block[0], deepest))
        .map(without_closing_rule)
}

fn entry(block: &[Line]) -> Item {
    let (level, heading) = block[0].heading().unwrap_or_default();
    let day = day::first_in(heading).map(|(day, _)| day);
    let at = spans(block, block[0].text_start()..block[0].end(), level);
    Item {
        title: one_line(heading),
        body: prose(&block[1..]),
        day,
        at,
        ..Item::new(Sort::Entry, Part::Diary)
    }
}

fn decision(block: &[Line]) -> Item {
    let (_, heading) = block[0].heading().unwrap_or_default();
    let day = day::first_in(heading);
    let after_date = day
        .as_ref()
        .filter(|(_, at)| at.start == 0)
        .map(|(_, at)| undashed(&heading[at.end..]));
    let titles = [
        heading
            .split_once(['·', '—'])
            .map(|(_, title)| title.trim()),
        after_date,
    ];
    let title = titles
        .into_iter()
        .flatten()
        .find(|title| !title.is_empty() && day::written(title).is_none())
        .unwrap_or(heading);
    let body = format!(
        "{title}\n\n{}",
        prose(block[1..].iter().filter(|line| !line.is_rule()))
    );
    Item {
        day: day.map(|(day, _)| day),
        ..Item::text(Sort::Decision, Part::Decisions, body.trim_end().to_owned())
    }
}

/// A bold opening is its title, which stays when the rest is edited.
fn wish_of(body: String) -> Item {
    let opening = body
        .strip_prefix("**")
        .and_then(|bold| bold.split_once("**"))
        .map(|(opening, _)| opening.to_owned());
    let item = Item::text(Sort::Wish, Part::Wishes, body);
    Item {
        title: opening.unwrap_or(item.title),
        ..item
    }
}

fn wishes(lines: &[Line]) -> Vec<Item> {
    let date = |line: &Line| {
        day::first_in(line.text.strip_prefix("**").filter(|_| !line.is_quoted)?)
            .filter(|(_, at)| at.start == 0)
    };
    let is_break = |line: &Line| line.is_rule() || line.heading().is_some();
    let opens = |line: &Line| {
        line.is_rule()
            || date(line).is_some()
            || line.heading().is_some_and(|(level, _)| level >= 2)
    };
    let Some(start) = lines.iter().position(opens) else {
        // A file with none of those is a plain list.
        let bulleted = |(at, line): (usize, &Line)| {
            let words = &line.text[line
                .bullet()
                .filter(|bullet| bullet.indent == 0)?
                .rest
                .start
                - line.text_start()..];
            let body = format!(
                "{words}\n{}",
                prose(&lines[at + 1..at + item_length(&lines[at..])])
            );
            (!is_placeholder(words)).then(|| wish_of(body.trim().to_owned()))
        };
        return lines.iter().enumerate().filter_map(bulleted).collect();
    };
    let wish = |block: &[Line]| {
        let day = date(&block[0])
            .or_else(|| day::first_in(block[0].heading()?.1))
            .map(|(day, _)| day);
        let body = prose(&block[usize::from(is_break(&block[0]))..]);
        let is_noise = is_placeholder(
            body.trim_start_matches(|c: char| c.is_whitespace() || "-*+".contains(c)),
        ) || ["Разобрано", "Пусто"]
            .iter()
            .any(|word| body.trim_start_matches(['*', '_']).starts_with(word));
        (!is_noise).then(|| Item {
            day,
            ..wish_of(body)
        })
    };
    lines[start..]
        .chunk_by(|_, next| !is_break(next) && date(next).is_none())
        .filter_map(wish)
        .collect()
}
