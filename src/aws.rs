//! What the AWS adapters share: timeouts, retries, and the sorting of the SDK's errors.

use std::error::Error;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, SdkConfig};
use aws_sdk_s3::config::http::HttpResponse;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};

use crate::service_error::ServiceError;

pub(crate) const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) fn timeouts(attempt: Duration) -> TimeoutConfig {
    TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(3))
        .operation_attempt_timeout(attempt)
        .build()
}

pub(crate) async fn load() -> SdkConfig {
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .timeout_config(timeouts(ATTEMPT_TIMEOUT))
        // It takes a busy reader for a stalled download; the store times each chunk instead.
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
    if std::env::var_os("AWS_MAX_ATTEMPTS").is_none() {
        // The SDK backs off between attempts. Its default of three is few for a throttled burst.
        loader = loader.retry_config(RetryConfig::standard().with_max_attempts(5));
    }
    loader.load().await
}

/// `action` is the IAM action, so that a denial tells the platform team what to allow.
pub(crate) fn fault<E>(
    action: &'static str,
    resource: &str,
    error: &SdkError<E, HttpResponse>,
) -> ServiceError
where
    E: ProvideErrorMetadata + Error + 'static,
{
    let resource = resource.to_owned();
    let status = error.raw_response().map(|response| response.status().as_u16());
    let code = error.code().unwrap_or_default();
    let detail = match (code, status) {
        ("", Some(status)) => format!("HTTP {status}"),
        _ => format!("{code}: {}", error.message().unwrap_or("no message")),
    };
    match (code, status) {
        ("AccessDenied" | "AccessDeniedException" | "AuthorizationError", _) | ("", Some(403)) => {
            ServiceError::Denied { action, resource, detail }
        }
        ("GlueEncryptionException", _) => ServiceError::Denied {
            action: "the catalog's KMS key (CatalogKmsKeyArn)",
            resource,
            detail,
        },
        ("ValidationException" | "InvalidInputException" | "KeyTooLongError", _) => {
            ServiceError::Refused { action, resource, detail }
        }
        ("", None | Some(..400)) => ServiceError::failed(action, resource, error),
        _ => ServiceError::Failed { action, resource, detail },
    }
}
