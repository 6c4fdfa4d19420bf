//! What every request is served from.

use rigger_ops::Settings;

pub(crate) struct App {
    pub settings: Settings,
    pub token: String,
    pub port: u16,
}
