//! Finds the work in an event, however it is wrapped. An event only ever names a place.

use serde_json::{Value, json};

use crate::naming::{Department, Place, form_decoded, is_generated};

/// SQS round SNS round a notification is the deepest real case.
const MAX_WRAPPINGS: usize = 4;

/// How a request came about. The default is a change in the bucket, or a sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Trail {
    /// The messages that the function has already sent itself about this place.
    pub hop: u64,
    /// Asked for by another folder with the same table name, which must not be asked back.
    pub heir: bool,
    /// An earlier run began this work, and what it did is not known.
    pub resumed: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Request {
    Reconcile(Place, Trail),
    Sweep,
    /// Logged and acknowledged.
    Skip {
        key: String,
        reason: &'static str,
    },
}

pub(crate) struct Scope {
    pub bucket: String,
    pub departments: Vec<Department>,
}

/// The body of a message from the function to itself. A queue may hold these across an upgrade.
pub(crate) fn continuation(place: &Place, trail: Trail) -> String {
    json!({"upload_catalog": {"prefix": place.to_string(), "hop": trail.hop, "heir": trail.heir}})
        .to_string()
}

/// Each SQS message's id and requests, or the requests of a direct invocation, which has no id.
pub(crate) fn messages(event: &Value, scope: &Scope) -> Vec<(Option<String>, Vec<Request>)> {
    let records = event["Records"].as_array().map_or(&[][..], Vec::as_slice);
    if !records.iter().any(|record| record["messageId"].is_string()) {
        return vec![(None, scope.requests(event, 0))];
    }
    let message = |record: &Value| {
        let redelivered = record["attributes"]["ApproximateReceiveCount"]
            .as_str()
            .is_some_and(|count| count != "1");
        let mut requests = scope.requests(record, 0);
        for request in &mut requests {
            if let Request::Reconcile(_, trail) = request {
                trail.resumed |= redelivered;
            }
        }
        (record["messageId"].as_str().map(str::to_owned), requests)
    };
    records.iter().map(message).collect()
}

fn skip(key: &str, reason: &'static str) -> Vec<Request> {
    vec![Request::Skip { key: key.to_owned(), reason }]
}

impl Scope {
    fn requests(&self, value: &Value, depth: usize) -> Vec<Request> {
        let unreadable = || skip("", "the message is not an event that this function knows");
        let text = |pointer| value.pointer(pointer).and_then(Value::as_str);
        if let Some(wrapped) = text("/body").or(text("/Sns/Message")).or(text("/Message")) {
            let inner = serde_json::from_str(wrapped).ok().filter(|_| depth < MAX_WRAPPINGS);
            return inner.map_or_else(unreadable, |inner| self.requests(&inner, depth + 1));
        }
        if let Some(records) = value["Records"].as_array() {
            return records.iter().flat_map(|record| self.requests(record, depth)).collect();
        }
        if let Some(key) = text("/s3/object/key") {
            let name = text("/eventName").unwrap_or_default();
            return self.change(
                text("/s3/bucket/name"),
                &form_decoded(key),
                name.contains("ObjectCreated"),
            );
        }
        if let Some(key) = text("/detail/object/key") {
            // Sources disagree on whether EventBridge encodes keys, and a look at the wrong folder does no harm.
            let created = text("/detail-type") == Some("Object Created");
            let spellings = [key, &form_decoded(key)]
                .map(|key| self.change(text("/detail/bucket/name"), key, created));
            let mut requests: Vec<Request> = spellings.into_iter().flatten().collect();
            requests.dedup();
            return requests;
        }
        if let Some(prefix) = text("/upload_catalog/prefix") {
            let own = &value["upload_catalog"];
            let hop = own["hop"].as_u64().unwrap_or(0);
            return self.place(prefix, Trail { hop, heir: own["heir"] == true, resumed: hop > 0 });
        }
        match (text("/detail-type"), text("/Event")) {
            (Some("Scheduled Event"), _) => vec![Request::Sweep],
            (_, Some("s3:TestEvent")) => skip("", "it is S3's test event"),
            _ => unreadable(),
        }
    }

    fn change(&self, bucket: Option<&str>, key: &str, created: bool) -> Vec<Request> {
        match bucket {
            Some(bucket) if bucket == self.bucket => {}
            _ => return skip(key, "the event is for another bucket"),
        }
        // Our own writes start no work. Any removal does, so that a deleted page or copy comes back.
        if created && is_generated(key) { Vec::new() } else { self.place(key, Trail::default()) }
    }

    fn place(&self, key: &str, trail: Trail) -> Vec<Request> {
        match Place::of(key, &self.departments) {
            Some(place) => vec![Request::Reconcile(place, trail)],
            None => skip(key, "the key is not under a department in DEPARTMENTS"),
        }
    }
}
