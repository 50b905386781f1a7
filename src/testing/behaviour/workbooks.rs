//! The kinds of workbook other than `.xlsx`, each built from its bare records.

use crate::testing::Rig;
use crate::testing::files::{ods, ods_row, workbook, xls};

fn folder(more: &str) -> Rig {
    Rig::with(&[("_table.toml", &format!("formats = ['excel', 'ods']\n{more}"))])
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
    rig.assert_attention(&["workbook_damaged"]).says(&["d.xlsb"]);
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
        rig.assert_attention(&["too_big_to_load"]);
    }
}

#[test]
fn every_sheet_can_go_into_one_table() {
    let rig = folder("sheet = '*'");
    rig.upload("a.xlsx", workbook(&[("Apr", "Ref\nA1"), ("Empty", ""), ("May", "Ref\nM1")]));
    assert_eq!(rig.query("t"), ["ref", "A1", "M1"]);
    rig.assert_ready(&[]);
}

#[test]
fn file_of_another_type_is_told_what_this_folder_reads() {
    let rig = folder("");
    rig.upload("minutes.pdf", "%PDF-");
    rig.assert_attention(&["other_type"])
        .says(&[".csv, .tsv, .xlsx, .xlsm, .xlsb, .xls and .ods files"]);
}
