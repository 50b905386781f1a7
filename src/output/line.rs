//! Writes rows in the one form that OpenCSVSerde is known to read back unchanged.

use crate::input::Delimiter;

/// Appends one line. A line break in a cell becomes a space.
#[inline]
pub(crate) fn write_line<'a>(
    out: &mut Vec<u8>,
    cells: impl Iterator<Item = &'a str>,
    delimiter: Delimiter,
) {
    let delimiter = delimiter.first_byte();
    let start = out.len();
    for (position, cell) in cells.map(str::as_bytes).enumerate() {
        if position > 0 {
            out.push(delimiter);
        }
        if !cell.iter().fold(false, |special, &byte| {
            special | (byte == delimiter) | (byte == b'"') | (byte == b'\\') | (byte < b' ')
        }) {
            out.extend_from_slice(cell);
            continue;
        }
        out.push(b'"');
        for (at, &byte) in cell.iter().enumerate() {
            if matches!(byte, b'\r' | b'\n') {
                out.extend((!cell[at..].starts_with(b"\r\n")).then_some(b' '));
                continue;
            }
            if byte == b'"' || byte == b'\\' {
                out.push(b'\\');
            }
            out.push(byte);
        }
        out.push(b'"');
    }
    if out.len() == start {
        // An empty line would be read as NULL.
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}
