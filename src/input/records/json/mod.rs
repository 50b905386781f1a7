//! JSON, as one document or as one object after another.

mod cursor;
mod record;
mod survey;
mod walk;

pub(super) use walk::read;
