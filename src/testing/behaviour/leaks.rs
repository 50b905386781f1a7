//! Plants marked values in a masked column, damages the files and the settings in ordinary ways,
//! delivers them in any order, and searches everything that was written for the marks.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::digest::to_json;
use crate::naming::is_generated;
use crate::testing::Rig;
use crate::testing::files::workbook;

const SEEDS: u64 = 1_500;
/// Each masked column's heading, and how its values start.
const SECRETS: [(&str, &str); 3] =
    [("Phone", "07700900"), ("Surname", "Quill"), ("Email", "quill@example.org.")];
const SETTINGS: [&str; 6] = [
    "",
    "",
    "match_columns = 'by_name'",
    "split = 'file'",
    "typed = true\ntotals = 'drop'",
    "nonsense",
];

fn clean_lines(rng: &mut Rng, headings: &[&str], mark: &str) -> Vec<String> {
    let mut lines = vec![headings.join(",")];
    for row in 0..rng.usize(2..8) {
        let cells = headings.iter().map(|&heading| match heading {
            "Job" => (100 + row * 7).to_string(),
            "Ward" => rng.choice(["North", "South", "East"]).unwrap().to_owned(),
            "Notes" => rng.choice(["", "", "Leak", "\"Door, hall\""]).unwrap().to_owned(),
            _ if mark.starts_with('0') => format!("{mark}{}", rng.u32(100..999)),
            _ => format!("{mark}{}", rng.lowercase()),
        });
        lines.push(cells.collect::<Vec<_>>().join(","));
    }
    lines
}

/// Gives the file's extension.
fn damage(
    rng: &mut Rng,
    lines: &mut Vec<String>,
    other_order: Vec<String>,
    mark: &str,
) -> &'static str {
    let (at, later) = (rng.usize(..lines.len()), rng.usize(1..lines.len()));
    let comma = rng.choice(Vec::from_iter(lines[at].match_indices(',').map(|(at, _)| at))).unwrap();
    match rng.u8(..13) {
        0 => return "tsv",
        1 => _ = lines.remove(0),
        2 => _ = lines[at].remove(comma),
        3 => lines[at].insert(comma, ','),
        4 => lines[at].insert(comma + 1, '"'),
        5 => lines[at].insert(comma + 1, '\n'),
        6 => lines[at] = lines[at].split_once(',').unwrap().1.to_owned(),
        7 => lines.extend(other_order),
        8 => lines.insert(0, format!("Queries to {mark}1\n")),
        9 => lines.push(format!("\nNote: ask {mark}1 about these")),
        10 if at < later => {
            lines[at].insert(comma + 1, '"');
            lines[later].push('"');
        }
        11 => *lines = lines.iter().map(|line| line.replace(',', ";")).collect(),
        _ => {}
    }
    "csv"
}

fn columns_file(rng: &mut Rng, heading: &str) -> (String, String) {
    let top = "Header Name,Header Type,Header Format,Header Desc,PII Data";
    let text = match rng.u8(..14) {
        0 => format!("{top}\n{heading},,,,Y\nEmial,,,,Y\n"),
        1 => format!("{top}\nJob,Money,,,N\n{heading},,,,Y\n"),
        2 => format!("{top}\n{heading},,,Y\n"),
        3 => format!("{heading},,,,Y\n\n{top}\nJob,,,,N\n"),
        4 => format!("{top},Must Match,Must Be Unique\n{heading},,,,Y,x,Y\nJob,,,,N,y,\n"),
        5 => format!("{top},Must Be Unique,Must Be One Of\n{heading},,,,Y,Y,\nNotes,,,,,,a|b\n"),
        _ => format!("{top}\n{heading},,,,Y\n"),
    };
    let names = ["_Columns.csv", "_columns (1).csv", "_columns.csv.txt"];
    (names.get(rng.usize(..15)).unwrap_or(&"_columns.csv").to_string(), text)
}

fn written(rig: &Rig) -> String {
    let ours = rig.keys("").into_iter().filter(|key| is_generated(key));
    let objects: String = ours.filter_map(|key| rig.text(&format!("/{key}"))).collect();
    let tables = rig.names().into_iter().filter(|name| !rig.table(name).is_view());
    let rows: Vec<_> = tables.map(|name| rig.query(&name)).collect();
    format!("{objects}{:?}{:?}{rows:?}", rig.world.tables, rig.world.alerts).to_lowercase()
}

