//! Zip archives, which workbooks are too.

use std::fs::File;
use std::io::{BufReader, Read, Seek};

use super::members::{MAX_ENTRIES, MemberSink};
use crate::input::spool::UnpackError;
use crate::input::{FileError, MAX_FILE_BYTES};

pub(in crate::input) async fn read_zip(
    sink: &mut impl MemberSink,
    upload: File,
) -> Result<(), UnpackError> {
    let mut archive = open_zip(upload, FileError::ArchiveDamaged)?;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|_| FileError::ArchiveDamaged)?;
        let (name, is_file) =
            (entry.name().map_err(|_| FileError::ArchiveDamaged)?.to_string(), entry.is_file());
        drop(entry);
        if is_file {
            let mut entry = archive.by_index(index).ok();
            sink.member(&name, entry.as_mut().map(|entry| entry as &mut dyn Read)).await?;
        }
    }
    // The library keeps the last of each name, and does not say which names were repeated.
    if archive.has_duplicate_names() {
        sink.report(FileError::HiddenByNamesake);
    }
    Ok(())
}

/// Opens a zip, and refuses it at once if its own index is past a limit.
pub(in crate::input) fn open_zip<R: Read + Seek>(
    file: R,
    damaged: FileError,
) -> Result<zip::ZipArchive<BufReader<R>>, FileError> {
    let archive = zip::ZipArchive::new(BufReader::new(file)).map_err(|_| damaged)?;
    if archive.len() > MAX_ENTRIES {
        return Err(FileError::TooManyMembers);
    }
    if archive.decompressed_size().is_some_and(|size| size > MAX_FILE_BYTES.into()) {
        return Err(FileError::TooBig);
    }
    Ok(archive)
}
