//! Sorts a file's columns for `unpivot`: those that are kept, those that become rows, and those that
//! add up the others.

use super::amount::{ONE, amount_of};
use super::label::Label;
use crate::input::cells::remarks::NO_SUCH_COLUMN;
use crate::input::cells::{Content, Header};
use crate::input::checks::interface::{
    Check, CheckContext, DataRow, FileSummary, FinalShape, Outcome, RowCheck,
};
use crate::input::layout::Across;
use crate::input::plan::{ReadPlan, Totals, Unpivot};
use crate::naming::spelling;
use crate::problem::{Cure, Problem, kinds};
use crate::types::heads_a_period;

pub(in crate::input::checks) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    TOTAL_COLUMN: Doubt(Safe),
        "Its column {column} seems to add up other columns, so a sum would count them twice.",
        "Delete that column, and upload the file again.";
    DROPPED_COLUMN: Repair, "Its column {column} is a total, left out as the settings say.", "";
    NOT_UNPIVOTED: Doubt(Safe),
        "Its column {column} holds text or may be personal, so it was not turned into rows.",
        "Add it to keep in the unpivot setting, or delete it.";
}

struct Columns<'a> {
    plan: &'a ReadPlan,
    /// The places of the columns that no setting keeps, and whether each is called a total.
    others: Vec<(usize, bool)>,
    /// For each of those, whether it has added up all the rest on every row, and the run just before it.
    adds_up: Vec<[bool; 2]>,
    /// The rows that have three amounts or more, and so show something.
    telling_rows: u64,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let (plan, header) = (context.plan, context.header);
    if context.is_last_reading {
        return None;
    }
    let unpivot = plan.rows.reshape.unpivot.as_ref()?;
    let named =
        unpivot.keep.iter().chain(&plan.rows.reshape.from_above).chain(&plan.privacy.masked);
    let kept = Vec::from_iter(named.map(|name| spelling(name)));
    let others = (0..header.names.len()).filter(|&at| !kept.contains(&spelling(&header.names[at])));
    let others =
        Vec::from_iter(others.map(|at| (at, Label::of(&header.headings[at]) > Label::None)));
    Some(Box::new(Columns {
        plan,
        adds_up: vec![[true; 2]; others.len()],
        others,
        telling_rows: 0,
    }))
}

impl RowCheck for Columns<'_> {
    fn row(&mut self, data: &DataRow) {
        let amount = |at: usize| {
            data.values.get(at).and_then(|value| amount_of(value.number()?)).map_or(0, i128::from)
        };
        let parts =
            self.others.iter().filter(|(_, is_labelled)| !is_labelled).map(|&(at, _)| amount(at));
        let whole: i128 = parts.sum();
        self.telling_rows +=
            u64::from(self.others.iter().filter(|(at, _)| amount(*at) != 0).count() >= 3);
        let mut run = 0;
        for (&(at, is_labelled), adds_up) in self.others.iter().zip(&mut self.adds_up) {
            let in_this_column = amount(at);
            let rest = if is_labelled { whole } else { whole - in_this_column };
            // Each of the parts may have been rounded.
            let slack =
                if is_labelled { (in_this_column.abs() / 200).min(i128::from(ONE) * 6) } else { 0 };
            *adds_up = [
                adds_up[0] && (in_this_column - rest).abs() <= slack,
                adds_up[1] && is_labelled && (in_this_column - run).abs() <= slack,
            ];
            run = if is_labelled { 0 } else { run + in_this_column };
        }
    }

    fn finish(self: Box<Self>, shape: &FinalShape, summary: &mut FileSummary) -> Outcome {
        let header = shape.header;
        let unpivot = self.plan.rows.reshape.unpivot.iter();
        let mut problems =
            Vec::from_iter(unpivot.flat_map(|unpivot| missing_columns(unpivot, header)));
        let mut across = Across { kept: (0..header.names.len()).collect(), unpivoted: Vec::new() };
        for (&(at, is_labelled), adds_up) in self.others.iter().zip(&self.adds_up) {
            let Some(name) = header.names.iter().nth(at) else { continue };
            let is_a_period = heads_a_period(&header.headings[at]);
            if !is_a_period
                && !self.may_be_unpivoted(
                    name,
                    summary.contents[at],
                    summary.personal.contains_key(name),
                )
            {
                problems.push(NOT_UNPIVOTED.in_column(name));
                continue;
            }
            across.kept.retain(|kept| *kept != at);
            let is_plain =
                adds_up.contains(&true) && !is_a_period && (is_labelled || self.telling_rows >= 2);
            let problem =
                (is_plain || is_labelled).then(|| self.judge_total(name, is_plain)).flatten();
            if !problem.as_ref().is_some_and(|problem| problem.is(&DROPPED_COLUMN)) {
                across.unpivoted.push(at);
            }
            problems.extend(problem);
        }
        summary.across = Some(across);
        Outcome::of(problems)
    }
}

impl Columns<'_> {
    /// In a folder with masks, a column that nobody has listed may be a masked one under another heading.
    fn may_be_unpivoted(&self, name: &String, content: Content, may_hold_a_mask: bool) -> bool {
        let privacy = &self.plan.privacy;
        let is_safe =
            !privacy.is_on() || privacy.listed.contains(name) || Label::of(name) == Label::Alone;
        matches!(content, Content::Quantity | Content::Code | Content::Empty)
            && is_safe
            && !may_hold_a_mask
    }

    /// The same as is done with a total row.
    fn judge_total(&self, name: &String, is_plain: bool) -> Option<Problem> {
        let is_dropped = match self.plan.totals {
            Totals::Keep => return None,
            Totals::Warn => false,
            Totals::Drop => is_plain,
            Totals::DropAll => true,
        };
        if is_dropped || self.plan.total_rows.contains(name) {
            return Some(DROPPED_COLUMN.in_column(name));
        }
        let cure = if is_plain { Cure::DropTotals } else { Cure::DropRows(vec![name.clone()]) };
        Some(TOTAL_COLUMN.in_column(name).cured_by([cure]))
    }
}

fn missing_columns(unpivot: &Unpivot, header: &Header) -> Vec<Problem> {
    let missing = unpivot
        .keep
        .iter()
        .filter(|name| header.names.iter().all(|other| spelling(other) != spelling(name)));
    missing.map(|name| NO_SUCH_COLUMN.in_column(name).with("setting", "unpivot")).collect()
}
