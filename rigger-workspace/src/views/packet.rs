//! The packet, which has its text already.

use rigger_packet::Packet;

use crate::{Screen, View};

impl View for Packet {
    fn text(&self, _: &Screen) -> String {
        match self.dropped {
            Some(_) => format!("{}\n{}", self.text(), self.explanation()),
            None => self.text().to_owned(),
        }
    }
}
