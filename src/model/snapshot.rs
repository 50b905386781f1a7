//! One look at everything that concerns a folder.

use std::collections::BTreeMap;

use super::{Above, Generation, Partition, Table};
use crate::naming::{Object, TableFolder, is_an_answer, is_litter, is_page};
use crate::settings::{SettingsError, SettingsFile};

#[derive(Clone)]
pub(crate) struct FolderSnapshot {
    /// `s3://<bucket>/`
    pub bucket: String,
    pub folder: TableFolder,
    pub mirror: Vec<Object>,
    /// Every table whose name this folder could want, whoever owns it.
    pub tables: Vec<Table>,
    /// Those of the folder's own tables, by table name.
    pub partitions: BTreeMap<String, Vec<Partition>>,
    pub objects: Vec<Object>,
    pub above: Above,
}

/// Folder markers, our pages and the settings files are not uploads.
pub(crate) fn is_upload(path: &str, object: &Object) -> bool {
    !is_page(path)
        && !is_litter(path, object.size)
        && !is_an_answer(path)
        && SettingsFile::BOTH.iter().all(|file| file.name() != path)
}

impl FolderSnapshot {
    pub(crate) fn location(&self) -> String {
        format!("{}{}", self.bucket, self.folder.prefix())
    }

    /// As if the folder held only `objects`.
    pub(crate) fn with_objects(&self, objects: Vec<Object>) -> Self {
        let Self { bucket, folder, mirror, tables, partitions, above, .. } = self;
        Self {
            bucket: bucket.clone(),
            folder: folder.clone(),
            mirror: mirror.clone(),
            tables: tables.clone(),
            partitions: partitions.clone(),
            above: above.clone(),
            objects,
        }
    }

    pub(crate) fn object(&self, path: &str) -> Option<&Object> {
        self.objects.iter().find(|object| self.folder.path(object) == path)
    }

    /// Whether an earlier run has written the folder a page, of either colour.
    pub(crate) fn has_a_page(&self) -> bool {
        self.objects.iter().any(|object| is_page(self.folder.path(object)))
    }

    pub(crate) fn settings_object(&self, file: SettingsFile) -> Option<&Object> {
        match file {
            SettingsFile::Table | SettingsFile::Columns => self.object(file.name()),
            _ => self
                .above
                .defaults()
                .find(|(settings_file, _)| *settings_file == file)
                .map(|(_, object)| object),
        }
    }

    /// The file that has `mistake` in it.
    pub(crate) fn object_with(&self, mistake: &SettingsError) -> Option<&Object> {
        match mistake.file {
            SettingsFile::Answer => self.object(mistake.file_name()),
            file => self.settings_object(file),
        }
    }

    /// Each answer's name and object, oldest first, with ties in name order.
    pub(crate) fn answers(&self) -> Vec<(&str, &Object)> {
        let all = self.objects.iter().map(|object| (self.folder.path(object), object));
        let mut answers = Vec::from_iter(all.filter(|(path, _)| is_an_answer(path)));
        answers.sort_by_key(|&(path, object)| (object.modified, path));
        answers
    }

    /// Each one's path and object, oldest first, with ties in name order.
    pub(crate) fn uploads(&self) -> Vec<(&str, &Object)> {
        let all = self.objects.iter().map(|object| (self.folder.path(object), object));
        let mut uploads: Vec<_> = all.filter(|(path, object)| is_upload(path, object)).collect();
        uploads.sort_by_key(|&(path, object)| (object.modified, path));
        uploads
    }

    pub(crate) fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    pub(crate) fn owns(&self, table: &Table) -> bool {
        table.owner(&self.folder.table_name()).is_some_and(|owner| owner == self.location())
    }

    pub(crate) fn own_tables_and_views(&self) -> impl Iterator<Item = &Table> + Clone {
        self.tables.iter().filter(|table| self.owns(table))
    }

    /// Those that hold its rows as text.
    pub(crate) fn own_tables(&self) -> impl Iterator<Item = &Table> {
        self.own_tables_and_views().filter(|table| table.is_text_table())
    }

    /// The generation that `table` reads, if it reads this folder's mirror.
    pub(crate) fn generation_of(&self, table: &Table) -> Option<Generation> {
        let key = table.storage.location.strip_prefix(&self.bucket)?;
        Generation::containing(key, &self.folder).map(|(generation, _)| generation)
    }

    /// Each object in a generation, with its name there. Anything else in the mirror is not ours,
    /// and is left alone.
    pub(crate) fn copies(&self) -> impl Iterator<Item = (Generation, &str, &Object)> {
        self.mirror.iter().filter_map(|object| {
            let (generation, name) = Generation::containing(&object.key, &self.folder)?;
            Some((generation, name, object))
        })
    }
}
