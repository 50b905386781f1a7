//! Goes through a document to its records.

use std::fs::File;

use serde_json::value::RawValue;

use super::arrays::Headings;
use super::cursor::{Cursor, parse};
use super::inner_table::InnerTable;
use super::record::{Entries, put_value};
use super::survey::Survey;
use super::{own_amount, shapes};
use crate::digest::to_json;
use crate::input::formats::records::failure::{
    BESIDE_BYTES, CUT_SHORT, MAX_DEPTH, TOO_DEEP, no_such_records,
};
use crate::input::formats::records::flatten::{Field, Flattener};
use crate::input::formats::spool::UnpackError;
use crate::input::plan::{Neighbours, ReadPlan, RecordPlace};
use crate::naming::shorten;
use crate::problem::Problem;

/// `may_be_wrapped` is false for JSON Lines, where a lone object is a record whatever it holds.
pub(in crate::input::formats::records) async fn read(
    file: &File,
    may_be_wrapped: bool,
    plan: &ReadPlan,
    rows: &mut Flattener<'_>,
) -> Result<(RecordPlace, Option<Problem>), UnpackError> {
    let survey =
        if may_be_wrapped { survey(file, plan.rows.records.as_deref()).await? } else { None };
    let mut place = match (&plan.rows.records, &survey) {
        (Some(path), _) => RecordPlace { path: path.clone(), ..RecordPlace::default() },
        (None, Some(survey)) => survey.choose(&plan.usual_places)?,
        (None, None) => RecordPlace::default(),
    };
    let mut walk = Walk {
        cursor: Cursor::at_start(file)?,
        rows,
        is_keyed: plan.rows.records.is_some()
            && survey.as_ref().is_some_and(|survey| shapes::is_keyed(survey, &place.path)),
        has_arrived: place.path.is_empty(),
        met_null: false,
        survey: survey.as_ref(),
        beside: Vec::new(),
        inner_table: None,
    };
    if walk.cursor.peek()?.is_none() {
        return Ok((place, None));
    }
    while walk.cursor.peek()?.is_some() {
        walk.follow(shapes::without_star(&place.path), &[], 0).await?;
    }
    let found: Vec<String> = survey.iter().flat_map(Survey::lists).map(|(name, _)| name).collect();
    if !walk.has_arrived && plan.rows.records.is_some() && !(walk.met_null && found.is_empty()) {
        return Err(no_such_records(&place.path.join("."), &found).into());
    }
    let doubt = if plan.rows.records.is_none() && may_be_wrapped {
        // A wrapped list is known to be one, so its lone record may well have objects of its own.
        let table = walk.inner_table.filter(|table| table.is_of_arrays || survey.is_none());
        let table =
            if rows.rows() == 1 { table.map(|table| table.doubt(&place.path)) } else { None };
        table
            .or_else(|| survey.as_ref()?.doubt(&place.path))
            .or_else(|| own_amount::doubt(survey.as_ref()?, &place.path))
    } else {
        None
    };
    if place.path.is_empty() {
        place.is_evident = survey.is_none() && rows.rows() > 0;
        place.neighbours = Neighbours::new(rows.top_keys().map(|key| shorten(key, 256)));
    }
    Ok((place, doubt))
}

/// `None` unless the file is one object. `given` is the path that the settings give for its records.
async fn survey(file: &File, given: Option<&[String]>) -> Result<Option<Survey>, UnpackError> {
    let (mut cursor, mut survey) = (Cursor::at_start(file)?, Survey::default());
    if cursor.peek()? != Some(b'{') {
        return Ok(None);
    }
    let surveyed = survey.add_object(&mut cursor, &[]).await;
    // Records that are keyed by their ids may be any number, and the first of them show that.
    if survey.is_full() && given.is_some_and(|path| shapes::is_keyed(&survey, path)) {
        return Ok(Some(survey));
    }
    surveyed.map_err(|error| shapes::too_wide(&survey).map_or(error, UnpackError::from))?;
    Ok(cursor.peek()?.is_none().then_some(survey))
}

struct Walk<'a, 's> {
    cursor: Cursor<'a>,
    rows: &'a mut Flattener<'s>,
    /// Whether the records are the values of an object, each under its id.
    is_keyed: bool,
    has_arrived: bool,
    /// On the way to the records, as a day with none may have.
    met_null: bool,
    survey: Option<&'a Survey>,
    /// The plain values of the objects on the way to the present list, by key.
    beside: Vec<(String, String)>,
    /// That of the first record.
    inner_table: Option<InnerTable>,
}

