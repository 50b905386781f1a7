//! Decides how many files are worked on at once, and when to stop starting them.

use std::cell::{Cell, RefCell};

use futures::future::LocalBoxFuture;
use futures::stream::{self, StreamExt};

use super::services::{REQUESTS_AT_ONCE, Services};
use crate::input::Format;
use crate::model::Source;
use crate::naming::Object;
use crate::output::{OutputSchema, row_group_bytes};
use crate::service_error::ServiceError;

const LIGHT_BYTES: u64 = 1 << 20;
/// A reader with a row of the greatest length.
const READER_BYTES: u64 = 32 << 20;
/// The parts of one copy that are on their way to the bucket.
const WRITER_BYTES: u64 = 40 << 20;

/// Why a pass ended before its last step.
pub(super) enum Halt {
    OutOfTime,
    /// No retry cures this, so the next pass tells the uploader instead.
    TableRefused {
        table: String,
        detail: String,
    },
    /// These uploads are locked or too slow, so the next pass leaves them out.
    Unreadable(Vec<ServiceError>),
    Failed(ServiceError),
}

impl From<ServiceError> for Halt {
    fn from(fault: ServiceError) -> Self {
        Self::Failed(fault)
    }
}

pub(super) struct Pace<'a> {
    services: &'a Services,
    pause_at: Option<i64>,
    started_any: Cell<bool>,
}

/// Jobs of one sort run together; the sorts run one after another.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Light,
    Heavy,
    Packed,
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    sort: Sort,
    /// The most that the job's buffers can hold.
    bytes: u64,
}

impl Load {
    /// A request with no body.
    pub(super) const REQUEST: Self = Self { sort: Sort::Light, bytes: 0 };

    pub(super) fn of_reading(object: &Object, format: &Format) -> Self {
        let sort = match object.size {
            // The disk takes one at a time, so it needs no share of the budget.
            _ if !format.is_text() => return Self { sort: Sort::Packed, bytes: 0 },
            ..=LIGHT_BYTES => Sort::Light,
            _ => Sort::Heavy,
        };
        Self { sort, bytes: object.size.saturating_mul(4).min(READER_BYTES) }
    }

    /// The files are read one after another, while `held` bytes stay in memory.
    pub(super) fn of_comparing<'s>(files: impl Iterator<Item = &'s Source>, held: u64) -> Self {
        let readings = files.map(|source| Self::of_reading(&source.file.object, source.format));
        match readings.max_by_key(|load| (load.sort as u8, load.bytes)) {
            Some(load) if load.sort == Sort::Packed => load,
            load => load.map_or(Self::REQUEST, |load| Self { bytes: load.bytes + held, ..load }),
        }
    }

    /// A copy can be far larger than its upload, since each row gains the added columns.
    pub(super) fn of_copying(source: &Source, schema: &OutputSchema) -> Self {
        let (object, rows, added) =
            (&source.file.object, source.scan.rows, schema.added_bytes(source));
        let reading = Self::of_reading(object, source.format);
        let copy = object.size.saturating_add(rows.saturating_mul(added)).saturating_mul(2);
        let row_group = row_group_bytes(source.column_names().len()) as u64;
        let writing = copy.min(WRITER_BYTES + 2 * row_group);
        Self {
            bytes: if reading.sort == Sort::Packed { 0 } else { reading.bytes + writing },
            ..reading
        }
    }
}

impl<'a> Pace<'a> {
    pub(super) fn new(services: &'a Services, pause_at: Option<i64>) -> Self {
        Self { services, pause_at, started_any: Cell::new(false) }
    }

    fn may_start(&self, halt: &RefCell<Option<Halt>>) -> bool {
        let is_late = self.pause_at.is_some_and(|pause_at| self.services.now() >= pause_at);
        if self.started_any.replace(true) && is_late {
            halt.borrow_mut().get_or_insert(Halt::OutOfTime);
        }
        halt.borrow().is_none()
    }

    /// Runs the jobs until one fails or time is up. What was finished by then still goes to `done`.
    pub(super) async fn run<T>(
        &self,
        mut jobs: Vec<(Load, LocalBoxFuture<'_, Result<T, ServiceError>>)>,
        mut done: impl FnMut(T),
    ) -> Result<(), Halt> {
        let halt = RefCell::new(None);
        let mut unreadable = Vec::new();
        for (sort, at_once) in
            [(Sort::Light, REQUESTS_AT_ONCE), (Sort::Heavy, 2), (Sort::Packed, 1)]
        {
            let these: Vec<_> = jobs.extract_if(.., |(load, _)| load.sort == sort).collect();
            let started =
                these.into_iter().take_while(|_| self.may_start(&halt)).map(async |(load, job)| {
                    let _share = self.services.share_of_memory(load.bytes).await;
                    job.await
                });
            let mut results = stream::iter(started).buffer_unordered(at_once);
            while let Some(result) = results.next().await {
                match result {
                    Ok(value) => done(value),
                    Err(
                        of_one_file @ (ServiceError::Locked { .. } | ServiceError::TooSlow { .. }),
                    ) => unreadable.push(of_one_file),
                    // A real fault matters more than a change or the time.
                    Err(ServiceError::Changed { .. }) if halt.borrow().is_some() => {}
                    Err(fault) => _ = halt.replace(Some(fault.into())),
                }
            }
        }
        match halt.into_inner() {
            None | Some(Halt::OutOfTime) if !unreadable.is_empty() => {
                Err(Halt::Unreadable(unreadable))
            }
            halt => halt.map_or(Ok(()), Err),
        }
    }
}
