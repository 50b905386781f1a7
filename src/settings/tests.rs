use super::{Combine, Settings, SettingsFile, SettingsTexts};

fn parse(table: &[u8], columns: &str) -> Result<Settings, String> {
    let [table, columns] =
        [table, columns.as_bytes()].map(|bytes| Some(Ok(SettingsFile::decode(bytes))));
    let settings = super::parse(&SettingsTexts { table, columns, ..SettingsTexts::default() });
    settings.mistakes.first().map(ToString::to_string).map_or(Ok(settings), Err)
}

#[test]
fn notepad_may_save_the_table_file_any_way() {
    let text = "\u{feff}# £\r\nupdate = \"replace\"\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(parse(bytes, "").unwrap().combine, Combine::Replace { latest_by: None });
    }
    assert!(
        parse(b"typed = true\n# \xA3", "")
            .unwrap_err()
            .starts_with("_table.toml, line 2: This is not UTF-8")
    );
}

#[test]
fn mistake_in_the_table_file_gives_the_line_and_the_cure() {
    for (line, cure) in [
        ("updat = 'replace'", "Did you mean update?"),
        ("[table]", "is not a setting"),
        ("update = 'merge'", r#"Use one of: "append", "replace", "upsert""#),
        ("update = replace", "like update = \"replace\""),
        ("update = “replace”", "straight quotes"),
        ("update = 'upsert'", "Add a line like key"),
        ("key = ['id']", "Add update = \"upsert\""),
        ("typed = 'true'", "true or false"),
        ("header_row = -1", "must be a line number"),
        ("drop_rows = '(a'", "not a valid regular expression (unclosed group)"),
        ("name_pattern = \"\\d\"", "in single quotes"),
        ("include = ['[a']", "has a [ with no ]"),
        ("encoding = 'ansi-ish'", "windows-1252"),
        ("delimiter = 'colon'", "a short text"),
        ("drop_rows = ''", "would drop every row"),
        ("totals = 'sum'", r#""drop", "drop_all", "keep""#),
        ("uploaded_after = '31/01/2026'", "like 2026-01-31"),
        ("formats = ['pdf']", "cannot be \"pdf\""),
        ("split = 'name'", "needs a name_pattern"),
        ("rename = 'a'", "must look like"),
    ] {
        let mistake = parse(format!("# settings\n{line}").as_bytes(), "").unwrap_err();
        assert!(
            mistake.starts_with("_table.toml, line 2: ") && mistake.contains(cure),
            "{mistake}"
        );
    }
}

#[test]
fn uploaded_after_takes_dates_and_moments() {
    for written in [
        "2026-01-15",
        "'2026-01-15'",
        "2026-01-15T00:00:00",
        "'2026-01-15 00:00'",
        "2026-01-15T01:00:00+01:00",
    ] {
        let settings = parse(format!("uploaded_after = {written}").as_bytes(), "").unwrap();
        assert_eq!(settings.uploaded_after, Some(1_768_435_200), "{written}");
    }
}

#[test]
fn columns_file_is_read_as_excel_saves_it() {
    let text = "\u{feff}Header Name;Header Type;Header Format;Header Desc;PII Data\r\n\
                Day ;Date time;dd/mm/yyyy hh:mm;\"a;b\";y\r\n;;;;\r\n";
    let settings = parse(b"rename = { day = 'moment' }", text).unwrap();
    let column = settings.column("moment").unwrap();
    assert_eq!((column.personal, column.description.as_deref()), (Some(true), Some("a;b")));
    assert!(settings.read.typing.declared["moment"].format.is_some());
}

#[test]
fn mistake_in_the_columns_file_gives_the_line_and_the_cure() {
    const HEADING: &str = "Header Name,Header Type,Header Format,Header Desc,PII Data\n";
    for (row, cure) in [
        ("a,Money,,,N", "Money is not a type"),
        ("a,Date,dd/QQ,,N", "Write it like dd/MM/yyyy"),
        ("a,Date,HH:mm,,N", "not a format for a Date"),
        ("a,Text,,Y", "not under PII Data"),
        ("a,Text,,,maybe", "must be Y or N"),
        (",Text,,,Y", "Header Name is empty"),
    ] {
        let mistake = parse(b"", &format!("{HEADING}{row}\n")).unwrap_err();
        assert!(
            mistake.starts_with("_columns.csv, line 2: ") && mistake.contains(cure),
            "{mistake}"
        );
    }
    assert!(parse(b"", "Header Name,PII\na,Y\n").unwrap_err().contains(HEADING.trim()));
}

#[test]
fn near_miss_of_a_name_is_told_from_an_upload() {
    for name in
        ["_Columns.csv", "_columns (1).csv", "_columns - Copy.csv", "_column.csv", "_columns.xlsx"]
    {
        assert_eq!(SettingsFile::nearly_named(name), Some(SettingsFile::Columns), "{name}");
    }
    for name in ["_table.toml.txt", "table.toml", "_Table (2).toml", "_table.txt"] {
        assert_eq!(SettingsFile::nearly_named(name), Some(SettingsFile::Table), "{name}");
    }
    for name in
        ["columns.csv", "table.csv", "table.txt", "_table.csv", "_columns.csv", "old/_columns.csv"]
    {
        assert_eq!(SettingsFile::nearly_named(name), None, "{name}");
    }
}

#[test]
fn skipped_line_of_the_columns_file_is_a_mistake_but_a_lone_name_is_not() {
    let heading = "Header Name,Header Type,Header Format,Header Desc,PII Data";
    let mistake = parse(b"", &format!("Phone,Y\n\n{heading}\nJob,Int,,,N\n")).unwrap_err();
    assert!(mistake.starts_with("_columns.csv, line 1: "), "{mistake}");
    let settings = parse(b"", &format!("sep=,\n{heading}\nJob,Int,,,N\nNotes,,,,\n")).unwrap();
    assert_eq!(settings.columns.len(), 2);
}

#[test]
fn costly_patterns_share_one_limit() {
    let table = format!("include_regex = [{}]", r"'\w{60}',".repeat(200));
    assert!(parse(table.as_bytes(), "").unwrap_err().contains("limit of 8 MiB"));
}