impl Walk<'_, '_> {
    /// Reads the value at `done`, and the records that `path` leads to inside it.
    async fn follow(
        &mut self,
        path: &[String],
        done: &[String],
        depth: usize,
    ) -> Result<(), UnpackError> {
        if depth > MAX_DEPTH {
            return Err(self.cursor.at().over(TOO_DEEP).into());
        }
        self.has_arrived |= path.is_empty();
        match self.cursor.peek()? {
            Some(b'[') => {
                self.cursor.open();
                if path.is_empty() && self.cursor.peek()? == Some(b'[') {
                    return self.arrays().await;
                }
                while self.cursor.has_another(b']')? {
                    match path {
                        [] => self.record().await?,
                        _ => Box::pin(self.follow(path, done, depth + 1)).await?,
                    }
                }
            }
            Some(b'n') => {
                self.met_null = true;
                self.cursor.skip_value()?;
            }
            Some(b'{') if path.is_empty() && self.is_keyed => self.keyed_records().await?,
            _ if path.is_empty() => self.record().await?,
            Some(b'{') => {
                let outer = self.beside.len();
                let values_here = self.plain_values(done)?;
                self.beside.extend(
                    values_here.into_iter().filter(|(key, _)| after_key(path, key).is_none()),
                );
                self.cursor.open();
                while let Some(key) = self.cursor.next_key()? {
                    match after_key(path, &key) {
                        Some(rest) => {
                            Box::pin(self.follow(rest, &[done, &[key]].concat(), depth + 1)).await?
                        }
                        None => Box::pin(self.skip(depth + 1)).await?,
                    }
                }
                self.beside.truncate(outer);
            }
            _ => self.cursor.skip_value()?,
        }
        Ok(())
    }

    /// Those of the object at the cursor, which may come after its list.
    fn plain_values(&mut self, path: &[String]) -> Result<Vec<(String, String)>, UnpackError> {
        if let Some(survey) = self.survey.filter(|survey| survey.inside(path).next().is_some()) {
            return Ok(survey
                .inside(path)
                .filter_map(|entry| Some((entry.key().clone(), entry.plain.clone()?)))
                .collect());
        }
        let found = self.cursor.look_ahead(|text| {
            let (entries, _) = parse::<Entries>(text)?;
            let plain = entries
                .iter()
                .filter(|(_, json)| !json.starts_with(['{', '[']) && json.len() <= BESIDE_BYTES);
            Ok(plain.map(|(key, json)| (key.to_owned(), json.to_owned())).collect())
        })?;
        Ok(found.unwrap_or_default())
    }

    /// The cursor is at an object whose every key is a record's id.
    async fn keyed_records(&mut self) -> Result<(), UnpackError> {
        self.cursor.open();
        while let Some(id) = self.cursor.next_key()? {
            self.beside.push(("key".to_owned(), to_json(&id)));
            self.record().await?;
            self.beside.pop();
        }
        Ok(())
    }

    /// The cursor is at the first array of a list.
    async fn arrays(&mut self) -> Result<(), UnpackError> {
        let mut headings: Option<Headings> = None;
        while self.cursor.has_another(b']')? {
            if self.cursor.peek()?.is_some_and(|first| first != b'[') {
                return Err(self.cursor.unexpected("a list of arrays holds something else too"));
            }
            let is_a_row = headings.is_some();
            self.cursor.whole(|text| {
                let (values, length) = parse::<Vec<&RawValue>>(text)?;
                let put = match &mut headings {
                    Some(headings) => headings.put(&values, self.rows),
                    None => Headings::new(&values, self.rows).map(|found| headings = Some(found)),
                };
                Ok((put, length))
            })??;
            if is_a_row {
                self.end_record().await?;
            }
        }
        Ok(())
    }

    async fn end_record(&mut self) -> Result<(), UnpackError> {
        for (key, json) in &self.beside {
            let field = self.rows.outer_field(key)?;
            put_value(field, json, self.rows)?;
        }
        self.rows.end_record().await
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
                if self.rows.rows() == 0 {
                    self.inner_table = InnerTable::of(&entries, length);
                }
                Ok((entries.put(Field::RECORD, self.rows), length))
            })??,
            Some(b'n') => self.cursor.skip_value()?,
            Some(_) => return Err(self.cursor.unexpected("a record must be an object, with keys")),
            None => return Err(self.cursor.at().damaged(CUT_SHORT).into()),
        }
        self.end_record().await
    }
}

/// The rest of `path`, if it starts with `key`. A key with a full stop in it is several steps of a
/// path from the settings.
fn after_key<'p>(path: &'p [String], key: &str) -> Option<&'p [String]> {
    (1..=path.len())
        .find(|&steps| path[..steps].join(".") == shorten(key, 256))
        .map(|steps| &path[steps..])
}
