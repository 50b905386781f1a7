use super::{Declared, MomentForm, Profile, Profiler, Resolved, Type, Typing};

fn profile(values: &[&str], declared: Option<Declared>, decimal_commas: bool) -> Profile {
    let typing = Typing {
        detect: true,
        declared: declared.into_iter().map(|declared| ("c".to_owned(), declared)).collect(),
    };
    let mut profiler = Profiler::new(&typing, "c", decimal_commas);
    values.iter().zip(2..).for_each(|(value, line)| profiler.add(value, line));
    profiler.finish()
}

fn type_of(profile: &Profile) -> String {
    match profile.resolve(None) {
        Resolved::Typed(conversion) => conversion.trino_type(),
        Resolved::EitherWay => "either way".to_owned(),
    }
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
        (&["", "-"], "varchar"),
        (&["Y", "N"], "varchar"),
        (&["£5", "$5"], "varchar"),
        (&["1", "2026-01-31"], "varchar"),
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
        "01/02/26",
        "12:30",
    ] {
        assert_eq!(type_of(&profile(&[text], None, false)), "varchar", "{text}");
    }
}

#[test]
fn number_in_a_semicolon_file_needs_a_value_that_shows_the_decimal_point() {
    for (values, expected) in [
        (&["1,200"][..], "varchar"),
        (&["1.200", "80", "-12.500"], "varchar"),
        (&["€1.200"], "varchar"),
        (&["1.200", "12,50"], "varchar"),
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
    let mut merged = profile(&["01/02/2026"], None, false);
    merged.merge(&profile(&["13/02/2026"], None, false));
    assert_eq!(type_of(&merged), "date");
}

#[test]
fn declared_type_counts_what_does_not_fit() {
    for (of, format, fitting, misfit) in [
        (Type::Int, "", "007", "2147483648"),
        (Type::Long, "", "(1,200.00)", "1.5"),
        (Type::Double, "", "1.0002E+17", "NaN"),
        (Type::Boolean, "", "Yes", "maybe"),
        (Type::Time, "", "9:30 PM", "24:00"),
        (Type::Date, "yyyyMMdd", "20240229", "20260229"),
        (Type::Date, "MMM-yy", "JUL-13", "July-13"),
        (Type::Timestamp, "dd/mm/yyyy hh:mm", "1/2/2026 23:59", "1/13/2026 00:00"),
    ] {
        let declared = Declared { of, forms: MomentForm::new(format).into_iter().collect() };
        let profile = profile(&[fitting, "", misfit], Some(declared), false);
        assert_eq!((profile.misfits, profile.misfit_lines), (1, vec![4]), "{of:?} {format}");
    }
}
