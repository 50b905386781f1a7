//! What people read: the status page, alerts and metrics. All of it is pure.

mod alert;
mod downloads;
mod metrics;
mod page;
mod problems;

pub(crate) use alert::{Alert, LastAlerted};
pub(crate) use metrics::Metrics;
pub(crate) use page::{Page, SAMPLE_ROWS, SAMPLED_TABLES};
