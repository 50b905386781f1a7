//! How the stored columns nest, and so how their entries make one value.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

use super::column::Column;
use crate::input::cells::MAX_ROW_BYTES;
use crate::input::formats::records::failure::{MAX_DEPTH, TOO_LONG};
use crate::input::formats::records::flatten::{Field, Flattener};
use crate::input::formats::records::json_text::{start_entry, start_item};
use crate::problem::Problem;

pub(super) const DAMAGED: &str = "its data is damaged";

pub(super) struct Shape {
    pub form: Form,
    /// The definition level from which it is not null.
    level: i16,
    /// The stored columns beneath it.
    pub columns: Range<usize>,
}

pub(super) enum Form {
    Value,
    Object(Vec<(String, Shape)>),
    /// A map is a list of objects that each have a key and a value.
    List {
        item: Box<Shape>,
        repetition: i16,
        is_map: bool,
    },
}

/// What is known on the way down the schema.
#[derive(Clone, Copy, Default)]
pub(super) struct Descent {
    level: i16,
    repetition: i16,
    depth: usize,
    first_column: usize,
}

impl Shape {
    /// As the type would be if it were required. `None` if it is nested too deep.
    pub(super) fn of_contents(node: &Type, at: Descent) -> Option<Self> {
        let Descent { level, first_column, .. } = at;
        if node.is_primitive() {
            return Some(Self {
                form: Form::Value,
                level,
                columns: first_column..first_column + 1,
            });
        }
        let annotation = node.get_basic_info().converted_type();
        let is_map = matches!(annotation, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
        if let [entry] = node.get_fields()
            && repetition(entry) == Repetition::REPEATED
            && (is_map || annotation == ConvertedType::LIST)
        {
            return Self::of_list(entry, at, is_map, wraps_its_item(entry, node));
        }
        let (mut fields, mut end) = (Vec::new(), first_column);
        for child in node.get_fields() {
            let shape = Self::of(child, Descent { first_column: end, ..at })?;
            end = shape.columns.end;
            fields.push((child.name().to_owned(), shape));
        }
        Some(Self { form: Form::Object(fields), level, columns: first_column..end })
    }

    fn of(node: &Type, outer: Descent) -> Option<Self> {
        let at =
            Descent { depth: Some(outer.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?, ..outer };
        match repetition(node) {
            Repetition::REQUIRED => Self::of_contents(node, at),
            Repetition::OPTIONAL => Self::of_contents(node, Descent { level: at.level + 1, ..at }),
            Repetition::REPEATED => Self::of_list(node, at, false, false),
        }
    }

    fn of_list(entry: &Type, outer: Descent, is_map: bool, is_wrapped: bool) -> Option<Self> {
        let at = Descent { level: outer.level + 1, repetition: outer.repetition + 1, ..outer };
        let at =
            Descent { depth: Some(at.depth + 1).filter(|&depth| depth <= MAX_DEPTH * 2)?, ..at };
        let item = if is_wrapped {
            Self::of(&entry.get_fields()[0], Descent { depth: outer.depth, ..at })?
        } else {
            Self::of_contents(entry, at)?
        };
        let is_map = is_map
            && matches!(&item.form, Form::Object(pair) if matches!(pair[..], [(_, Self { form: Form::Value, .. }), _]));
        let columns = item.columns.clone();
        Some(Self {
            form: Form::List { item: Box::new(item), repetition: at.repetition, is_map },
            level: outer.level,
            columns,
        })
    }

    /// If it is null in the current record, steps over it and says so.
    #[inline]
    pub(super) fn skip_if_null(&self, columns: &mut [Column]) -> bool {
        self.skip_below(self.level, columns)
    }

    #[inline]
    fn skip_below(&self, level: i16, columns: &mut [Column]) -> bool {
        let leaves = &mut columns[self.columns.clone()];
        let is_absent = leaves.first().is_none_or(|first| first.definition() < level);
        if is_absent {
            leaves.iter_mut().for_each(Column::skip_null);
        }
        is_absent
    }

    pub(super) fn write_json(
        &self,
        out: &mut String,
        columns: &mut [Column],
        field: Field,
        rows: &mut Flattener,
    ) -> Result<(), Problem> {
        match &self.form {
            _ if out.len() > MAX_ROW_BYTES => return Err(rows.at().over(TOO_LONG)),
            _ if self.skip_if_null(columns) => out.push_str("null"),
            Form::Value => {
                let scalar =
                    columns[self.columns.start].take().ok_or_else(|| rows.at().damaged(DAMAGED))?;
                rows.readable(field, scalar)?.write_json(out);
            }
            Form::Object(fields) => {
                out.push('{');
                for (name, shape) in fields {
                    start_entry(out, name);
                    shape.write_json(out, columns, field, rows)?;
                }
                out.push('}');
            }
            Form::List { item, repetition, is_map } => {
                out.push(if *is_map { '{' } else { '[' });
                let mut has_more = !self.skip_below(self.level + 1, columns);
                while has_more {
                    start_item(out);
                    match &item.form {
                        Form::Object(pair) if *is_map => {
                            write_pair(out, pair, columns, field, rows)?
                        }
                        _ => item.write_json(out, columns, field, rows)?,
                    }
                    has_more = columns[self.columns.start].repetition() >= *repetition;
                }
                out.push(if *is_map { '}' } else { ']' });
            }
        }
        Ok(())
    }
}

/// JSON has only strings for keys.
fn write_pair(
    out: &mut String,
    pair: &[(String, Shape)],
    columns: &mut [Column],
    field: Field,
    rows: &mut Flattener,
) -> Result<(), Problem> {
    let mut key = String::new();
    pair[0].1.write_json(&mut key, columns, field, rows)?;
    let quote = if key.starts_with('"') { "" } else { "\"" };
    out.extend([quote, &key, quote, ":"]);
    pair[1].1.write_json(out, columns, field, rows)
}

fn repetition(node: &Type) -> Repetition {
    let info = node.get_basic_info();
    if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED }
}

/// False for the older layouts of a list, in which the repeated part is itself the item.
fn wraps_its_item(entry: &Type, list: &Type) -> bool {
    let has_an_old_name =
        entry.name() == "array" || entry.name() == format!("{}_tuple", list.name());
    entry.is_group()
        && !has_an_old_name
        && matches!(entry.get_fields(), [item] if repetition(item) != Repetition::REPEATED)
}
