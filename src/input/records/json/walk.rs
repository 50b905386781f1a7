//! Goes through a document to its records.

use std::fs::File;

use super::cursor::{Cursor, parse};
use super::record::Entries;
use super::survey::Survey;
use crate::input::ReadOptions;
use crate::input::records::RecordPlace;
use crate::input::records::failure::{CUT_SHORT, MAX_DEPTH, TOO_DEEP, no_such_records};
use crate::input::records::flatten::{Field, Flattener};
use crate::input::records::place::KEYS_KEPT;
use crate::input::spool::UnpackError;
use crate::naming::shorten;

/// `may_be_wrapped` is false for JSON Lines, where a lone object is a record whatever it holds.
pub(in crate::input::records) async fn read(
    file: &File,
    may_be_wrapped: bool,
    options: &ReadOptions,
    rows: &mut Flattener<'_>,
) -> Result<RecordPlace, UnpackError> {
    let survey = if may_be_wrapped { survey(file).await? } else { None };
    let mut place = match (&options.records, &survey) {
        (Some(path), _) => RecordPlace { path: path.clone(), ..RecordPlace::default() },
        (None, Some(survey)) => survey.choose(&options.usual_places)?,
        (None, None) => RecordPlace::default(),
    };
    let mut walk = Walk {
        cursor: Cursor::at_start(file)?,
        rows,
        has_arrived: place.path.is_empty(),
        met_null: false,
    };
    if walk.cursor.peek()?.is_none() {
        return Ok(place);
    }
    while walk.cursor.peek()?.is_some() {
        walk.follow(&place.path, 0).await?;
    }
    let found: Vec<String> = survey.iter().flat_map(Survey::lists).collect();
    if !walk.has_arrived && options.records.is_some() && !(walk.met_null && found.is_empty()) {
        return Err(no_such_records(&place.path.join("."), &found).into());
    }
    if place.path.is_empty() {
        place.is_evident = survey.is_none() && rows.rows() > 0;
        place.neighbours = rows.top_keys().take(KEYS_KEPT).map(|key| shorten(key, 256)).collect();
    }
    Ok(place)
}

/// `None` unless the file is one object.
async fn survey(file: &File) -> Result<Option<Survey>, UnpackError> {
    let (mut cursor, mut survey) = (Cursor::at_start(file)?, Survey::default());
    if cursor.peek()? != Some(b'{') {
        return Ok(None);
    }
    survey.add_object(&mut cursor, &[]).await?;
    Ok(cursor.peek()?.is_none().then_some(survey))
}

struct Walk<'a, 's> {
    cursor: Cursor<'a>,
    rows: &'a mut Flattener<'s>,
    has_arrived: bool,
    /// On the way to the records, as a day with none may have.
    met_null: bool,
}

impl Walk<'_, '_> {
    /// Reads one value, and the records that `path` leads to inside it.
    async fn follow(&mut self, path: &[String], depth: usize) -> Result<(), UnpackError> {
        if depth > MAX_DEPTH {
            return Err(self.cursor.at().over(TOO_DEEP).into());
        }
        self.has_arrived |= path.is_empty();
        match self.cursor.peek()? {
            Some(b'[') => {
                self.cursor.open();
                while self.cursor.has_another(b']')? {
                    match path {
                        [] => self.record().await?,
                        _ => Box::pin(self.follow(path, depth + 1)).await?,
                    }
                }
            }
            Some(b'n') => {
                self.met_null = true;
                self.cursor.skip_value()?;
            }
            _ if path.is_empty() => self.record().await?,
            Some(b'{') => {
                self.cursor.open();
                while let Some(key) = self.cursor.next_key()? {
                    match after_key(path, &key) {
                        Some(rest) => Box::pin(self.follow(rest, depth + 1)).await?,
                        None => Box::pin(self.skip(depth + 1)).await?,
                    }
                }
            }
            _ => self.cursor.skip_value()?,
        }
        Ok(())
    }

    /// What is not wanted may be as long as what is.
    async fn skip(&mut self, depth: usize) -> Result<(), UnpackError> {
        match self.cursor.peek()? {
            Some(b'[') => {
                self.cursor.open();
                while self.cursor.has_another(b']')? {
                    self.cursor.skip_value()?;
                }
            }
            Some(b'{') if depth < MAX_DEPTH => {
                self.cursor.open();
                while self.cursor.next_key()?.is_some() {
                    Box::pin(self.skip(depth + 1)).await?;
                }
            }
            _ => self.cursor.skip_value()?,
        }
        Ok(())
    }

    async fn record(&mut self) -> Result<(), UnpackError> {
        match self.cursor.peek()? {
            Some(b'{') => self.cursor.whole(|text| {
                let (entries, length) = parse::<Entries>(text)?;
                Ok((entries.put(Field::RECORD, self.rows), length))
            })??,
            Some(b'n') => self.cursor.skip_value()?,
            Some(_) => {
                return Err(self
                    .cursor
                    .at()
                    .damaged("a record must be an object, with keys")
                    .into());
            }
            None => return Err(self.cursor.at().damaged(CUT_SHORT).into()),
        }
        self.rows.end_record().await
    }
}

/// The rest of `path`, if it starts with `key`. A key with a full stop in it is several steps of a
/// path from the settings.
fn after_key<'p>(path: &'p [String], key: &str) -> Option<&'p [String]> {
    (1..=path.len())
        .find(|&steps| path[..steps].join(".") == shorten(key, 256))
        .map(|steps| &path[steps..])
}
