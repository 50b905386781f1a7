//! Brings a place in step: observe, inspect, plan and apply, until a pass finds nothing to write.
//! That last look stands in for locks: a slow worker can undo a fast one, but whoever writes last looks again.

mod announce;
mod apply;
mod cache;
mod department;
mod folder;
mod inspect;
mod pace;
mod page;
mod persist;
mod sources;
mod sweep;

use std::rc::Rc;

pub(crate) use sources::Sources;
use tokio::sync::Semaphore;

use crate::catalog::Catalog;
use crate::fault::Fault;
use crate::naming::{Object, Place, TableFolder};
use crate::notify::Alerts;
use crate::settings::Settings;
use crate::store::Store;
use crate::table::{Design, Outcome, Plan, TableWrite};

/// A place that is still changing after this many passes goes to the back of the queue.
const MAX_PASSES: usize = 6;
const REQUESTS_AT_ONCE: usize = 16;

pub(crate) struct Reconciler {
    store: Rc<dyn Store>,
    catalog: Rc<dyn Catalog>,
    alerts: Option<Rc<dyn Alerts>>,
    clock: Box<dyn Fn() -> i64>,
    /// There is room on disk for one unpacked upload.
    disk: Semaphore,
    /// Lets the simulation show that it notices when the last look is missing.
    #[cfg(test)]
    pub looks_again: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    InStep,
    /// Out of time or of passes, with the progress saved.
    Unfinished,
}

/// What happened in one place, whether or not it ended well.
#[derive(Default)]
pub(crate) struct Record {
    /// The last one worked out.
    pub design: Design,
    pub table_writes: Vec<TableWrite>,
    /// The files whose outcome this run was the first to record.
    pub news: Vec<Outcome>,
    /// For a department: each file that is in no table folder, and what to do about it.
    pub loose_files: Vec<(String, String)>,
    pub wrote: bool,
}

impl Record {
    /// A folder with no table counts, because the run that deleted it may have stopped before it told the heirs.
    /// An heir with no table does not, or two such folders would wake each other for ever.
    pub(crate) fn may_have_freed_a_name(&self, as_heir: bool) -> bool {
        let deleted = self.table_writes.iter().any(|write| matches!(write, TableWrite::Delete(_)));
        deleted || (self.design.tables.is_empty() && !as_heir)
    }
}

impl Reconciler {
    pub(crate) fn new(
        store: Rc<dyn Store>,
        catalog: Rc<dyn Catalog>,
        alerts: Option<Rc<dyn Alerts>>,
    ) -> Self {
        Self {
            store,
            catalog,
            alerts,
            clock: Box::new(|| chrono::Utc::now().timestamp()),
            disk: Semaphore::new(1),
            #[cfg(test)]
            looks_again: true,
        }
    }

    #[cfg(test)]
    pub(crate) fn with_clock(self, clock: impl Fn() -> i64 + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    pub(crate) fn now(&self) -> i64 {
        (self.clock)()
    }

    /// After `pause_at`, no more files are started, though each call gets at least one done.
    pub(crate) async fn reconcile(
        &self,
        place: &Place,
        pause_at: Option<i64>,
        record: &mut Record,
    ) -> Result<Progress, Fault> {
        match place {
            Place::Folder(folder) => {
                folder::Run::new(self, folder, pause_at).reconcile(record).await
            }
            Place::Department(department) => self.reconcile_department(department, record).await,
        }
    }

    /// What a pass would do, without doing it. With `only`, as if the folder held just those objects.
    pub(crate) async fn preview(
        &self,
        folder: &TableFolder,
        only: Option<Vec<Object>>,
    ) -> Result<Preview, Fault> {
        folder::Run::new(self, folder, None).preview(only).await
    }
}

pub(crate) struct Preview {
    pub design: Design,
    pub plan: Plan,
    pub settings: Settings,
}
