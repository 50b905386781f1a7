//! Messages that leave the function: alerts for people, and more work for itself.

#[cfg(feature = "aws")]
pub(crate) mod aws;

use async_trait::async_trait;

use crate::report::Alert;
use crate::service_error::ServiceError;

#[async_trait(?Send)]
pub(crate) trait Alerts {
    async fn publish(&self, alert: &Alert) -> Result<(), ServiceError>;
}

#[async_trait(?Send)]
pub(crate) trait Queue {
    async fn send(&self, bodies: &[String], delay_seconds: u64) -> Result<(), ServiceError>;
}
