//! The value of `expect_every`.

use std::fmt;

use chrono::{DateTime, Days, Months};

use crate::naming::counted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    count: u16,
    unit: &'static str,
}

impl Interval {
    /// From a text such as `2 weeks`.
    pub(super) fn read(text: &str) -> Option<Self> {
        let lowercase = text.trim().to_lowercase();
        let (count, unit) = lowercase.split_at(lowercase.find(|c: char| !c.is_ascii_digit())?);
        let unit = ["day", "week", "month"]
            .into_iter()
            .find(|known| *known == unit.trim().trim_end_matches('s'))?;
        Some(Self { count: count.parse().ok().filter(|&count| count > 0)?, unit })
    }

    /// Both are in seconds since 1970. A month is a calendar month.
    pub(crate) fn has_passed(self, since: i64, now: i64) -> bool {
        let end = DateTime::from_timestamp(since, 0).and_then(|start| match self.unit {
            "day" => start.checked_add_days(Days::new(self.count.into())),
            "week" => start.checked_add_days(Days::new(u64::from(self.count) * 7)),
            _ => start.checked_add_months(Months::new(self.count.into())),
        });
        end.is_some_and(|end| now > end.timestamp())
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&counted(self.count.into(), self.unit))
    }
}
