//! Reads `_table.toml`.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use encoding_rs::Encoding;
use glob::Pattern;
use regex::{Regex, RegexBuilder};
use toml::{Spanned, Value};

use super::{Mistake, Settings, SettingsFile, Split, Update, line_of};
use crate::file::{Delimiter, Format, Sheets};
use crate::naming::{column_name, normalise, shorten};

const FILE: SettingsFile = SettingsFile::Table;
const KEYS: [&str; 20] = [
    "encoding",
    "delimiter",
    "quote",
    "header_row",
    "include",
    "exclude",
    "include_regex",
    "uploaded_after",
    "subfolders",
    "name_pattern",
    "file_columns",
    "update",
    "key",
    "match_columns",
    "rename",
    "drop_rows",
    "typed",
    "formats",
    "sheet",
    "split",
];

/// What a value must be instead, to follow "<key> ".
type Cure = String;

pub(super) fn read(text: &str, settings: &mut Settings) -> Vec<Mistake> {
    let entries: BTreeMap<Spanned<String>, Value> = match toml::from_str(text) {
        Ok(entries) => entries,
        Err(error) => return vec![syntax_mistake(text, &error)],
    };
    let line = |wanted: &str| {
        entries
            .keys()
            .find(|key| key.get_ref() == wanted)
            .map(|key| line_of(text, key.span().start))
    };
    let mut mistakes = Vec::new();
    for (key, value) in &entries {
        let key = key.get_ref();
        if let Err(cure) = set(settings, key, value) {
            mistakes.push(FILE.mistake(line(key), format!("{} {cure}", shorten(key, 80))));
        }
    }
    if mistakes.is_empty() {
        mistakes.extend(conflicts(settings).map(|(key, text)| FILE.mistake(line(key), text)));
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    mistakes.truncate(10);

    settings.key_line = line("key");
    settings.key = settings
        .key
        .iter()
        .map(|name| settings.read.rename.get(name).unwrap_or(name).clone())
        .collect();
    settings.file_columns |= settings.update == Update::Upsert;
    if settings.split == Some(Split::Sheet) {
        settings.read.sheets = Sheets::All;
    }
    mistakes
}

fn syntax_mistake(text: &str, error: &toml::de::Error) -> Mistake {
    let line = error.span().map(|span| line_of(text, span.start));
    let written = line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
    let cure = if written.contains(['“', '”', '‘', '’']) {
        "Use straight quotes (\") in place of the curly ones that Word makes."
    } else if written.contains('\\') {
        "Put a pattern that has a backslash in single quotes, like '\\d+'."
    } else {
        "Write each setting once, on its own line, like update = \"replace\" or typed = true."
    };
    FILE.mistake(
        line,
        format!("This line cannot be read ({}). {cure}", shorten(error.message().trim(), 200)),
    )
}

fn set(settings: &mut Settings, key: &str, value: &Value) -> Result<(), Cure> {
    let read = &mut settings.read;
    match key {
        "encoding" => read.encoding = encoding(value)?,
        "delimiter" => read.delimiter = Some(delimiter(value)?),
        "quote" => read.quote = quote(value)?,
        "header_row" => {
            let line = value.as_integer().and_then(|line| u64::try_from(line).ok());
            read.header_row = Some(
                line.ok_or("must be a line number with no quotes round it, or 0 for no header.")?,
            );
        }
        "rename" => read.rename = renames(value)?,
        "drop_rows" => read.drop_rows = Some(regex(text(value)?)?),
        "typed" => read.typing.detect = switch(value)?,
        "formats" => {
            read.formats = texts(value)?.into_iter().filter_map(format).collect::<Result<_, _>>()?
        }
        "sheet" => read.sheets = Sheets::Named(text(value)?.to_owned()),
        "include" => settings.include = wildcards(value)?,
        "exclude" => settings.exclude = wildcards(value)?,
        "include_regex" => {
            settings.include_regex =
                texts(value)?.into_iter().map(regex).collect::<Result<_, _>>()?
        }
        "uploaded_after" => settings.uploaded_after = Some(moment(value)?),
        "subfolders" => settings.subfolders = switch(value)?,
        "name_pattern" => settings.name_pattern = Some(regex(text(value)?)?),
        "file_columns" => settings.file_columns = switch(value)?,
        "update" => {
            let methods = [
                ("append", Update::Append),
                ("replace", Update::Replace),
                ("upsert", Update::Upsert),
            ];
            settings.update = choice(text(value)?, &methods)?;
        }
        "key" => settings.key = texts(value)?.into_iter().map(column).collect::<Result<_, _>>()?,
        "match_columns" => {
            settings.by_name = choice(text(value)?, &[("by_name", true), ("exact", false)])?
        }
        "split" => {
            let ways = [("sheet", Split::Sheet), ("file", Split::File), ("name", Split::Name)];
            settings.split = Some(choice(text(value)?, &ways)?);
        }
        _ => return Err(unknown(key)),
    }
    Ok(())
}

/// Settings that are each valid but do not go together, with the key to blame.
fn conflicts(settings: &Settings) -> impl Iterator<Item = (&'static str, &'static str)> {
    let read = &settings.read;
    let upsert = settings.update == Update::Upsert;
    let by_sheet = settings.split == Some(Split::Sheet);
    let one_sheet = matches!(read.sheets, Sheets::Named(_));
    let workbooks = read.formats.contains(&Format::Xlsx);
    [
        (
            upsert && settings.key.is_empty(),
            "update",
            "upsert needs the columns that identify a row. Add a line like key = [\"id\"].",
        ),
        (
            !upsert && !settings.key.is_empty(),
            "key",
            "key has no effect by itself. Add update = \"upsert\", or remove it.",
        ),
        (
            settings.split == Some(Split::Name) && settings.name_pattern.is_none(),
            "split",
            "split = \"name\" needs a name_pattern that says where the name ends.",
        ),
        (
            by_sheet && one_sheet,
            "sheet",
            "sheet picks one sheet, but split = \"sheet\" reads them all. Remove one of them.",
        ),
        (
            by_sheet && !workbooks,
            "split",
            "split = \"sheet\" needs workbooks switched on. Add formats = [\"xlsx\"].",
        ),
        (
            one_sheet && !workbooks,
            "sheet",
            "sheet needs workbooks switched on. Add formats = [\"xlsx\"].",
        ),
        (
            read.delimiter.is_some_and(|d| Some(d.byte()) == read.quote),
            "quote",
            "quote and delimiter must be different characters.",
        ),
    ]
    .into_iter()
    .filter_map(|(conflict, key, text)| conflict.then_some((key, text)))
}

fn unknown(key: &str) -> Cure {
    let likeness = |known: &&str| strsim::jaro_winkler(&key.to_lowercase(), known);
    match KEYS
        .into_iter()
        .filter(|known| likeness(known) > 0.85)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(meant) => format!("is not a setting. Did you mean {meant}?"),
        None => format!("is not a setting. Remove it, or use one of: {}.", KEYS.join(", ")),
    }
}

