//! The problems that show only beside the other files and the settings.

pub(crate) mod doubts;
pub(crate) mod folder;
pub(crate) mod left_out;
