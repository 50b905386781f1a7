//! Decides how many files are worked on at once, and when to stop starting them.

use std::cell::{Cell, RefCell};

use futures::future::LocalBoxFuture;
use futures::stream::{self, StreamExt};

use super::services::{REQUESTS_AT_ONCE, Services};
use crate::input::Format;
use crate::naming::Object;
use crate::service_error::ServiceError;

const LIGHT_BYTES: u64 = 1 << 20;

/// Why a pass ended before its last step.
pub(super) enum Halt {
    OutOfTime,
    /// No retry cures this, so the next pass tells the uploader instead.
    TableRefused {
        table: String,
        detail: String,
    },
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
pub(super) enum Load {
    Light,
    Heavy,
    Packed,
}

impl Load {
    pub(super) fn of_reading(object: &Object, format: &Format) -> Self {
        match object.size {
            _ if !format.is_text() => Self::Packed,
            ..=LIGHT_BYTES => Self::Light,
            _ => Self::Heavy,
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
        for (load, at_once) in
            [(Load::Light, REQUESTS_AT_ONCE), (Load::Heavy, 2), (Load::Packed, 1)]
        {
            let these: Vec<_> =
                jobs.extract_if(.., |(own, _)| *own == load).map(|(_, job)| job).collect();
            let mut results = stream::iter(these.into_iter().take_while(|_| self.may_start(&halt)))
                .buffer_unordered(at_once);
            while let Some(result) = results.next().await {
                match result {
                    Ok(value) => done(value),
                    // A real fault matters more than a change or the time.
                    Err(ServiceError::Changed { .. }) if halt.borrow().is_some() => {}
                    Err(fault) => _ = halt.replace(Some(fault.into())),
                }
            }
        }
        halt.into_inner().map_or(Ok(()), Err)
    }
}
