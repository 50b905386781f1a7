use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use crate::testing::Rig;
use crate::testing::files::{edited, gzip, tar, workbook, zip};

const ALL: &str = "formats = ['xlsx', 'txt', 'gz', 'zip', 'tar']\n";

fn folder(more: &str) -> Rig {
    Rig::with(&[("_table.toml", &format!("{ALL}{more}"))])
}

#[test]
fn page_says_how_to_switch_a_type_on() {
    let rig = Rig::with(&[("_table.toml", "formats = ['txt']"), ("a.xlsx", "x")]);
    rig.assert_attention(&[]).says(&[r#"formats = ["xlsx","txt"]"#]);
}

#[test]
fn enabled_types_share_a_table() {
    let rig = folder("");
    rig.upload(
        "a.xlsx",
        workbook(&[("Empty", ""), ("Data", "Permits issued\n\nid,v\n1,a"), ("Notes", "x")]),
    );
    rig.upload("b.csv", "id;v\n2;b,c\n");
    rig.upload("c.tsv.gz", [gzip("id\tv\n3\t"), gzip("c;d\n")].concat());
    rig.upload("d.tgz", gzip(tar(&[("./d.txt", "id|v\n4|d\n")])));
    rig.upload(
        "e.zip",
        zip(&[("q/e.xlsx", &workbook(&[("S", "id,v\n5")])), ("__MACOSX/q/._e.xlsx", b"\0")]),
    );
    assert_eq!(rig.query("t"), ["id|v", "1|a", "2|b,c", "3|c;d", "4|d", "5|"]);
    rig.assert_ready(&[]).says(&[
        "a.xlsx (sheet Data)",
        "Sheets left out: Empty, Notes.",
        "d.tgz/d.txt",
        "Permits issued",
    ]);
}

#[test]
fn cells_come_out_as_they_were_seen() {
    let mut book = Workbook::new();
    book.add_worksheet().set_hidden(true).write(0, 0, "hidden").unwrap();
    let sheet = book.add_worksheet().set_active(true);
    let as_moment = |text, format| {
        (ExcelDateTime::parse_from_str(text).unwrap(), Format::new().set_num_format(format))
    };
    sheet.write_row(0, 0, ["n", "value"]).unwrap();
    sheet.write_column(1, 0, 10..22).unwrap();
    sheet.write_column(1, 1, [447_700_900_123.0, 1e21, 0.1 + 0.2, 0.000_001_5]).unwrap();
    for (row, (moment, format)) in (5..).zip([
        as_moment("2026-01-31", "dd/mm/yyyy"),
        as_moment("2026-01-31T09:30:05", "dd/mm/yyyy hh:mm"),
        as_moment("09:30:00", "hh:mm"),
    ]) {
        sheet.write_datetime_with_format(row, 1, moment, &format).unwrap();
    }
    sheet.write_number_with_format(8, 1, 1.5, &Format::new().set_num_format("[h]:mm")).unwrap();
    sheet.write(9, 1, true).unwrap().write(10, 1, " 007, \"a\"\nb\\").unwrap();
    sheet.write(11, 1, Formula::new("=1+2").set_result("3")).unwrap();
    sheet.write(12, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    let rig = folder("");
    rig.upload("a.xlsx", book.save_to_buffer().unwrap());
    let values: Vec<String> = rig.query("t")[1..].iter().map(|row| row[3..].to_owned()).collect();
    let expected = [
        "447700900123",
        "1000000000000000000000",
        "0.3",
        "0.0000015",
        "2026-01-31",
        "2026-01-31T09:30:05",
        "09:30:00",
        "36:00:00",
        "TRUE",
        " 007, \"a\"\nb\\",
        "3",
        "",
    ];
    assert_eq!(values, expected);
    rig.assert_ready(&[]).says(&["Line 13: an Excel error"]);
}

#[test]
fn workbook_saved_by_libreoffice_is_read() {
    let rig = folder("");
    rig.upload("a.xlsx", std::fs::read("tests/fixtures/libreoffice.xlsx").unwrap());
    let rows = [
        "ref|issued|seen|fee|with_vat|check|paid",
        "007|2026-01-31|2026-01-31T09:30:00|12.5|15||TRUE",
        "Zoë|2026-02-01|17:05:00|447700900123|Zoë!||FALSE",
    ];
    assert_eq!(rig.query("t"), rows);
}

#[test]
fn digits_and_times_follow_their_format() {
    for (number, format, shown) in [
        (7.0, "000", "007"),
        (1234.0, "00", "1234"),
        (7_700_900_123.0, "00000\\ 000000", "07700 900123"),
        (12345.0, "00-00-00", "01-23-45"),
        (7.0, "0.00", "7"),
        (1.25, "h:mm", "06:00:00"),
        (1.0, "HH:MM", "00:00:00"),
        (2.5, "[$-x-systime]h:mm:ss\\ AM/PM", "12:00:00"),
        (1.0, "[h]:mm", "24:00:00"),
        (46_036.010_416_608_8, "dd/mm/yyyy hh:mm:ss", "2026-01-14T00:15:00"),
        (46_036.010_416_608_8, "dd/mm/yyyy hh:mm:ss.000", "2026-01-14T00:14:59.995"),
        (46_053.999_999_9, "dd/mm/yyyy hh:mm", "2026-02-01"),
        (1.0, "dd/mm/yyyy", "1900-01-01"),
        (1.5, "hh:mm dd/mm/yyyy", "1900-01-01T12:00:00"),
        (46_053.5, "h:mm", "2026-01-31T12:00:00"),
    ] {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet().write(0, 0, "value").unwrap();
        sheet
            .write_number_with_format(1, 0, number, &Format::new().set_num_format(format))
            .unwrap();
        let rig = folder("");
        rig.upload("a.xlsx", book.save_to_buffer().unwrap());
        assert_eq!(rig.query("t"), ["value", shown], "{number} as {format}");
    }
}

#[test]
fn styled_blank_and_empty_result_are_not_taken_for_unsaved_formulas() {
    let mut book = Workbook::new();
    let padded = Format::new().set_num_format("000");
    let sheet = book
        .add_worksheet()
        .set_formula_result_default("")
        .write_row(0, 0, ["ref", "fee"])
        .unwrap();
    sheet.write_with_format(1, 0, 7, &padded).unwrap().write_blank(1, 1, &padded).unwrap();
    sheet.write_with_format(2, 0, 8, &padded).unwrap().write(2, 1, Formula::new("=T(1)")).unwrap();
    let rig = folder("");
    rig.upload("a.xlsx", book.save_to_buffer().unwrap());
    assert_eq!(rig.query("t"), ["ref|fee", "007|", "008|"]);
    assert!(!rig.text("_TABLE_READY.html").unwrap().contains("a formula with no saved result"));
}

#[test]
fn empty_margin_and_lock_file_are_no_part_of_the_table() {
    let rig = folder("");
    rig.upload("a.xlsx", workbook(&[("S", "\n,,Permits issued\n\n,,id,v\n,,1,a\n,,,b")]));
    rig.upload("~$a.xlsx", "Ann");
    rig.upload("b.csv", "id,v\n2,c\n");
    assert_eq!(rig.query("t"), ["id|v", "|b", "1|a", "2|c"]);
    rig.assert_ready(&[]);
}

#[test]
fn part_with_a_views_name_is_reported() {
    let rig = folder("split = 'sheet'\ntyped = true");
    rig.upload("a.csv", "id\n1\n");
    rig.upload("b.xlsx", workbook(&[("Typed", "n\n2")]));
    assert_eq!(rig.query("t__typed"), ["n", "2"]);
    rig.assert_attention(&["name_blocked"]).says(&["t__typed"]);
}

#[test]
fn named_sheet_is_read_and_file_columns_say_which() {
    let rig = folder("sheet = 'bays'\nfile_columns = true");
    rig.upload("a.xlsx", workbook(&[("Permits", "id\n1"), ("Bays", "\nbay\n\nB1")]));
    assert!(rig.query("t")[1].ends_with("|a.xlsx|2026-01-15T09:00:02Z|4|Bays"));
    rig.upload("b.xlsx", workbook(&[("Permits", "id\n1")]));
    rig.assert_attention(&["no_such_sheet"])
        .says(&["no sheet called bays.", "The workbook has: Permits."]);
}

#[test]
fn damaged_upload_is_rejected_with_the_cause() {
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 9].to_vec();
    let many: Vec<String> = (0..1_001).map(|member| format!("{member}.csv")).collect();
    for (name, contents, words) in [
        ("a.xlsx", b"id,v\n1,a\n".to_vec(), "workbook is damaged"),
        ("a.xlsx", zip(&[("a.csv", b"id\n")]), "workbook is damaged"),
        ("a.xlsx", cut(workbook(&[("S", "id\n1")])), "workbook is damaged"),
        ("a.xlsx", zip(&[("xl/sheet.xml", &vec![b'x'; 9 << 20])]), "8 MiB in one row"),
        ("a.csv.gz", cut(gzip("id\n1\n")), "archive is damaged"),
        ("a.tar.gz", cut(gzip(tar(&[("a.csv", "id\n1\n")]))), "archive is damaged"),
        ("a.tar", tar(&[("a.csv", "id\n1\n2\n")])[..517].to_vec(), "damaged"),
        ("a.zip", b"PK nonsense".to_vec(), "archive is damaged"),
        (
            "a.zip",
            zip(&many.iter().map(|name| (name.as_str(), &b"id\n1\n"[..])).collect::<Vec<_>>()),
            "limit of 1,000 files",
        ),
        ("a.zip.gz", gzip(zip(&[("a.csv", b"id\n1\n")])), "archive inside an archive"),
    ] {
        let rig = folder("");
        rig.upload(name, contents);
        assert!(rig.names().is_empty(), "{name}: {words}");
        rig.assert_attention(&[]).says(&[name, words]);
    }
}

#[test]
fn odd_members_fail_alone_and_their_names_stay_labels() {
    let rig = folder("exclude = ['*.md']");
    let inner = zip(&[("x.csv", b"id\n9\n")]);
    rig.upload(
        "a.zip",
        zip(&[
            ("../../up.csv", b"id\n1\n"),
            ("/root.csv", b"id\n2\n"),
            ("in.zip", &inner),
            ("b.pdf", b"x"),
            ("c.md", b"x"),
        ]),
    );
    rig.upload("b.tar", tar(&[("twice.csv", "id\n3\n"), ("twice.csv", "id\n4\n")]));
    assert_eq!(rig.query("t"), ["id", "1", "2", "3"]);
    assert!(
        rig.keys("parking/athena-copies/t/")
            .iter()
            .all(|key| key.matches('/').count() <= 4 && !key.contains(".."))
    );
    rig.assert_attention(&["repeated_member"]).says(&[
        "a.zip/in.zip",
        "a.zip/b.pdf",
        "Left out by exclude",
    ]);
    assert!(!rig.nudge().1.iter().any(|call| call.writes()));
}

#[test]
fn zip_member_hidden_by_a_namesake_is_reported() {
    // The library will not write one name twice.
    let distinct =
        zip(&[("one.csv", b"id\n1\n"), ("two.csv", b"id\n2\n"), ("other.csv", b"id\n3\n")]);
    let repeated = regex::bytes::Regex::new("two.csv")
        .unwrap()
        .replace_all(&distinct, b"one.csv")
        .into_owned();
    for (settings, table, rows) in
        [("", "t", &["id", "2", "3"][..]), ("split = 'file'", "t__one", &["id", "2"])]
    {
        let rig = folder(settings);
        rig.upload("a.zip", repeated.clone());
        assert_eq!(rig.query(table), rows);
        rig.assert_attention(&["hidden_by_namesake"]);
        assert!(!rig.nudge().1.iter().any(|call| call.writes()));
    }
}

#[test]
fn each_sheet_makes_a_table_that_goes_with_its_last_file() {
    let rig = folder("split = 'sheet'\ntyped = true");
    rig.upload(
        "a.xlsx",
        workbook(&[("Permits", "id\n1"), ("Bay List", "bay\nB1"), ("Bay-List", "bay\nB9")]),
    );
    rig.upload("b.xlsx", workbook(&[("PERMITS", "id\n2")]));
    assert_eq!(
        rig.names(),
        ["t__bay_list", "t__bay_list__typed", "t__permits", "t__permits__typed"]
    );
    assert_eq!([rig.query("t__permits").len(), rig.query("t__bay_list").len()], [3, 2]);
    rig.assert_attention(&["table_name_clash"]).says(&["would both make the table t__bay_list"]);
    rig.upload("a.xlsx", "damaged");
    assert_eq!(rig.query("t__bay_list"), ["bay"]);
    rig.delete("a.xlsx");
    assert_eq!(rig.names(), ["t__permits", "t__permits__typed"]);
}

#[test]
fn split_by_file_reports_a_clash_and_the_first_keeps_the_name() {
    let rig = folder("split = 'file'");
    for (name, text) in [
        ("Bay List.csv", "bay\nB1\n"),
        ("bay-list.csv", "bay\nB2\n"),
        ("Bay List.csv", "bay\nB3\n"),
    ] {
        rig.upload(name, text);
    }
    rig.upload("q.zip", zip(&[("q/fees.csv", b"fee\n5\n")]));
    assert_eq!([rig.query("t__bay_list"), rig.query("t__fees")], [["bay", "B3"], ["fee", "5"]]);
    rig.assert_attention(&["table_name_clash"]);
    rig.delete("Bay List.csv");
    assert_eq!(rig.query("t__bay_list"), ["bay", "B2"]);
}

#[test]
fn split_by_name_groups_by_what_comes_before_the_match() {
    let rig = folder("split = 'name'\nsubfolders = true\nname_pattern = '(?<year>\\d{4})'");
    for name in ["client_2025.csv", "client/2026/01/x.csv", "2026.csv"] {
        rig.upload(name, "id\n1\n");
    }
    assert_eq!(rig.names(), ["t__client"]);
    assert_eq!(rig.query("t__client"), ["id|year", "1|2025", "1|2026"]);
    rig.assert_attention(&["no_table_name"]).says(&["2026.csv"]);
}

#[test]
fn hidden_rows_are_read_and_noted() {
    let mut book = Workbook::new();
    book.add_worksheet()
        .write(0, 0, "id")
        .unwrap()
        .write_column(1, 0, [4, 5])
        .unwrap()
        .set_row_hidden(2)
        .unwrap();
    let rig = folder("");
    rig.upload("a.xlsx", book.save_to_buffer().unwrap());
    assert_eq!(rig.query("t"), ["id", "4", "5"]);
    rig.assert_ready(&["hidden_rows"]).says(&["Line 3: hidden or filtered out"]);
}

#[test]
fn date_stored_as_iso_text_gains_no_time_and_a_broken_formula_needs_attention() {
    let cells = r#"<row r="2"><c r="A2" t="d"><v>2026-01-31T00:00:00.000Z</v></c>
        <c r="B2" t="e"><v>#REF!</v></c></row></sheetData>"#;
    let rig = folder("");
    rig.upload("a.xlsx", edited(&workbook(&[("S", "day,fee")]), "</sheetData>", cells));
    assert_eq!(rig.query("t"), ["day|fee", "2026-01-31|"]);
    rig.assert_attention(&["broken_formula"]).says(&["Line 2: an Excel error such as #REF!"]);
}

#[test]
fn archives_as_other_tools_write_them_are_read() {
    const TEXT: &[u8] = b"id\n1\n";
    let mut times_apart = zip(&[("a.csv", TEXT)]);
    times_apart[10] ^= 1;
    // So short a text is packed the same way by Deflate64 as by Deflate, so only the method in the
    // two headers changes.
    let mut writer = ::zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    writer.start_file("a.csv", ::zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut writer, TEXT).unwrap();
    let mut deflate64 = writer.finish().unwrap().into_inner();
    let index = memchr::memmem::find(&deflate64, b"PK\x01\x02").unwrap();
    assert_eq!([deflate64[8], deflate64[index + 10]], [8, 8]);
    (deflate64[8], deflate64[index + 10]) = (9, 9);
    for (name, contents) in [
        ("a.zip", times_apart),
        ("a.zip", deflate64),
        ("a.csv.gz", [gzip(TEXT), vec![0; 20_000]].concat()),
        ("export.2026-01-31.gz", gzip(TEXT)),
    ] {
        let rig = folder("");
        rig.upload(name, contents);
        assert_eq!(rig.query("t"), ["id", "1"]);
    }
}

#[test]
fn what_a_library_would_hold_in_memory_is_limited() {
    let book = workbook(&[("S", "id\n1")]);
    let long_cell = format!(
        "<row r=\"3\"><c t=\"inlineStr\"><is>{}</is></c></row></sheetData>",
        format!("<r><t>{}</t></r>", "a".repeat(1 << 20)).repeat(17)
    );
    for (name, contents, limit) in [
        ("a.tar", tar(&[(&"a".repeat(2 << 20), "id\n1\n")]), "limit of 1 MiB"),
        ("a.xlsx", edited(&book, "</sheetData>", &long_cell), "8 MiB in one row"),
        ("a.xlsx", edited(&book, "</cellXfs>", &"<xf/>".repeat(200_001)), "200,000 cell styles"),
    ] {
        let rig = Rig::with(&[("_table.toml", "formats = ['xlsx', 'tar']")]);
        rig.upload(name, contents);
        rig.assert_attention(&[]).says(&[limit]);
    }
}

#[test]
fn tar_that_ends_between_members_is_damaged() {
    let rig = Rig::with(&[("_table.toml", "formats = ['tar']")]);
    rig.upload("a.tar", &tar(&[("a.csv", "id\n1\n"), ("b.csv", "id\n2\n")])[..1024]);
    rig.assert_attention(&["archive_damaged"]);
}
