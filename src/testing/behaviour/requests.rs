//! Each call here is one request to AWS, while a listing fits in one page.

use crate::testing::{Rig, notification, sqs_batch};

fn folder_of(files: usize, settings: &[(&str, &str)], text: &str) -> Rig {
    let rig = Rig::with(settings);
    (0..files)
        .for_each(|file| rig.put(&format!("{file}.csv"), text.replace('1', &file.to_string())));
    rig.deliver();
    rig
}

const SETTINGS: [(&str, &str); 2] =
    [("_table.toml", "typed = true"), ("_columns.csv", "Header Name,PII Data\nv,Y\n")];
const CASES: [(&[(&str, &str)], &str); 3] =
    [(&[], "id,v\n1,a\n"), (&[], "id,v\n\n1,a\n"), (&SETTINGS, "id,v\n1,a\n")];

#[test]
fn new_file_costs_the_same_however_many_there_are() {
    for (settings, text) in CASES {
        let cost = |files| {
            let rig = folder_of(files, settings, text);
            rig.put("new.csv", text.replace('1', "5000"));
            rig.nudge().1.len()
        };
        assert!(cost(0) <= 14 && cost(1) <= 14, "{} and {}", cost(0), cost(1));
        assert_eq!(cost(900), cost(1));
    }
}

#[test]
fn repeated_event_writes_nothing() {
    for (settings, text) in CASES {
        let (_, calls) = folder_of(20, settings, text).nudge();
        assert_eq!(
            calls.iter().map(|call| call.verb).collect::<Vec<_>>(),
            ["list", "read", "tables", "list"]
        );
    }
}

#[test]
fn thousand_files_at_once_are_each_read_once() {
    for (settings, text) in CASES {
        let rig = Rig::with(settings);
        (0..1_000)
            .for_each(|file| rig.put(&format!("{file}.csv"), text.replace('1', &file.to_string())));
        let bodies: Vec<String> =
            rig.world.events.take().iter().map(|(key, _)| notification(key, true)).collect();
        rig.world.calls.take();
        // Every batch after the first finds the same, so a few stand for them all.
        bodies.chunks(10).step_by(25).for_each(|batch| _ = rig.handle(&sqs_batch(batch)));
        let reads = rig
            .world
            .calls
            .take()
            .into_iter()
            .filter(|call| call.verb == "read" && !call.name.contains('_'));
        assert_eq!(reads.count(), 1_000);
        assert_eq!(rig.query("t").len(), 1_001);
    }
}

#[test]
fn our_own_writes_start_no_work() {
    let rig = Rig::new();
    let keys = [
        "parking/t/_TABLE_READY.html",
        "parking/athena-copies/t/_cache.json",
        "parking/_NEEDS_ATTENTION.html",
    ];
    rig.handle(&sqs_batch(&keys.map(|key| notification(key, true))));
    assert_eq!(rig.world.calls.take(), []);
}
