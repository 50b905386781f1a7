//! Streams the sheets of an `.xlsx` workbook.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::panic::AssertUnwindSafe;

use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};
use futures::FutureExt;
use tokio::task::yield_now;

use super::cell::{CellFormat, cell_text};
use super::sheet_text::SheetText;
use crate::input::archive::open_zip;
use crate::input::limits::{MAX_FILE_BYTES, MAX_ROW_BYTES, MAX_SHARED_TEXT_BYTES};
use crate::input::spool::{Piece, Spool, UnpackError};
use crate::input::{DialectHints, FileError, Part, ReadOptions, RemarkKind, Sheets};

const FLUSH_BYTES: usize = 256 << 10;
const CELLS_IN_A_TURN: u64 = 50_000;

type Book = Xlsx<BufReader<File>>;

/// One piece for each chosen sheet.
pub(in crate::input) async fn convert(
    file: File,
    member: Option<&str>,
    options: &ReadOptions,
    spool: &mut Spool,
) -> Result<Vec<Piece>, UnpackError> {
    // A malformed workbook must not take the other folders of a batch down with it.
    let converted =
        AssertUnwindSafe(convert_sheets(file, member, &options.sheets, spool)).catch_unwind().await;
    converted.unwrap_or(Err(FileError::WorkbookDamaged.into()))
}

async fn convert_sheets(
    file: File,
    member: Option<&str>,
    wanted: &Sheets,
    spool: &mut Spool,
) -> Result<Vec<Piece>, UnpackError> {
    let mut book = open(file).await?;
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|s| s.typ == SheetType::WorkSheet).cloned().collect();
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let chosen: Vec<&String> = match wanted {
        Sheets::Named(wanted) => {
            let found = names
                .iter()
                .find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
            vec![found.ok_or_else(|| FileError::NoSuchSheet {
                wanted: wanted.clone(),
                sheets: names.clone(),
            })?]
        }
        _ => sheets
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .map(|sheet| &sheet.name)
            .collect(),
    };
    let mut pieces = Vec::new();
    for name in chosen {
        let part = Part { member: member.map(str::to_owned), sheet: Some(name.clone()) };
        pieces.extend(convert_sheet(&mut book, name, part, spool).await?);
        if *wanted == Sheets::First && !pieces.is_empty() {
            break;
        }
    }
    let left_out = names
        .iter()
        .filter(|&name| !pieces.iter().any(|piece| piece.part.sheet.as_ref() == Some(name)));
    let left_out = left_out.cloned().collect();
    pieces.first_mut().ok_or(FileError::Empty)?.sheets_left_out = left_out;
    Ok(pieces)
}

async fn open(mut file: File) -> Result<Book, UnpackError> {
    let mut signature = [0; 2];
    file.rewind().map_err(UnpackError::Disk)?;
    // A protected workbook is not a zip; the library recognises it.
    if file.read_exact(&mut signature).is_ok() && signature == *b"PK" {
        check_sizes(&file).await?;
    } else if signature != [0xD0, 0xCF] {
        return Err(FileError::WorkbookDamaged.into());
    }
    file.rewind().map_err(UnpackError::Disk)?;
    Ok(Xlsx::new(BufReader::new(file)).map_err(file_error)?)
}

fn file_error(error: XlsxError) -> FileError {
    if matches!(error, XlsxError::Password) {
        FileError::WorkbookPassword
    } else {
        FileError::WorkbookDamaged
    }
}

/// Measures what the library would hold in memory. The sizes that a zip declares can be false, so
/// this unpacks it.
async fn check_sizes(file: &File) -> Result<(), FileError> {
    let mut archive = open_zip(file, FileError::WorkbookDamaged)?;
    let (mut total, mut held) = (0, 0);
    let mut chunk = vec![0; FLUSH_BYTES];
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|_| FileError::WorkbookDamaged)?;
        let name = entry.name().map_err(|_| FileError::WorkbookDamaged)?.to_ascii_lowercase();
        if !name.ends_with(".xml") && !name.ends_with(".rels") {
            continue;
        }
        let is_held = ["sharedstrings.xml", "styles.xml", "workbook.xml", ".rels"]
            .iter()
            .any(|end| name.ends_with(end));
        let mut since_tag = 0;
        while let length @ 1.. = entry.read(&mut chunk).map_err(|_| FileError::WorkbookDamaged)? {
            total += length as u64;
            held += if is_held { length as u64 } else { 0 };
            since_tag = memchr::memrchr(b'<', &chunk[..length])
                .map_or(since_tag + length, |at| length - at);
            if total > MAX_FILE_BYTES {
                return Err(FileError::TooBig);
            }
            if held > MAX_SHARED_TEXT_BYTES || since_tag > MAX_ROW_BYTES {
                return Err(FileError::WorkbookTooBig);
            }
            yield_now().await;
        }
    }
    Ok(())
}

/// `None` for a sheet with nothing in it.
async fn convert_sheet(
    book: &mut Book,
    name: &str,
    part: Part,
    spool: &mut Spool,
) -> Result<Option<Piece>, UnpackError> {
    let mut cells = book.worksheet_cells_reader(name).map_err(file_error)?;
    let start = spool.written;
    let mut sheet = SheetText::default();
    let formats: Vec<Option<CellFormat>> = cells.styles().iter().map(CellFormat::of).collect();
    let mut has_blanks = false;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(file_error)? {
        let (position, value) = (cell.get_position(), cell.get_value());
        has_blanks |= matches!(value, DataRef::Empty);
        if matches!(value, DataRef::Error(_)) {
            sheet.remark(RemarkKind::ErrorCell, u64::from(position.0) + 1);
        }
        if let Err(problem) =
            sheet.put(position, &cell_text(value, formats.get(style).and_then(Option::as_ref)))
        {
            return Ok(Some(Piece::new(part, Err(problem))));
        }
        if sheet.text.len() >= FLUSH_BYTES {
            spool.write(sheet.text.as_bytes()).await?;
            sheet.text.clear();
        }
    }
    spool.write(sheet.text.as_bytes()).await?;
    drop(cells);
    if !sheet.has_data {
        return Ok(None);
    }
    if has_blanks {
        note_unsaved_formulas(book, name, &mut sheet).await?;
    }
    let hints = DialectHints::of_sheet(sheet.columns);
    Ok(Some(Piece {
        remarks: sheet.remarks,
        ..Piece::new(part, Ok((start..spool.written, hints)))
    }))
}

/// A second reading, because the library gives a cell's style or its formula, but not both.
async fn note_unsaved_formulas(
    book: &mut Book,
    name: &str,
    sheet: &mut SheetText,
) -> Result<(), FileError> {
    let mut cells = book.worksheet_cells_reader(name).map_err(file_error)?;
    for count in 1_u64.. {
        let Some(cell) = cells.next_cell_with_formula_metadata().map_err(file_error)? else {
            break;
        };
        if matches!(cell.value, DataRef::Empty) && cell.formula.is_some() {
            sheet.remark(RemarkKind::UnsavedFormula, u64::from(cell.pos.0) + 1);
        }
        if count.is_multiple_of(CELLS_IN_A_TURN) {
            yield_now().await;
        }
    }
    Ok(())
}
