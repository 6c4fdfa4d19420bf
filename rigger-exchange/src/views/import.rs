//! Imports from other tools.

use rigger_core::text::{count, counts, shell_word};
use rigger_workspace::{ListView, Screen, View, lines_or, warnings};

use crate::import::{Adopted, Adoption, Import, Survey, TakenOver};

impl View for Import {
    fn text(&self, _: &Screen) -> String {
        self.lines().join("\n")
    }
}

impl Import {
    fn lines(&self) -> Vec<String> {
        let taken = &self.taken;
        let verb = self.mode.tense("Added", "Would add");
        let added = count(taken.added, self.noun);
        let mut lines = vec![format!(
            "{verb} {added} to {}; {} updated, {} already there.",
            self.project, taken.updated, taken.unchanged
        )];
        lines.extend(
            taken
                .passed_over
                .iter()
                .map(|it| format!("passed over {}: {}", it.item, it.why)),
        );
        lines.extend(warnings(&taken.warnings));
        lines.extend(self.beside.iter().flat_map(Self::lines));
        lines
    }
}

impl View for Survey {
    fn text(&self, screen: &Screen) -> String {
        let mut lines = Vec::new();
        for source in &self.sources {
            lines.push(format!("--{} {}", source.option, shell_word(&source.path)));
            let said = source
                .holds
                .as_ref()
                .map(|import| import.text(screen))
                .or(source.error.clone());
            lines.extend(
                said.unwrap_or_default()
                    .lines()
                    .map(|line| format!("  {line}")),
            );
        }
        if !self.taken {
            lines.push("Nothing was stored. `rigger import --all` takes all of that, and each option above takes its own.".to_owned());
        }
        lines.join("\n")
    }
}

impl View for TakenOver {
    fn text(&self, _: &Screen) -> String {
        let added = counts(&Vec::from_iter(
            self.added.iter().map(|(noun, number)| (*number, *noun)),
        ));
        let what = if added.is_empty() {
            "nothing new"
        } else {
            &added
        };
        let mut lines = vec![format!(
            "{} {what} from {}",
            self.mode.tense("Took", "Would take"),
            self.from
        )];
        lines.extend(warnings(&self.warnings));
        lines.join("\n")
    }
}

fn adopted(it: &Adopted) -> [String; 4] {
    let is_only_planned = it.mode.is_dry() && it.status == Adoption::Recorded;
    let status = if is_only_planned {
        "would record"
    } else {
        it.status.as_str()
    };
    let said = match &it.why {
        Some(why) => why.clone(),
        None if it.hub.is_none() => String::new(),
        None if is_only_planned => "with a hub".to_owned(),
        None => format!("hub: {}", it.imported.summary()),
    };
    [it.name.clone(), status.to_owned(), it.path.clone(), said]
}

impl ListView for Adopted {
    fn text(all: &[Self], screen: &Screen) -> String {
        lines_or(
            screen.table(all.iter().map(adopted)),
            "There is no git repository under it.",
        )
    }
}
