//! How an assistant would be started.

use crate::interactive::Launch;
use crate::{Screen, View};

impl View for Launch {
    fn text(&self, _: &Screen) -> String {
        self.message.clone()
    }
}
