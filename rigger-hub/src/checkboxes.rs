//! Checkboxes as tasks: what is indented under one is its description, or its children.

use std::collections::HashMap;

use rigger_core::Uid;
use rigger_core::text::{one_line, uncoloured};
use rigger_formats::markdown::{Line, lines};

use crate::item::{Spans, unmarked};
use crate::{Item, Part, Sort};

/// The tasks among some lines of `text`, and the lines that are none of theirs.
pub(crate) fn read<'a>(
    part: Part,
    text: &str,
    block: &'a [Line<'a>],
) -> (Vec<Item>, Vec<&'a Line<'a>>) {
    let mut tasks = Vec::<(Item, Vec<&Line>)>::new();
    let mut others = Vec::new();
    // The places of the tasks that the next line may belong to, the outermost first.
    let mut open = Vec::<usize>::new();
    let mut blanks = Vec::new();
    let mut heading = "";
    for line in block {
        if line.is_blank() {
            blanks.push(line);
            continue;
        }
        let bullet = line.bullet();
        let depth = bullet
            .as_ref()
            .map_or(line.indent(), |bullet| bullet.indent);
        if let Some((_, words)) = line.heading() {
            heading = words;
            open.clear();
        }
        // An editor may wrap a sentence without indenting it.
        let is_wrapped = blanks.is_empty()
            && bullet.is_none()
            && !line.is_quoted
            && line.text.starts_with(char::is_lowercase);
        while open
            .pop_if(|at| !is_wrapped && tasks[*at].0.at.depth >= depth)
            .is_some()
        {}
        for at in &open {
            tasks[*at].0.at.whole.end = line.next;
        }
        let under = open.last().map(|at| tasks[*at].0.at.line.start);
        let owner = open.last().map_or(&mut others, |at| &mut tasks[*at].1);
        owner.append(&mut blanks);
        let boxed = bullet.and_then(|bullet| {
            Some((
                bullet.checkbox?,
                unmarked(&text[bullet.rest.clone()]),
                bullet,
            ))
        });
        let Some((checkbox, (title, mark), bullet)) =
            boxed.filter(|(_, (title, _), _)| !one_line(title).is_empty())
        else {
            owner.push(line);
            continue;
        };
        let task = Item {
            title: one_line(&title),
            name: one_line(heading),
            done: text[checkbox..].starts_with(['x', 'X']),
            mark,
            at: Spans {
                whole: line.start..line.next,
                line: line.start..line.next,
                words: bullet.rest,
                checkbox,
                depth,
                marker: bullet.marker.to_owned(),
                under,
                details: Vec::new(),
            },
            ..Item::new(Sort::Task, part)
        };
        open.push(tasks.len());
        tasks.push((task, Vec::new()));
    }
    let described = |(mut task, details): (Item, Vec<&Line>)| {
        task.at.details = details.iter().map(|line| line.start..line.next).collect();
        task.body = unindented(&details, |line, text| {
            if line.is_quoted {
                text.to_owned()
            } else {
                unescaped(text)
            }
        });
        task
    };
    (tasks.into_iter().map(described).collect(), others)
}

/// The lines without the indent that they share, and with no blank ones around them.
fn unindented(lines: &[&Line], each: impl Fn(&Line, &str) -> String) -> String {
    let worded = lines.iter().filter(|line| !line.is_blank());
    let shared = worded.map(|line| line.indent()).min().unwrap_or_default();
    let mut text = String::new();
    for line in lines {
        text += &" ".repeat(line.indent().saturating_sub(shared));
        text += &each(line, line.text.trim_start_matches([' ', '\t']));
        text += "\n";
    }
    uncoloured(text.trim_matches('\n')).into_owned()
}

/// A description as a hub gives it back.
pub fn as_shown(description: &str) -> String {
    unindented(&Vec::from_iter(&lines(description)), |_, text| {
        text.to_owned()
    })
}

/// Whether a line, after any backslashes, would be a task or a heading, or would hide what follows.
fn has_meaning(text: &str) -> bool {
    let text = text.trim_start_matches('\\');
    ["#", "```", "~~~", "<!--"]
        .iter()
        .any(|opening| text.starts_with(opening))
        || lines(text)
            .first()
            .and_then(Line::bullet)
            .is_some_and(|bullet| bullet.checkbox.is_some())
}

fn unescaped(text: &str) -> String {
    text.strip_prefix('\\')
        .filter(|rest| has_meaning(rest))
        .unwrap_or(text)
        .to_owned()
}

/// The lines that say `description` under a task. They are escaped only if they would not read back as it.
pub(crate) fn details(description: &str, indent: usize) -> String {
    let written = |indent: usize, must_escape: &dyn Fn(&Line) -> bool| -> String {
        let line = |line: &Line| {
            let text = line.text.trim_start_matches([' ', '\t']);
            let escape = if must_escape(line) && has_meaning(text) {
                "\\"
            } else {
                ""
            };
            let indent = if line.is_blank() {
                0
            } else {
                indent + line.indent()
            };
            format!("{}{escape}{text}\n", " ".repeat(indent))
        };
        lines(description).iter().map(line).collect()
    };
    let outside_fences = |line: &Line| !line.is_quoted;
    let trial = format!("- [ ] a\n{}- [ ] b\n", written(2, &outside_fences));
    let reads_back = matches!(&read(Part::Plan, &trial, &lines(&trial)).0[..], [first, _] if first.body == description);
    if reads_back {
        written(indent, &outside_fences)
    } else {
        written(indent, &|_| true)
    }
}

/// Gives each task the uid of the one that it stands under, as they are met in the order of the file.
#[derive(Default)]
pub struct Nesting(HashMap<(Part, usize), Uid>);

impl Nesting {
    pub fn give_parent(&self, item: &mut Item) {
        if let Some(under) = item.at.under {
            item.parent = self.0.get(&(item.part, under)).copied();
        }
    }

    pub fn note(&mut self, item: &Item) {
        let has_lines_under = item.sort == Sort::Task && item.at.whole != item.at.line;
        if let Some(uid) = item.uid.filter(|_| has_lines_under) {
            self.0.insert((item.part, item.at.line.start), uid);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_description_reads_back(text in r"( {0,5}(- \[ \] a|## v1\.0|```|~~~|<!--|-->|\\#|\\|---|- b|words|)\n){0,8}") {
            let description = as_shown(&text);
            let file = format!("- [ ] first\n{}- [ ] second\n", details(&description, 2));
            let all = lines(&file);
            let (tasks, others) = read(Part::Plan, &file, &all);
            prop_assert!(others.is_empty());
            prop_assert_eq!(tasks.len(), 2);
            prop_assert_eq!(&tasks[0].body, &description);
        }
    }
}
