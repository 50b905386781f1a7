use crate::testing::Rig;

const A: (&str, &str) = ("a.csv", "id,v\n1,a\n");
const B: (&str, &str) = ("b.csv", "id,v\n2,b\n");

fn set(settings: &str, files: &[(&str, &str)]) -> Rig {
    Rig::with(&[&[("_table.toml", settings)], files].concat())
}

#[test]
fn reading_settings_replace_the_detection() {
    for (settings, text, rows) in [
        ("delimiter = '^'", "id^v\n1^a,b\n", ["id|v", "1|a,b"]),
        ("delimiter = '¦'", "id¦v\n1¦£a,b\n", ["id|v", "1|£a,b"]),
        ("delimiter = '::'", "id::v\n1::a:b\n", ["id|v", "1|a:b"]),
        ("quote = \"'\"", "id,v\n1,'a,\"b'\n", ["id|v", "1|a,\"b"]),
        ("quote = ''", "id,v\n\"1,2\"\n", ["id|v", "\"1|2\""]),
        ("header_row = 3", "a,\"b\n1,2\nid,v\n1,a\n", ["id|v", "1|a"]),
        ("header_row = 0", "1,a\n", ["column_0|column_1", "1|a"]),
        ("rename = { 'Old Name' = 'v' }", "id,old name\n1,a\n", ["id|v", "1|a"]),
        ("drop_rows = '^(Total|Note)'", "id,v\n1,a\n,Total\nNote: a, b, c\n", ["id|v", "1|a"]),
    ] {
        let rig = set(settings, &[("a.csv", text)]);
        assert_eq!(rig.query("t"), rows, "{settings}");
        rig.assert_ready(&[]);
    }
}

#[test]
fn byte_order_mark_beats_the_encoding_setting() {
    let rig = set("encoding = 'windows-1252'", &[("a.csv", "\u{feff}fee\n£5\n")]);
    rig.upload("b.csv", b"fee\n\xA36\n");
    assert_eq!(rig.query("t"), ["fee", "£5", "£6"]);
}

#[test]
fn files_left_out_on_request_need_no_attention() {
    for settings in [
        "include = ['a*']",
        "exclude = ['[!a]*']",
        "include_regex = '^a'",
        "include = '**/a.csv'\nsubfolders = true",
    ] {
        let name = if settings.contains("subfolders") { "a/x/a.csv" } else { "a.csv" };
        let rig = set(settings, &[(name, A.1), B, ("notes/é.txt", "x")]);
        assert_eq!(rig.query("t"), ["id|v", "1|a"], "{settings}");
        rig.assert_ready(&["not_chosen"]);
    }
    let rig = set("uploaded_after = 2026-01-15T09:00:02Z", &[A, B]);
    assert_eq!(rig.query("t"), ["id|v", "2|b"]);
}

#[test]
fn added_columns_follow_the_files_own() {
    let settings =
        "subfolders = true\nfile_columns = true\nname_pattern = '(?<Year>\\d{4})/(?<v>x)?'";
    let rig = set(settings, &[("2026/a\nb.csv", "Permits issued\n\nid,v\n1\n2,b\n"), B]);
    let file = "s3://uploads/parking/t/2026/a\nb.csv|2026/a\nb.csv|2026-01-15T09:00:02Z";
    let expected = [
        "id|v|year|v_1|_source|_file|_uploaded_at|_line",
        &format!("1|NULL|2026||{file}|4"),
        &format!("2|b|2026||{file}|5"),
    ];
    assert_eq!(rig.query("t"), expected);
    rig.assert_attention(&["name_mismatch"]).says(&["b.csv"]);
}

#[test]
fn replace_takes_the_latest_readable_file() {
    let rig = set("update = 'replace'", &[B, ("a.csv", "x,y\n8,9\n")]);
    assert_eq!(rig.query("t"), ["x|y", "8|9"]);
    rig.upload("c.csv", "x,\"y\n");
    assert_eq!(rig.query("t"), ["x|y", "8|9"]);
    rig.assert_attention(&["quote_never_closed"]).says(&["c.csv"]);
    rig.delete("a.csv");
    assert_eq!(rig.query("t"), ["id|v", "2|b"]);
    rig.upload("d.csv", A.1);
    rig.assert_ready(&["replaced"]);
}

