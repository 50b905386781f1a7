//! Tar archives.

use std::io::{self, Read};

use super::members::{MAX_ENTRIES, MemberSink};
use crate::input::spool::UnpackError;
use crate::input::{FileError, MAX_FILE_BYTES};

pub(in crate::input) async fn read_tar(
    sink: &mut impl MemberSink,
    stream: &mut dyn Read,
) -> Result<(), UnpackError> {
    let mut archive = tar::Archive::new(stream.take(MAX_FILE_BYTES * 2));
    for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
        let mut entry = entry.map_err(damaged)?;
        if count == MAX_ENTRIES {
            return Err(FileError::TooManyMembers.into());
        }
        // Skipping a member of a .tar.gz means unpacking it, so each counts.
        if entry.size() > sink.allowance() {
            return Err(FileError::TooBig.into());
        }
        let kind = entry.header().entry_type();
        if !kind.is_dir() && !kind.is_pax_global_extensions() {
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            sink.member(&name, kind.is_file().then_some(&mut entry)).await?;
        }
    }
    // The gzip checksum comes after the last member.
    Ok(io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(damaged)?)
}

fn damaged(_: io::Error) -> FileError {
    FileError::ArchiveDamaged
}
