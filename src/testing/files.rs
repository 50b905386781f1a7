//! Builds archives, workbooks and files of records.

use std::io::{Cursor, Write};
use std::sync::Arc;

use apache_avro::types::Record;
use parquet::data_type::Int64Type;
use parquet::file::metadata::KeyValue;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rust_xlsxwriter::Workbook;
use zip::write::SimpleFileOptions;

pub(super) fn gzip(contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(contents.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in members {
        archive
            .start_file(
                *name,
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub(super) fn tar(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

/// Each sheet is given as lines of text cells with commas between them.
pub(super) fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, text) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (0..).zip(text.lines()) {
            sheet.write_row(row, 0, line.split(',')).unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

/// The same workbook, with `old` replaced in each of its parts.
pub(super) fn edited(book: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        let name = part.name().unwrap().to_string();
        parts.push((name, std::io::read_to_string(part).unwrap().replace(old, new)));
    }
    zip(&Vec::from_iter(parts.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes()))))
}

pub(super) fn parquet() -> Vec<u8> {
    parquet_with(&["optional int64 id"], None)
}

/// Each of `columns` holds 1, null and 2. `pandas` is what that library says of the table.
pub(super) fn parquet_with(columns: &[&str], pandas: Option<&str>) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ {}; }}", columns.join("; "))).unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).unwrap();
    if let Some(text) = pandas {
        writer.append_key_value_metadata(KeyValue::new("pandas".to_owned(), text.to_owned()));
    }
    let mut group = writer.next_row_group().unwrap();
    while let Some(mut column) = group.next_column().unwrap() {
        column.typed::<Int64Type>().write_batch(&[1, 2], Some(&[1, 0, 1]), None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

pub(super) fn avro(values: &[&[u8]]) -> Vec<u8> {
    let schema = r#"{"type":"record","name":"r","fields":[{"name":"id","type":"bytes"}]}"#;
    let schema = apache_avro::Schema::parse_str(schema).unwrap();
    let mut writer = apache_avro::Writer::new(&schema, Vec::new()).unwrap();
    for &value in values {
        let mut record = Record::new(&schema).unwrap();
        record.put("id", value);
        writer.append_value(record).unwrap();
    }
    writer.into_inner().unwrap()
}

pub(super) fn ods(rows: &str) -> Vec<u8> {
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

pub(super) fn ods_row(attributes: &str, cells: &[&str]) -> String {
    let cells: String = cells.iter().map(|cell| format!("<table:table-cell {cell}/>")).collect();
    format!("<table:table-row {attributes}>{cells}</table:table-row>")
}

/// One column, with the heading `Ref` over `rows` cells that share `text`.
pub(super) fn xls(text: &str, rows: u16) -> Vec<u8> {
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
