//! Turns an archive, a workbook or a file of records into pieces of text in one temporary file.
//! A member's name is only ever a label.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use super::archive::{Gunzip, MemberSink, read_tar, read_zip};
use super::body::Part;
use super::spool::{Spool, UnpackError, Unpacked, UnpackedPart};
use super::{records, workbook};
use crate::input::cells::rejections::{
    ARCHIVE_DAMAGED, EMPTY_FILE, HIDDEN_NAME, MEMBER_UNREADABLE, NESTED_ARCHIVE, REPEATED_MEMBER,
    TOO_BIG, TOO_MANY_MEMBERS,
};
use crate::input::cells::{MAX_FILE_BYTES, MAX_MEMBERS};
use crate::input::plan::ReadPlan;
use crate::input::plan::{BYTES_LOOKED_AT, is_gzip};
use crate::input::plan::{Book, Contents, Format, Records};
use crate::naming::{file_name, is_hidden, is_litter, shorten};
use crate::problem::Problem;

/// A member can be a workbook of many sheets.
const MAX_PIECES: usize = MAX_MEMBERS * 10;

struct Unpacker<'a> {
    plan: &'a ReadPlan,
    spool: Spool,
    pieces: Vec<UnpackedPart>,
    members: HashSet<String>,
}

/// Unpacks `upload`, the contents of the file at `path`. An error in the whole gives one piece that
/// says so.
pub(crate) async fn unpack(
    mut upload: File,
    path: &str,
    format: &Format,
    plan: &ReadPlan,
) -> io::Result<Unpacked> {
    upload.rewind()?;
    let spool = Spool::new(MAX_FILE_BYTES)?;
    let mut unpacker = Unpacker { plan, spool, pieces: Vec::new(), members: HashSet::new() };
    let pieces = match unpacker.upload(upload, path, format).await {
        Ok(()) if unpacker.pieces.is_empty() => vec![whole(EMPTY_FILE.problem())],
        Ok(()) => unpacker.pieces,
        Err(UnpackError::Upload(error)) => vec![whole(error)],
        Err(UnpackError::Disk(error)) => return Err(error),
    };
    Ok(Unpacked { pieces, text: unpacker.spool.file })
}

fn first_bytes(from: &mut dyn Read, damaged: Problem) -> Result<Vec<u8>, Problem> {
    let mut start = Vec::new();
    from.take(BYTES_LOOKED_AT).read_to_end(&mut start).map_err(|_| damaged)?;
    Ok(start)
}

fn whole(error: Problem) -> UnpackedPart {
    UnpackedPart::new(Part::default(), Err(error))
}

