use chrono::{DateTime, Timelike};
use fastrand::Rng;

use super::round_trip::check_values;
use super::{
    ColumnType, DateOrder, DecimalMark, Declared, FileProfiler, Known, MomentFormat, NumberForm,
    Profile, Type, TypeContext, Typing, Value, resolve,
};
use crate::naming::grouped;

fn profile_with(typing: &Typing, values: &[&str], is_semicolon_file: bool) -> Profile {
    let mut profiler = FileProfiler::new(typing, &["c".to_owned()], is_semicolon_file);
    for (&cell, line) in values.iter().zip(2..) {
        profiler.add([cell].into_iter(), &[Value::read(cell, Known::Nothing, typing.mark())], line);
    }
    profiler.finish().next().unwrap()
}

fn profile(values: &[&str], declared: Option<Declared>, is_semicolon_file: bool) -> Profile {
    let declared = declared.into_iter().map(|declared| ("c".to_owned(), declared)).collect();
    profile_with(&Typing { detect: true, declared, ..Typing::default() }, values, is_semicolon_file)
}

/// The type, and then the line of each misfit.
fn type_in(files: &[&[&str]], context: TypeContext) -> String {
    let profiles: Vec<Profile> =
        files.iter().map(|values| profile(values, context.declared.cloned(), false)).collect();
    let resolved = resolve(&Vec::from_iter(&profiles), context);
    let lines = profiles
        .iter()
        .filter_map(|profile| resolved.misfits(profile))
        .flat_map(|(misfits, _)| misfits.lines);
    lines.fold(resolved.to.to_string(), |text, line| format!("{text} {line}"))
}

fn type_of(profile: &Profile) -> String {
    let resolved = resolve(&[profile], TypeContext::default());
    if resolved.is_either_way { "either way".to_owned() } else { resolved.to.to_string() }
}

#[test]
fn type_is_detected_only_when_every_value_is_plain() {
    for (values, expected) in [
        (&["12", " -3 ", "", "-", "1,200", "0"][..], "bigint"),
        (&["£1,200.50", "(80.00)", "-£5", "£-0.125", ".5", "£ -"], "decimal(38,3)"),
        (&["TRUE", "false"], "boolean"),
        (&["16-Jul-13", "2026-01-31", "1 May 2026"], "date"),
        (&["31/01/2026", "01/02/2026"], "date"),
        (&["1/31/2026 9:30", "2026-01-31"], "timestamp"),
        (&["01/02/2026", "03/04/2026"], "either way"),
        (&["31/01/2026", "01/31/2026"], "either way"),
        (&["", "-"], "string"),
        (&["Y", "N"], "string"),
        (&["£5", "$5"], "string"),
        (&["1", "2026-01-31"], "string"),
    ] {
        assert_eq!(type_of(&profile(values, None, false)), expected, "{values:?}");
    }
    for text in [
        "007",
        "07700900123",
        "447700900123",
        "447700900123.0",
        "+441632960",
        "1.0002E+17",
        "1,20",
        "(5",
        "30/02/2026",
        "16-Jul-55",
        "31/01/55",
        "12:30",
    ] {
        assert_eq!(type_of(&profile(&[text], None, false)), "string", "{text}");
    }
}

#[test]
fn number_in_a_semicolon_file_needs_a_value_that_shows_the_decimal_point() {
    for (values, expected) in [
        (&["1,200"][..], "string"),
        (&["1.200", "80", "-12.500"], "string"),
        (&["€1.200"], "string"),
        (&["1.200", "12,50"], "string"),
        (&["1.200", "0.125"], "decimal(38,3)"),
        (&["1,200", "12.50"], "decimal(38,2)"),
        (&["1,200", "1,200,000"], "bigint"),
        (&["£1,200", "(5)"], "decimal(38,0)"),
        (&[".125", "1200.500"], "decimal(38,3)"),
    ] {
        assert_eq!(type_of(&profile(values, None, true)), expected, "{values:?}");
    }
}

#[test]
fn one_file_can_settle_the_order_of_anothers_dates() {
    assert_eq!(type_in(&[&["01/02/2026"], &["13/02/2026"]], TypeContext::default()), "date");
}

