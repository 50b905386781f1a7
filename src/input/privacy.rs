//! What a file must show before it is read in a folder with masks. A mask only hides a value that
//! is in the right column, so any doubt about that rejects the file. This is part of the verdict,
//! so other files make no difference, and no text of a doubtful file is ever stored.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{FileError, HeaderEvidence, Rejection, Remark, RemarkKind, Scan, Verdict};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Privacy {
    pub masked: BTreeSet<String>,
    /// The columns that `_columns.csv` has a row for.
    pub listed: BTreeSet<String>,
}

impl Privacy {
    pub(crate) fn is_on(&self) -> bool {
        !self.masked.is_empty()
    }

    pub(crate) fn guard(&self, verdict: Verdict) -> Verdict {
        let mut scan = verdict?;
        if !self.is_on() {
            return Ok(scan);
        }
        let problem = match scan.remarks.iter().find_map(unclear_columns) {
            None if !self.trusts_the_header(&scan) => Some(FileError::MasksCannotApply),
            problem => problem,
        };
        if let Some(problem) = problem {
            let sniffed = Some((scan.delimiter, scan.header_line));
            return Err(Rejection { sniffed, ..problem.into() });
        }
        scan.skipped.iter_mut().for_each(|(_, text)| text.clear());
        Ok(scan)
    }

    fn trusts_the_header(&self, scan: &Scan) -> bool {
        let names = &scan.header.names;
        // With no row under it, a header that has values may have a row joined to it.
        let may_hold_a_row = scan.rows == 0 && scan.header_evidence == HeaderEvidence::HasValues;
        scan.header_line == 0
            || scan.header_evidence == HeaderEvidence::BeyondDoubt
            || names.iter().all(|name| self.listed.contains(name))
            || (!may_hold_a_row && names.iter().any(|name| self.masked.contains(name)))
    }
}

fn unclear_columns(remark: &Remark) -> Option<FileError> {
    use RemarkKind::*;
    let doubt = match remark.kind {
        HeaderLooksLikeData => return Some(FileError::MasksCannotApply),
        HeaderLooksLikeTitle | HeaderOfSeveralRows => {
            "may not be the whole header. Have one row of headings, at the top"
        }
        SecondHeader | StackedTables => {
            "looks like another header. Save each table as a file of its own"
        }
        OtherDelimiter => {
            "was read as one column, but seems to hold several. End the file's name in .csv, and \
             check delimiter in the settings"
        }
        HeaderTooWide => {
            "has more headings than the rows have values. Give every row all its cells"
        }
        ShortRow | OptionalCells => {
            "has fewer values than the header. Look there for a missing separator or a broken line"
        }
        WideRow => "has more cells than the header. Put double quotes round values with a comma",
        SwallowedRows | SplitQuote => "seems to have a stray quote. Remove it",
        _ => return None,
    };
    Some(FileError::UnclearColumns { line: remark.line, doubt: doubt.to_owned() })
}
