//! Writes rows in the one form that OpenCSVSerde is known to read back unchanged.

use crate::input::Delimiter;

/// Appends one line. No cell may hold a line break.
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
            special | (byte == delimiter) | (byte == b'"') | (byte == b'\\')
        }) {
            out.extend_from_slice(cell);
            continue;
        }
        out.push(b'"');
        for &byte in cell {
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
