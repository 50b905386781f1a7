//! A workbook's cell as text.

use calamine::{DataRef, ExcelDateTime, Style};

/// The number formats that change what a cell means.
pub(super) enum CellFormat {
    /// Such as `000` for a reference or `00-00-00` for a sort code.
    Digits(String),
    TimeOfDay,
}

impl CellFormat {
    pub(super) fn of(style: &Style) -> Option<Self> {
        let code =
            style.number_format.as_ref()?.format_code.replace(['\\', '"'], "").to_ascii_lowercase();
        let plain = code.bytes().all(|byte| b"0 -".contains(&byte))
            && code.starts_with("00")
            && code.ends_with('0');
        if plain && code.len() <= 40 {
            return Some(Self::Digits(code));
        }
        // A locale or a colour comes first, in brackets.
        let shown = code.split(';').next()?.rsplit(']').next()?;
        (shown.starts_with('h') && !shown.contains(['d', 'y'])).then_some(Self::TimeOfDay)
    }
}

/// Fills the layout from the right. Spare digits go in front.
fn laid_out(number: f64, layout: &str) -> String {
    let mut digits = number.to_string();
    let filled: Vec<char> = layout
        .chars()
        .rev()
        .map(|c| if c == '0' { digits.pop().unwrap_or(c) } else { c })
        .collect();
    digits.extend(filled.iter().rev());
    digits
}

pub(super) fn cell_text(value: &DataRef, format: Option<&CellFormat>) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => match format {
            Some(CellFormat::Digits(layout))
                if number.fract() == 0.0 && number.is_sign_positive() =>
            {
                laid_out(*number, layout)
            }
            _ => number_text(*number),
        },
        DataRef::Bool(truth) => (if *truth { "TRUE" } else { "FALSE" }).to_owned(),
        DataRef::DateTime(moment) => moment_text(moment, format),
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

/// Excel shows 15 digits, so 0.1 + 0.2 is 0.3.
fn number_text(number: f64) -> String {
    let shown = if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.14e}").parse().unwrap_or(number)
    };
    // Adding zero turns -0 into 0.
    (shown + 0.0).to_string()
}

fn moment_text(moment: &ExcelDateTime, format: Option<&CellFormat>) -> String {
    const DAY_MILLIS: i64 = 86_400_000;
    const AFTER_YEAR_9999: f64 = 2_958_466.0;
    let days = moment.as_f64();
    let millis = (days * DAY_MILLIS as f64).round() as i64;
    if moment.is_duration() || (0..DAY_MILLIS).contains(&millis) {
        return format!("{}{}", if millis < 0 { "-" } else { "" }, clock(millis.unsigned_abs()));
    }
    // A shift that ends at midnight or later is a time of day too, and no date in 1900.
    if matches!(format, Some(CellFormat::TimeOfDay)) && (0.0..366.0).contains(&days) {
        return clock((millis % DAY_MILLIS).unsigned_abs());
    }
    if !(0.0..AFTER_YEAR_9999).contains(&days) {
        return number_text(days);
    }
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    match millis % DAY_MILLIS {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02}T{}", clock(time.unsigned_abs())),
    }
}

fn clock(millis: u64) -> String {
    let time =
        format!("{:02}:{:02}:{:02}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
    if millis.is_multiple_of(1000) { time } else { format!("{time}.{:03}", millis % 1000) }
}
