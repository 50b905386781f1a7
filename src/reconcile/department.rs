//! Tells a department about files that are in no table folder.

use super::{MAX_PASSES, Progress, Reconciler, Record};
use crate::fault::Fault;
use crate::naming::{ATTENTION_PAGE, Department, MIRROR_FOLDER, Object};
use crate::report::{Alert, Page};
use crate::store::{Target, chunks_of};
use crate::table::is_upload;

/// The fingerprint of a page whose alert has yet to be published.
const UNTOLD: &str = "untold";

impl Reconciler {
    pub(super) async fn reconcile_department(
        &self,
        department: &Department,
        record: &mut Record,
    ) -> Result<Progress, Fault> {
        for _ in 0..MAX_PASSES {
            match self.department_pass(department, record).await {
                Ok(false) => return Ok(Progress::InStep),
                Ok(true) => record.wrote = true,
                Err(Fault::Changed { .. }) => {}
                Err(fault) => return Err(fault),
            }
        }
        Ok(Progress::Unfinished)
    }

    /// The objects directly in the department or in its reserved folder, our page among them.
    async fn list_loose(&self, department: &Department) -> Result<Vec<Object>, Fault> {
        let mut level = self.store.list_level(&department.prefix()).await?;
        if level.folders.iter().any(|name| name == MIRROR_FOLDER) {
            level.objects.extend(self.store.list_level(&department.mirror_prefix()).await?.objects);
        }
        Ok(level.objects)
    }

    /// Each file that is in no table folder, and what to do about it.
    pub(crate) async fn loose_files(
        &self,
        department: &Department,
    ) -> Result<Vec<(String, String)>, Fault> {
        Ok(explained(department, &loose(department, &self.list_loose(department).await?)))
    }

    /// Whether it wrote anything.
    async fn department_pass(
        &self,
        department: &Department,
        record: &mut Record,
    ) -> Result<bool, Fault> {
        let key = department.prefix() + ATTENTION_PAGE;
        let objects = self.list_loose(department).await?;
        let there = objects.iter().find(|object| object.key == key);
        let loose = loose(department, &objects);
        record.loose_files = explained(department, &loose);
        let Some(page) = Page::of_department(department, &loose) else {
            return match there {
                Some(page) => self.store.remove(page).await.map(|()| true),
                None => Ok(false),
            };
        };
        let fingerprint = page.fingerprint();
        let found = match there {
            Some(object) => self.store.fingerprint(object).await?,
            None => UNTOLD.to_owned(),
        };
        if found == fingerprint {
            return Ok(false);
        }
        let target = Target {
            key: &key,
            replaces: there.map(|object| object.etag.as_str()),
            fingerprint: &fingerprint,
        };
        let etag = self.store.write(target, chunks_of(page.html())).await?;
        for (key, reason) in &record.loose_files {
            tracing::error!(
                department = department.name(),
                table = "",
                key,
                outcome = "rejected",
                reason,
                "file"
            );
        }
        // Only one worker's write lands, so the page is the record of having told.
        if let Some(alerts) = self.alerts.as_ref().filter(|_| found == UNTOLD) {
            let names: Vec<&str> = loose.iter().map(|&(name, _)| name).collect();
            if let Err(fault) =
                alerts.publish(&Alert::loose_files(department, &self.store.uri(), &names)).await
            {
                let untold = Target { replaces: Some(&etag), fingerprint: UNTOLD, ..target };
                self.store.write(untold, chunks_of(page.html())).await?;
                return Err(fault);
            }
        }
        Ok(true)
    }
}

fn loose<'a>(department: &Department, objects: &'a [Object]) -> Vec<(&'a str, &'a Object)> {
    let named = objects
        .iter()
        .filter_map(|object| Some((object.key.strip_prefix(&department.prefix())?, object)));
    named.filter(|(name, object)| is_upload(name, object)).collect()
}

fn explained(department: &Department, loose: &[(&str, &Object)]) -> Vec<(String, String)> {
    loose
        .iter()
        .map(|(name, object)| (object.key.clone(), Page::loose_file_reason(department, name)))
        .collect()
}
