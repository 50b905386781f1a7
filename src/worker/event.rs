//! Finds the work in an event, however it is wrapped. An event only ever names a place.

use aws_lambda_events::sqs::SqsMessage;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::digest::to_json;
use crate::model::Generation;
use crate::naming::{
    DEFAULT_SETTINGS, Department, Place, TableFolder, file_name, form_decoded, is_generated,
};
use crate::settings::SettingsFile;

/// SQS round SNS round a notification is the deepest real case.
const MAX_WRAPPINGS: usize = 4;

/// How a request came about. The default is a change in the bucket, or a sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Trail {
    /// The messages that the function has already sent itself about this place.
    pub hop: u64,
    /// Asked for by another folder with the same table name, which must not be asked back.
    pub woken_for_name: bool,
    /// An earlier run began this work, and what it did is not known.
    pub resumed: bool,
    /// The daily sweep asked for it.
    pub is_sweep: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Request {
    Reconcile(Place, Trail),
    /// It matters only if a table reads that generation.
    CopyRemoved(TableFolder, Generation),
    Sweep,
    /// Every folder of one department, whose defaults have changed.
    SweepDepartment(Department),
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

/// A message from the function to itself. A queue may hold these across an upgrade.
#[derive(Serialize, Deserialize)]
struct FollowOnMessage {
    upload_catalog: Continuation,
}

#[derive(Serialize, Deserialize)]
struct Continuation {
    prefix: String,
    #[serde(default, deserialize_with = "or_default")]
    hop: u64,
    #[serde(default, deserialize_with = "or_default", rename = "heir")]
    woken_for_name: bool,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    sweep: bool,
}

/// A field of the wrong type is no reason to lose the work that its message names.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    field: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(field)?).unwrap_or_default())
}

pub(crate) fn continuation(place: &Place, trail: Trail) -> String {
    let Trail { hop, woken_for_name, is_sweep: sweep, .. } = trail;
    to_json(&FollowOnMessage {
        upload_catalog: Continuation { prefix: place.to_string(), hop, woken_for_name, sweep },
    })
}

/// Each SQS message's id and requests, or the requests of a direct invocation, which has no id.
pub(crate) fn messages(event: &Value, scope: &Scope) -> Vec<(Option<String>, Vec<Request>)> {
    let messages: Vec<SqsMessage> =
        event["Records"].as_array().into_iter().flatten().map(sqs_message).collect();
    if messages.iter().all(|message| message.message_id.is_none()) {
        return vec![(None, scope.requests(event, 0))];
    }
    messages
        .into_iter()
        .map(|message| (message.message_id.clone(), scope.delivered(&message)))
        .collect()
}

/// Each record is read by itself, so that an odd one does not fail its batch. Of that one, the id
/// and body will do.
fn sqs_message(record: &Value) -> SqsMessage {
    SqsMessage::deserialize(record).unwrap_or_else(|_| {
        let mut message = SqsMessage::default();
        [message.message_id, message.body] =
            ["messageId", "body"].map(|field| record[field].as_str().map(str::to_owned));
        message
    })
}

fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

fn unreadable() -> Vec<Request> {
    skip("", "the message is not an event that this function knows")
}

fn skip(key: &str, reason: &'static str) -> Vec<Request> {
    vec![Request::Skip { key: key.to_owned(), reason }]
}

impl Scope {
    fn delivered(&self, message: &SqsMessage) -> Vec<Request> {
        let is_redelivery =
            message.attributes.get("ApproximateReceiveCount").is_some_and(|count| count != "1");
        let mut requests = self.unwrapped(message.body.as_deref().unwrap_or_default(), 0);
        for request in &mut requests {
            if let Request::Reconcile(_, trail) = request {
                trail.resumed |= is_redelivery;
            }
        }
        requests
    }

