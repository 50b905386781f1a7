//! What a file must show before it is read in a folder with masks. A mask only hides a value that
//! is in the right column, so any doubt about that rejects the file. This is part of the verdict,
//! so other files make no difference, and no text of a doubtful file is ever stored.

use super::rejections::MASKS_CANNOT_APPLY;
use super::remarks::HEADER_LOOKS_LIKE_DATA;
use super::{HeaderEvidence, Privacy, Rejection, Scan, Verdict};
use crate::problem::{Effect, Problem};

pub(super) fn guard(mut scan: Scan, privacy: &Privacy) -> Verdict {
    if !privacy.is_on() {
        return Ok(scan);
    }
    if let Some(problem) = objection(&scan, privacy) {
        return Err(Rejection { sniffed: scan.sniffed(), ..problem.into() });
    }
    scan.skipped.iter_mut().for_each(|(_, text)| text.clear());
    Ok(scan)
}

fn objection(scan: &Scan, privacy: &Privacy) -> Option<Problem> {
    let doubt = scan.problems.iter().find(|problem| problem.effect.is_unsafe_under_masks());
    match doubt {
        Some(doubt) if !doubt.is(&HEADER_LOOKS_LIKE_DATA) => {
            let mut rejection = doubt.clone();
            rejection.effect = Effect::Rejected;
            Some(rejection)
        }
        None if trusts_the_header(scan, privacy) => None,
        _ => Some(MASKS_CANNOT_APPLY.problem()),
    }
}

fn trusts_the_header(scan: &Scan, privacy: &Privacy) -> bool {
    let names = &scan.header.names;
    // With no row under it, a header that has values may have a row joined to it.
    let may_hold_a_row = scan.rows == 0 && scan.header_evidence == HeaderEvidence::HasValues;
    scan.header_line == 0
        || scan.header_evidence == HeaderEvidence::BeyondDoubt
        || names.iter().all(|name| privacy.listed.contains(name))
        || (!may_hold_a_row && names.iter().any(|name| privacy.masked.contains(name)))
}
