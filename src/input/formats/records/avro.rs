//! Avro container files.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use apache_avro::error::Details;
use apache_avro::schema::{NamesRef, ResolvedSchema};
use apache_avro::types::Value;
use apache_avro::validator::{
    EnumSymbolNameValidator, RecordFieldNameValidator, set_enum_symbol_name_validator,
    set_record_field_name_validator,
};
use apache_avro::{Reader, Schema, util};

use super::avro_header;
use super::failure::{CUT_SHORT, MAX_DEPTH, TOO_DEEP, TOO_LONG};
use super::flatten::{Field, Flattener};
use super::json_text::{start_entry, start_item};
use super::scalar::{MICROS, MILLIS, NANOS, Scalar};
use crate::input::cells::MAX_ROW_BYTES;
use crate::input::formats::archive::Metered;
use crate::input::formats::spool::UnpackError;
use crate::problem::{At, Problem};
use crate::types::{OwnType, Type};

const MAX_BLOCK_BYTES: usize = 64 << 20;
const MARKER_BYTES: usize = 16;

pub(super) async fn read(file: &File, rows: &mut Flattener<'_>) -> Result<(), UnpackError> {
    util::max_allocation_bytes(MAX_BLOCK_BYTES);
    // Each of these takes effect only the first time.
    _ = set_record_field_name_validator(Box::new(AnyName));
    _ = set_enum_symbol_name_validator(Box::new(AnyName));
    // A union counts as a level there, so ours is the limit that is met first.
    util::max_decode_recursion_depth(MAX_DEPTH * 3);
    let size = file.metadata().map_err(UnpackError::Disk)?.len();
    let left = Cell::new(size + 1);
    let mut rest = Metered { inner: BufReader::new(file), left: &left };
    let header = avro_header::mended(&mut rest).unwrap_or_default();
    let mut reader = Reader::new(header.as_slice().chain(rest)).map_err(|_| {
        At::Record(1)
            .damaged("it does not start as an Avro file does, or its schema breaks Avro's rules")
    })?;
    let header_end = size + 1 - left.get();
    let schema = reader.writer_schema().clone();
    let resolved = ResolvedSchema::try_from(&schema)
        .map_err(|_| rows.at().damaged("its schema is not valid"))?;
    let names = Names(resolved.get_names());
    let has_fields = names.plan(&schema).iter().all(|option| matches!(option, Schema::Record(_)));
    let top = if has_fields { Field::RECORD } else { rows.field(Field::RECORD, "value")? };
    names.declare(top, &schema, &[], rows)?;
    // The library stops at a block of no records as it does at the end.
    while left.get() > 1 {
        for value in reader.by_ref() {
            names.put(
                top,
                &value.map_err(|error| explain(error.details(), rows.at()))?,
                &schema,
                rows,
            )?;
            rows.end_record().await?;
        }
    }
    // Every block ends with the header's marker, so a file that does not was cut inside one.
    let [first, last] =
        [header_end, size].map(|end| marker_before(file, end).map_err(UnpackError::Disk));
    if first? == last? { Ok(()) } else { Err(rows.at().damaged(CUT_SHORT).into()) }
}

fn marker_before(mut file: &File, end: u64) -> io::Result<[u8; MARKER_BYTES]> {
    let mut marker = [0; MARKER_BYTES];
    file.seek(SeekFrom::Start(end.saturating_sub(MARKER_BYTES as u64)))?;
    file.read_exact(&mut marker).map(|()| marker)
}

/// The library's own words may hold a value.
fn explain(details: &Details, at: At) -> Problem {
    match details {
        Details::MemoryAllocation { .. } => at.over("64 MiB for one block"),
        Details::ReadIntoBuf(_)
        | Details::ReadBlockMarker(_)
        | Details::ReadVariableIntegerBytes(_) => at.damaged(CUT_SHORT),
        _ => at.damaged("its data is damaged, or is nested past the limit of 64 levels"),
    }
}

/// Common writers allow a field such as `first-name`, although Avro's rules do not.
struct AnyName;

impl EnumSymbolNameValidator for AnyName {
    fn validate(&self, _: &str) -> apache_avro::AvroResult<()> {
        Ok(())
    }
}

