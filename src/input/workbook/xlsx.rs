//! Streams the sheets of an `.xlsx` workbook.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::panic::AssertUnwindSafe;

use calamine::{CellErrorType, DataRef, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};
use futures::FutureExt;
use tokio::task::yield_now;

use super::cell::{CellFormat, cell_text};
use super::package::{HiddenRows, survey};
use super::sheet_text::SheetText;
use crate::input::spool::{Piece, Role, Spool, UnpackError};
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
        AssertUnwindSafe(convert_sheets(file, member, options, spool)).catch_unwind().await;
    converted.unwrap_or(Err(FileError::WorkbookDamaged.into()))
}

async fn convert_sheets(
    file: File,
    member: Option<&str>,
    options: &ReadOptions,
    spool: &mut Spool,
) -> Result<Vec<Piece>, UnpackError> {
    let (mut book, hidden_rows) = open(file).await?;
    let wanted = &options.sheets;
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
    let mut pieces: Vec<Piece> = Vec::new();
    let mut left_out = names.clone();
    for name in chosen {
        let part = Part { member: member.map(str::to_owned), sheet: Some(name.clone()) };
        let is_compared = *wanted == Sheets::First && !pieces.is_empty();
        match convert_sheet(&mut book, name, part, options, spool).await {
            Ok(Some(piece)) if is_compared => pieces.push(Piece { role: Role::Compared, ..piece }),
            Ok(Some(mut piece)) => {
                piece.remarks.extend(hidden_rows.get(name));
                pieces.push(piece);
                left_out.retain(|other| other != name);
            }
            Ok(None) => {}
            // A sheet that nobody asked for must not cost the uploader the one that is read.
            Err(UnpackError::Upload(_)) if is_compared => {}
            Err(error) => return Err(error),
        }
    }
    pieces.first_mut().ok_or(FileError::Empty)?.role = Role::Read { sheets_left_out: left_out };
    Ok(pieces)
}

async fn open(mut file: File) -> Result<(Book, HiddenRows), UnpackError> {
    let mut signature = [0; 2];
    file.rewind().map_err(UnpackError::Disk)?;
    // A protected workbook is not a zip; the library recognises it.
    let hidden_rows = match file.read_exact(&mut signature).map(|()| signature) {
        Ok([b'P', b'K']) => survey(&file).await?,
        Ok([0xD0, 0xCF]) => HiddenRows::new(),
        _ => return Err(FileError::WorkbookDamaged.into()),
    };
    file.rewind().map_err(UnpackError::Disk)?;
    Ok((Xlsx::new(BufReader::new(file)).map_err(file_error)?, hidden_rows))
}

fn file_error(error: XlsxError) -> FileError {
    if matches!(error, XlsxError::Password) {
        FileError::WorkbookPassword
    } else {
        FileError::WorkbookDamaged
    }
}

/// `None` for a sheet with nothing in it.
async fn convert_sheet(
    book: &mut Book,
    name: &str,
    part: Part,
    options: &ReadOptions,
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
        if let DataRef::Error(error) = value {
            let means_no_value = matches!(error, CellErrorType::NA | CellErrorType::Div0);
            let kind =
                if means_no_value { RemarkKind::ErrorCell } else { RemarkKind::BrokenFormula };
            sheet.remark(kind, u64::from(position.0) + 1);
        }
        let mut text = cell_text(value, formats.get(style).and_then(Option::as_ref));
        // Otherwise 1.125 would be read back as a number over a thousand.
        if options.typing.has_decimal_commas() && matches!(value, DataRef::Float(_)) {
            text = text.replace('.', ",");
        }
        if let Err(problem) = sheet.put(position, &text) {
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
