//! Gives each upload its way of reading.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Settings, keys};
use crate::input::ReadPlan;

/// Uploads that are read alike share their plan in memory too.
pub(crate) struct PlansByFile<'a> {
    settings: &'a Settings,
    /// By the places of the patterns that match.
    made: HashMap<Vec<usize>, Rc<ReadPlan>>,
}

impl<'a> PlansByFile<'a> {
    pub(crate) fn new(settings: &'a Settings) -> Self {
        Self { settings, made: HashMap::new() }
    }

    pub(crate) fn of(&mut self, path: &str) -> Rc<ReadPlan> {
        let Settings { read, files, sql_names, .. } = self.settings;
        let matching = (0..files.len()).filter(|&at| files[at].pattern.matches(path));
        let plan = self.made.entry(matching.collect()).or_insert_with_key(|places| {
            let mut for_the_file = Settings {
                read: read.clone(),
                sql_names: sql_names.clone(),
                ..Settings::default()
            };
            // Their mistakes were found as they were read.
            places.iter().for_each(|&at| _ = files[at].apply_to(&mut for_the_file, keys::set));
            Rc::new(for_the_file.read)
        });
        plan.clone()
    }
}
