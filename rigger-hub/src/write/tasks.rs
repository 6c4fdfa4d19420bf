//! The lines of one stage's tasks, or of the backlog's.

use std::collections::HashMap;

use rigger_core::Uid;

use super::View;
use super::edits::Edits;
use crate::checkboxes::details;
use crate::item::{mark_of, marked, unmarked};
use crate::{Item, digest};

/// A task with more ancestors than this stands at the top again.
const DEEPEST: usize = 32;

/// A task that is to be listed.
struct Node<'a> {
    /// Its line, if it has one in this list.
    line: Option<&'a Item>,
    /// What it should say: its row, or its line if the record has not been given that.
    wanted: &'a Item,
    parent: Option<usize>,
    children: Vec<usize>,
}

pub(super) struct List<'a> {
    view: &'a View<'a>,
    lines: &'a [Item],
    nodes: Vec<Node<'a>>,
    /// The node of each line that stays, by where that starts.
    by_start: HashMap<usize, usize>,
}

/// Puts `description` in the place of the one that `task` has.
pub(crate) fn describe(edits: &mut Edits, task: &Item, description: &str) {
    if !description.is_empty() {
        edits.insert(
            task.at.line.end,
            &details(description, task.at.depth + task.at.marker.len() + 1),
        );
    }
    for line in &task.at.details {
        edits.replace(line.clone(), "");
    }
}

