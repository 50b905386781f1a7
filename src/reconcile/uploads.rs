//! Gets the rows of uploads, whatever they are packed in.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::poll_fn;
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

use bytes::Bytes;
use futures::stream::{self, StreamExt, TryStreamExt};
use parquet::errors::ParquetError;
use tokio::sync::SemaphorePermit;
use xxhash_rust::xxh3::Xxh3Default;

use super::services::Services;

use crate::input::{
    Format, Judge, Part, PartVerdict, Privacy, ReadPlan, Reader, Rejection, Role, Row,
    SAMPLE_BYTES, Scan, Unpacked, UnpackedPart, Verdict, choose_sheet, unpack,
};
use crate::model::Source;
use crate::naming::Object;
use crate::output::{CopyFormat, ParquetWriter, Projection};
use crate::service_error::ServiceError;
use crate::store::{Chunks, chunks_of, collect};

/// A rejected file of up to this size is read to its end, so that an answer can name its contents.
const DIGESTED_BYTES: usize = 8 << 20;
const KEPT_BYTES: usize = 4 << 20;
/// Left at the end of a run for saying that a file was too slow.
const SECONDS_TO_FINISH: i64 = 60;
/// No file is called too slow after less than this.
const FAIR_SECONDS: i64 = 300;

struct Opened<'a> {
    object: Object,
    plan_digest: String,
    unpacked: Unpacked,
    _disk: SemaphorePermit<'a>,
}

pub(crate) struct Uploads<'a> {
    services: &'a Services,
    /// Small files by key and ETag, so that scanning, repairing and sampling one takes a single
    /// request.
    kept: RefCell<HashMap<(String, String), Bytes>>,
    kept_bytes: Cell<usize>,
    /// Archives and workbooks must be taken one at a time.
    opened: RefCell<Option<Rc<Opened<'a>>>>,
    /// When the run must end, and when it last had to wait for the disk.
    deadline: Option<i64>,
    waited_until: Cell<i64>,
}

fn disk_fault(error: io::Error) -> ServiceError {
    ServiceError::failed("unpacking", std::env::temp_dir().display().to_string(), &error)
}

impl<'a> Uploads<'a> {
    pub(super) fn new(services: &'a Services, deadline: Option<i64>) -> Self {
        Self {
            services,
            deadline,
            waited_until: Cell::new(i64::MIN),
            kept: RefCell::default(),
            kept_bytes: Cell::new(0),
            opened: RefCell::default(),
        }
    }

    /// Gives up on `work` when the run is nearly over, if `object` has had minutes to itself. Any
    /// other is only late, and the next run starts with it.
    pub(super) async fn in_time<T>(
        &self,
        object: &Object,
        work: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T, ServiceError> {
        let Some(deadline) = self.deadline else { return work.await };
        let give_up_at = deadline.saturating_sub(SECONDS_TO_FINISH);
        let started = self.services.now();
        let waits_for_disk = !Format::named_by(&object.key).is_some_and(Format::is_text);
        let mut work = Box::pin(work);
        let timed = poll_fn(|context| {
            let since = if waits_for_disk { started.max(self.waited_until.get()) } else { started };
            if self.services.now() >= give_up_at && give_up_at.saturating_sub(since) >= FAIR_SECONDS
            {
                return Poll::Ready(Err(ServiceError::TooSlow { key: object.key.clone() }));
            }
            work.as_mut().poll(context)
        });
        timed.await
    }

    /// Frees the disk for other folders.
    pub(super) fn close(&self) {
        self.opened.take();
    }

    /// A sample first, and the rest only if it is wanted.
    async fn bytes(&self, object: &Object) -> Result<Chunks<'a>, ServiceError> {
        let store = self.services;
        let version = (object.key.clone(), object.etag.clone());
        let sampled = object.size.min(SAMPLE_BYTES as u64);
        let kept = self.kept.borrow().get(&version).cloned();
        let sample = match kept {
            Some(sample) => sample,
            None => {
                let sample =
                    Bytes::from(collect(store.read_upload(object, 0..sampled).await?).await?);
                if self.kept_bytes.get() < KEPT_BYTES {
                    self.kept_bytes.update(|bytes| bytes + sample.len());
                    self.kept.borrow_mut().insert(version, sample.clone());
                }
                sample
            }
        };
        let rest = stream::iter((sampled < object.size).then(|| object.clone()))
            .then(
                move |object| async move { store.read_upload(&object, sampled..object.size).await },
            )
            .try_flatten();
        Ok(chunks_of(sample).chain(rest).boxed_local())
    }

