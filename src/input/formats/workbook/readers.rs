//! One way to get at the cells of every kind of workbook. Only `.xlsx` and `.xlsb` can be streamed.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::iter;

use calamine::{
    Cell, Data, DataRef, Dimensions, Ods, OdsError, Range, Reader, Sheet, Xls, Xlsb, XlsbError,
    Xlsx, XlsxError,
};
use tokio::task::yield_now;

use super::cell::CellFormat;
use super::package::{Survey, survey};
use super::sheet_rows::SheetRows;
use super::{ods, xls};
use crate::input::cells::rejections::{WORKBOOK_DAMAGED, WORKBOOK_PASSWORD};
use crate::input::cells::remarks::UNSAVED_FORMULA;
use crate::input::formats::spool::UnpackError;
use crate::input::plan::Book;
use crate::problem::Problem;

const CELLS_IN_A_TURN: u64 = 50_000;

type Input = BufReader<File>;

pub(super) enum Workbook {
    Xlsx(Box<Xlsx<Input>>),
    Xlsb(Box<Xlsb<Input>>),
    Xls(Box<Xls<Input>>),
    Ods(Box<Ods<Input>>),
}

/// Each cell in reading order, with the place of its format.
type Cells<'a> = Box<dyn Iterator<Item = Result<(Cell<DataRef<'a>>, usize), Problem>> + 'a>;

impl Workbook {
    pub(super) async fn open(mut file: File, kind: Book) -> Result<(Self, Survey), UnpackError> {
        let mut signature = [0; 2];
        file.rewind().map_err(UnpackError::Disk)?;
        file.read_exact(&mut signature).map_err(damaged)?;
        let is_a_zip = signature == *b"PK";
        // Many systems call any workbook `.xls`, and Excel opens it all the same.
        let kind = if kind == Book::Xls && is_a_zip { Book::Xlsx } else { kind };
        // A protected workbook is not a zip; the library recognises it.
        let notes = match signature {
            _ if is_a_zip => survey(&file).await?,
            [0xD0, 0xCF] => Survey::default(),
            _ => return Err(WORKBOOK_DAMAGED.problem().into()),
        };
        let notes = if kind == Book::Ods { ods::measure(&file)? } else { notes };
        file.rewind().map_err(UnpackError::Disk)?;
        let input = BufReader::new(file);
        let book = match kind {
            Book::Xlsx => Self::Xlsx(Box::new(
                Xlsx::new(input).map_err(|error| unopened(matches!(error, XlsxError::Password)))?,
            )),
            Book::Xlsb => Self::Xlsb(Box::new(
                Xlsb::new(input).map_err(|error| unopened(matches!(error, XlsbError::Password)))?,
            )),
            Book::Ods => Self::Ods(Box::new(
                Ods::new(input).map_err(|error| unopened(matches!(error, OdsError::Password)))?,
            )),
            Book::Xls => Self::Xls(Box::new(xls::open(input)?)),
        };
        Ok((book, notes))
    }

    pub(super) fn sheets(&self) -> &[Sheet] {
        match self {
            Self::Xlsx(book) => book.sheets_metadata(),
            Self::Xlsb(book) => book.sheets_metadata(),
            Self::Xls(book) => book.sheets_metadata(),
            Self::Ods(book) => book.sheets_metadata(),
        }
    }

    /// Those of the kinds of workbook whose survey has none.
    pub(super) fn merges(&mut self, sheet: &str) -> Vec<Dimensions> {
        match self {
            Self::Xls(book) => book.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
            Self::Xlsb(book) => book.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
            Self::Xlsx(_) | Self::Ods(_) => Vec::new(),
        }
    }

    /// A sheet's number formats and its cells. The library gives the formats only for `.xlsx`.
    pub(super) fn cells(
        &mut self,
        sheet: &str,
    ) -> Result<(Vec<Option<CellFormat>>, Cells<'_>), Problem> {
        let cells: Cells = match self {
            Self::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                let formats = reader.styles().iter().map(CellFormat::of).collect();
                let cells = iter::from_fn(move || {
                    reader.next_cell_with_style_id().map_err(damaged).transpose()
                });
                return Ok((formats, Box::new(cells)));
            }
            Self::Xlsb(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                let cells = iter::from_fn(move || reader.next_cell().map_err(damaged).transpose());
                Box::new(cells.map(|cell| Ok((cell?, 0))))
            }
            Self::Xls(book) => loaded(book.worksheet_range(sheet).map_err(damaged)?),
            Self::Ods(book) => loaded(book.worksheet_range(sheet).map_err(damaged)?),
        };
        Ok((Vec::new(), cells))
    }

    /// A second reading, because the library gives a cell's style or its formula, but not both.
    pub(super) async fn note_unsaved_formulas(
        &mut self,
        name: &str,
        sheet: &mut SheetRows,
    ) -> Result<(), Problem> {
        let Self::Xlsx(book) = self else { return Ok(()) };
        let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
        for count in 1_u64.. {
            let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? else {
                break;
            };
            if matches!(cell.value, DataRef::Empty) && cell.formula.is_some() {
                sheet.note(&UNSAVED_FORMULA, cell.pos.0);
            }
            if count.is_multiple_of(CELLS_IN_A_TURN) {
                yield_now().await;
            }
        }
        Ok(())
    }
}

fn damaged<E>(_: E) -> Problem {
    WORKBOOK_DAMAGED.problem()
}

fn unopened(has_a_password: bool) -> Problem {
    if has_a_password { WORKBOOK_PASSWORD.problem() } else { WORKBOOK_DAMAGED.problem() }
}

fn loaded<'a>(mut sheet: Range<Data>) -> Cells<'a> {
    let ((top, left), (height, width)) = (sheet.start().unwrap_or_default(), sheet.get_size());
    Box::new((0..height * width).map(move |at| {
        let (row, column) = (at / width, at % width);
        let value = match std::mem::take(&mut sheet[(row, column)]) {
            Data::Int(number) => DataRef::Int(number),
            Data::Float(number) => DataRef::Float(number),
            Data::String(text) => DataRef::String(text),
            Data::Bool(truth) => DataRef::Bool(truth),
            Data::DateTime(moment) => DataRef::DateTime(moment),
            Data::DateTimeIso(text) => DataRef::DateTimeIso(text),
            Data::DurationIso(text) => DataRef::DurationIso(text),
            Data::Error(error) => DataRef::Error(error),
            Data::Empty => DataRef::Empty,
        };
        Ok((Cell::new((top + row as u32, left + column as u32), value), 0))
    }))
}
