//! A new marker overwrites the last, so the times that part one snapshot from the next are remembered.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::markers::markers;
use crate::model::FolderSnapshot;
use crate::settings::{Combine, Settings};

const MARKERS_KEPT: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MarkersSeen {
    /// The time and the directory of each of the latest.
    pub(super) latest: BTreeSet<(i64, String)>,
    /// Whether the folder was seen before its first marker, so that none can have been missed.
    pub(super) from_the_start: bool,
}

pub(super) fn comes_in_snapshots(settings: &Settings) -> bool {
    settings.wait_for.is_some() && settings.combine == Combine::Replace { latest_by: None }
}

impl MarkersSeen {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn look(&mut self, snapshot: &FolderSnapshot, settings: &Settings) {
        if comes_in_snapshots(settings) {
            self.latest.extend(
                markers(snapshot, settings).map(|(directory, time)| (time, directory.to_owned())),
            );
            self.from_the_start |= self.latest.is_empty();
            while self.latest.len() > MARKERS_KEPT {
                self.latest.pop_first();
            }
        }
    }
}
