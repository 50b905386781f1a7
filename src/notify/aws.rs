//! SNS and SQS. Most invocations need neither, so each client is built on first use.

use std::cell::OnceCell;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_sns::types::MessageAttributeValue;
use aws_sdk_sqs::types::SendMessageBatchRequestEntry;

use super::{Alerts, Queue};
use crate::aws::fault;
use crate::report::Alert;
use crate::service_error::ServiceError;

pub(crate) struct SnsAlerts {
    sdk: SdkConfig,
    client: OnceCell<aws_sdk_sns::Client>,
    topic: String,
}

impl SnsAlerts {
    pub(crate) fn new(sdk: &SdkConfig, topic: &str) -> Self {
        Self { sdk: sdk.clone(), client: OnceCell::new(), topic: topic.to_owned() }
    }
}

#[async_trait(?Send)]
impl Alerts for SnsAlerts {
    async fn publish(&self, alert: &Alert) -> Result<(), ServiceError> {
        const ACTION: &str = "sns:Publish";
        let department = MessageAttributeValue::builder()
            .data_type("String")
            .string_value(&alert.department)
            .build();
        let department =
            department.map_err(|error| ServiceError::failed(ACTION, &self.topic, &error))?;
        let client = self.client.get_or_init(|| aws_sdk_sns::Client::new(&self.sdk));
        let request = client.publish().topic_arn(&self.topic);
        let request = request
            .subject(&alert.subject)
            .message(&alert.text)
            .message_attributes("department", department);
        request.send().await.map(drop).map_err(|error| fault(ACTION, &self.topic, &error))
    }
}

pub(crate) struct SqsQueue {
    sdk: SdkConfig,
    client: OnceCell<aws_sdk_sqs::Client>,
    url: String,
}

impl SqsQueue {
    pub(crate) fn new(sdk: &SdkConfig, url: &str) -> Self {
        Self { sdk: sdk.clone(), client: OnceCell::new(), url: url.to_owned() }
    }
}

#[async_trait(?Send)]
impl Queue for SqsQueue {
    async fn send(&self, bodies: &[String], delay_seconds: u64) -> Result<(), ServiceError> {
        const ACTION: &str = "sqs:SendMessage";
        const BATCH_LIMIT: usize = 10;
        let client = self.client.get_or_init(|| aws_sdk_sqs::Client::new(&self.sdk));
        for batch in bodies.chunks(BATCH_LIMIT) {
            let entries = batch.iter().enumerate().map(|(id, body)| {
                SendMessageBatchRequestEntry::builder()
                    .id(id.to_string())
                    .message_body(body)
                    .set_delay_seconds(i32::try_from(delay_seconds).ok())
                    .build()
            });
            let entries = entries.collect::<Result<_, _>>();
            let entries =
                entries.map_err(|error| ServiceError::failed(ACTION, &self.url, &error))?;
            let reply = client
                .send_message_batch()
                .queue_url(&self.url)
                .set_entries(Some(entries))
                .send()
                .await;
            if let Some(failed) =
                reply.map_err(|error| fault(ACTION, &self.url, &error))?.failed.pop()
            {
                return Err(ServiceError::Failed {
                    action: ACTION,
                    resource: self.url.clone(),
                    detail: failed.code,
                });
            }
        }
        Ok(())
    }
}
