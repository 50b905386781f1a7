//! What is known of each version of something, for as long as a pass still asks for it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize, Serializer};

#[derive(Deserialize)]
#[serde(transparent)]
pub(in crate::reconcile) struct Kept<T> {
    pub by_id: HashMap<String, T>,
    /// The ids that the present pass has asked for.
    #[serde(skip)]
    wanted: HashSet<String>,
    /// Whether it holds work that would be lost if the run stopped now.
    #[serde(skip)]
    pub is_unsaved: bool,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { by_id: HashMap::default(), wanted: HashSet::default(), is_unsaved: false }
    }
}

impl<T: Serialize> Serialize for Kept<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.in_order().serialize(out)
    }
}

impl<T> Kept<T> {
    /// It is stored in the order of its ids, so that two workers write the same bytes.
    pub(super) fn in_order(&self) -> BTreeMap<&String, &T> {
        self.by_id.iter().collect()
    }

    pub(super) fn in_order_mut(&mut self) -> BTreeMap<&String, &mut T> {
        self.by_id.iter_mut().collect()
    }

    /// Marks `id` as needed in this pass, and says whether it is there already.
    pub(in crate::reconcile) fn want(&mut self, id: &str) -> bool {
        self.wanted.insert(id.to_owned());
        self.by_id.contains_key(id)
    }

    /// Takes that mark back.
    pub(in crate::reconcile) fn release(&mut self, id: &str) {
        self.wanted.remove(id);
    }

    pub(in crate::reconcile) fn get(&self, id: &str) -> Option<&T> {
        self.by_id.get(id)
    }

    pub(in crate::reconcile) fn add(&mut self, id: &str, value: T) {
        self.by_id.insert(id.to_owned(), value);
        self.is_unsaved = true;
    }

    /// Starts a pass that needs `ids` so far.
    pub(super) fn want_only(&mut self, ids: HashSet<String>) {
        self.wanted = ids;
    }

    /// Takes in what another worker has stored. Facts about a version never change, so none is lost.
    pub(super) fn absorb(&mut self, mut stored: Self) {
        stored.by_id.extend(self.by_id.drain());
        self.by_id = stored.by_id;
    }

    pub(super) fn forget_the_rest(&mut self) {
        self.by_id.retain(|id, _| self.wanted.contains(id));
    }
}