impl RecordFieldNameValidator for AnyName {
    fn validate(&self, _: &str) -> apache_avro::AvroResult<()> {
        Ok(())
    }
}

/// The schema's named types.
struct Names<'a>(&'a NamesRef<'a>);

impl<'a> Names<'a> {
    fn resolved(&self, schema: &'a Schema) -> &'a Schema {
        match schema {
            Schema::Ref { name } => self.0.get(name).copied().unwrap_or(schema),
            _ => schema,
        }
    }

    /// What a value of `schema` can be, null aside.
    fn plan(&self, schema: &'a Schema) -> Vec<&'a Schema> {
        let all = if let Schema::Union(union) = schema {
            union.variants()
        } else {
            std::slice::from_ref(schema)
        };
        all.iter()
            .filter(|option| !matches!(option, Schema::Null))
            .map(|option| self.resolved(option))
            .collect()
    }

    /// Makes the columns in the schema's order, so that they do not depend on which are null.
    fn declare(
        &self,
        field: Field,
        schema: &'a Schema,
        outer: &[&'a Schema],
        rows: &mut Flattener,
    ) -> Result<(), Problem> {
        let plan = self.plan(schema);
        if plan.is_empty() {
            return rows.declare(field, None);
        }
        for &option in &plan {
            match option {
                // A record that holds itself gets further columns only as far as its values go.
                Schema::Record(_) if outer.iter().any(|other| other.name() == option.name()) => {}
                Schema::Record(record) if field == Field::RECORD || !record.fields.is_empty() => {
                    for member in &record.fields {
                        let child = rows.field(field, &member.name)?;
                        self.declare(child, &member.schema, &[outer, &[option]].concat(), rows)?;
                    }
                }
                _ => rows.declare(
                    field,
                    plan.iter().map(|option| own_type(option)).reduce(OwnType::widened),
                )?,
            }
        }
        Ok(())
    }

    /// What is inside a union, and its schema.
    fn chosen<'v>(&self, value: &'v Value, schema: &'a Schema) -> (&'v Value, &'a Schema) {
        match (value, schema) {
            (Value::Union(at, inner), Schema::Union(union)) => {
                (inner, self.resolved(&union.variants()[*at as usize]))
            }
            _ => (value, self.resolved(schema)),
        }
    }

    fn put(
        &self,
        field: Field,
        value: &Value,
        schema: &'a Schema,
        rows: &mut Flattener,
    ) -> Result<(), Problem> {
        match self.chosen(value, schema) {
            (Value::Null, _) => Ok(()),
            (Value::Record(values), Schema::Record(record)) => {
                values.iter().zip(&record.fields).try_for_each(|((name, value), record_field)| {
                    let child = rows.field(field, name)?;
                    self.put(child, value, &record_field.schema, rows)
                })
            }
            (Value::Array(_) | Value::Map(_), _) => {
                let mut json = JsonWriter { names: self, field, rows, out: String::new() };
                json.write(value, schema, 0)?;
                let out = json.out;
                rows.put(field, &out)
            }
            (value, schema) => with_scalar(value, schema, |scalar| rows.put_scalar(field, scalar)),
        }
    }
}

struct JsonWriter<'a, 'w, 's> {
    names: &'w Names<'a>,
    field: Field,
    rows: &'w mut Flattener<'s>,
    out: String,
}

impl<'a> JsonWriter<'a, '_, '_> {
    fn write(&mut self, value: &Value, schema: &'a Schema, depth: usize) -> Result<(), Problem> {
        if depth > MAX_DEPTH || self.out.len() > MAX_ROW_BYTES {
            return Err(self.rows.at().over(if depth > MAX_DEPTH { TOO_DEEP } else { TOO_LONG }));
        }
        match self.names.chosen(value, schema) {
            (Value::Null, _) => self.out.push_str("null"),
            (Value::Array(items), Schema::Array(list)) => {
                self.out.push('[');
                for item in items {
                    start_item(&mut self.out);
                    self.write(item, &list.items, depth + 1)?;
                }
                self.out.push(']');
            }
            (Value::Map(entries), Schema::Map(map)) => {
                // The library forgets their order, and a copy must come out the same each time.
                let mut entries: Vec<_> =
                    entries.iter().map(|(key, value)| (key, value, &*map.types)).collect();
                entries.sort_by_key(|(key, ..)| *key);
                self.write_object(entries, depth)?;
            }
            (Value::Record(values), Schema::Record(record)) => {
                let entries = values
                    .iter()
                    .zip(&record.fields)
                    .map(|((key, value), field)| (key, value, &field.schema));
                self.write_object(entries.collect(), depth)?;
            }
            (value, schema) => with_scalar(value, schema, |scalar| {
                self.rows
                    .readable(self.field, scalar)
                    .map(|scalar| scalar.write_json(&mut self.out))
            })?,
        }
        Ok(())
    }

