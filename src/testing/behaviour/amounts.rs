//! A receipt leaves out no amount, counts nothing that is no record, and adds up no code.

use fastrand::Rng;

use crate::testing::Rig;
use crate::testing::pure::desired;
use crate::types::{Sum, Value};

const TYPED: (&str, &str) = ("_table.toml", "typed = true");

/// One payment for each of `amounts`.
fn payments(month: u32, amounts: &[&str]) -> String {
    let rows = (13..).zip(amounts).map(|(day, amount)| {
        format!("{day}/0{month}/2026,R{month}{day},Firm {},\"{amount}\"\n", ["A", "B"][day % 2])
    });
    format!("Paid on,Ref,Supplier,Amount\n{}", String::from_iter(rows))
}

/// Each summed column with its sum.
fn sums(text: &str) -> Vec<String> {
    let totals = desired(&[("a.csv", text)]).totals().unwrap();
    totals.sums.iter().map(|column| format!("{} {}", column.name, column.sum)).collect()
}

#[test]
fn receipt_is_the_typed_sum_or_the_folder_is_red() {
    const FORMS: [&str; 26] = [
        "#",
        "#.25",
        "-#.5",
        "(#.10)",
        "£#.00",
        "$#",
        "€ #.20",
        "1,#",
        "1,#.75",
        "1.#",
        "#,50",
        "1.#,50",
        "1 #.05",
        "#.80 CR",
        "#dr",
        "#-",
        "#%",
        "0#",
        "+#",
        "#e-2",
        "# (est)",
        "£#k",
        "TBC",
        "-",
        "",
        "12/01/2026",
    ];
    let mut green = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let forms = [(); 2].map(|()| rng.choice(FORMS).unwrap());
        let rig = Rig::with(&[TYPED]);
        for month in 1..=2 {
            let cells = [(); 6].map(|()| {
                forms[usize::from(rng.u8(..5) == 0)].replace('#', &rng.u32(100..1000).to_string())
            });
            rig.put(
                &format!("{month}.csv"),
                payments(month, &cells.each_ref().map(String::as_str)),
            );
        }
        rig.deliver();
        let page = rig.text("_TABLE_READY.html").unwrap_or_default();
        let Some((_, receipt)) = page.split_once("<dt>Amount</dt><dd>") else { continue };
        if rig.table("t__typed").columns[3].kind != "string" {
            let cells = rig
                .query("t__typed")
                .into_iter()
                .filter_map(|row| Value::of(row.rsplit('|').next()?).number().copied());
            let sum = cells.fold(Sum::default(), |sum, number| sum.plus(Sum::of(number)));
            let [shown, typed] = [receipt.split('<').next().unwrap(), &sum.to_string()]
                .map(|text| Value::of(text).number().unwrap().reduced().digits);
            assert_eq!(shown, typed, "seed {seed}: {forms:?}");
            green += 1;
        }
    }
    assert!(green > 80, "{green}");
}

#[test]
fn amount_that_a_sum_would_miss_needs_attention() {
    for (odd, code) in [
        ("£120,000 (est)", "unread_amount"),
        ("£1.2m", "unread_amount"),
        ("€900.00", "second_currency"),
        ("9.00 DR", "only_debits"),
    ] {
        Rig::with(&[("a.csv", &payments(1, &["£10.50", "£20.25", odd, "£7.00"]))])
            .assert_attention(&[code]);
    }
    let usual = payments(1, &["£10.50", "£20.25", "£7.00"]);
    for (other, code) in [
        (["$4.00", "$5.10"], "second_currency"),
        (["4%", "5%"], "left_out_of_sum"),
        (["£4k", "£5k"], "unread_amount"),
    ] {
        Rig::with(&[("a.csv", &usual), ("b.csv", &payments(2, &other))]).assert_attention(&[code]);
    }
    Rig::with(&[("a.csv", &payments(1, &["10.50", "TBC", "4.25 cr"]))])
        .assert_ready(&[])
        .says(&["6.25"]);
}

#[test]
fn plain_decimal_commas_need_no_setting() {
    assert_eq!(sums("Ref;Amount\nA;1200,50\nB;80,25\n"), ["amount 1,280.75"]);
    let rig = Rig::with(&[TYPED, ("a.csv", "Ref;Amount\nA;1.200\nB;80,25\nC;1.000,50\n")]);
    rig.assert_ready(&[]).says(&["2,280.75"]);
    assert_eq!(rig.query("t__typed")[1], "A|1200.00");
}

