use super::{At, Effect, Problems, StoredProblem, kinds};

kinds! {
    TWICE: Doubt(Unsafe), "{At}: also in {other}.", "Put rename = { {column} = \"x\" } there.";
}

#[test]
fn facts_are_not_read_as_templates() {
    let problem = TWICE.on_line(4).in_column("fee").with("other", "Helpline 2024 {line}.csv");
    assert_eq!(problem.cause(), "Line 4: also in Helpline 2024 {line}.csv.");
    assert_eq!(
        format!("{} {}", problem.cause_for_any_place(), problem.advice(false)),
        "The line shown: also in Helpline 2024 {line}.csv. Put rename = { fee = \"x\" } there."
    );
}

#[test]
fn rows_with_one_kind_are_counted() {
    let mut problems = Problems::default();
    [7, 9, 12].into_iter().for_each(|record| problems.note(&TWICE, At::Record(record)));
    assert_eq!(problems.0[0].whereabouts().unwrap(), "3 rows, first on record 7");
}

#[test]
fn stored_problem_comes_back_whole() {
    let mut problem = TWICE.on_line(4).on_rows(2).with("other", "a.csv");
    problem.effect = Effect::Rejected;
    let json = serde_json::to_string(&StoredProblem::of(&problem)).unwrap();
    let stored: StoredProblem = serde_json::from_str(&json).unwrap();
    assert_eq!(stored.restored(KINDS.iter().copied()), Some(problem));
}
