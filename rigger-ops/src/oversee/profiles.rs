//! What the screens are worked out from.

use rigger_core::oversight::Profile;
use rigger_domain::oversight::links::{self, Parted};
use rigger_domain::oversight::profile;

use crate::{Context, Place, Result};

pub(super) fn profiles(cx: &Context, places: &[Place]) -> Result<Vec<Profile>> {
    cx.read_about(places, |reader| profile::profiles(cx, reader, places))
}

pub(super) fn parted(cx: &Context, places: &[Place]) -> Result<Vec<Parted>> {
    cx.read_about(places, |reader| links::parted(cx, reader))
}
