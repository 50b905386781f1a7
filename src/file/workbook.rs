//! Streams the sheets of a workbook out as CSV text, one line for each row number.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::panic::AssertUnwindSafe;

use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};
use futures::FutureExt;
use tokio::task::yield_now;

use super::cell::{CellFormat, cell_text};
use super::tokens::{SheetColumns, is_filled};
use super::unpack::{Failure, Piece, Spool, open_zip};
use super::{
    MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROW_BYTES, MAX_SHARED_TEXT_BYTES, Part, Problem, ReadOptions,
    Reading, Remark, RemarkKind, Sheets,
};

const FLUSH_BYTES: usize = 256 << 10;
const CELLS_IN_A_TURN: u64 = 50_000;
const EXCEL_ROWS: u32 = 1 << 20;

type Book = Xlsx<BufReader<File>>;

/// One piece for each chosen sheet.
pub(super) async fn convert(
    file: File,
    member: Option<&str>,
    options: &ReadOptions,
    spool: &mut Spool,
) -> Result<Vec<Piece>, Failure> {
    // A malformed workbook must not take the other folders of a batch down with it.
    let converted =
        AssertUnwindSafe(convert_sheets(file, member, &options.sheets, spool)).catch_unwind().await;
    converted.unwrap_or(Err(Problem::WorkbookDamaged.into()))
}

async fn convert_sheets(
    file: File,
    member: Option<&str>,
    wanted: &Sheets,
    spool: &mut Spool,
) -> Result<Vec<Piece>, Failure> {
    let mut book = open(file).await?;
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|s| s.typ == SheetType::WorkSheet).cloned().collect();
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let chosen: Vec<&String> = match wanted {
        Sheets::Named(wanted) => {
            let found = names
                .iter()
                .find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
            vec![found.ok_or_else(|| Problem::NoSuchSheet {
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
    pieces.first_mut().ok_or(Problem::Empty)?.sheets_left_out = left_out;
    Ok(pieces)
}

async fn open(mut file: File) -> Result<Book, Failure> {
    let mut signature = [0; 2];
    file.rewind().map_err(Failure::Disk)?;
    // A protected workbook is not a zip; the library recognises it.
    if file.read_exact(&mut signature).is_ok() && signature == *b"PK" {
        check_sizes(&file).await?;
    } else if signature != [0xD0, 0xCF] {
        return Err(Problem::WorkbookDamaged.into());
    }
    file.rewind().map_err(Failure::Disk)?;
    Ok(Xlsx::new(BufReader::new(file)).map_err(problem_of)?)
}

fn problem_of(error: XlsxError) -> Problem {
    if matches!(error, XlsxError::Password) {
        Problem::WorkbookPassword
    } else {
        Problem::WorkbookDamaged
    }
}

/// Measures what the library would hold in memory. The sizes that a zip declares can be false, so this unpacks it.
async fn check_sizes(file: &File) -> Result<(), Problem> {
    let mut archive = open_zip(file, Problem::WorkbookDamaged)?;
    let (mut total, mut held) = (0, 0);
    let mut chunk = vec![0; FLUSH_BYTES];
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|_| Problem::WorkbookDamaged)?;
        let name = entry.name().map_err(|_| Problem::WorkbookDamaged)?.to_ascii_lowercase();
        if !name.ends_with(".xml") && !name.ends_with(".rels") {
            continue;
        }
        let is_held = ["sharedstrings.xml", "styles.xml", "workbook.xml", ".rels"]
            .iter()
            .any(|end| name.ends_with(end));
        let mut since_tag = 0;
        while let length @ 1.. = entry.read(&mut chunk).map_err(|_| Problem::WorkbookDamaged)? {
            total += length as u64;
            held += if is_held { length as u64 } else { 0 };
            since_tag = memchr::memrchr(b'<', &chunk[..length])
                .map_or(since_tag + length, |at| length - at);
            if total > MAX_FILE_BYTES {
                return Err(Problem::TooBig);
            }
            if held > MAX_SHARED_TEXT_BYTES || since_tag > MAX_ROW_BYTES {
                return Err(Problem::WorkbookTooBig);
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
) -> Result<Option<Piece>, Failure> {
    let mut cells = book.worksheet_cells_reader(name).map_err(problem_of)?;
    let start = spool.written;
    let mut sheet = SheetText::default();
    let formats: Vec<Option<CellFormat>> = cells.styles().iter().map(CellFormat::of).collect();
    let mut has_blanks = false;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(problem_of)? {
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
    let reading = Reading { sheet: sheet.columns, ..Reading::default() };
    Ok(Some(Piece {
        remarks: sheet.remarks,
        ..Piece::new(part, Ok((start..spool.written, reading)))
    }))
}

/// A second reading, because the library gives a cell's style or its formula, but not both.
async fn note_unsaved_formulas(
    book: &mut Book,
    name: &str,
    sheet: &mut SheetText,
) -> Result<(), Problem> {
    let mut cells = book.worksheet_cells_reader(name).map_err(problem_of)?;
    for count in 1_u64.. {
        let Some(cell) = cells.next_cell_with_formula_metadata().map_err(problem_of)? else {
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

#[derive(Default)]
struct SheetText {
    text: String,
    /// The last cell written.
    at: Option<(u32, u32)>,
    columns: Option<SheetColumns>,
    has_data: bool,
    remarks: Vec<Remark>,
    /// The kinds already counted for the current row.
    counted: Vec<(RemarkKind, u64)>,
}

impl SheetText {
    fn remark(&mut self, kind: RemarkKind, line: u64) {
        self.counted.retain(|&(_, counted)| counted == line);
        if !self.counted.contains(&(kind, line)) {
            self.counted.push((kind, line));
            Remark::add(&mut self.remarks, kind, line);
        }
    }

    fn put(&mut self, (row, column): (u32, u32), value: &str) -> Result<(), Problem> {
        let line = u64::from(row) + 1;
        if value.is_empty() {
            return Ok(());
        }
        if column as usize >= MAX_COLUMNS {
            return Err(Problem::TooManyColumns { line });
        }
        if self.at.is_some_and(|at| at >= (row, column)) || row >= EXCEL_ROWS {
            return Err(Problem::WorkbookDamaged);
        }
        let (last_row, last_column) = self.at.replace((row, column)).unwrap_or_default();
        self.text.extend((last_row..row).map(|_| '\n'));
        self.text.extend((if row == last_row { last_column } else { 0 }..column).map(|_| ','));
        let (first, end) = (column as usize, column as usize + 1);
        let used = self.columns.get_or_insert(SheetColumns { first, end });
        *used = SheetColumns { first: used.first.min(first), end: used.end.max(end) };
        self.has_data |= is_filled(value);
        if value.contains(['\r', '\n']) {
            self.remark(RemarkKind::LineBreak, line);
        }
        if value.contains([',', '"', '\r', '\n']) {
            let value = value.replace("\r\n", " ").replace(['\r', '\n'], " ").replace('"', "\"\"");
            self.text.extend(["\"", &value, "\""]);
        } else {
            self.text.push_str(value);
        }
        Ok(())
    }
}
