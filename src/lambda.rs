//! The Lambda function.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use aws_lambda_events::sqs::SqsBatchResponse;
use lambda_runtime::{Error, LambdaEvent, service_fn};
use serde_json::Value;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::connect::{Connection, connect};
use crate::naming::printable_json;
use crate::worker::{Scope, Worker};

/// Kept back from the deadline for sending unfinished work on.
const RESERVE: Duration = Duration::from_secs(10);

/// Standard output, for one whole line of the log at a time.
struct LogLine;

impl Write for LogLine {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(printable_json(&String::from_utf8_lossy(line)).as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

fn start_logging() {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(|| LogLine)
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_span_list(false);
    let levels = Targets::new()
        .with_target("upload_catalog", LevelFilter::INFO)
        .with_default(LevelFilter::ERROR);
    tracing_subscriber::registry().with(lines).with(levels).init();
}

pub(crate) async fn run() -> ExitCode {
    start_logging();
    match serve().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(outcome = "stopped", reason = error.to_string(), "start");
            ExitCode::from(2)
        }
    }
}

async fn serve() -> Result<(), Error> {
    let Connection { config, reconciler, queue } = connect().await?;
    let scope = Scope { bucket: config.bucket, departments: config.departments };
    let worker = Worker { reconciler, scope, queue };
    lambda_runtime::run(service_fn(|event| invoke(&worker, event))).await
}

async fn invoke(worker: &Worker, event: LambdaEvent<Value>) -> Result<SqsBatchResponse, Error> {
    let LambdaEvent { payload, context } = event;
    let left = context.deadline().duration_since(SystemTime::now()).unwrap_or_default();
    let cutoff = tokio::time::sleep(left - RESERVE.min(left / 4));
    let reply = worker.handle(&payload, (context.deadline / 1000).cast_signed(), cutoff).await;
    if let Some(line) =
        reply.metrics.line(&context.env_config.function_name, worker.reconciler.now())
    {
        println!("{line}");
    }
    if let Some(reason) = reply.failure {
        return Err(reason.into());
    }
    let mut response = SqsBatchResponse::default();
    reply.handed_back.into_iter().for_each(|id| response.add_failure(id));
    Ok(response)
}