#[test]
fn by_name_columns_keep_their_places() {
    let rig = set(
        "match_columns = 'by_name'",
        &[A, ("b.tsv", "w\tid\nx\t2\n"), ("a.csv", "z,v,id\ny,a,1\n")],
    );
    assert_eq!(rig.query("t"), ["id|v|w|z", "1|a|NULL|y", "2|NULL|x|NULL"]);
    rig.delete("b.tsv");
    assert_eq!(rig.query("t"), ["id|v|z", "1|a|y"]);
}

#[test]
fn views_come_and_go_with_their_settings() {
    let rig = set("typed = true\nupdate = 'upsert'\nkey = ['ID']", &[A]);
    assert_eq!(rig.names(), ["t", "t__latest", "t__latest_typed", "t__typed"]);
    assert_eq!(rig.table("t__typed").columns[0].kind, "bigint");
    rig.upload("b.csv", "id,v\n007,b\n");
    assert_eq!(rig.table("t__typed").columns[0].kind, "string");
    rig.delete("_table.toml");
    assert_eq!(rig.names(), ["t"]);
    assert!(rig.is_direct());
}

#[test]
fn file_with_no_key_column_is_rejected() {
    let rig = set(
        "update = 'upsert'\nkey = ['id']\nmatch_columns = 'by_name'",
        &[A, ("b.csv", "ref,v\n7,x\n8,y\n")],
    );
    assert_eq!(rig.query("t").len(), 2);
    rig.assert_attention(&["no_key_column"]).says(&["b.csv", "no column id"]);
}

#[test]
fn page_counts_misfits_and_explains_unclear_dates() {
    let columns = "Header Name,Header Type,Header Desc\nn,Int,A count\nday,Date,\nnope,Text,\n";
    let rig =
        Rig::with(&[("_columns.csv", columns), ("a.csv", "n,day\n1,01/02/2026\nx,\n-,\n1.5,\n")]);
    rig.assert_attention(&["misfits", "unused_column"]).says(&[
        "2 values do not fit the type of n",
        "line 3, line 5",
        "dates in day could be",
        "no file has a column nope",
    ]);
    assert_eq!(rig.table("t").columns[0].comment.as_deref(), Some("A count"));
}

#[test]
fn mistake_holds_the_table_until_it_is_mended() {
    for before in
        ["", "file_columns = true", "rename = { v = 'w' }", "update = 'upsert'\nkey = 'id'"]
    {
        for mistake in ["updat = 1", "update = 'upsert'\nkey = 'nope'"] {
            let rig = set(before, &[A, B]);
            let (names, rows) = (rig.names(), rig.query("t"));
            rig.put("_table.toml", mistake);
            rig.upload("c.csv", "id,v\n3,c\n");
            assert_eq!((rig.names(), rig.query("t")), (names, rows.clone()), "{before}, {mistake}");
            rig.assert_attention(&["awaits_mending"]).says(&["_table.toml, line"]);
            assert_eq!(rig.table("t").parameters["upload_catalog.rejected_files"], "1");

            rig.upload("a.csv", "id,v\n9,new\n");
            rig.delete("b.csv");
            assert_eq!(rig.query("t"), rows[..2]);
            assert_eq!(rig.table("t").parameters["upload_catalog.rows"], "1");
            assert!(!rig.nudge().1.iter().any(|call| call.writes()));

            rig.delete("_table.toml");
            assert_eq!(rig.query("t"), ["id|v", "3|c", "9|new"]);
        }
    }
}

#[test]
fn held_table_needs_no_cache_and_still_goes_with_its_last_file() {
    let rig = Rig::with(&[A]);
    rig.world.erase("parking/athena-copies/t/_cache.json");
    rig.put("_table.toml", "typed = yes");
    rig.upload(B.0, B.1);
    assert_eq!(rig.query("t"), ["id|v", "1|a"]);
    rig.delete("a.csv");
    rig.delete("b.csv");
    assert_eq!((rig.names(), rig.keys("")), (vec![], vec!["parking/t/_table.toml".to_owned()]));
}

#[test]
fn mistake_never_falls_back_to_the_defaults() {
    let rig = set("exclude = ['a*'", &[A]);
    assert!(rig.names().is_empty());
    rig.assert_attention(&["settings_mistake"]).says(&["_table.toml, line 1"]);
    Rig::with(&[A, ("_table.toml.txt", "typed = true")])
        .assert_attention(&["misnamed_settings"])
        .says(&["rename it to exactly _table.toml"]);
}