    fn write_object(
        &mut self,
        entries: Vec<(&String, &Value, &'a Schema)>,
        depth: usize,
    ) -> Result<(), Problem> {
        self.out.push('{');
        for (key, value, schema) in entries {
            start_entry(&mut self.out, key);
            self.write(value, schema, depth + 1)?;
        }
        self.out.push('}');
        Ok(())
    }
}

fn with_scalar<T>(value: &Value, schema: &Schema, then: impl FnOnce(Scalar) -> T) -> T {
    let digits: Vec<u8>;
    then(match *value {
        Value::Boolean(truth) => Scalar::Boolean(truth),
        Value::Int(number) => Scalar::Exact(number.into(), 0),
        Value::Long(number) => Scalar::Exact(number.into(), 0),
        Value::Float(number) => Scalar::Float(number),
        Value::Double(number) => Scalar::Double(number),
        Value::Bytes(ref bytes) | Value::Fixed(_, ref bytes) => Scalar::Bytes(bytes),
        Value::String(ref text) | Value::Enum(_, ref text) => Scalar::Text(text),
        Value::Uuid(id) => Scalar::Uuid(id.as_u128()),
        Value::Decimal(ref decimal) => {
            digits = Vec::try_from(decimal).unwrap_or_default();
            Scalar::Decimal(
                &digits,
                if let Schema::Decimal(decimal) = schema { decimal.scale } else { 0 },
            )
        }
        Value::BigDecimal(ref decimal) => {
            // A scale far below zero would take long to spell out, so it is left to meet the limit.
            let scale = decimal.fractional_digit_count();
            let shown = if (-1_000..0).contains(&scale) { 0 } else { scale };
            digits = decimal.with_scale(shown).into_bigint_and_exponent().0.to_signed_bytes_be();
            Scalar::Decimal(&digits, usize::try_from(shown).unwrap_or(usize::MAX))
        }
        Value::Date(days) => Scalar::Date(days),
        Value::TimeMillis(count) => Scalar::Time(i128::from(count) * MILLIS),
        Value::TimeMicros(count) => Scalar::Time(i128::from(count) * MICROS),
        Value::TimestampMillis(count) | Value::LocalTimestampMillis(count) => {
            Scalar::Timestamp(i128::from(count) * MILLIS)
        }
        Value::TimestampMicros(count) | Value::LocalTimestampMicros(count) => {
            Scalar::Timestamp(i128::from(count) * MICROS)
        }
        Value::TimestampNanos(count) | Value::LocalTimestampNanos(count) => {
            Scalar::Timestamp(i128::from(count) * NANOS)
        }
        Value::Duration(length) => {
            Scalar::Duration([length.months().into(), length.days().into(), length.millis().into()])
        }
        Value::Null | Value::Union(..) | Value::Array(_) | Value::Map(_) | Value::Record(_) => {
            Scalar::Text("")
        }
    })
}

fn own_type(schema: &Schema) -> OwnType {
    OwnType::new(match schema {
        Schema::Boolean => Type::Boolean,
        Schema::Int => Type::Int,
        Schema::Long => Type::Long,
        Schema::Float => Type::Float,
        Schema::Double => Type::Double,
        Schema::Decimal(decimal) => {
            return OwnType::decimal(decimal.precision.get(), decimal.scale);
        }
        Schema::Date => Type::Date,
        Schema::TimeMillis | Schema::TimeMicros => Type::Time,
        Schema::TimestampMillis
        | Schema::TimestampMicros
        | Schema::TimestampNanos
        | Schema::LocalTimestampMillis
        | Schema::LocalTimestampMicros
        | Schema::LocalTimestampNanos => Type::Timestamp,
        _ => Type::Text,
    })
}