    async fn open(
        &self,
        object: &Object,
        format: &Format,
        plan: &ReadPlan,
    ) -> Result<Rc<Opened<'a>>, ServiceError> {
        let plan_digest = plan.verdict_digest();
        let opened = match self
            .opened
            .take()
            .filter(|opened| opened.object == *object && opened.plan_digest == plan_digest)
        {
            Some(opened) => opened,
            None => {
                self.waited_until.set(i64::MAX);
                let _disk = self
                    .services
                    .disk
                    .acquire()
                    .await
                    .map_err(|closed| disk_fault(io::Error::other(closed)))?;
                self.waited_until.set(self.services.now());
                let mut file = tempfile::tempfile().map_err(disk_fault)?;
                let mut chunks = match object.size {
                    0 => chunks_of(""),
                    size => self.services.read_upload(object, 0..size).await?,
                };
                while let Some(chunk) = chunks.try_next().await? {
                    file.write_all(&chunk).map_err(disk_fault)?;
                }
                let unpacked = unpack(file, &object.key, format, plan).await.map_err(disk_fault)?;
                Rc::new(Opened { object: object.clone(), plan_digest, unpacked, _disk })
            }
        };
        self.opened.replace(Some(opened.clone()));
        Ok(opened)
    }

    /// One verdict for a text file, or one for each member or sheet.
    pub(super) async fn scan(
        &self,
        object: &Object,
        format: &Format,
        plan: &ReadPlan,
    ) -> Result<Vec<PartVerdict>, ServiceError> {
        if format.is_text() {
            let judge = Judge::new(plan, format.body(), Vec::new());
            let verdict = verdict_of(judge, async || self.bytes(object).await).await?;
            return Ok(vec![PartVerdict { part: Part::default(), verdict }]);
        }
        let opened = self.open(object, format, plan).await?;
        let mut all = Vec::new();
        for sheets in opened.unpacked.pieces.chunk_by(|_, next| next.role == Role::Alternative) {
            all.push(verdict_of_one(&opened, sheets, plan).await?);
        }
        Ok(all)
    }

    async fn rows<'o>(&self, source: &'o Source) -> Result<RowFeed<'a, 'o>, ServiceError> {
        let plan = &*source.plan;
        let (chunks, layout) = if source.format.is_text() {
            (self.bytes(&source.file.object).await?, source.format.body())
        } else {
            let as_scanned = plan.with_usual_places(&source.scan.settled.usual_places);
            let opened = self.open(&source.file.object, source.format, &as_scanned).await?;
            let piece = opened.unpacked.pieces.iter().find(|piece| piece.part == source.file.part);
            let (range, layout) =
                piece.and_then(|piece| piece.text.clone().ok()).ok_or_else(|| stale(source))?;
            (piece_text(&opened, range), layout)
        };
        let reader = Some(Reader::of_rows(plan, &layout, &source.scan.settled));
        // A short row can become a long line, so the text is taken in small steps.
        let chunks = chunks
            .map_ok(|chunk| stream::iter(in_steps(chunk).map(Ok)))
            .try_flatten()
            .boxed_local();
        Ok(RowFeed {
            chunks,
            reader,
            key: source.file.object.key.clone(),
            expected_rows: source.scan.rows,
        })
    }

    /// Gives `each` the rows of `source` as the file has them, until it returns false.
    pub(super) async fn read_rows(
        &self,
        source: &Source,
        mut each: impl FnMut(&Row) -> bool,
    ) -> Result<(), ServiceError> {
        let reading = async {
            let mut feed = self.rows(source).await?;
            let mut wanted = true;
            while wanted && feed.step(|row| wanted = wanted && each(row)).await? {}
            Ok(())
        };
        self.in_time(&source.file.object, reading).await
    }

    /// Gives the table's cells for each row of `source` to `each`, until that returns false.
    pub(crate) async fn each_row(
        &self,
        source: &Source,
        format: &CopyFormat,
        mut each: impl FnMut(Vec<String>) -> bool,
    ) -> Result<(), ServiceError> {
        let mut feed = self.rows(source).await?;
        let mut projection = Projection::new(format, source);
        let width = format.schema.columns.len();
        let mut wanted = true;
        while wanted
            && feed.step(|row| wanted = wanted && each(projection.shown(row, width))).await?
        {
        }
        Ok(())
    }

    /// The contents of `source`'s copy in the mirror.
    pub(super) async fn copy_of<'o>(
        &self,
        source: &'o Source,
        format: &CopyFormat,
    ) -> Result<Chunks<'o>, ServiceError>
    where
        'a: 'o,
    {
        let projection = Projection::new(format, source);
        let columns = projection.columns.iter().map(|column| (&*column.name, column.column_type()));
        let writer = ParquetWriter::new(columns).map_err(writer_fault)?;
        let copying = Copying { feed: self.rows(source).await?, projection, writer };
        Ok(stream::try_unfold(Some(copying), Copying::next_bytes).boxed_local())
    }
}

struct Copying<'a, 'o> {
    feed: RowFeed<'a, 'o>,
    projection: Projection,
    writer: ParquetWriter,
}

impl Copying<'_, '_> {
    /// Some more of the copy, and what is left to do. That is `None` once the copy is whole.
    async fn next_bytes(
        copying: Option<Self>,
    ) -> Result<Option<(Bytes, Option<Self>)>, ServiceError> {
        let Some(Self { mut feed, mut projection, mut writer }) = copying else { return Ok(None) };
        let mut written = Ok(());
        let stepped = feed.step(|row| {
            if written.is_ok() {
                written = projection.write(row, &mut writer);
            }
        });
        let has_more = stepped.await?;
        written.map_err(writer_fault)?;
        Ok(Some(match has_more {
            true => (writer.take_bytes().into(), Some(Self { feed, projection, writer })),
            false => (writer.finish().map_err(writer_fault)?.into(), None),
        }))
    }
}