fn text(value: &Value) -> Result<&str, Cure> {
    Ok(value.as_str().ok_or("must be text in quotes.")?)
}

/// A list, or one text by itself.
fn texts(value: &Value) -> Result<Vec<&str>, Cure> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    Ok(items
        .iter()
        .map(Value::as_str)
        .collect::<Option<_>>()
        .ok_or("must be a list of texts, like [\"a\", \"b\"].")?)
}

fn switch(value: &Value) -> Result<bool, Cure> {
    Ok(value.as_bool().ok_or("must be true or false, with no quotes round it.")?)
}

fn choice<T: Copy>(given: &str, choices: &[(&str, T)]) -> Result<T, Cure> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim()));
    chosen.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<String> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        format!("cannot be \"{}\". Use one of: {}.", shorten(given, 80), names.join(", "))
    })
}

/// `None` for the types that are always read.
fn format(name: &str) -> Option<Result<Format, Cure>> {
    use Format::*;
    let name = name.trim_start_matches('.');
    let formats = [("xlsx", Xlsx), ("txt", Txt), ("gz", Gz), ("zip", Zip), ("tar", Tar)];
    (name != "csv" && name != "tsv").then(|| choice(name, &formats))
}

fn encoding(value: &Value) -> Result<&'static Encoding, Cure> {
    Encoding::for_label_no_replacement(text(value)?.as_bytes()).ok_or_else(|| {
        "is not one that is known. Try \"windows-1252\", \"utf-8\" or \"utf-16le\".".into()
    })
}

