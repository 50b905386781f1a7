//! Decides whether a document that is one object is a record, or wraps a list of them.

use tokio::task::yield_now;

use super::cursor::Cursor;
use crate::input::MAX_COLUMNS;
use crate::input::records::RecordPlace;
use crate::input::records::failure::{MAX_DEPTH, TOO_DEEP, TOO_WIDE, several_lists};
use crate::input::records::place::KEYS_KEPT;
use crate::input::spool::UnpackError;
use crate::naming::shorten;
use crate::problem::Problem;

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// Null, a count of none, or a list with only nulls in it.
    Nothing {
        is_list: bool,
    },
    Object,
    Records,
    Other,
}

/// Each key that is in no list, by its path.
#[derive(Default)]
pub(super) struct Survey(Vec<(Vec<String>, Holds)>);

impl Survey {
    /// `cursor` is at the object that `path` leads to.
    pub(super) async fn add_object(
        &mut self,
        cursor: &mut Cursor<'_>,
        path: &[String],
    ) -> Result<(), UnpackError> {
        cursor.open();
        while let Some(key) = cursor.next_key()? {
            if self.0.len() > MAX_COLUMNS * 2 {
                return Err(cursor.at().over(TOO_WIDE).into());
            }
            if path.len() == MAX_DEPTH {
                return Err(cursor.at().over(TOO_DEEP).into());
            }
            let path = [path, &[shorten(&key, 256)]].concat();
            let holds = match cursor.peek()? {
                Some(b'{') => {
                    Box::pin(self.add_object(cursor, &path)).await.map(|()| Holds::Object)?
                }
                Some(b'[') => list(cursor).await?,
                Some(b'n' | b'0') => {
                    cursor.skip_value().map(|()| Holds::Nothing { is_list: false })?
                }
                _ => cursor.skip_value().map(|()| Holds::Other)?,
            };
            self.0.push((path, holds));
        }
        Ok(())
    }

    fn paths(&self, wanted: Holds) -> impl Iterator<Item = &Vec<String>> {
        self.0.iter().filter(move |(_, holds)| *holds == wanted).map(|(path, _)| path)
    }

    pub(super) fn lists(&self) -> Vec<String> {
        self.paths(Holds::Records).take(KEYS_KEPT).map(|path| path.join(".")).collect()
    }

    fn top_keys(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(path, _)| path.len() == 1).map(|(path, _)| &path[0])
    }

    fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter_map(|(path, _)| path.last())
    }

    /// Whether this document is like those that keep their records at `place`.
    fn suits(&self, place: &RecordPlace) -> bool {
        let known = self.top_keys().filter(|key| place.neighbours.contains(key)).count();
        if place.path.is_empty() {
            let has_a_records_list =
                self.paths(Holds::Records).any(|path| place.neighbours.contains(&path[0]));
            return has_a_records_list || known * 2 > self.top_keys().count();
        }
        let has_no_list = self.paths(Holds::Records).next().is_none();
        match self.0.iter().find(|(path, _)| *path == place.path) {
            Some((_, Holds::Other)) => false,
            Some(_) => has_no_list,
            None => has_no_list && self.keys().all(|key| place.neighbours.contains(key)),
        }
    }

    pub(super) fn choose(&self, usual: &[RecordPlace]) -> Result<RecordPlace, Problem> {
        let lists: Vec<_> = self.paths(Holds::Records).collect();
        let path = match (usual.iter().find(|place| self.suits(place)), &lists[..]) {
            (Some(place), _) => Some(&place.path),
            // With any other value beside it, an empty list may well be a record's own.
            (None, []) if self.paths(Holds::Other).next().is_some() => None,
            (None, []) => self.paths(Holds::Nothing { is_list: true }).next(),
            (None, [only]) => Some(*only),
            (None, _) => return Err(several_lists(&self.lists())),
        };
        Ok(RecordPlace {
            is_evident: path.is_some_and(|path| lists.contains(&path)),
            path: path.cloned().unwrap_or_default(),
            neighbours: self.keys().take(KEYS_KEPT).cloned().collect(),
            ..RecordPlace::default()
        })
    }
}

/// Steps over a list of any length.
async fn list(cursor: &mut Cursor<'_>) -> Result<Holds, UnpackError> {
    let (mut holds, mut count) = (Holds::Nothing { is_list: true }, 0_u64);
    cursor.open();
    while cursor.has_another(b']')? {
        holds = match cursor.peek()? {
            Some(b'{') => Holds::Records,
            Some(byte) if byte != b'n' && holds != Holds::Records => Holds::Other,
            _ => holds,
        };
        cursor.skip_value()?;
        count += 1;
        if count.is_multiple_of(4096) {
            yield_now().await;
        }
    }
    Ok(holds)
}
