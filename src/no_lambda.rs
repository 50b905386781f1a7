//! Stands in for the Lambda function in a build without the `aws` feature.

use std::process::ExitCode;

pub(crate) async fn run() -> ExitCode {
    eprintln!(
        "upload-catalog: this build cannot run on Lambda. Build it again without \
         --no-default-features."
    );
    ExitCode::from(2)
}