fn delimiter(value: &Value) -> Result<Delimiter, Cure> {
    let given = text(value)?;
    let named = [Delimiter::COMMA, Delimiter::TAB, Delimiter::PIPE, Delimiter::SEMICOLON];
    let named =
        named.into_iter().find(|delimiter| delimiter.to_string().eq_ignore_ascii_case(given));
    let written = if given == "\\t" { Some('\t') } else { given.parse().ok() };
    named.or_else(|| written?.try_into().ok()).ok_or_else(|| {
        "must be one plain character such as \";\", or \"tab\". It cannot be a double quote or a backslash.".into()
    })
}

fn quote(value: &Value) -> Result<Option<u8>, Cure> {
    match text(value)?.as_bytes() {
        [] => Ok(None),
        &[quote] if quote.is_ascii_punctuation() && !b"\\,;|".contains(&quote) => Ok(Some(quote)),
        _ => {
            Err("must be one punctuation mark such as \"'\", or \"\" when values are never quoted."
                .into())
        }
    }
}

fn regex(pattern: &str) -> Result<Regex, Cure> {
    RegexBuilder::new(pattern).size_limit(4 << 20).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("is not a valid regular expression ({cause}). Correct it; a literal ( [ . * + or ? needs \\ before it.")
    })
}

fn wildcards(value: &Value) -> Result<Vec<Pattern>, Cure> {
    let wildcard = |pattern: &str| {
        // `*` already crosses folders, and the library gives `**` another meaning.
        let mut letters: Vec<char> = pattern.chars().collect();
        letters.dedup_by(|a, b| *a == '*' && *b == '*');
        Pattern::new(&String::from_iter(letters)).map_err(|_| {
            format!("has a [ with no ] in \"{}\". Write a literal [ as [[].", shorten(pattern, 80))
        })
    };
    texts(value)?.into_iter().map(wildcard).collect()
}

fn moment(value: &Value) -> Result<i64, Cure> {
    let written = value
        .as_datetime()
        .map(ToString::to_string)
        .or_else(|| value.as_str().map(|t| t.replace(' ', "T")));
    let written = written.unwrap_or_default();
    let zoned = DateTime::parse_from_rfc3339(&written).map(|moment| moment.naive_utc());
    let moment = zoned
        .or_else(|_| written.parse::<NaiveDateTime>())
        .or_else(|_| NaiveDateTime::parse_from_str(&written, "%Y-%m-%dT%H:%M"))
        .or_else(|_| written.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN)));
    Ok(moment
        .map_err(|_| "must be a date like 2026-01-31, or a moment like 2026-01-31T09:00:00Z.")?
        .and_utc()
        .timestamp())
}

/// A column as a setting names it: by heading or by name. The added columns keep their leading `_`.
fn column(given: &str) -> Result<String, Cure> {
    if crate::naming::FILE_COLUMNS.contains(&given) {
        return Ok(given.to_owned());
    }
    if normalise(given).is_empty() {
        return Err(format!(
            "has \"{}\", which is not a column name. Use a name from the status page.",
            shorten(given, 80)
        ));
    }
    Ok(column_name(given, 0))
}

fn renames(value: &Value) -> Result<BTreeMap<String, String>, Cure> {
    const FORM: &str = "must look like { old_name = \"new_name\" }.";
    let own = |name: &str| column(name).map(|name| normalise(&name));
    let pair = |(old, new): (&String, &Value)| Ok((own(old)?, own(new.as_str().ok_or(FORM)?)?));
    value.as_table().ok_or(FORM)?.iter().map(pair).collect()
}
