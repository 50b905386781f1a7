//! Why a command could not run.

use std::io;
use std::path::Path;

use crate::service_error::ServiceError;

pub(super) const COULD_NOT_RUN: u8 = 2;

#[derive(Debug, thiserror::Error)]
pub(super) enum CommandError {
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    /// Something in the arguments or the environment, and its cure.
    #[error("{0}")]
    Usage(String),
}

impl CommandError {
    pub(super) fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::Usage(format!("cannot read {}: {error}", path.display()))
    }
}
