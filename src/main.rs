//! One binary: the Lambda function when Lambda starts it, and otherwise a command line.

mod aws;
mod catalog;
mod cli;
mod config;
mod digest;
mod fault;
mod file;
mod lambda;
mod naming;
mod notify;
mod reconcile;
mod report;
mod settings;
mod store;
mod table;
#[cfg(test)]
mod testing;

use std::process::ExitCode;
use std::rc::Rc;

use aws_config::SdkConfig;

use crate::catalog::GlueCatalog;
use crate::config::{BadConfig, Config};
use crate::notify::{Alerts, SnsAlerts};
use crate::reconcile::Reconciler;
use crate::store::S3Store;

// Our own work runs on the main thread; the others move bytes to and from the network meanwhile.
#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    if std::env::var_os("AWS_LAMBDA_RUNTIME_API").is_none() {
        return cli::run().await;
    }
    lambda::start_logging();
    match lambda::run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(outcome = "stopped", reason = error.to_string(), "start");
            ExitCode::from(2)
        }
    }
}

/// The reconciler on S3, Glue and SNS.
fn connect(config: &Config, sdk: &SdkConfig) -> Result<Reconciler, BadConfig> {
    sdk.region().ok_or_else(BadConfig::no_region)?;
    let store = S3Store::new(sdk, &config.bucket, config.bucket_owner.as_deref());
    let alerts = config
        .alert_topic
        .as_ref()
        .map(|topic| Rc::new(SnsAlerts::new(sdk, topic)) as Rc<dyn Alerts>);
    Ok(Reconciler::new(Rc::new(store), Rc::new(GlueCatalog::new(sdk)), alerts))
}
