//! Whether a table can read its folder, and if not, what its mirror must hold.

use std::collections::HashSet;
use std::rc::Rc;

use regex::Regex;

use crate::desired::shared::Inputs;
use crate::input::{Delimiter, Totals};
use crate::model::{Lineage, PLACEHOLDER, Partition, Source, copy_name, distinct_headers};
use crate::naming::{file_name, is_hidden};
use crate::output::{CopyFormat, Fingerprinter, OutputSchema, WayOfReading};

pub(crate) enum Location {
    Folder,
    Mirror(Lineage, Vec<MirrorFile>),
}

#[derive(Clone, Debug)]
pub(crate) struct MirrorFile {
    /// Its path inside its generation.
    pub name: String,
    /// The values of its partition, where it has one and they are known.
    pub partition: Vec<String>,
    pub source: CopySource,
    /// A digest of all that its contents depend on, besides the lineage.
    pub fingerprint: String,
}

#[derive(Clone, Debug)]
pub(crate) enum CopySource {
    Rows(Rc<Source>, Rc<CopyFormat>),
    /// Whatever is there now.
    Kept,
    Nothing,
}

impl Location {
    pub(crate) fn lineage(&self) -> Option<&Lineage> {
        if let Self::Mirror(lineage, _) = self { Some(lineage) } else { None }
    }
}

impl MirrorFile {
    pub(in crate::desired) fn kept(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            partition: Vec::new(),
            source: CopySource::Kept,
            fingerprint: String::new(),
        }
    }

    pub(crate) fn placeholder() -> Self {
        Self {
            source: CopySource::Nothing,
            fingerprint: "empty".to_owned(),
            ..Self::kept(PLACEHOLDER)
        }
    }
}

/// Whether Athena, splitting on `delimiter`, gets exactly the table's rows from the folder itself.
pub(super) fn can_read_the_folder(
    schema: &OutputSchema,
    delimiter: Delimiter,
    sources: &[Rc<Source>],
    inputs: Inputs,
) -> bool {
    let Inputs { snapshot, settings, .. } = inputs;
    // With added or masked columns, even an empty table must not show the next upload as it is.
    let may = schema.is_plain() && !settings.needs_a_mirror() && snapshot.folder.has_a_safe_name();
    let are_plain = may
        && sources.iter().all(|source| source.is_plain_text_with(delimiter))
        && distinct_headers(sources).all(|header| header.fits(&schema.columns));
    if !are_plain {
        return false;
    }
    let in_the_table: HashSet<&String> =
        sources.iter().map(|source| &source.file.object.key).collect();
    // Athena skips a hidden file, but is not known to skip what is in a hidden folder.
    let objects = snapshot.objects.iter();
    let mut read = objects.filter(|object| object.size > 0 && !is_hidden(file_name(&object.key)));
    read.all(|object| in_the_table.contains(&object.key))
}

/// `identity` is the table's name, and whatever else must start a new generation.
pub(super) fn mirror(
    identity: &[&str],
    format: &Rc<CopyFormat>,
    sources: &[Rc<Source>],
    inputs: Inputs,
) -> Location {
    let settings = inputs.settings;
    let copies = copies(format, sources);
    // A new way of reading rows, or a new snapshot, gets a prefix of its own, so that no query sees
    // old and new together.
    let latest_by = format.latest_by.as_ref().map(|(place, resolved)| {
        (&format.schema.columns[*place].name, resolved.to.is_text(), resolved.to.of.is_moment())
    });
    let drops_totals = matches!(settings.read.totals, Totals::Drop | Totals::DropAll);
    let reading = (
        WayOfReading::of(&settings.read),
        (drops_totals, &settings.read.total_rows),
        settings.name_pattern.as_ref().map(Regex::as_str),
        latest_by,
    );
    let snapshot = if settings.combine.replaces() { &copies[..] } else { &[] };
    let parts: Vec<&String> = snapshot.iter().map(|copy| &copy.fingerprint).collect();
    let schema = &format.schema;
    Location::Mirror(
        Lineage::new(
            &(identity, schema.identity(), reading, parts),
            &Vec::from_iter(&schema.masks()),
        ),
        copies,
    )
}

pub(in crate::desired) fn copies(
    format: &Rc<CopyFormat>,
    sources: &[Rc<Source>],
) -> Vec<MirrorFile> {
    let mut fingerprinter = Fingerprinter::new(format);
    let copies = sources.iter().map(|source| {
        let added = format.added_columns(source);
        let fingerprint = fingerprinter.fingerprint(source, &added);
        let partition = format.partition_of(&added);
        MirrorFile {
            name: Partition::folder_for(&partition) + &copy_name(&source.file.id),
            partition,
            source: CopySource::Rows(source.clone(), format.clone()),
            fingerprint,
        }
    });
    copies.collect()
}
