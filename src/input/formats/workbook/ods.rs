//! Measures an `.ods` workbook before its library loads it. A few bytes there can repeat a cell a
//! million times.

use std::fs::File;
use std::io::BufReader;

use calamine::Dimensions;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::merges::MAX_MERGES;
use super::package::Survey;
use crate::input::cells::rejections::{TOO_BIG_TO_LOAD, WORKBOOK_DAMAGED};
use crate::input::cells::{MAX_LOADED_CELLS, MAX_LOADED_TEXT_BYTES};
use crate::input::formats::archive::open_zip;
use crate::problem::Problem;

#[derive(Default)]
struct Measure {
    earlier_cells: usize,
    text_bytes: usize,
    /// The rows and columns of this sheet as far as the end of the present cell.
    passed: (usize, usize),
    /// The same as far as its last filled cell.
    used: (usize, usize),
    /// How often the present row and cell are repeated.
    repeats: (usize, usize),
    is_in_a_cell: bool,
    sheet: String,
    /// The library gives no merges.
    survey: Survey,
}

pub(super) fn measure(file: &File) -> Result<Survey, Problem> {
    let mut archive = open_zip(file, WORKBOOK_DAMAGED.problem())?;
    let content = archive.by_name("content.xml").map_err(|_| WORKBOOK_DAMAGED.problem())?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(content));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut measure) = (Vec::new(), Measure::default());
    while measure.cells() <= MAX_LOADED_CELLS && measure.text_bytes <= MAX_LOADED_TEXT_BYTES {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) => measure.open(&element),
            Ok(Event::End(element)) => {
                measure.is_in_a_cell &= !element.name().as_ref().ends_with("table-cell")
            }
            // The library says what is wrong, and so tells a password from damage.
            Ok(Event::Eof) | Err(_) => return Ok(measure.survey),
            Ok(text) => measure.fill(text.len()),
        }
    }
    Err(TOO_BIG_TO_LOAD.problem())
}

fn count(element: &BytesStart, attribute: &str) -> usize {
    let found = element.try_get_attribute(attribute).ok().flatten();
    found.and_then(|found| found.value.parse().ok()).unwrap_or(1).clamp(1, u32::MAX as usize)
}

impl Measure {
    fn cells(&self) -> usize {
        self.earlier_cells.saturating_add(self.used.0.saturating_mul(self.used.1))
    }

    fn open(&mut self, element: &BytesStart) {
        match element.name().as_ref() {
            "table:table" => {
                let name = element.try_get_attribute("table:name").ok().flatten();
                self.sheet = name
                    .and_then(|name| Some(unescape(&name.value).ok()?.into_owned()))
                    .unwrap_or_default();
                (self.earlier_cells, self.passed, self.used) = (self.cells(), (0, 0), (0, 0))
            }
            "table:table-row" => {
                self.repeats.0 = count(element, "table:number-rows-repeated");
                self.passed = (self.passed.0.saturating_add(self.repeats.0), 0);
                // Even an empty row is remembered.
                self.earlier_cells += 1;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.note_merge(element);
                self.repeats.1 = count(element, "table:number-columns-repeated");
                self.passed.1 = self.passed.1.saturating_add(self.repeats.1);
                self.is_in_a_cell = true;
                for attribute in element.attributes().flatten() {
                    if ["value", "formula"].iter().any(|end| attribute.key.as_ref().ends_with(end))
                    {
                        self.fill(attribute.value.len());
                    }
                }
            }
            "text:s" => self.fill(count(element, "text:c")),
            _ => {}
        }
    }

    fn note_merge(&mut self, cell: &BytesStart) {
        let [rows, columns] = ["table:number-rows-spanned", "table:number-columns-spanned"]
            .map(|name| count(cell, name) as u32 - 1);
        if rows > 0 || columns > 0 {
            let start = (self.passed.0.saturating_sub(self.repeats.0) as u32, self.passed.1 as u32);
            let end = (start.0.saturating_add(rows), start.1.saturating_add(columns));
            let merges = &mut self.survey.by_sheet.entry(self.sheet.clone()).or_default().merges;
            merges.extend((merges.len() < MAX_MERGES).then_some(Dimensions { start, end }));
        }
    }

    fn fill(&mut self, bytes: usize) {
        if self.is_in_a_cell {
            self.used = (self.passed.0, self.used.1.max(self.passed.1));
            let copies = self.repeats.0.saturating_mul(self.repeats.1);
            self.text_bytes = self.text_bytes.saturating_add(bytes.saturating_mul(copies));
        }
    }
}