impl Unpacker<'_> {
    async fn upload(
        &mut self,
        mut upload: File,
        path: &str,
        format: &Format,
    ) -> Result<(), UnpackError> {
        match format.contents {
            Contents::Text(_) => {
                self.add(None, format, &mut upload, ARCHIVE_DAMAGED.problem()).await
            }
            Contents::Workbook(kind) => self.workbook(None, kind, upload).await,
            Contents::Records(kind) => self.records(None, kind, upload).await,
            Contents::Gzip => self.gzip(upload, path).await,
            Contents::Unnamed => {
                let start = first_bytes(&mut upload, ARCHIVE_DAMAGED.problem())?;
                upload.rewind().map_err(UnpackError::Disk)?;
                let by_name = Format::by_name(path, &self.plan.formats);
                if is_gzip(&start) {
                    return self.add_unnamed(None, by_name, &mut Gunzip::new(upload)).await;
                }
                let format = Format::by_contents(&start, &self.plan.formats).unwrap_or(by_name)?;
                Box::pin(self.upload(upload, path, format)).await
            }
            Contents::Zip => read_zip(self, upload).await,
            Contents::Tar => read_tar(self, &mut BufReader::new(upload)).await,
            Contents::GzippedTar => read_tar(self, &mut Gunzip::new(upload)).await,
        }
    }

    async fn gzip(&mut self, upload: File, path: &str) -> Result<(), UnpackError> {
        let inner = path.rsplit_once('.').map_or(path, |(inner, _)| inner);
        // `export.gz` and `export.2026-01-31.gz` do not say what they hold; the scan will.
        let ending = file_name(inner).rsplit_once('.').map(|(_, ending)| ending);
        let is_named = ending.is_some_and(|ending| ending.chars().all(|c| c.is_ascii_alphabetic()));
        let format =
            if is_named { Format::by_name(inner, &self.plan.formats) } else { Ok(Format::csv()) };
        let mut contents = Gunzip::new(upload);
        if is_named && Format::named_by(inner).is_some() {
            self.add(None, format?, &mut contents, ARCHIVE_DAMAGED.problem()).await
        } else {
            self.add_unnamed(None, format, &mut contents).await
        }
    }

    /// Adds a packed file as what its first bytes show, or else as `otherwise`.
    async fn add_unnamed(
        &mut self,
        member: Option<&str>,
        otherwise: Result<&Format, Problem>,
        from: &mut dyn Read,
    ) -> Result<(), UnpackError> {
        let damaged = if member.is_some() { &MEMBER_UNREADABLE } else { &ARCHIVE_DAMAGED };
        let start = first_bytes(from, damaged.problem())?;
        let format = Format::by_contents(&start, &self.plan.formats).unwrap_or(otherwise)?;
        self.add(member, format, &mut start.as_slice().chain(from), damaged.problem()).await
    }

    async fn workbook(
        &mut self,
        member: Option<&str>,
        kind: Book,
        file: File,
    ) -> Result<(), UnpackError> {
        self.pieces
            .extend(workbook::convert(file, kind, member, self.plan, &mut self.spool).await?);
        Ok(())
    }

    async fn records(
        &mut self,
        member: Option<&str>,
        kind: Records,
        file: File,
    ) -> Result<(), UnpackError> {
        self.pieces.push(records::convert(file, kind, member, self.plan, &mut self.spool).await?);
        Ok(())
    }

    /// For a reader that moves about in its file.
    async fn extract(
        &mut self,
        from: &mut dyn Read,
        damaged: Problem,
    ) -> Result<File, UnpackError> {
        let mut member_spool = Spool::new(self.spool.allowance).map_err(UnpackError::Disk)?;
        member_spool.copy(from, damaged).await?;
        self.spool.spend(member_spool.written)?;
        Ok(member_spool.file)
    }

    /// Adds a file that was packed in the upload. `damaged` is the error if `from` cannot be read.
    async fn add(
        &mut self,
        member: Option<&str>,
        format: &Format,
        from: &mut dyn Read,
        damaged: Problem,
    ) -> Result<(), UnpackError> {
        match format.contents {
            Contents::Text(_) => {
                let range = self.spool.copy(from, damaged).await?;
                let part = Part { member: member.map(str::to_owned), sheet: None };
                self.pieces.push(UnpackedPart::new(part, Ok((range, format.body()))));
                Ok(())
            }
            Contents::Workbook(kind) => {
                let file = self.extract(from, damaged).await?;
                self.workbook(member, kind, file).await
            }
            Contents::Records(kind) => {
                let file = self.extract(from, damaged).await?;
                self.records(member, kind, file).await
            }
            Contents::Unnamed
            | Contents::Gzip
            | Contents::Zip
            | Contents::Tar
            | Contents::GzippedTar => Err(NESTED_ARCHIVE.problem().into()),
        }
    }
}

impl MemberSink for Unpacker<'_> {
    fn allowance(&self) -> u64 {
        self.spool.allowance
    }

    /// One bad member does not fail the rest; a limit does.
    async fn member(
        &mut self,
        name: &str,
        contents: Option<&mut dyn Read>,
    ) -> Result<(), UnpackError> {
        let name = name.replace('\\', "/");
        let name = shorten(name.trim_start_matches("./"), 1024);
        if is_litter(&name, 0) {
            return Ok(());
        }
        let repeated = !self.members.insert(name.clone());
        if self.members.len() > MAX_MEMBERS || self.pieces.len() > MAX_PIECES {
            return Err(TOO_MANY_MEMBERS.problem().into());
        }
        let added = match (Format::of(&name, &self.plan.formats), contents) {
            _ if repeated => Err(REPEATED_MEMBER.problem().into()),
            _ if is_hidden(file_name(&name)) => Err(HIDDEN_NAME.problem().into()),
            (Err(error), _) => Err(error.into()),
            (Ok(_), None) => Err(MEMBER_UNREADABLE.problem().into()),
            (Ok(format), Some(contents)) if format.contents == Contents::Unnamed => {
                self.add_unnamed(Some(&name), Format::by_name(&name, &self.plan.formats), contents)
                    .await
            }
            (Ok(format), Some(contents)) => {
                self.add(Some(&name), format, contents, MEMBER_UNREADABLE.problem()).await
            }
        };
        match added {
            Err(UnpackError::Upload(error)) if !error.is(&TOO_BIG) => {
                self.pieces
                    .push(UnpackedPart::new(Part { member: Some(name), sheet: None }, Err(error)));
                Ok(())
            }
            other => other,
        }
    }

    fn report(&mut self, error: Problem) {
        self.pieces.push(whole(error));
    }
}
