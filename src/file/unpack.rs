//! Turns an archive or a workbook into pieces of text in one temporary file, which are then read like any CSV.
//! A member's name is only ever a label.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use flate2::read::MultiGzDecoder;
use tokio::task::yield_now;

use super::{
    Kind, MAX_FILE_BYTES, MAX_MEMBERS, Part, Problem, ReadOptions, Reading, Remark, workbook,
};
use crate::naming::{is_hidden, is_litter, shorten};

const CHUNK_BYTES: usize = 256 << 10;
/// Folders and litter are cheap, but not free.
const MAX_ENTRIES: usize = MAX_MEMBERS * 10;

#[derive(Clone)]
pub(crate) struct Piece {
    pub part: Part,
    /// Where its text is, and how to read it.
    pub text: Result<(Range<u64>, Reading), Problem>,
    pub remarks: Vec<Remark>,
    pub sheets_left_out: Vec<String>,
}

impl Piece {
    pub(super) fn new(part: Part, text: Result<(Range<u64>, Reading), Problem>) -> Self {
        Self { part, text, remarks: Vec::new(), sheets_left_out: Vec::new() }
    }
}

pub(crate) struct Unpacked {
    pub pieces: Vec<Piece>,
    text: File,
}

impl Unpacked {
    /// The next chunk of `range`, which it moves past.
    pub(crate) fn read(&self, range: &mut Range<u64>) -> io::Result<Vec<u8>> {
        let mut chunk = vec![0; (range.end - range.start).min(CHUNK_BYTES as u64) as usize];
        let mut text = &self.text;
        text.seek(SeekFrom::Start(range.start))?;
        text.read_exact(&mut chunk)?;
        range.start += chunk.len() as u64;
        Ok(chunk)
    }
}

/// Keeps our own disk's failures, which a retry may cure, apart from the upload's.
pub(super) enum Failure {
    Upload(Problem),
    Disk(io::Error),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Upload(problem)
    }
}

/// The temporary file, and how much may still be unpacked.
pub(super) struct Spool {
    file: File,
    pub written: u64,
    allowance: u64,
}

impl Spool {
    fn new(allowance: u64) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, written: 0, allowance })
    }

    pub(super) fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or(Problem::TooBig)?;
        Ok(())
    }

    pub(super) async fn write(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.spend(bytes.len() as u64)?;
        self.file.write_all(bytes).map_err(Failure::Disk)?;
        self.written += bytes.len() as u64;
        // Lets other folders, and the deadline, have their turn.
        yield_now().await;
        Ok(())
    }

    async fn copy(&mut self, from: &mut dyn Read, damaged: Problem) -> Result<Range<u64>, Failure> {
        let start = self.written;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            match from.read(&mut chunk) {
                Ok(0) => return Ok(start..self.written),
                Ok(length) => self.write(&chunk[..length]).await?,
                Err(_) => return Err(damaged.into()),
            }
        }
    }
}

struct Unpacker<'a> {
    options: &'a ReadOptions,
    spool: Spool,
    pieces: Vec<Piece>,
    members: HashSet<String>,
}

/// Unpacks `upload`, the contents of the file at `path`. A problem with the whole gives one piece that says so.
pub(crate) async fn unpack(
    mut upload: File,
    path: &str,
    kind: Kind,
    options: &ReadOptions,
) -> io::Result<Unpacked> {
    upload.rewind()?;
    let spool = Spool::new(MAX_FILE_BYTES)?;
    let mut unpacker = Unpacker { options, spool, pieces: Vec::new(), members: HashSet::new() };
    let outcome = match kind {
        Kind::Xlsx => workbook::convert(upload, None, options, &mut unpacker.spool)
            .await
            .map(|p| unpacker.pieces = p),
        Kind::Zip => unpacker.zip(upload).await,
        Kind::Tar => unpacker.tar(&mut BufReader::new(upload)).await,
        Kind::TarGz => unpacker.tar(&mut MultiGzDecoder::new(upload)).await,
        _ => unpacker.gzip(upload, path).await,
    };
    let whole = |problem| vec![Piece::new(Part::default(), Err(problem))];
    let pieces = match outcome {
        Ok(()) if unpacker.pieces.is_empty() => whole(Problem::Empty),
        Ok(()) => unpacker.pieces,
        Err(Failure::Upload(problem)) => whole(problem),
        Err(Failure::Disk(error)) => return Err(error),
    };
    Ok(Unpacked { pieces, text: unpacker.spool.file })
}