impl<'a> List<'a> {
    /// `lines` are the tasks that it has, and `lacking` the rows that it should gain.
    pub fn new(view: &'a View<'a>, lines: &'a [Item], lacking: &[&'a Item]) -> Self {
        let node = |line, wanted| Node {
            line,
            wanted,
            parent: None,
            children: Vec::new(),
        };
        let staying = lines.iter().filter_map(|line| {
            let row = view.row(line).filter(|row| row.stage == line.stage);
            Some(node(
                Some(line),
                if line.uid.is_some() { row? } else { line },
            ))
        });
        let nodes: Vec<Node> = staying
            .chain(lacking.iter().map(|row| node(None, row)))
            .collect();
        let starts = nodes
            .iter()
            .zip(0..)
            .filter_map(|(node, at)| Some((node.line?.at.line.start, at)));
        let by_start = starts.collect();
        let mut list = Self {
            view,
            lines,
            nodes,
            by_start,
        };
        list.nest();
        list
    }

    fn nest(&mut self) {
        let by_uid: HashMap<Uid, usize> = self
            .nodes
            .iter()
            .zip(0..)
            .filter_map(|(node, at)| Some((node.wanted.uid?, at)))
            .collect();
        for node in &mut self.nodes {
            // Nesting that the record has not been given stays for `import`.
            let is_edited = |line: &&Item| {
                let is_under_new_line = line.at.under.is_some() && line.parent.is_none();
                is_under_new_line
                    || line.parent != self.view.base.of(line).and_then(|base| base.parent)
            };
            node.parent = match node.line.filter(is_edited) {
                Some(line) => line.at.under.and_then(|start| self.by_start.get(&start)),
                None => node.wanted.parent.and_then(|uid| by_uid.get(&uid)),
            }
            .copied();
        }
        for at in 0..self.nodes.len() {
            let mut ancestors = std::iter::successors(Some(at), |at| self.nodes[*at].parent);
            if ancestors.nth(DEEPEST).is_some() {
                self.nodes[at].parent = None;
            }
            if let Some(parent) = self.nodes[at].parent {
                self.nodes[parent].children.push(at);
            }
        }
    }

    /// A description that the record has not been given is never written over.
    fn description(&self, node: &Node<'a>) -> &'a str {
        let line = node.line.or_else(|| self.view.line_of(node.wanted));
        let is_edited = |line: &&Item| {
            digest(&line.body) != self.view.base.of(line).map_or(digest(""), |base| base.body)
        };
        &line.filter(is_edited).unwrap_or(node.wanted).body
    }

    /// The words of its line, in the spelling that they have while they say the same.
    fn words(node: &Node, text: &str) -> String {
        match node.line.filter(|line| line.title == node.wanted.title) {
            Some(line) if node.wanted.uid.is_none() => text[line.at.words.clone()].to_owned(),
            Some(line) => marked(&unmarked(&text[line.at.words.clone()]).0, node.wanted.uid),
            None => marked(&node.wanted.title, node.wanted.uid),
        }
    }

    /// A task and all under it, written anew.
    fn text_of(&self, at: usize, text: &str, indent: usize, marker: &str) -> String {
        let node = &self.nodes[at];
        let tick = if node.wanted.done { 'x' } else { ' ' };
        let mut written = format!(
            "{}{marker} [{tick}] {}\n",
            " ".repeat(indent),
            Self::words(node, text)
        );
        let indent = indent + marker.len() + 1;
        if !self.description(node).is_empty() {
            written += &details(self.description(node), indent);
        }
        for child in &node.children {
            written += &self.text_of(*child, text, indent, "-");
        }
        written
    }

    /// It and all under it, in the order in which they are listed.
    fn with_descendants(&self, at: usize) -> Vec<usize> {
        let below = self.nodes[at]
            .children
            .iter()
            .flat_map(|child| self.with_descendants(*child));
        std::iter::once(at).chain(below).collect()
    }

    /// Whether `tree` is a task's line and those under it, nested as they should be.
    fn is_laid_out(&self, tree: &[Item], nodes: &[usize]) -> bool {
        let is_right = |(line, at): (&Item, &usize)| {
            let parent = line.at.under.and_then(|start| self.by_start.get(&start));
            self.by_start.get(&line.at.line.start) == Some(at)
                && parent.copied() == self.nodes[*at].parent
        };
        tree.len() == nodes.len() && tree.iter().zip(nodes).all(is_right)
    }

    fn patch_line(&self, edits: &mut Edits, line: &Item, node: &Node<'a>) {
        let row = node.wanted;
        if line.done != row.done {
            let end = edits.text.ceil_char_boundary(line.at.checkbox + 1);
            edits.replace(line.at.checkbox..end, if row.done { "x" } else { " " });
        }
        if row.uid.is_some() && (line.title != row.title || line.mark != row.uid.map(mark_of)) {
            edits.replace(line.at.words.clone(), &Self::words(node, edits.text));
        }
        if line.body != self.description(node) {
            describe(edits, line, self.description(node));
        }
    }

    /// Brings its lines up to date, and gives the text of the tasks that have no place among them.
    pub fn patch(&self, edits: &mut Edits) -> String {
        let root_of = |tree: &[Item]| {
            let at = *self.by_start.get(&tree[0].at.line.start)?;
            self.nodes[at].parent.is_none().then_some(at)
        };
        // The backlog may stand under several headings, and is not sorted across them.
        let is_sorted = |at: &usize| {
            self.nodes[*at]
                .wanted
                .uid
                .and(self.nodes[*at].wanted.stage)
                .is_some()
        };
        let trees = || self.lines.chunk_by(|_, next| next.at.under.is_some());
        let mut sorted: Vec<usize> = trees().filter_map(root_of).filter(is_sorted).collect();
        sorted.sort_by_key(|at| self.view.place_in_record(self.nodes[*at].wanted));
        let mut sorted = sorted.into_iter();
        for tree in trees() {
            let top = &tree[0].at;
            let Some(root) = root_of(tree).and_then(|at| {
                if is_sorted(&at) {
                    sorted.next()
                } else {
                    Some(at)
                }
            }) else {
                edits.replace(top.whole.clone(), "");
                continue;
            };
            let nodes = self.with_descendants(root);
            if self.is_laid_out(tree, &nodes) {
                for (line, at) in tree.iter().zip(nodes) {
                    self.patch_line(edits, line, &self.nodes[at]);
                }
            } else {
                edits.replace(
                    top.whole.clone(),
                    &self.text_of(root, edits.text, top.depth, &top.marker),
                );
            }
        }
        let marker = self.lines.first().map(|line| line.at.marker.as_str());
        let marker = marker.filter(|marker| marker.len() == 1).unwrap_or("-");
        let has_no_place = |node: &Node| {
            node.parent.is_none() && node.line.is_none_or(|line| line.at.under.is_some())
        };
        (0..self.nodes.len())
            .filter(|at| has_no_place(&self.nodes[*at]))
            .map(|at| self.text_of(at, edits.text, 0, marker))
            .collect()
    }
}
