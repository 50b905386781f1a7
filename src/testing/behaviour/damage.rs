//! One slip in one line of a clean table is repaired or shown, almost without fail.

use fastrand::Rng;

use crate::testing::Rig;

const TABLES: u64 = 3_000;
const HEADINGS: [&str; 8] =
    ["Ref", "Paid on", "Amount", "Qty", "Supplier", "Ward", "Where", "Notes"];

fn cell(column: usize, row: usize, rng: &mut Rng) -> String {
    match column {
        0 => format!("R{row:03}"),
        1 => format!("{:02}/{:02}/2026", rng.u8(1..=28), rng.u8(1..=12)),
        2 => format!("{}.{:02}", rng.u32(..5_000), rng.u8(..100)),
        3 => rng.u8(1..40).to_string(),
        4 => rng.choice(["Acme Ltd", "Bolt", "Lee, Ray & Co", "Cog and Dial"]).unwrap().to_owned(),
        5 => rng.choice(["North", "South", "East"]).unwrap().to_owned(),
        6 => format!("{} {}", rng.u8(1..90), rng.choice(["Mill Row", "Elm Walk, Eastby"]).unwrap()),
        _ => rng.choice(["", "", "lid broken", "late again"]).unwrap().to_owned(),
    }
}

/// The header and the rows.
fn clean_table(rng: &mut Rng) -> Vec<Vec<String>> {
    let mut columns: Vec<usize> = (0..HEADINGS.len()).collect();
    rng.shuffle(&mut columns);
    columns.truncate(rng.usize(2..=8));
    let mut table = vec![columns.iter().map(|&column| HEADINGS[column].to_owned()).collect()];
    for row in 0..rng.usize(3..30) {
        table.push(columns.iter().map(|&column| cell(column, row, rng)).collect());
    }
    table
}

fn lines_of(table: &[Vec<String>], delimiter: char, quotes_all: bool) -> Vec<String> {
    let lines = table.iter().map(|row| {
        let cells = row.iter().map(|cell| {
            if quotes_all || cell.contains(delimiter) {
                format!("\"{cell}\"")
            } else {
                cell.clone()
            }
        });
        cells.collect::<Vec<_>>().join(&delimiter.to_string())
    });
    lines.collect()
}

/// Loses or adds a delimiter or a quote, or breaks the line.
fn damage(line: &mut String, delimiter: char, rng: &mut Rng) {
    let mark = rng.choice([delimiter, delimiter, '"', '"', '\n']).unwrap();
    let places: Vec<usize> = line.match_indices(mark).map(|(at, _)| at).collect();
    match rng.choice(places).filter(|_| rng.bool()) {
        Some(at) => _ = line.remove(at),
        None => line.insert(rng.usize(..=line.len()), mark),
    }
}

/// A stray mark inside a value is in that value for the uploader too, so only what it has moved
/// counts as wrong.
fn comparable(rows: impl Iterator<Item = String>, delimiter: char) -> Vec<String> {
    let mut rows: Vec<String> =
        rows.map(|row| row.replace("NULL", "").replace([delimiter, '"', ' ', '\n'], "")).collect();
    rows.sort();
    rows
}

#[test]
fn under_one_in_a_hundred_damaged_tables_is_wrong_and_ready() {
    let (mut wrong, mut doubted_when_clean) = (Vec::new(), Vec::new());
    for seed in 0..TABLES {
        let rng = &mut Rng::with_seed(seed);
        let (table, delimiter) = (clean_table(rng), rng.choice([',', ',', ';', '\t']).unwrap());
        let mut lines = lines_of(&table, delimiter, rng.u8(..4) == 0);
        if Rig::with(&[("a.csv", &lines.join("\n"))]).text("_TABLE_READY.html").is_none() {
            doubted_when_clean.push(lines.join("\n"));
        }
        let line = rng.usize(..lines.len());
        damage(&mut lines[line], delimiter, rng);
        let rig = Rig::with(&[("a.csv", &lines.join("\n"))]);
        let expected = comparable(table[1..].iter().map(|row| row.join("|")), delimiter);
        if rig.text("_TABLE_READY.html").is_some()
            && comparable(rig.query("t").into_iter().skip(1), delimiter) != expected
        {
            wrong.push((
                line,
                lines[line].clone(),
                lines[line.saturating_sub(1).max(1)].clone(),
                lines.len(),
            ));
        }
    }
    println!(
        "of {TABLES}, {} are wrong and ready, and {} are doubted when clean",
        wrong.len(),
        doubted_when_clean.len()
    );
    assert!((wrong.len() as u64) < TABLES / 100, "{wrong:?}");
    assert!((doubted_when_clean.len() as u64) < TABLES / 200, "{doubted_when_clean:?}");
}
