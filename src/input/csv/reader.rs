//! Reads a file that is fed to it in chunks, in constant memory. Where the chunks are cut makes no
//! difference.

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::check::{Checker, Leads, ReadResult};
use super::dialect::DialectHints;
use super::disguise::disguised;
use super::sniff::sniff;
use super::tokens::{Row, Tokenizer, count_line_ends};
use super::totals::Ledger;
use crate::input::limits::{MAX_HEADER_OFFSET, MAX_ROW_BYTES, SAMPLE_BYTES};
use crate::input::{FileError, ReadOptions, RemarkKind, Settled};

const OPENING_BYTES: usize = 64;
/// Small enough for the decoded text to stay in the processor's cache.
const STEP_BYTES: usize = 128 << 10;

pub(crate) struct Reader<'a> {
    options: &'a ReadOptions,
    hints: DialectHints,
    settled: &'a Settled,
    /// Until the checker takes it.
    ledger: Option<Ledger>,
    /// The first bytes, held back until there are enough to recognise.
    opening: Option<Vec<u8>>,
    decoder: Decoder,
    /// Whether the text differs from the bytes, which Athena takes for UTF-8.
    recoded: bool,
    /// Whether the encoding is known without the settings, as by a byte-order mark.
    is_marked: bool,
    is_ascii: bool,
    /// Whether the file ended with the Ctrl-Z that old DOS tools write.
    had_end_mark: bool,

    /// Decoded, but not yet split into rows.
    text: String,
    /// A very long row is tried again only when the text has doubled, or it would take quadratic
    /// time.
    next_try: usize,
    body: Option<(Tokenizer, Checker<'a>)>,
    failure: Option<FileError>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(options: &'a ReadOptions, hints: DialectHints, settled: &'a Settled) -> Self {
        let decoder = match hints.sheet {
            Some(_) => UTF_8.new_decoder_without_bom_handling(),
            None => options.encoding.new_decoder(),
        };
        Self {
            options,
            hints,
            settled,
            ledger: None,
            opening: hints.sheet.is_none().then(Vec::new),
            decoder,
            recoded: false,
            is_marked: hints.sheet.is_some(),
            is_ascii: true,
            had_end_mark: false,

            text: String::new(),
            next_try: SAMPLE_BYTES,
            body: None,
            failure: None,
        }
    }

    /// Has this reading check the arithmetic too.
    pub(super) fn with_ledger(self, ledger: Option<Ledger>) -> Self {
        Self { ledger, ..self }
    }

    /// Once true, more bytes cannot change the verdict.
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Gives each data row that is now whole to `each`.
    pub(crate) fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(&Row)) {
        for step in bytes.chunks(STEP_BYTES) {
            if self.failure.is_none() {
                self.failure = self.take(step, false, each).err();
            }
        }
    }

    pub(crate) fn finish(mut self, each: &mut impl FnMut(&Row)) -> ReadResult {
        let failure = self.failure.take().or_else(|| self.take(&[], true, each).err());
        let Some((tokenizer, mut checker)) = self.body else {
            return ReadResult {
                verdict: Err(failure.unwrap_or(FileError::Empty).into()),
                leads: Leads::default(),
            };
        };
        if self.recoded {
            checker.remark(RemarkKind::Encoding, 1);
        }
        if self.had_end_mark {
            checker.remark(RemarkKind::InvisibleMark, tokenizer.line);
        }
        let mut result = checker.finish(failure);
        if let Ok(scan) = &mut result.verdict {
            scan.depends_on_encoding = !self.is_marked && !self.is_ascii;
        }
        result.leads.suspects_escapes |= tokenizer.suspects_escapes;
        result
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
        self.is_marked = Encoding::for_bom(&opening).is_some();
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
        self.is_ascii = self.is_ascii && bytes.is_ascii();
        self.recoded |= encoding != UTF_8 && !(encoding.is_ascii_compatible() && self.is_ascii);
        if result != DecoderResult::InputEmpty {
            // A problem in the rows before the bad byte comes first.
            self.advance(false, each)?;
            let first_line = self.body.as_ref().map_or(1, |(tokenizer, _)| tokenizer.line);
            let line = first_line + count_line_ends(self.text.as_bytes());
            return Err(FileError::WrongEncoding { line, encoding: encoding.name().to_owned() });
        }
        if last && self.text.ends_with('\x1a') {
            self.had_end_mark = true;
            self.text.truncate(self.text.trim_end_matches('\x1a').len());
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
        checker.look_ahead(&self.text);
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
            let enough =
                sniff(sample, whole, self.options, self.hints, self.settled)?.filter(|sniffed| {
                    whole || sniffed.is_conclusive || (size == MAX_HEADER_OFFSET && sniffed.found)
                });
            if let Some(sniffed) = enough {
                self.text.drain(..sniffed.offset);
                self.body = Some((
                    Tokenizer::new(sniffed.dialect, sniffed.line),
                    Checker::new(self.options, self.settled, sniffed, self.ledger.take()),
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