#[test]
fn quantities_are_summed_and_codes_are_not() {
    let column =
        |heading: &str, values: &str| sums(&format!("{heading}\n{}\n", values.replace(' ', "\n")));
    for codes in [
        "0 1 2 3 0 1 2 3",
        "1 2 1 2 2 1 1 2",
        "41020 52310 41010 52310 41010 52300 41020 41020",
        "531988 531989 531206 532420 531208 531993 531210 531211",
        "3 9 14A 27",
        "1.1 1.2 1.9 1.10",
    ] {
        assert_eq!(column("X", codes), [""; 0], "{codes}");
    }
    for (heading, values) in [
        ("Amount (no VAT)", "4.50 9.25"),
        ("Paid to date", "400 925"),
        ("No. of visits", "1 2 1 2 2 1 1 2"),
        ("X", "0 0 1 0 3 0 2 0 1"),
    ] {
        assert_eq!(column(heading, values).len(), 1, "{heading}");
    }
}

#[test]
fn row_with_no_date_and_no_reference_is_in_doubt_even_under_drop_all() {
    let ledger = payments(
        1,
        &["10.51", "20.27", "7.03", "99.11", "64.90", "31.75", "18.02", "55.55", "12.34", "80.08"],
    );
    let settings = ("_table.toml", "totals = 'drop_all'");
    let rig = Rig::with(&[
        settings,
        ("a.csv", &format!("{ledger}\n,,Budget,3000\nCarried forward,,,16.98\n")),
    ]);
    rig.assert_attention(&["no_record"]);
    rig.click("drop");
    assert_eq!(rig.query("t").len(), 11);
    for row in [",R77,Someone,5.00", ",,Firm A,5.00"] {
        Rig::with(&[settings, ("a.csv", &format!("{ledger}{row}\n"))]).assert_ready(&[]);
    }
}

#[test]
fn large_file_hides_no_subtotals_and_no_category_of_all() {
    let amounts = |at: u64| (at * 7919 % 90_001 + 500, at * 104_729 % 80_021 + 500);
    let subtotals = (0..16_000).map(|at| {
        let (a, b) = amounts(at);
        format!("Ab{at},x,y,{a}\nCd{at},x,y,{b}\nEf{at},x,y,17\n,,,{}\n", a + b + 17)
    });
    let text = format!("Ref,Kind,Area,Amount\n{}", String::from_iter(subtotals));
    assert_eq!(
        desired(&[("_table.toml", "totals = 'drop'"), ("a.csv", &text)]).files[0].rows,
        48_000
    );
    let categories = (0..20_000).map(|at| {
        let (a, b) = amounts(at);
        format!("R{at},x,Inside,{a}\nR{at},x,Outside,{b}\nR{at},x,Both,{}\n", a + b)
    });
    assert!(
        desired(&[("a.csv", &format!("Ref,Kind,Area,Amount\n{}", String::from_iter(categories)))])
            .needs_attention()
    );
}

#[test]
fn other_unit_is_caught_between_two_small_files() {
    let pounds = payments(1, &["10.51", "20.27", "7.03", "99.11", "64.90"]);
    Rig::with(&[
        ("a.csv", &pounds),
        ("b.csv", &payments(2, &["1151", "2127", "803", "9011", "6590"])),
    ])
    .assert_attention(&["odd_size"]);
    let [first, second] = [("£", 1), ("£000", 2)]
        .map(|(unit, month)| format!("Figures in {unit}\n\n{}", payments(month, &["4", "7"])));
    Rig::with(&[("a.csv", &first), ("b.csv", &second)]).assert_attention(&["scale_changed"]);
}

#[test]
fn headings_are_paired_by_their_words_and_never_across_months() {
    let rig = Rig::with(&[
        ("a.csv", "Ref,Jan,Feb\nA,5,900\n"),
        ("b.csv", "Ref,Issued February,Issued January\nB,4,800\n"),
    ]);
    rig.click("same");
    assert_eq!(rig.query("t"), ["ref|jan|feb", "A|5|900", "B|800|4"]);
    assert_eq!(
        Rig::with(&[("a.csv", "Ref,Apr 2026\nA,5\n"), ("b.csv", "Ref,Jul 2026\nB,4\n")])
            .answer("same"),
        None
    );
}