#[test]
fn declared_type_counts_what_does_not_fit() {
    for (of, format, fitting, misfit) in [
        (Type::Int, "", "007", "2147483648"),
        (Type::Long, "", "(1,200.00)", "1.5"),
        (Type::Double, "", "1.0002E+17", "1e999"),
        (Type::Boolean, "", "Yes", "maybe"),
        (Type::Time, "", "9:30 PM", "24:00"),
        (Type::Date, "yyyyMMdd", "20240229", "20260229"),
        (Type::Date, "dd-MMM-yy", "1-Feb-13", "1-02-13"),
        (Type::Date, "MMM-yy", "JUL-13", "July-13"),
        (Type::Timestamp, "dd/mm/yyyy hh:mm", "1/2/2026 23:59", "1/13/2026 00:00"),
    ] {
        let declared = Declared { of, format: MomentFormat::new(format) };
        let context = TypeContext { declared: Some(&declared), ..TypeContext::default() };
        let found = type_in(&[&[fitting, "", misfit, "N/A"]], context);
        assert_eq!(found.split_once(' ').map(|(_, lines)| lines), Some("4"), "{of:?} {format}");
    }
}

const RARER_FORMS: [(&[&str], &str); 9] = [
    (&["50.00-", "−100", "£(63.10)", "12.50 £"], "decimal(38,2)"),
    (&["42.5%", "-3 %", "(1%)", "0"], "decimal(38,3)"),
    (&["4", "NULL", "\\N", "n/a", "#N/A"], "bigint"),
    (
        &["2026-06-14T09:30:00+01:00", "2026-06-14 09:30:00-0500", "2026-06-14 09:30:00 UTC"],
        "timestamp",
    ),
    (&["2026-06-14 09:30:00.123456789012"], "timestamp"),
    (&["1/14/2026 9:30:00 PM", "1/14/2026, 9:30\u{202f}am", "1/14/2026 9:30PM"], "timestamp"),
    (&["6 Sept 26", "6 September 2026"], "date"),
    (&["31/01/26"], "date"),
    (&["16 July 2013 09:30"], "timestamp"),
];

#[test]
fn rarer_forms_are_detected() {
    for (values, expected) in RARER_FORMS {
        assert_eq!(type_in(&[values], TypeContext::default()), expected, "{values:?}");
    }
    for values in [&["25%", "30"][..], &["31/01/2026 09:30-10:30"], &["020 7946"], &["-5-"]] {
        assert_eq!(type_in(&[values], TypeContext::default()), "string", "{values:?}");
    }
}

#[test]
fn type_is_kept_while_any_file_fits_it() {
    for (previous, files, expected) in [
        ("bigint", &[&["1"][..], &["2", "see note"]][..], "bigint 3"),
        ("bigint", &[&["1"], &["2.5", "see note"]], "decimal(38,1) 3"),
        ("bigint", &[&["1"], &["see note"]], "bigint 2"),
        ("bigint", &[&["1"], &["447700900123"]], "bigint"),
        ("bigint", &[&["1"], &["007"]], "string"),
        ("bigint", &[&["2", "see note"]], "string"),
        ("string", &[&["1"], &["see note"]], "string"),
        ("string", &[&["1"], &["2"]], "bigint"),
        ("boolean", &[&["true"], &["no", "maybe"]], "boolean 3"),
        ("date", &[&["2026-01-31"], &["2026-02-01 09:30", "soon"]], "timestamp 3"),
        ("date", &[&["31/01/2026"], &["01/02/2026", "02/28/2026"]], "date"),
        ("date", &[&["2026-01-31"], &["01/02/2026"]], "date 2"),
    ] {
        let context =
            TypeContext { previous: ColumnType::named(previous), ..TypeContext::default() };
        assert_eq!(type_in(files, context), expected, "{previous} {files:?}");
    }
}

#[test]
fn settings_settle_what_the_files_do_not() {
    let context = TypeContext { dates: Some(DateOrder::DayFirst), ..TypeContext::default() };
    assert_eq!(type_in(&[&["03/04/2026"]], context), "date");
    assert_eq!(type_in(&[&["03/14/2026"]], context), "date");
    let commas = Typing {
        ordering: None,
        detect: true,
        decimal: Some(DecimalMark::Comma),
        ..Typing::default()
    };
    assert_eq!(
        type_of(&profile_with(&commas, &["1.250,5", "1,408", "1 250,50 €"], true)),
        "decimal(38,3)"
    );
}

