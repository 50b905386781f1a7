//! One binary: the Lambda function when Lambda starts it, and otherwise a command line.

// Some of the core is there only for the function. The full build still reports what nothing uses.
#![cfg_attr(not(feature = "aws"), allow(dead_code, unused_imports))]

#[cfg(feature = "aws")]
mod aws;
mod catalog;
mod cli;
mod config;
mod connect;
mod desired;
mod digest;
mod input;
#[cfg(feature = "aws")]
mod lambda;
#[cfg(not(feature = "aws"))]
#[path = "no_lambda.rs"]
mod lambda;
mod mask_key;
mod model;
mod naming;
mod notify;
mod output;
mod plan;
mod problem;
mod reconcile;
mod report;
mod service_error;
mod settings;
mod store;
#[cfg(test)]
mod testing;
mod types;
#[cfg(any(feature = "aws", test))]
mod worker;

use std::process::ExitCode;

// A library may panic on a damaged upload. That must reject the one file, and not end its whole batch.
#[cfg(not(panic = "unwind"))]
compile_error!("upload-catalog catches panics, so it must be built with panic = \"unwind\".");

// Our own work runs on the main thread; the others move bytes to and from the network meanwhile.
#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    match std::env::var_os("AWS_LAMBDA_RUNTIME_API") {
        Some(_) => lambda::run().await,
        None => cli::run().await,
    }
}
