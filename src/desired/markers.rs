//! `wait_for`: a file counts once the marker in its directory is at least as new as it.

use std::collections::HashMap;

use crate::model::{FolderSnapshot, Reason};
use crate::naming::{Object, file_name};
use crate::settings::Settings;

pub(super) struct Markers<'a> {
    name: Option<String>,
    /// When each directory's was uploaded.
    times: HashMap<&'a str, i64>,
}

fn directory(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

impl<'a> Markers<'a> {
    pub(super) fn of(snapshot: &'a FolderSnapshot, settings: &Settings) -> Self {
        let name = settings.wait_for.clone();
        let markers = snapshot
            .objects
            .iter()
            .filter(|object| name.as_deref() == Some(file_name(&object.key)));
        let times = markers
            .map(|marker| (directory(snapshot.folder.path(marker)), marker.modified))
            .collect();
        Self { name, times }
    }

    pub(super) fn check(&self, path: &str, object: &Object) -> Result<(), Reason> {
        let is_marked =
            self.times.get(directory(path)).is_some_and(|&time| time >= object.modified);
        self.name
            .iter()
            .filter(|_| !is_marked)
            .try_for_each(|name| Err(Reason::AwaitsMarker(name.clone())))
    }
}
