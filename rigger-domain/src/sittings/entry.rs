//! The diary entry that a sitting leaves.

use rigger_core::text::{inert, joined, one_line, tidy, titled};
use rigger_core::{Date, Language};

use super::summary::Summary;

#[derive(Debug, Clone)]
pub struct Entry {
    /// Without its `##`.
    pub heading: String,
    pub body: String,
}

fn heading(day: Date, title: Option<&str>) -> String {
    titled(&day.to_string(), title.map(one_line).as_deref())
}

impl Entry {
    /// The sitting's own sentences, arranged. Empty parts are left out.
    pub fn compose(summary: &Summary, language: Language, day: Date, title: Option<&str>) -> Self {
        let labels = match language {
            Language::English => [
                "Shipped",
                "Done",
                "Decisions",
                "Findings",
                "Pitfalls",
                "Waiting for the owner",
                "Next step",
            ],
            Language::Russian => [
                "Выпущено",
                "Сделано",
                "Решения",
                "Находки",
                "Грабли",
                "Ждёт владельца",
                "Следующий шаг",
            ],
        };
        let inline = |text: String| {
            if text.is_empty() {
                text
            } else {
                format!(" {}", one_line(&text))
            }
        };
        let list = |items: &[String]| {
            let bullets = joined(
                items
                    .iter()
                    .map(|item| format!("\n- {}", inert(&one_line(item)))),
                "",
            );
            if items.is_empty() {
                bullets
            } else {
                format!("\n{bullets}")
            }
        };
        let parts = [
            inline(summary.shipped.join(", ")),
            list(&summary.done()),
            list(&summary.decisions),
            list(&summary.findings),
            list(&summary.pitfalls),
            list(&summary.questions),
            inline(summary.next_step.clone().unwrap_or_default()),
        ];
        let parts = labels
            .iter()
            .zip(parts)
            .filter(|(_, part)| !part.is_empty());
        Self {
            heading: heading(day, title),
            body: joined(
                parts.map(|(label, part)| format!("**{label}.**{part}")),
                "\n\n",
            ),
        }
    }

    /// An entry as somebody wrote it. Its own `##` line is its heading, whatever `title` says.
    pub fn written(text: &str, day: Date, title: Option<&str>) -> Self {
        let text = tidy(text);
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        match first.strip_prefix("## ") {
            Some(own) => Self {
                heading: one_line(own),
                body: tidy(rest),
            },
            None => Self {
                heading: heading(day, title),
                body: text,
            },
        }
    }

    pub fn markdown(&self) -> String {
        format!(
            "{}\n",
            format!("## {}\n\n{}", self.heading, self.body).trim_end()
        )
    }
}