    fn unwrapped(&self, json: &str, depth: usize) -> Vec<Request> {
        let inner = if depth < MAX_WRAPPINGS { serde_json::from_str(json).ok() } else { None };
        inner.map_or_else(unreadable, |inner| self.requests(&inner, depth + 1))
    }

    fn requests(&self, value: &Value, depth: usize) -> Vec<Request> {
        if let Some(wrapped) =
            ["/body", "/Sns/Message", "/Message"].iter().find_map(|place| text(value, place))
        {
            return self.unwrapped(wrapped, depth);
        }
        if let Some(records) = value["Records"].as_array() {
            return records.iter().flat_map(|record| self.requests(record, depth)).collect();
        }
        if let Some(key) = text(value, "/s3/object/key") {
            let name = text(value, "/eventName").unwrap_or_default();
            return self.change(
                text(value, "/s3/bucket/name"),
                &form_decoded(key),
                name.contains("ObjectCreated") || name.ends_with("LifecycleExpiration:Delete"),
            );
        }
        if let Some(key) = text(value, "/detail/object/key") {
            // Sources disagree on whether EventBridge encodes keys, and a look at the wrong folder
            // does no harm.
            let is_an_old_version = text(value, "/detail/reason") == Some("Lifecycle Expiration")
                && text(value, "/detail/deletion-type") == Some("Permanently Deleted");
            let is_routine =
                is_an_old_version || text(value, "/detail-type") == Some("Object Created");
            let spellings = [key, &form_decoded(key)]
                .map(|key| self.change(text(value, "/detail/bucket/name"), key, is_routine));
            let mut requests: Vec<Request> = spellings.into_iter().flatten().collect();
            requests.dedup();
            return requests;
        }
        if let Ok(FollowOnMessage { upload_catalog: continuation }) =
            FollowOnMessage::deserialize(value)
        {
            let Continuation { prefix, hop, woken_for_name, sweep } = continuation;
            return self
                .place(&prefix, Trail { hop, woken_for_name, resumed: hop > 0, is_sweep: sweep });
        }
        match (text(value, "/detail-type"), text(value, "/Event")) {
            (Some("Scheduled Event"), _) => vec![Request::Sweep],
            (_, Some("s3:TestEvent")) => skip("", "it is S3's test event"),
            _ => unreadable(),
        }
    }

    /// `is_routine` says that the object was written, or that an old version of it expired.
    fn change(&self, bucket: Option<&str>, key: &str, is_routine: bool) -> Vec<Request> {
        match bucket {
            Some(bucket) if bucket == self.bucket => {}
            _ => return skip(key, "the event is for another bucket"),
        }
        // Our own writes start no work. A removal does, so that a deleted page or copy comes back.
        if is_routine && is_generated(key) {
            return Vec::new();
        }
        if let Some(beneath) = self.beneath_defaults(key) {
            return beneath.cloned().map(Request::SweepDepartment).collect();
        }
        if let Some(Place::Folder(folder)) = Place::of(key, &self.departments)
            && let Some((generation, _)) = Generation::containing(key, &folder)
        {
            return vec![Request::CopyRemoved(folder, generation)];
        }
        self.place(key, Trail::default())
    }

    /// If `key` is a file of defaults, or was meant for one, the departments that it is for.
    fn beneath_defaults(&self, key: &str) -> Option<impl Iterator<Item = &Department>> {
        let name = file_name(key);
        let folder = &key[..key.len() - name.len()];
        let beneath = self
            .departments
            .iter()
            .filter(move |department| folder.is_empty() || department.prefix() == folder);
        let is_defaults = name == DEFAULT_SETTINGS || SettingsFile::is_nearly_defaults(name);
        (is_defaults && beneath.clone().next().is_some()).then_some(beneath)
    }

    fn place(&self, key: &str, trail: Trail) -> Vec<Request> {
        match Place::of(key, &self.departments) {
            Some(place) => vec![Request::Reconcile(place, trail)],
            None => skip(key, "the key is not under a department in DEPARTMENTS"),
        }
    }
}
