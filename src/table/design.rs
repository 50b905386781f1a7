//! What a folder should be, whatever has been written so far.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::build::Builder;
use super::definition::{ColumnDesign, Counts, Table};
use super::mirror::{Copy, Lineage};
use super::outcome::{Notice, Outcome, Standing, Status};
use super::select::{Source, candidates};
use super::shape::Shape;
use super::{Known, Observed, hold, masks, named_columns, parts};
use crate::settings::{Mistake, Settings};

/// Where a table's rows are read from.
pub(super) enum Home {
    Folder,
    Mirror(Lineage, Vec<Copy>),
}

pub(crate) struct TableDesign {
    /// Complete but for its location, which depends on what the mirror holds.
    pub definition: Table,
    pub views: Vec<Table>,
    pub columns: Vec<ColumnDesign>,
    pub counts: Counts,
    /// The oldest file with the table's header.
    pub header_from: Option<String>,
    /// What the rows come from, oldest first. `None` while the table is held by a mistake in the settings.
    pub rows: Option<(Rc<Shape>, Vec<Rc<Source>>)>,
    pub(super) home: Home,
}

impl TableDesign {
    /// The newest source that has rows to show.
    pub(crate) fn sample(&self) -> Option<(&Shape, &Source)> {
        let (shape, sources) = self.rows.as_ref()?;
        Some((shape, sources.iter().rfind(|source| source.scan.rows > 0)?))
    }

    pub(crate) fn reads_the_folder(&self) -> bool {
        matches!(self.home, Home::Folder)
    }
}

#[derive(Default)]
pub(crate) struct Design {
    pub tables: Vec<TableDesign>,
    /// In name order.
    pub files: Vec<Outcome>,
    pub notices: Vec<Notice>,
    pub standings: BTreeMap<String, Standing>,
}

impl Design {
    pub(crate) fn needs_attention(&self) -> bool {
        !self.files.is_empty()
            && (self.tables.is_empty()
                || self.files.iter().any(Outcome::needs_attention)
                || self.notices.iter().any(Notice::needs_attention))
    }

    /// Whether a file in a table was probably misread.
    pub(crate) fn has_doubts(&self) -> bool {
        self.files.iter().any(|file| file.status.gives_rows() && file.needs_attention())
    }

    pub(crate) fn has_rejections(&self) -> bool {
        self.files.iter().any(|file| file.status == Status::Rejected)
            || self.notices.iter().any(Notice::needs_attention)
    }
}

pub(crate) fn design(
    observed: &Observed,
    settings: Result<&Settings, &[Mistake]>,
    known: &Known,
) -> Design {
    // A table that cannot be updated is better left as it is than emptied.
    let refusal = observed
        .own_tables()
        .filter(|table| !table.is_view())
        .find_map(|table| known.refused.get(&table.name));
    let designed = match refusal {
        Some(detail) => Err(vec![Notice::Refused(detail.clone())]),
        None => settings
            .map_err(<[Mistake]>::to_vec)
            .and_then(|settings| with_settings(observed, settings, known))
            .map_err(|mistakes| mistakes.into_iter().map(Notice::Mistake).collect()),
    };
    let mut design = designed.unwrap_or_else(|causes| hold::design(observed, causes, known));
    design.files.sort_by(|a, b| a.name.cmp(&b.name));
    design
}

fn with_settings(
    observed: &Observed,
    settings: &Settings,
    known: &Known,
) -> Result<Design, Vec<Mistake>> {
    let (groups, strays) =
        parts::share_out(candidates(observed, settings, known), observed, settings, known);
    let files: Vec<Outcome> = strays.into_iter().map(|stray| stray.outcome).collect();
    let (masked, table_names) =
        (masks::in_force(observed, settings), groups.keys().cloned().collect());
    let builder = Builder { observed, settings, known, masked, table_names, strays: &files };
    let mut design = Design::default();
    for (name, group) in groups {
        builder.add_table(&name, group, &mut design).map_err(|mistake| vec![mistake])?;
    }
    design.files.extend(files);
    named_columns::check(&mut design, settings)?;
    design.standings = design.files.iter().map(|file| (file.id.clone(), file.standing())).collect();
    Ok(design)
}