fn writer_fault(error: ParquetError) -> ServiceError {
    ServiceError::failed("writing", "a copy", &error)
}

fn piece_text<'a>(opened: &Rc<Opened<'a>>, range: Range<u64>) -> Chunks<'a> {
    let chunks = stream::try_unfold((opened.clone(), range), async |(opened, mut range)| {
        if range.is_empty() {
            return Ok(None);
        }
        // The disk never waits, so other folders would get no turn.
        tokio::task::yield_now().await;
        let chunk = opened.unpacked.read(&mut range).map_err(disk_fault)?;
        Ok(Some((chunk.into(), (opened, range))))
    });
    chunks.boxed_local()
}

/// `open` gives the text from its start, as often as it is needed.
async fn verdict_of<'a>(
    mut judge: Judge<'_>,
    open: impl AsyncFn() -> Result<Chunks<'a>, ServiceError>,
) -> Result<Verdict, ServiceError> {
    loop {
        let mut chunks = open().await?;
        let mut reader = judge.reader();
        let mut hasher = Xxh3Default::new();
        let mut bytes = 0;
        while (!reader.has_failed() || bytes <= DIGESTED_BYTES)
            && let Some(chunk) = chunks.try_next().await?
        {
            reader.feed(&chunk, &mut |_| {});
            hasher.update(&chunk);
            bytes += chunk.len();
        }
        let result = reader.finish(&mut |_| {});
        let digest = format!("{:08x}", hasher.digest() as u32);
        match judge.consider(result) {
            Some(Ok(scan)) => return Ok(Ok(Scan { digest, ..scan })),
            Some(Err(rejection)) => {
                return Ok(Err(Rejection {
                    digest: (bytes <= DIGESTED_BYTES).then_some(digest),
                    ..rejection
                }));
            }
            None => {}
        }
    }
}

/// The verdict on whichever of `pieces` holds the table. There are several only for a workbook's sheets.
async fn verdict_of_one(
    opened: &Rc<Opened<'_>>,
    pieces: &[UnpackedPart],
    plan: &ReadPlan,
) -> Result<PartVerdict, ServiceError> {
    let (mut chosen, mut doubt, mut known) = (0, None, None);
    if pieces.len() > 1 {
        let unmasked = ReadPlan { privacy: Privacy::default(), ..plan.clone() };
        let mut sheets = Vec::new();
        for piece in pieces {
            sheets.push((
                piece.part.sheet.clone().unwrap_or_default(),
                verdict_of_piece(opened, piece, &unmasked).await?.ok(),
            ));
        }
        (chosen, doubt) = choose_sheet(&sheets, &plan.usual_header);
        if !plan.privacy.is_on() {
            known = sheets.swap_remove(chosen).1;
        }
    }
    let mut verdict = match known {
        Some(scan) => Ok(scan),
        None => verdict_of_piece(opened, &pieces[chosen], plan).await?,
    };
    if let Ok(scan) = &mut verdict {
        scan.problems.splice(..0, doubt);
    }
    Ok(PartVerdict { part: pieces[chosen].part.clone(), verdict })
}

async fn verdict_of_piece(
    opened: &Rc<Opened<'_>>,
    piece: &UnpackedPart,
    plan: &ReadPlan,
) -> Result<Verdict, ServiceError> {
    let (range, layout) = match &piece.text {
        Ok(text) => text,
        Err(problem) => return Ok(Err(problem.clone().into())),
    };
    let judge = Judge::new(plan, layout.clone(), piece.problems.clone());
    verdict_of(judge, async || Ok(piece_text(opened, range.clone()))).await
}

fn in_steps(mut chunk: Bytes) -> impl Iterator<Item = Bytes> {
    std::iter::from_fn(move || {
        (!chunk.is_empty()).then(|| chunk.split_to(chunk.len().min(SAMPLE_BYTES)))
    })
}

fn stale(source: &Source) -> ServiceError {
    ServiceError::StaleVerdict { key: source.file.object.key.clone() }
}

/// A second reading of a file that has its verdict.
struct RowFeed<'a, 'o> {
    chunks: Chunks<'a>,
    reader: Option<Reader<'o>>,
    key: String,
    expected_rows: u64,
}

impl RowFeed<'_, '_> {
    /// Gives `each` the rows of one more chunk. False once there are no more.
    async fn step(&mut self, mut each: impl FnMut(&Row)) -> Result<bool, ServiceError> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        match self.chunks.try_next().await? {
            Some(chunk) => reader.feed(&chunk, &mut each),
            None => {
                let rows = self
                    .reader
                    .take()
                    .and_then(|reader| reader.finish(&mut each).verdict.ok())
                    .map(|scan| scan.rows);
                if rows != Some(self.expected_rows) {
                    return Err(ServiceError::StaleVerdict { key: self.key.clone() });
                }
            }
        }
        Ok(true)
    }
}
