//! Chooses the sheets of a workbook, and writes their rows to the spool.

use std::collections::HashMap;
use std::fs::File;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;

use calamine::{CellErrorType, DataRef, SheetType, SheetVisible};
use futures::FutureExt;

use super::cell::{CellFormat, cell_text, known};
use super::merges::Merges;
use super::package::Survey;
use super::readers::Workbook;
use super::sheet_rows::SheetRows;
use crate::input::cells::rejections::{EMPTY_FILE, NO_SUCH_SHEET, WORKBOOK_DAMAGED};
use crate::input::cells::remarks::{
    BROKEN_FORMULA, ERROR_CELL, FORMULAS_SAVED_AS_ZERO, MIXED_CURRENCIES, SHEETS_LEFT_OUT,
};
use crate::input::formats::body::Part;
use crate::input::formats::body::{Body, SheetLayout};
use crate::input::formats::spool::{Role, Spool, UnpackError, UnpackedPart};
use crate::input::plan::Book;
use crate::input::plan::{ReadPlan, Sheets};
use crate::naming::listed;

const FLUSH_BYTES: usize = 256 << 10;

/// One piece for each chosen sheet.
pub(in crate::input) async fn convert(
    file: File,
    kind: Book,
    member: Option<&str>,
    plan: &ReadPlan,
    spool: &mut Spool,
) -> Result<Vec<UnpackedPart>, UnpackError> {
    // A malformed workbook must not take the other folders of a batch down with it.
    let converted =
        AssertUnwindSafe(convert_sheets(file, kind, member, plan, spool)).catch_unwind().await;
    converted.unwrap_or(Err(WORKBOOK_DAMAGED.problem().into()))
}

async fn convert_sheets(
    file: File,
    kind: Book,
    member: Option<&str>,
    plan: &ReadPlan,
    spool: &mut Spool,
) -> Result<Vec<UnpackedPart>, UnpackError> {
    let (mut book, survey) = Workbook::open(file, kind).await?;
    let wanted = &plan.rows.sheets;
    let sheets: Vec<_> =
        book.sheets().iter().filter(|s| s.typ == SheetType::WorkSheet).cloned().collect();
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let chosen: Vec<&String> = match wanted {
        Sheets::Named(name) => {
            let found = Vec::from_iter(names.iter().filter(|sheet| wanted.names(sheet)));
            if found.is_empty() {
                return Err(NO_SUCH_SHEET
                    .with("wanted", name)
                    .with("sheets", listed(&names))
                    .into());
            }
            found
        }
        _ => sheets
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .map(|sheet| &sheet.name)
            .collect(),
    };
    let mut pieces: Vec<UnpackedPart> = Vec::new();

    for name in chosen {
        let part = Part { member: member.map(str::to_owned), sheet: Some(name.clone()) };
        let is_an_alternative = *wanted == Sheets::First && !pieces.is_empty();
        match convert_sheet(&mut book, name, part, &survey, plan, spool).await {
            Ok(Some(piece)) => {
                pieces.push(UnpackedPart {
                    role: if is_an_alternative { Role::Alternative } else { Role::Read },
                    ..piece
                });
            }
            Ok(None) => {}
            // A sheet that nobody asked for must not cost the uploader the one that is read.
            Err(UnpackError::Upload(_)) if is_an_alternative => {}
            Err(error) => return Err(error),
        }
    }
    if pieces.is_empty() {
        return Err(EMPTY_FILE.problem().into());
    }
    let read_together = if *wanted == Sheets::First { 1 } else { pieces.len() };
    for read in pieces.chunks_mut(read_together) {
        let left_out = Vec::from_iter(
            names
                .iter()
                .filter(|&name| read.iter().all(|piece| piece.part.sheet.as_ref() != Some(name))),
        );
        read[0].problems.extend(
            (!left_out.is_empty()).then(|| SHEETS_LEFT_OUT.with("sheets", listed(&left_out))),
        );
    }
    Ok(pieces)
}

/// `None` for a sheet with nothing in it.
async fn convert_sheet(
    book: &mut Workbook,
    name: &str,
    part: Part,
    survey: &Survey,
    plan: &ReadPlan,
    spool: &mut Spool,
) -> Result<Option<UnpackedPart>, UnpackError> {
    let notes = survey.by_sheet.get(name).cloned().unwrap_or_default();
    let merges = Merges::new([notes.merges, book.merges(name)].concat());
    let (formats, mut cells) = book.cells(name)?;
    let start = spool.written;
    let mut sheet = SheetRows::new(merges);
    let mut currencies = HashMap::new();

    let mut has_blanks = false;
    while let Some((cell, style)) = cells.next().transpose()? {
        let (position, value) = (cell.get_position(), cell.get_value());
        has_blanks |= matches!(value, DataRef::Empty);
        if let DataRef::Error(error) = value {
            let means_no_value = matches!(error, CellErrorType::NA | CellErrorType::Div0);
            sheet.note(if means_no_value { &ERROR_CELL } else { &BROKEN_FORMULA }, position.0);
        }
        let format = formats.get(style).and_then(Option::as_ref);
        if let (Some(CellFormat::Currency(sign)), DataRef::Float(_) | DataRef::Int(_)) =
            (format, value)
            && *currencies.entry(position.1).or_insert(sign) != sign
        {
            sheet.note(&MIXED_CURRENCIES, position.0);
        }
        let mut text = cell_text(value, format);
        // Otherwise 1.125 would be read back as a number over a thousand.
        if plan.typing.has_decimal_commas() && matches!(value, DataRef::Float(_)) {
            text = text.replace('.', ",");
        }
        if let Err(problem) = sheet.add(position, text, known(value, format)) {
            return Ok(Some(UnpackedPart::new(part, Err(problem))));
        }
        if sheet.encoder.bytes.len() >= FLUSH_BYTES {
            spool.write(&std::mem::take(&mut sheet.encoder.bytes)).await?;
        }
    }
    if let Err(problem) = sheet.finish() {
        return Ok(Some(UnpackedPart::new(part, Err(problem))));
    }
    sheet.problems.0.extend(
        (notes.has_only_zeros || notes.has_a_lost_number).then(|| FORMULAS_SAVED_AS_ZERO.problem()),
    );
    spool.write(&sheet.encoder.bytes).await?;
    drop(cells);
    let (true, Some(columns)) = (sheet.has_data, sheet.columns) else { return Ok(None) };
    if has_blanks && survey.may_have_formulas {
        book.note_unsaved_formulas(name, &mut sheet).await?;
    }
    sheet.problems.0.extend(notes.hidden_rows);
    let layout = Body::Sheet(Rc::new(SheetLayout { columns, marked_totals: notes.marked_totals }));
    Ok(Some(UnpackedPart {
        problems: sheet.problems.0,
        ..UnpackedPart::new(part, Ok((start..spool.written, layout)))
    }))
}
