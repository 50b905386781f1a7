//! Builds the adapters for AWS, or says that this build has none.

use std::rc::Rc;

use crate::config::Config;
use crate::notify::Queue;
use crate::reconcile::Reconciler;

pub(crate) struct Connection {
    pub config: Config,
    pub reconciler: Reconciler,
    pub queue: Option<Rc<dyn Queue>>,
}

/// Connects to the bucket that the environment names. An error says what to set.
#[cfg(feature = "aws")]
pub(crate) async fn connect() -> Result<Connection, String> {
    use crate::catalog::glue::GlueCatalog;
    use crate::notify::aws::{SnsAlerts, SqsQueue};
    use crate::store::s3::S3Store;

    let config = Config::read(&crate::config::environment)?;
    let sdk = crate::aws::load().await;
    sdk.region()
        .ok_or("AWS_REGION must be set to the bucket's region, or an AWS profile must give one")?;
    let store = S3Store::new(&sdk, &config.bucket, config.bucket_owner.as_deref());
    let alerts = config.alert_topic.as_ref().map(|topic| Rc::new(SnsAlerts::new(&sdk, topic)) as _);
    let policy = crate::reconcile::Policy { first_department: config.departments.first().cloned() };
    Ok(Connection {
        reconciler: Reconciler::new(Rc::new(store), Rc::new(GlueCatalog::new(&sdk)), alerts)
            .with_policy(policy),
        queue: config.queue_url.as_ref().map(|url| Rc::new(SqsQueue::new(&sdk, url)) as _),
        config,
    })
}

#[cfg(not(feature = "aws"))]
pub(crate) async fn connect() -> Result<Connection, String> {
    Err("this build cannot reach AWS. Build it again without --no-default-features, or use sync \
         --dir DIR."
        .to_owned())
}