#[test]
fn times_with_an_offset_are_given_in_the_zone() {
    let times =
        ("a.csv", "At\n2026-04-01T00:00:00+01:00\n2026-04-02 00:30 BST\n2026-04-03 09:00\n");
    Rig::with(&[TYPED, times]).assert_attention(&["moved_by_utc"]);
    let rig = Rig::with(&[("_table.toml", "typed = true\ntime_zone = 'Europe/London'"), times]);
    assert_eq!(
        rig.query("t__typed")[1..],
        ["2026-04-01 00:00:00", "2026-04-02 00:30:00", "2026-04-03 09:00:00"]
    );
}

#[test]
fn dates_go_by_the_whole_file_and_by_their_declared_type() {
    let rig = Rig::with(&[
        ("_table.toml", "typed = true\ndates = 'day_first'"),
        ("a.csv", "Starts,Ends\n02/01/2026,02/17/2026\n"),
    ]);
    assert_eq!(rig.query("t__typed")[1], "2026-02-01|2026-02-17");
    Rig::with(&[TYPED, ("a.csv", "Day\n26/01/15\n26/01/28\n26/02/03\n26/02/20\n")])
        .assert_attention(&["year_first"]);
    let declared = ("_columns.csv", "Header Name,Header Type\nJoined,Date\n");
    assert_eq!(
        Rig::with(&[declared, ("a.csv", "Joined\n20000\n")]).query("t__typed")[1],
        "1954-10-03"
    );
    Rig::with(&[declared, ("a.csv", "Joined\n16-Jul-55\n17-Jul-58\n")])
        .assert_attention(&["future_years"]);
}

#[test]
fn utf_8_under_the_windows_default_always_needs_attention() {
    let rig = Rig::with(&[
        ("_table.toml", "encoding = 'windows-1252'"),
        ("a.csv", "Town,Loans\nUMEŒ,41\n"),
    ]);
    rig.assert_attention(&[]);
    rig.click("");
    assert_eq!(rig.query("t")[1], "UMEŒ|41");
}

const NO_PDFS: (&str, &str) = ("_table.toml", "exclude = ['*.pdf']");

/// Three rows of 130 amounts.
fn wide(first: u32, last_cell: &str) -> String {
    let headings = Vec::from_iter((0..130).map(|at| format!("cost_{at}"))).join(",");
    let [a, b, c] =
        [first, first + 3, first + 10].map(|pounds| format!("{pounds}.25,").repeat(129));
    format!("{headings}\n{a}1.50\n{b}2.75\n{c}{last_cell}\n")
}

/// Over 1,024 uploads leave room for 128 sums in each.
fn crowd(rig: &Rig, files: usize) {
    (0..files).for_each(|number| rig.put(&format!("{number}.pdf"), "%PDF"));
}

#[test]
fn overwrite_in_a_crowded_folder_is_judged_by_all_its_columns() {
    let rig = Rig::with(&[NO_PDFS, ("a.csv", &wide(1, "7.25"))]);
    rig.deliver();
    crowd(&rig, 1_024);
    rig.upload("a.csv", wide(2, "7.25"));
    rig.assert_ready(&["too_many_sums"]);

    let without_a_column =
        wide(2, "7.25").replace("1.50", "").replace("2.75", "").replace("7.25", "");
    rig.upload("a.csv", without_a_column);
    rig.assert_attention(&["lost_a_sum"]);
}

#[test]
fn file_that_regains_its_sums_is_stored_so_although_no_page_changes() {
    let rig = Rig::with(&[NO_PDFS, ("a.csv", "id\n1\n")]);
    rig.deliver();
    crowd(&rig, 1_023);
    rig.upload("unlike.csv", wide(1, "7.25"));
    let is_trimmed =
        || rig.text("/parking/athena-copies/t/_cache.json").unwrap().contains("trimmed");
    assert!(is_trimmed());
    rig.delete("0.pdf");
    assert!(!is_trimmed());
}

#[test]
fn crowded_folder_adds_up_only_its_first_columns_until_it_has_room_again() {
    let rig = Rig::with(&[NO_PDFS, ("a.csv", &wide(1, "7.25"))]);
    rig.deliver();
    let sums = || rig.text("/parking/athena-copies/-/overview/files/of-t.tsv").unwrap();
    assert!(sums().contains("cost_129"));

    crowd(&rig, 1_024);
    rig.deliver();
    rig.assert_ready(&["too_many_sums"]);
    assert!(sums().contains("cost_127") && !sums().contains("cost_128"));

    rig.upload("b.csv", wide(50, "£120 (est)"));
    rig.assert_attention(&["unread_amount"]);
    assert!(!sums().contains("\"cost_129\":"));

    rig.delete("b.csv");
    rig.delete("0.pdf");
    rig.assert_ready(&[]);
    assert!(sums().contains("cost_129"));
}