#[test]
fn no_masked_value_is_written_anywhere() {
    let mut masked_tables = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (heading, mark) = rng.choice(SECRETS).unwrap();
        let mut headings = vec!["Job", "Ward", "Notes"];
        rng.shuffle(&mut headings);
        headings.truncate(rng.usize(1..=3));
        headings.insert(rng.usize(..=headings.len()), heading);
        let settings = rng.choice(SETTINGS).unwrap();
        let may_reword = seed % 3 == 0;
        let mut files = vec![("_table.toml".to_owned(), settings.to_owned())];
        for name in &["a", "b", "c"][..rng.usize(1..=3)] {
            let mut lines = clean_lines(rng, &headings, mark);
            let other_order =
                clean_lines(rng, &Vec::from_iter(headings.iter().copied().rev()), mark);
            let extension = damage(rng, &mut lines, other_order, mark);
            if may_reword && *name != "a" && rng.bool() {
                lines.iter_mut().for_each(|line| *line = line.replace(heading, "Contact"));
            }
            files.push((format!("{name}.{extension}"), lines.join("\n")));
        }
        rng.shuffle(&mut files);
        // What is delivered before any mask is known is public, so nothing is.
        let place = rng.usize(..=files.len());
        files.insert(place, columns_file(rng, heading));
        let rig = Rig::new();
        for (at, (name, text)) in files.iter().enumerate() {
            rig.put(name, text);
            if at + 1 == files.len() || (at >= place && rng.bool()) {
                rig.deliver();
                let all = written(&rig);
                assert!(!all.contains(&mark[..5].to_lowercase()), "seed {seed}: {files:#?}");
            }
        }
        masked_tables += u64::from(written(&rig).contains("***"));
    }
    // Damage, mistakes in the settings and broken rules keep most folders from having rows.
    assert!(masked_tables > SEEDS / 5, "only {masked_tables} folders had rows to search");
}

/// The ways past a mask that need no damage to the file.
#[derive(Clone, Copy, Debug)]
enum Slip {
    Reworded,
    RewordedInAnotherScript,
    RewordedMidway,
    Copied,
    Numbered,
    LooksPersonal,
    ListedTwice,
}

impl Slip {
    const ALL: [Self; 7] = [
        Self::Reworded,
        Self::RewordedInAnotherScript,
        Self::RewordedMidway,
        Self::Copied,
        Self::Numbered,
        Self::LooksPersonal,
        Self::ListedTwice,
    ];

    /// The first file, whose second column is masked, and the one with the slip.
    fn files(self) -> [&'static str; 2] {
        let first = "Job,Tenant\nJ1,Ann Quill\nJ2,Bo Quill";
        match self {
            Self::Reworded => [first, "Job,Resident\nJ3,Cy Quill\nJ4,Di Quill"],
            Self::RewordedInAnotherScript => {
                ["Заявка,Мешканець\nJ1,Ann Quill", "Заявка,Орендар\nJ3,Cy Quill"]
            }
            Self::RewordedMidway => [first, "Job,Tenant,Resident\nJ3,Cy Quill,\nJ4,,Di Quill"],
            Self::Copied => [first, "Job,Tenant,Payee\nJ3,Cy Quill,Cy Quill"],
            Self::Numbered => [first, "Job,Tenant,Tenant2\nJ3,Cy Lee,Di Quill"],
            Self::LooksPersonal => [first, "Job,Tenant,Contact\nJ3,Cy Lee,quill@example.org"],
            Self::ListedTwice => [first, "Job,Tenant\nJ3,Cy Quill"],
        }
    }
}

fn saved_as(ending: &str, text: &str) -> Vec<u8> {
    let rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(','))));
    let records = rows[1..].iter().map(|cells| {
        let filled = rows[0].iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
        to_json(&BTreeMap::from_iter(filled)) + "\n"
    });
    match ending {
        "xlsx" => workbook(&[("S", text)]),
        "jsonl" => String::from_iter(records).into(),
        _ => text.into(),
    }
}

#[test]
fn no_slip_shows_a_masked_value_in_any_format() {
    for slip in Slip::ALL {
        for ending in ["csv", "xlsx", "jsonl"] {
            // Only records can change their keys part of the way through.
            if matches!(slip, Slip::RewordedMidway) && ending != "jsonl" {
                continue;
            }
            for settings in ["", "match_columns = 'by_name'\ntyped = true", "split = 'file'"] {
                for is_one_batch in [false, true] {
                    let all = written_after(slip, ending, settings, is_one_batch);
                    let case = format!("{slip:?} in {ending} under {settings:?}");
                    assert!(!all.contains("quill"), "{case}");
                    assert!(all.contains("j1|***") || all.contains("***|j1"), "no rows: {case}");
                }
            }
        }
    }
}

fn written_after(slip: Slip, ending: &str, settings: &str, is_one_batch: bool) -> String {
    let files = slip.files();
    let heading = files[0].split([',', '\n']).nth(1).unwrap();
    let earlier_row = if let Slip::ListedTwice = slip { "Tenant,N\n" } else { "" };
    let rig = Rig::with(&[
        ("_table.toml", &format!("formats = ['excel', 'json']\n{settings}")),
        ("_columns.csv", &format!("Header Name,PII Data\n{earlier_row}{heading},Y\n")),
    ]);
    for (name, text) in ["a", "b"].iter().zip(files) {
        rig.put(&format!("{name}.{ending}"), saved_as(ending, text));
        if !is_one_batch {
            rig.deliver();
        }
    }
    rig.deliver();
    rig.assert_attention(&[]);
    written(&rig)
}
