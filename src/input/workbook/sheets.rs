//! Chooses the sheets of a workbook, and turns each into text.

use std::fs::File;
use std::panic::AssertUnwindSafe;

use calamine::{CellErrorType, DataRef, SheetType, SheetVisible};
use futures::FutureExt;

use super::cell::cell_text;
use super::readers::Workbook;
use super::sheet_text::SheetText;
use crate::input::formats::Book;
use crate::input::spool::{Layout, Piece, Role, Spool, UnpackError};
use crate::input::{DialectHints, FileError, Part, ReadOptions, RemarkKind, Sheets};

const FLUSH_BYTES: usize = 256 << 10;

/// One piece for each chosen sheet.
pub(in crate::input) async fn convert(
    file: File,
    kind: Book,
    member: Option<&str>,
    options: &ReadOptions,
    spool: &mut Spool,
) -> Result<Vec<Piece>, UnpackError> {
    // A malformed workbook must not take the other folders of a batch down with it.
    let converted =
        AssertUnwindSafe(convert_sheets(file, kind, member, options, spool)).catch_unwind().await;
    converted.unwrap_or(Err(FileError::WorkbookDamaged.into()))
}

async fn convert_sheets(
    file: File,
    kind: Book,
    member: Option<&str>,
    options: &ReadOptions,
    spool: &mut Spool,
) -> Result<Vec<Piece>, UnpackError> {
    let (mut book, hidden_rows) = Workbook::open(file, kind).await?;
    let wanted = &options.sheets;
    let sheets: Vec<_> =
        book.sheets().iter().filter(|s| s.typ == SheetType::WorkSheet).cloned().collect();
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

/// `None` for a sheet with nothing in it.
async fn convert_sheet(
    book: &mut Workbook,
    name: &str,
    part: Part,
    options: &ReadOptions,
    spool: &mut Spool,
) -> Result<Option<Piece>, UnpackError> {
    let (formats, mut cells) = book.cells(name)?;
    let start = spool.written;
    let mut sheet = SheetText::default();

    let mut has_blanks = false;
    while let Some((cell, style)) = cells.next().transpose()? {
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
        book.note_unsaved_formulas(name, &mut sheet).await?;
    }
    let layout = Layout::Text(DialectHints::of_sheet(sheet.columns));
    Ok(Some(Piece {
        remarks: sheet.remarks,
        ..Piece::new(part, Ok((start..spool.written, layout)))
    }))
}
