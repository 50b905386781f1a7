//! Reads a file that is fed to it in chunks, in constant memory. Where the chunks are cut makes no
//! difference.

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use xxhash_rust::xxh3::Xxh3Default;

use super::check::Checker;
use super::dialect::DialectHints;
use super::disguise::disguised;
use super::sniff::sniff;
use super::tokens::{Row, Tokenizer, count_line_ends};
use crate::input::limits::{MAX_HEADER_OFFSET, MAX_ROW_BYTES, SAMPLE_BYTES};
use crate::input::{FileError, ReadOptions, Rejection, Remark, RemarkKind, Verdict};

const OPENING_BYTES: usize = 64;
/// Small enough for the decoded text to stay in the processor's cache.
const STEP_BYTES: usize = 128 << 10;

pub(crate) struct ReadResult {
    pub verdict: Verdict,
    /// Worth reading again with `\"` as a quote.
    pub suspects_escapes: bool,
    loose_quotes: bool,
}

impl ReadResult {
    /// The verdict of the reading with escapes if that one parses cleanly, and otherwise this
    /// one's.
    pub(crate) fn or_escaped(self, escaped: Self) -> Verdict {
        if escaped.verdict.is_ok() && !escaped.loose_quotes {
            escaped.verdict
        } else {
            self.verdict
        }
    }
}

pub(crate) struct Reader<'a> {
    options: &'a ReadOptions,
    hints: DialectHints,
    /// The first bytes, held back until there are enough to recognise.
    opening: Option<Vec<u8>>,
    decoder: Decoder,
    /// Whether the text differs from the bytes, which Athena takes for UTF-8.
    recoded: bool,
    content: Xxh3Default,
    /// Decoded, but not yet split into rows.
    text: String,
    /// A very long row is tried again only when the text has doubled, or it would take quadratic
    /// time.
    next_try: usize,
    body: Option<(Tokenizer, Checker<'a>)>,
    failure: Option<FileError>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(options: &'a ReadOptions, hints: DialectHints) -> Self {
        let decoder = match hints.sheet {
            Some(_) => UTF_8.new_decoder_without_bom_handling(),
            None => options.encoding.new_decoder(),
        };
        Self {
            options,
            hints,
            opening: hints.sheet.is_none().then(Vec::new),
            decoder,
            recoded: false,
            content: Xxh3Default::new(),
            text: String::new(),
            next_try: SAMPLE_BYTES,
            body: None,
            failure: None,
        }
    }

    /// Reads a file that is already in memory.
    pub(crate) fn read_all(
        options: &'a ReadOptions,
        hints: DialectHints,
        bytes: &[u8],
        mut each: impl FnMut(&Row),
    ) -> ReadResult {
        let mut reader = Self::new(options, hints);
        reader.feed(bytes, &mut each);
        reader.finish(&mut each)
    }

    /// Once true, more bytes cannot change the verdict.
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Gives each data row that is now whole to `each`.
    pub(crate) fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(&Row)) {
        self.content.update(bytes);
        for step in bytes.chunks(STEP_BYTES) {
            if self.failure.is_none() {
                self.failure = self.take(step, false, each).err();
            }
        }
    }

    pub(crate) fn finish(mut self, each: &mut impl FnMut(&Row)) -> ReadResult {
        let failure = self.failure.take().or_else(|| self.take(&[], true, each).err());
        let Some((tokenizer, mut checker)) = self.body else {
            let verdict = Err(failure.unwrap_or(FileError::Empty).into());
            return ReadResult { verdict, suspects_escapes: false, loose_quotes: false };
        };
        let mut problems = std::mem::take(&mut checker.problems);
        problems.extend(failure);
        if self.recoded {
            Remark::add(&mut checker.remarks, RemarkKind::Encoding, 1);
        }
        let loose_quotes = checker.loose_quotes;
        let content = format!("{:016x}", self.content.digest());
        let verdict = if problems.is_empty() {
            checker.finish(content).map_err(Rejection::from)
        } else {
            Err(Rejection { problems, sniffed: Some((checker.delimiter(), checker.header_line())) })
        };
        ReadResult { verdict, suspects_escapes: tokenizer.suspects_escapes, loose_quotes }
    }

    fn take(
        &mut self,
        bytes: &[u8],
        last: bool,
        each: &mut impl FnMut(&Row),
    ) -> Result<(), FileError> {
        let Some(mut opening) = self.opening.take() else { return self.decode(bytes, last, each) };
        opening.extend_from_slice(bytes);
        if opening.len() < OPENING_BYTES && !last {
            self.opening = Some(opening);
            return Ok(());
        }
        disguised(&opening[..opening.len().min(OPENING_BYTES)])
            .map_or_else(|| self.decode(&opening, last, each), Err)
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        last: bool,
        each: &mut impl FnMut(&Row),
    ) -> Result<(), FileError> {
        self.text.reserve(
            self.decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0),
        );
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(bytes, &mut self.text, last);
        let encoding = self.decoder.encoding();
        self.recoded |= encoding != UTF_8 && !(encoding.is_ascii_compatible() && bytes.is_ascii());
        if result != DecoderResult::InputEmpty {
            // A problem in the rows before the bad byte comes first.
            self.advance(false, each)?;
            let first_line = self.body.as_ref().map_or(1, |(tokenizer, _)| tokenizer.line);
            let line = first_line + count_line_ends(self.text.as_bytes());
            return Err(FileError::WrongEncoding { line, encoding: encoding.name().to_owned() });
        }
        if last || self.text.len() > self.next_try {
            self.advance(last, each)?;
            self.next_try = (self.text.len() * 2).min(MAX_ROW_BYTES);
        }
        Ok(())
    }

    fn advance(&mut self, last: bool, each: &mut impl FnMut(&Row)) -> Result<(), FileError> {
        if self.body.is_none() {
            self.start(last)?;
        }
        let Some((tokenizer, checker)) = &mut self.body else { return Ok(()) };
        let mut rows = tokenizer.rows(&self.text, last);
        while let Some(row) = rows.next()? {
            if checker.admit(&row)? {
                each(&row);
            }
        }
        let consumed = rows.consumed;
        self.text.drain(..consumed);
        Ok(())
    }

    /// Sniffs the sample, or a larger one if the header needs it, as soon as there is that much
    /// text.
    fn start(&mut self, last: bool) -> Result<(), FileError> {
        for size in [SAMPLE_BYTES, MAX_HEADER_OFFSET] {
            let whole = self.text.len() <= size;
            if whole && !last {
                return Ok(());
            }
            let sample = &self.text[..self.text.floor_char_boundary(size)];
            let enough = sniff(sample, whole, self.options, self.hints)?.filter(|sniffed| {
                whole || sniffed.settled || (size == MAX_HEADER_OFFSET && sniffed.found)
            });
            if let Some(sniffed) = enough {
                self.text.drain(..sniffed.offset);
                self.body = Some((
                    Tokenizer::new(sniffed.dialect, sniffed.line),
                    Checker::new(self.options, sniffed),
                ));
                return Ok(());
            }
        }
        Err(if self.text[..self.text.floor_char_boundary(SAMPLE_BYTES)].contains('\0') {
            FileError::NotText { line: 1 }
        } else {
            FileError::HeaderTooLate
        })
    }
}
