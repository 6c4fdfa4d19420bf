//! The packet, whose text is its own crate's.

use rigger_packet::Packet;

use crate::interactive::Launch;
use crate::{Screen, View};

impl View for Packet {
    fn text(&self, _: &Screen) -> String {
        match self.dropped {
            Some(_) => format!("{}\n{}", self.text(), self.explanation()),
            None => self.text().to_owned(),
        }
    }
}

impl View for Launch {
    fn text(&self, _: &Screen) -> String {
        self.message.clone()
    }
}
