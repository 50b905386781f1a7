//! The kinds of workbook other than `.xlsx`, each built from its bare records.

use std::io::{Cursor, Write};

use crate::testing::Rig;
use crate::testing::files::{workbook, zip};

fn folder(more: &str) -> Rig {
    Rig::with(&[("_table.toml", &format!("formats = ['excel', 'ods']\n{more}"))])
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table \
         table:name=\"S\">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"
    );
    zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn ods_row(attributes: &str, cells: &[&str]) -> String {
    let cells: String = cells.iter().map(|cell| format!("<table:table-cell {cell}/>")).collect();
    format!("<table:table-row {attributes}>{cells}</table:table-row>")
}

/// One column, with the heading `Ref` over `rows` cells that share `text`.
fn xls(text: &str, rows: u16) -> Vec<u8> {
    fn record(kind: u16, body: &[&[u8]]) -> Vec<u8> {
        let body = body.concat();
        [&kind.to_le_bytes()[..], &(body.len() as u16).to_le_bytes(), &body].concat()
    }
    let length = (text.len() as u16).to_le_bytes();
    let texts =
        record(0xFC, &[&[2, 0, 0, 0, 2, 0, 0, 0], b"\x03\0\0Ref", &length, &[0], text.as_bytes()]);
    let sheet_start = (20 + 13 + texts.len() as u32 + 4).to_le_bytes();
    let mut stream = [
        record(0x809, &[&[0, 6, 5, 0], &[0; 12]]),
        record(0x85, &[&sheet_start, b"\0\0\x01\0S"]),
        texts,
        record(0x0A, &[]),
        record(0x809, &[&[0, 6, 0x10, 0], &[0; 12]]),
    ]
    .concat();
    for row in 0..=rows {
        stream.extend(record(
            0xFD,
            &[&row.to_le_bytes(), &[0; 4], &u32::from(row > 0).to_le_bytes()],
        ));
    }
    stream.extend(record(0x0A, &[]));
    stream.resize(stream.len().max(4096), 0);
    let mut file =
        cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn open_document_cells_follow_the_same_rules() {
    let rig = folder("");
    let header = ["Ref", "Day", "At", "Fee"].map(|text| format!("office:string-value=\"{text}\""));
    let cells = [
        r#"office:string-value="007""#,
        r#"office:date-value="2026-01-31T00:00:00""#,
        r#"office:time-value="PT09H30M00S""#,
        r#"office:value="12.50""#,
    ];
    let padding = ods_row(
        r#"table:number-rows-repeated="1048000""#,
        &[r#"table:number-columns-repeated="1024""#],
    );
    rig.upload(
        "a.ods",
        ods(&(ods_row("", &header.each_ref().map(String::as_str))
            + &ods_row("", &cells)
            + &padding)),
    );
    assert_eq!(rig.query("t"), ["ref|day|at|fee", "007|2026-01-31|09:30:00|12.5"]);
}

#[test]
fn excel_covers_old_and_macro_workbooks() {
    let rig = folder("");
    rig.upload("a.xls", xls("A1", 1));
    rig.upload("b.xlsm", workbook(&[("S", "Ref\nB1")]));
    rig.upload("really new.xls", workbook(&[("S", "Ref\nC1")]));
    assert_eq!(rig.query("t"), ["ref", "A1", "B1", "C1"]);
    rig.upload("d.xlsb", "Ref\nD1\n");
    rig.assert_attention(&["d.xlsb", "damaged"]);
}

#[test]
fn small_workbook_that_loads_huge_is_refused() {
    let filled = ods_row(
        r#"table:number-rows-repeated="100000""#,
        &[r#"table:number-columns-repeated="900" office:value="1""#],
    );
    for (name, book) in [("a.ods", ods(&filled)), ("a.xls", xls(&"x".repeat(8_000), 9_000))] {
        let rig = folder("");
        rig.upload(name, book);
        rig.assert_attention(&["limit of 2 million cells"]);
    }
}

#[test]
fn every_sheet_can_go_into_one_table() {
    let rig = folder("sheet = '*'");
    rig.upload("a.xlsx", workbook(&[("Apr", "Ref\nA1"), ("Empty", ""), ("May", "Ref\nM1")]));
    assert_eq!(rig.query("t"), ["ref", "A1", "M1"]);
    rig.assert_ready(&[]);
}
