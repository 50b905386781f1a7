//! A failure of the machinery. A user's mistake is never one of these.

use std::error::Error;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ServiceError {
    /// Something changed after it was observed, so another pass is due.
    #[error("{resource} changed while it was being worked on")]
    Changed { resource: String },
    #[error("{key} is in archive storage and cannot be read")]
    Archived { key: String },
    /// It is one upload's trouble, unless the role can read none.
    #[error("permission denied: allow s3:GetObject on {key} ({detail})")]
    Locked { key: String, detail: String },
    #[error("{key} could not be read in the time that one run has")]
    TooSlow { key: String },
    #[error("{key} no longer reads as its cached verdict says")]
    StaleVerdict { key: String },
    #[error("permission denied: allow {action} on {resource} ({detail})")]
    Denied { action: &'static str, resource: String, detail: String },
    /// Lake Formation answers alike for a database that is missing and one that we may not see.
    #[error(
        "permission denied: Lake Formation hides the database {database}. Create it, or grant \
         DESCRIBE on it"
    )]
    DatabaseHidden { database: String },
    #[error("the function met a bug in this folder; the lines above have the place")]
    Panicked,
    #[error(
        "it has hashed columns and MASK_KEY is not set, so nothing was written. Set it to the \
         stack's secret"
    )]
    NoMaskKey,
    /// The service will never take this request, so a retry cannot help.
    #[error("{action} on {resource} was refused: {detail}")]
    Refused { action: &'static str, resource: String, detail: String },
    #[error("{action} on {resource} failed: {detail}")]
    Failed { action: &'static str, resource: String, detail: String },
}

impl ServiceError {
    pub(crate) fn changed(resource: impl Into<String>) -> Self {
        Self::Changed { resource: resource.into() }
    }

    pub(crate) fn failed(
        action: &'static str,
        resource: impl Into<String>,
        error: &dyn Error,
    ) -> Self {
        let causes = std::iter::successors(Some(error), |&error| error.source());
        let detail = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        Self::Failed { action, resource: resource.into(), detail }
    }

    pub(crate) fn retry_can_help(&self) -> bool {
        !matches!(self, Self::Refused { .. })
    }
}
