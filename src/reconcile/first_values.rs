//! Reads the first values of the columns that may have been reworded.

use futures::FutureExt;

use super::Uploads;
use super::pace::{Halt, Load};
use super::run::Run;
use crate::desired::WantedValues;
use crate::input::Content;
use crate::naming::shorten;
use crate::service_error::ServiceError;

const ROWS_READ: usize = 300;
const VALUES_KEPT: usize = 40;
const VALUE_BYTES: usize = 40;

/// Reads those that the cache lacks, and says whether there were any.
pub(super) async fn read_first_values(
    run: &mut Run<'_>,
    wanted_values: &[WantedValues],
) -> Result<bool, Halt> {
    let mut missing: Vec<&WantedValues> =
        wanted_values.iter().filter(|wanted| !run.state.cache.samples.want(&wanted.id)).collect();
    // So that a workbook is opened once for all its sheets.
    missing.sort_by_key(|wanted| &wanted.source.file.path);
    let uploads = &run.uploads;
    let jobs = missing.iter().map(|&wanted| {
        let load = Load::of_reading(&wanted.source.file.object, wanted.source.format);
        (load, async move { Ok((&wanted.id, first_values(uploads, wanted).await?)) }.boxed_local())
    });
    run.pace.run(jobs.collect(), |(id, values)| run.state.cache.samples.add(id, values)).await?;
    Ok(!missing.is_empty())
}

async fn first_values(
    uploads: &Uploads<'_>,
    WantedValues { source, names, .. }: &WantedValues,
) -> Result<Vec<Vec<String>>, ServiceError> {
    let shown = names.iter().map(|name| {
        source.place_of(name).filter(|&at| source.scan.header.content(at) != Content::Personal)
    });
    let places: Vec<Option<usize>> = shown.collect();
    let mut values = vec![Vec::new(); names.len()];
    let mut rows = 0;
    let reading = uploads.read_rows(source, |row| {
        for (of_a_column, place) in values.iter_mut().zip(&places) {
            let value =
                shorten(place.and_then(|at| row.get(at)).unwrap_or_default().trim(), VALUE_BYTES);
            if !value.is_empty() && of_a_column.len() < VALUES_KEPT && !of_a_column.contains(&value)
            {
                of_a_column.push(value);
            }
        }
        rows += 1;
        rows < ROWS_READ
    });
    reading.await?;
    Ok(values)
}
