//! What a file's name and first bytes say it is.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Problem;
use crate::naming::file_name;

/// A file type that a folder can opt in to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Xlsx,
    Txt,
    Gz,
    Zip,
    Tar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Csv,
    Tsv,
    Txt,
    Xlsx,
    /// One packed file.
    Gz,
    Zip,
    Tar,
    TarGz,
}

/// A longer ending comes before any that it ends with.
const ENDINGS: [(&str, Kind); 9] = [
    (".csv", Kind::Csv),
    (".tsv", Kind::Tsv),
    (".txt", Kind::Txt),
    (".xlsx", Kind::Xlsx),
    (".tar.gz", Kind::TarGz),
    (".tgz", Kind::TarGz),
    (".gz", Kind::Gz),
    (".zip", Kind::Zip),
    (".tar", Kind::Tar),
];

impl Kind {
    /// The kind of the file at `path`, or why it is not read.
    pub(crate) fn of(path: &str, enabled: &BTreeSet<Format>) -> Result<Self, Problem> {
        let lowercase = path.to_ascii_lowercase();
        let Some(&(ending, kind)) = ENDINGS.iter().find(|(ending, _)| lowercase.ends_with(ending))
        else {
            let spreadsheet = [".xls", ".xlsm", ".xlsb", ".ods", ".numbers"]
                .iter()
                .any(|end| lowercase.ends_with(end));
            return Err(if spreadsheet { Problem::OtherSpreadsheet } else { Problem::OtherType });
        };
        if !kind.needs().iter().all(|format| enabled.contains(format)) {
            let formats = enabled.iter().chain(kind.needs()).copied().collect();
            return Err(Problem::SwitchedOff { ending: ending.to_owned(), formats });
        }
        if !path.ends_with(ending) {
            return Err(Problem::ExtensionCase { ending: ending.to_owned() });
        }
        Ok(kind)
    }

    fn needs(self) -> &'static [Format] {
        match self {
            Self::Csv | Self::Tsv => &[],
            Self::Txt => &[Format::Txt],
            Self::Xlsx => &[Format::Xlsx],
            Self::Gz => &[Format::Gz],
            Self::Zip => &[Format::Zip],
            Self::Tar => &[Format::Tar],
            Self::TarGz => &[Format::Tar, Format::Gz],
        }
    }

    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Txt)
    }

    pub(crate) fn ending(self) -> &'static str {
        ENDINGS.iter().find(|(_, kind)| *kind == self).map_or("", |(ending, _)| ending)
    }
}

/// A file's name without its folders, its `.gz` and its extension.
pub(crate) fn stem(path: &str) -> &str {
    let name = file_name(path);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Recognises a file that was only renamed to look like text.
pub(super) fn disguised(opening: &[u8]) -> Option<Problem> {
    let text = opening
        .strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(opening)
        .trim_ascii_start()
        .to_ascii_lowercase();
    let what = match opening {
        [b'P', b'K', 3, 4, ..] => "an Excel workbook or a zip archive",
        [0xD0, 0xCF, 0x11, 0xE0, ..] => "an Excel workbook or another Office document",
        [0x1F, 0x8B, ..] => "a gzip archive",
        _ if opening.starts_with(b"%PDF-") => "a PDF",
        _ if opening.starts_with(b"{\\rtf") => "a rich text document",
        _ if [&b"<!doctype"[..], b"<html", b"<?xml"].iter().any(|tag| text.starts_with(tag)) => {
            "a web page or XML"
        }
        _ => return None,
    };
    Some(Problem::Disguised { what: what.to_owned() })
}
