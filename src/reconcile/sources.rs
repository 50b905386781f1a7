//! Gets the rows of uploads, whatever they are packed in.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, Write};
use std::rc::Rc;

use bytes::Bytes;
use futures::stream::{self, StreamExt, TryStreamExt};
use tokio::sync::SemaphorePermit;

use super::Reconciler;
use crate::fault::Fault;
use crate::file::{
    Kind, Piece, ReadOptions, Reader, Reading, Row, SAMPLE_BYTES, Scanned, Unpacked, Verdict,
    unpack, write_line,
};
use crate::naming::Object;
use crate::store::{Chunks, chunks_of, collect};
use crate::table::{Shape, Source};

const KEPT_BYTES: usize = 4 << 20;

struct Opened<'a> {
    object: Object,
    options_digest: String,
    unpacked: Unpacked,
    _disk: SemaphorePermit<'a>,
}

pub(crate) struct Sources<'a> {
    reconciler: &'a Reconciler,
    /// Small files by key and ETag, so that scanning, repairing and sampling one takes a single request.
    kept: RefCell<HashMap<(String, String), Bytes>>,
    kept_bytes: Cell<usize>,
    /// Archives and workbooks must be taken one at a time.
    opened: RefCell<Option<Rc<Opened<'a>>>>,
}

fn disk_fault(error: io::Error) -> Fault {
    Fault::failed("unpacking", std::env::temp_dir().display().to_string(), &error)
}

impl<'a> Sources<'a> {
    pub(crate) fn new(reconciler: &'a Reconciler) -> Self {
        Self {
            reconciler,
            kept: RefCell::default(),
            kept_bytes: Cell::new(0),
            opened: RefCell::default(),
        }
    }

    /// Frees the disk for other folders.
    pub(super) fn close(&self) {
        self.opened.take();
    }

    /// A sample first, and the rest only if it is wanted.
    async fn bytes(&self, object: &Object) -> Result<Chunks<'a>, Fault> {
        let store = self.reconciler.store.as_ref();
        let version = (object.key.clone(), object.etag.clone());
        let sampled = object.size.min(SAMPLE_BYTES as u64);
        let kept = self.kept.borrow().get(&version).cloned();
        let sample = match kept {
            Some(sample) => sample,
            None => {
                let sample = Bytes::from(collect(store.read(object, 0..sampled).await?).await?);
                if self.kept_bytes.get() < KEPT_BYTES {
                    self.kept_bytes.update(|bytes| bytes + sample.len());
                    self.kept.borrow_mut().insert(version, sample.clone());
                }
                sample
            }
        };
        let rest = stream::iter((sampled < object.size).then(|| object.clone()))
            .then(move |object| async move { store.read(&object, sampled..object.size).await })
            .try_flatten();
        Ok(chunks_of(sample).chain(rest).boxed_local())
    }

    async fn open(
        &self,
        object: &Object,
        kind: Kind,
        options: &ReadOptions,
    ) -> Result<Rc<Opened<'a>>, Fault> {
        let options_digest = options.verdict_digest();
        let wanted = |opened: &Rc<Opened>| {
            opened.object == *object && opened.options_digest == options_digest
        };
        let opened = match self.opened.take().filter(wanted) {
            Some(opened) => opened,
            None => {
                let _disk = self
                    .reconciler
                    .disk
                    .acquire()
                    .await
                    .map_err(|closed| disk_fault(io::Error::other(closed)))?;
                let mut file = tempfile::tempfile().map_err(disk_fault)?;
                let mut chunks = self.reconciler.store.read(object, 0..object.size).await?;
                while let Some(chunk) = chunks.try_next().await? {
                    file.write_all(&chunk).map_err(disk_fault)?;
                }
                let unpacked =
                    unpack(file, &object.key, kind, options).await.map_err(disk_fault)?;
                Rc::new(Opened { object: object.clone(), options_digest, unpacked, _disk })
            }
        };
        self.opened.replace(Some(opened.clone()));
        Ok(opened)
    }

    /// One verdict for a text file, or one for each member or sheet.
    pub(super) async fn scan(
        &self,
        object: &Object,
        kind: Kind,
        options: &ReadOptions,
    ) -> Result<Vec<Scanned>, Fault> {
        if kind.is_text() {
            return Ok(vec![Scanned::whole(
                judge(async || self.bytes(object).await, Reading::of(kind), options).await?,
            )]);
        }
        let opened = self.open(object, kind, options).await?;
        let mut all = Vec::new();
        for Piece { part, text, remarks, sheets_left_out } in opened.unpacked.pieces.clone() {
            let mut verdict = match text {
                Ok((range, reading)) => {
                    judge(async || Ok(piece_text(&opened, range.clone())), reading, options).await?
                }
                Err(problem) => Err(problem.into()),
            };
            verdict.iter_mut().for_each(|scan| scan.remarks.extend(&remarks));
            all.push(Scanned { part, verdict, sheets_left_out });
        }
        Ok(all)
    }

    async fn rows<'o>(
        &self,
        source: &Source,
        options: &'o ReadOptions,
    ) -> Result<RowFeed<'a, 'o>, Fault> {
        let (chunks, reading) = if source.kind.is_text() {
            (self.bytes(&source.object).await?, Reading::of(source.kind))
        } else {
            let opened = self.open(&source.object, source.kind, options).await?;
            let piece = opened.unpacked.pieces.iter().find(|piece| piece.part == source.part);
            let (range, reading) =
                piece.and_then(|piece| piece.text.clone().ok()).ok_or_else(|| stale(source))?;
            (piece_text(&opened, range), reading)
        };
        let reader = Some(Reader::new(options, reading.with_escapes(source.scan.escapes)));
        Ok(RowFeed {
            chunks,
            reader,
            key: source.object.key.clone(),
            expected_rows: source.scan.rows,
        })
    }

    /// Gives the table's cells for each row of `source` to `each`, until that returns false.
    pub(crate) async fn each_row(
        &self,
        source: &Source,
        shape: &Shape,
        options: &ReadOptions,
        mut each: impl FnMut(&mut dyn Iterator<Item = &str>) -> bool,
    ) -> Result<(), Fault> {
        let (mut feed, mut projection, mut wanted) =
            (self.rows(source, options).await?, shape.projection(source), true);
        while wanted && feed.step(|row| wanted = wanted && each(&mut projection.apply(row))).await?
        {
        }
        Ok(())
    }

    /// The contents of `source`'s copy in the mirror.
    pub(super) async fn rewritten<'o>(
        &self,
        source: &Source,
        shape: &Shape,
        options: &'o ReadOptions,
    ) -> Result<Chunks<'o>, Fault>
    where
        'a: 'o,
    {
        let delimiter = shape.delimiter;
        let mut header = Vec::new();
        write_line(&mut header, shape.columns.iter().map(String::as_str), delimiter);
        let state = (self.rows(source, options).await?, shape.projection(source), 0);
        let rows =
            stream::try_unfold(state, move |(mut feed, mut projection, last_size)| async move {
                let mut lines = Vec::with_capacity(last_size + last_size / 8);
                let stepped = feed.step(|row| projection.write(&mut lines, row, delimiter)).await?;
                let size = lines.len();
                Ok(stepped.then(|| (lines.into(), (feed, projection, size))))
            });
        Ok(chunks_of(header).chain(rows).boxed_local())
    }
}