impl Unpacker<'_> {
    async fn gzip(&mut self, upload: File, path: &str) -> Result<(), Failure> {
        let inner = path.strip_suffix(".gz").unwrap_or(path);
        // `export.gz` does not say what it holds; the scan will.
        let named = crate::naming::file_name(inner).contains('.');
        let kind = if named { Kind::of(inner, &self.options.formats)? } else { Kind::Csv };
        self.add(None, kind, &mut MultiGzDecoder::new(upload), Problem::ArchiveDamaged).await
    }

    async fn zip(&mut self, upload: File) -> Result<(), Failure> {
        let mut archive = open_zip(upload, Problem::ArchiveDamaged)?;
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(|_| Problem::ArchiveDamaged)?;
            let (name, is_file) =
                (entry.name().map_err(|_| Problem::ArchiveDamaged)?.to_string(), entry.is_file());
            drop(entry);
            if is_file {
                let mut entry = archive.by_index(index).ok();
                self.member(&name, entry.as_mut().map(|entry| entry as &mut dyn Read)).await?;
            }
        }
        // The library keeps the last of each name, and does not say which names were repeated.
        if archive.has_duplicate_names() {
            self.pieces.push(Piece::new(Part::default(), Err(Problem::HiddenByNamesake)));
        }
        Ok(())
    }

    async fn tar(&mut self, stream: &mut dyn Read) -> Result<(), Failure> {
        let damaged = |_| Problem::ArchiveDamaged;
        let mut archive = tar::Archive::new(stream.take(MAX_FILE_BYTES * 2));
        for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
            let mut entry = entry.map_err(damaged)?;
            if count == MAX_ENTRIES {
                return Err(Problem::TooManyMembers.into());
            }
            // Skipping a member of a .tar.gz means unpacking it, so each counts.
            if entry.size() > self.spool.allowance {
                return Err(Problem::TooBig.into());
            }
            let kind = entry.header().entry_type();
            if !kind.is_dir() && !kind.is_pax_global_extensions() {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.member(&name, kind.is_file().then_some(&mut entry)).await?;
            }
        }
        // The gzip checksum comes after the last member.
        Ok(io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(damaged)?)
    }

    /// One bad member does not fail the rest; a limit does.
    async fn member(&mut self, name: &str, contents: Option<&mut dyn Read>) -> Result<(), Failure> {
        let name = name.replace('\\', "/");
        let name = shorten(name.trim_start_matches("./"), 1024);
        if is_litter(&name, 0) {
            return Ok(());
        }
        let repeated = !self.members.insert(name.clone());
        if self.members.len() > MAX_MEMBERS || self.pieces.len() > MAX_ENTRIES {
            return Err(Problem::TooManyMembers.into());
        }
        let outcome = match (Kind::of(&name, &self.options.formats), contents) {
            _ if repeated => Err(Problem::RepeatedMember.into()),
            _ if is_hidden(crate::naming::file_name(&name)) => Err(Problem::Hidden.into()),
            (Err(problem), _) => Err(problem.into()),
            (Ok(_), None) => Err(Problem::MemberUnreadable.into()),
            (Ok(kind), Some(contents)) => {
                self.add(Some(&name), kind, contents, Problem::MemberUnreadable).await
            }
        };
        match outcome {
            Err(Failure::Upload(problem)) if problem != Problem::TooBig => {
                self.pieces
                    .push(Piece::new(Part { member: Some(name), sheet: None }, Err(problem)));
                Ok(())
            }
            other => other,
        }
    }

    async fn add(
        &mut self,
        member: Option<&str>,
        kind: Kind,
        from: &mut dyn Read,
        damaged: Problem,
    ) -> Result<(), Failure> {
        if kind.is_text() {
            let range = self.spool.copy(from, damaged).await?;
            let part = Part { member: member.map(str::to_owned), sheet: None };
            self.pieces.push(Piece::new(part, Ok((range, Reading::of(kind)))));
        } else if kind == Kind::Xlsx {
            let mut book = Spool::new(self.spool.allowance).map_err(Failure::Disk)?;
            book.copy(from, damaged).await?;
            self.spool.spend(book.written)?;
            self.pieces
                .extend(workbook::convert(book.file, member, self.options, &mut self.spool).await?);
        } else {
            return Err(Problem::NestedArchive.into());
        }
        Ok(())
    }
}

/// Opens a zip, and refuses it at once if its own index is past a limit.
pub(super) fn open_zip<R: Read + Seek>(
    file: R,
    damaged: Problem,
) -> Result<zip::ZipArchive<BufReader<R>>, Problem> {
    let archive = zip::ZipArchive::new(BufReader::new(file)).map_err(|_| damaged)?;
    if archive.len() > MAX_ENTRIES {
        return Err(Problem::TooManyMembers);
    }
    if archive.decompressed_size().is_some_and(|size| size > MAX_FILE_BYTES.into()) {
        return Err(Problem::TooBig);
    }
    Ok(archive)
}