#[test]
fn comma_is_not_thousands_in_a_file_that_has_a_decimal_one() {
    let declared = Declared { of: Type::Decimal, format: None };
    let context = TypeContext { declared: Some(&declared), ..TypeContext::default() };
    assert_eq!(type_in(&[&["1,408", "7", "4,50"]], context), "decimal(38,0) 2 4");
    assert_eq!(type_in(&[&["1,408", "7"]], context), "decimal(38,0)");
}

/// Writes `pence` as people do, with the given decimal mark and mark for thousands.
fn written_amount(rng: &mut Rng, pence: i64, [point, comma]: [&str; 2]) -> String {
    let pounds =
        grouped(pence.unsigned_abs() / 100).replace(',', rng.choice(["", comma, " "]).unwrap());
    let digits = format!("{pounds}{point}{:02}", pence.unsigned_abs() % 100);
    let layouts: &[&str] = match pence {
        0.. => &["N", "£N", "£ N", "N €", " N\u{a0}"],
        _ => &["-N", "−N", "N-", "(N)", "(£N)", "£(N)", "-£N", "£-N"],
    };
    rng.choice(layouts).unwrap().replace('N', &digits)
}

#[test]
fn any_amount_is_read_back_however_it_is_written() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5_000 {
        let pence = rng.i64(..) >> rng.u32(4..63);
        for (mark, marks) in [(DecimalMark::Point, [".", ","]), (DecimalMark::Comma, [",", "."])] {
            let text = written_amount(&mut rng, pence, marks);
            let found = Value::read(&text, Known::Nothing, mark).number().copied();
            assert_eq!(found.and_then(|number| number.at_scale(2)), Some(pence.into()), "{text}");
            check_values(&text);
        }
    }
}

#[test]
fn any_moment_is_read_back_however_it_is_written() {
    const DATES: [&str; 8] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%-d.%-m.%Y",
        "%d-%b-%y",
        "%-d %B %Y",
        "%b %-d, %Y",
        "%d/%m/%y",
    ];
    const CLOCKS: [&str; 4] = ["T%H:%M:%S", " %-H:%M:%S.000", ", %-I:%M:%S %p", " %H:%M:%S UTC"];
    let mut rng = Rng::with_seed(1);
    for _ in 0..5_000 {
        let moment = DateTime::from_timestamp(rng.i64(0..3_000_000_000), 0).unwrap().naive_utc();
        let format = [rng.choice(DATES).unwrap(), rng.choice(CLOCKS).unwrap()].concat();
        let text = moment.format(&format).to_string();
        let Value::Moment(found) = Value::of(&text) else { panic!("{text}") };
        assert_eq!(found.date.in_order(Some(DateOrder::DayFirst)), Some(moment.date()), "{text}");
        assert_eq!(found.time, Some(moment.num_seconds_from_midnight() * 1000), "{text}");
        check_values(&text);
    }
}

#[test]
fn scraps_of_values_never_panic() {
    const SCRAPS: [&str; 20] = [
        "0",
        "1",
        "31",
        "2026",
        "999999999999",
        ",",
        ".",
        "-",
        "/",
        ":",
        " ",
        "£",
        "(",
        ")",
        "%",
        "e",
        "May",
        "T",
        "pm",
        "\u{202f}",
    ];
    let mut rng = Rng::with_seed(1);
    for _ in 0..50_000 {
        let count = rng.usize(1..9);
        check_values(&String::from_iter((0..count).map(|_| rng.choice(SCRAPS).unwrap())));
    }
}

#[test]
fn number_that_a_file_calls_one_has_no_unclear_mark() {
    let [guessed, known] = [Known::Nothing, Known::Number]
        .map(|known| Value::read("1.125", known, DecimalMark::Point).number().unwrap().form);
    assert_eq!((guessed, known), (NumberForm::UNCLEAR_POINT, NumberForm::empty()));
}
