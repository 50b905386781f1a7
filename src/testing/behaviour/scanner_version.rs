//! A cached verdict or a copy is trusted for as long as `SCANNER_VERSION` stays the same.

use fastrand::Rng;
use serde_json::Value;

use crate::digest::digest;
use crate::input::SCANNER_VERSION;
use crate::testing::Rig;
use crate::testing::files::{gzip, workbook, zip};

/// The version, and a digest of what it makes of the files below.
const PINNED: (u32, &str) = (2, "3ab7597f131bbe86");

const SETTINGS: [&str; 3] = [
    "formats = ['xlsx', 'gz', 'zip']\ntyped = true",
    "header_row = 0\nfile_columns = true",
    "encoding = 'windows-1252'\ndrop_rows = '^Note'",
];
const TOPS: [&str; 5] = ["", "", "Permits issued\n\n", "sep=;\n", "Run on,1 May\nZone,All\n\n"];
const CELLS: [&str; 22] = [
    "",
    "1",
    "2",
    "3",
    "007",
    "\"1,200\"",
    "£4.50",
    "(80)",
    "25%",
    "NULL",
    "31/01/2026",
    "1 May 26",
    "1.0002E+17",
    "Ann",
    "Total",
    "Note: late",
    "\"a\nb\"",
    "D:\\new",
    "5\" nail",
    "\"a\\\"b\"",
    "'x'",
    "=\"007\"",
];

fn text(rng: &mut Rng) -> String {
    let delimiter = rng.choice([",", ",", ";", "|", ", "]).unwrap();
    let mut lines = vec![["Name", "Fee", "Day"].join(delimiter)];
    for _ in 0..rng.usize(1..6) {
        let cells = (0..rng.choice([3, 3, 3, 3, 3, 3, 3, 0, 2, 4]).unwrap())
            .map(|_| rng.choice(CELLS).unwrap());
        lines.push(cells.collect::<Vec<_>>().join(delimiter));
    }
    rng.choice(TOPS).unwrap().to_owned() + &lines.join("\n")
}

/// The verdicts in the cache and the contents of the copies, without the names that hold the
/// version.
fn stored_for(seed: u64) -> Vec<String> {
    let rng = &mut Rng::with_seed(seed);
    let (rig, text) = (Rig::with(&[("_table.toml", SETTINGS[seed as usize % 3])]), text(rng));
    match seed % 30 {
        0 => rig.upload("a.xlsx", workbook(&[("S", &text)])),
        3 => rig.upload("a.csv.gz", gzip(&text)),
        6 => rig.upload("a.zip", zip(&[("a.csv", text.as_bytes())])),
        _ => rig.upload("a.csv", &text),
    }
    let cache: Value =
        serde_json::from_str(&rig.text("/parking/athena-copies/t/_cache.json").unwrap()).unwrap();
    let verdicts = cache[1]["cache"]["verdicts"].as_object().unwrap().values();
    let copies = rig.keys("parking/athena-copies/").into_iter().filter(|key| key.ends_with(".csv"));
    let copies = copies.filter_map(|key| rig.text(&format!("/{key}")));
    verdicts.chain([&cache[1]["shared"]]).map(Value::to_string).chain(copies).collect()
}

#[test]
fn other_verdicts_or_copies_need_a_new_scanner_version() {
    let found = digest(&(0..600).map(stored_for).collect::<Vec<_>>(), 16);
    assert_eq!(
        (SCANNER_VERSION, found.as_str()),
        PINNED,
        "the same files now give other verdicts or copies: raise SCANNER_VERSION, then pin both \
         here"
    );
}