fn piece_text<'a>(opened: &Rc<Opened<'a>>, mut range: std::ops::Range<u64>) -> Chunks<'a> {
    let opened = opened.clone();
    let next = move || {
        (!range.is_empty())
            .then(|| opened.unpacked.read(&mut range).map(Bytes::from).map_err(disk_fault))
    };
    // The disk never waits, so other folders would get no turn.
    let politely = async |chunk| {
        tokio::task::yield_now().await;
        chunk
    };
    stream::iter(std::iter::from_fn(next)).then(politely).boxed_local()
}

/// Scans a text, and once more if `\"` may be an escape in it.
async fn judge<'a>(
    open: impl AsyncFn() -> Result<Chunks<'a>, Fault>,
    reading: Reading,
    options: &ReadOptions,
) -> Result<Verdict, Fault> {
    let scan = async |reading| {
        let (mut chunks, mut reader) = (open().await?, Reader::new(options, reading));
        while !reader.has_failed()
            && let Some(chunk) = chunks.try_next().await?
        {
            reader.feed(&chunk, &mut |_| {});
        }
        Ok::<_, Fault>(reader.finish(&mut |_| {}))
    };
    let plain = scan(reading).await?;
    Ok(if plain.suspects_escapes {
        plain.or_escaped(scan(reading.with_escapes(true)).await?)
    } else {
        plain.verdict
    })
}

fn stale(source: &Source) -> Fault {
    Fault::StaleVerdict { key: source.object.key.clone() }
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
    async fn step(&mut self, mut each: impl FnMut(&Row)) -> Result<bool, Fault> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        match self.chunks.try_next().await? {
            Some(chunk) => reader.feed(&chunk, &mut each),
            None => {
                let verdict = self.reader.take().map(|reader| reader.finish(&mut each).verdict);
                if !matches!(verdict, Some(Ok(scan)) if scan.rows == self.expected_rows) {
                    return Err(Fault::StaleVerdict { key: self.key.clone() });
                }
            }
        }
        Ok(true)
    }
}
