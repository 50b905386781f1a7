//! Zip archives, which workbooks are too.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use zip::ZipArchive;

use super::members::{MAX_ENTRIES, MemberSink};
use super::metered::Metered;
use crate::input::cells::MAX_FILE_BYTES;
use crate::input::cells::rejections::{
    ARCHIVE_DAMAGED, HIDDEN_BY_NAMESAKE, TOO_BIG, TOO_MANY_MEMBERS,
};
use crate::input::formats::spool::UnpackError;
use crate::problem::Problem;

/// The library holds the index in memory. One that is larger lists far more files than are taken.
const MAX_INDEX_BYTES: u64 = 16 << 20;

pub(in crate::input) async fn read_zip(
    sink: &mut impl MemberSink,
    upload: File,
) -> Result<(), UnpackError> {
    let mut archive = open_zip(&upload, ARCHIVE_DAMAGED.problem())?;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|_| ARCHIVE_DAMAGED.problem())?;
        let (name, is_file) =
            (entry.name().map_err(|_| ARCHIVE_DAMAGED.problem())?.to_string(), entry.is_file());
        drop(entry);
        if is_file {
            let mut entry = archive.by_index(index).ok();
            sink.member(&name, entry.as_mut().map(|entry| entry as &mut dyn Read)).await?;
        }
    }
    // The library keeps the last of each name, and does not say which names were repeated.
    if archive.has_duplicate_names() {
        sink.report(HIDDEN_BY_NAMESAKE.problem());
    }
    Ok(())
}

/// Opens our own copy of a zip, and refuses it at once if its index is past a limit.
pub(in crate::input) fn open_zip(
    file: &File,
    damaged: Problem,
) -> Result<ZipArchive<BufReader<&File>>, Problem> {
    let left = Cell::new(MAX_INDEX_BYTES);
    let archive = ZipArchive::new(Metered { inner: BufReader::new(file), left: &left })
        .map_err(|_| damaged.clone())?;
    if archive.len() > MAX_ENTRIES {
        return Err(TOO_MANY_MEMBERS.problem());
    }
    if archive.decompressed_size().is_some_and(|size| size > MAX_FILE_BYTES.into()) {
        return Err(TOO_BIG.problem());
    }
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(|_| damaged.clone())?;
        align_time(file, entry.central_header_start(), entry.header_start())
            .map_err(|_| damaged.clone())?;
    }
    // Opened again, because the first reader may have buffered a time that has since changed.
    ZipArchive::new(BufReader::new(file)).map_err(|_| damaged)
}

/// Gives a member's own header the time that the index has. Real workbooks differ there, and the
/// library refuses them.
fn align_time(mut file: &File, in_index: u64, in_member: u64) -> io::Result<()> {
    let (mut indexed, mut local_header) = ([0; 16], [0; 14]);
    for (start, header) in [(in_index, &mut indexed[..]), (in_member, &mut local_header)] {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(header)?;
    }
    if local_header.starts_with(b"PK\x03\x04") && local_header[10..] != indexed[12..] {
        file.seek(SeekFrom::Current(-4))?;
        file.write_all(&indexed[12..])?;
    }
    Ok(())
}
