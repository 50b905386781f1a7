//! What the simulated uploaders do, and what an analyst should then see. It shares no logic with
//! the product. Each cell is `<column>:<row id>`, so a row in the wrong layout or shown twice gives
//! itself away. The column `w` has the bare row id, which gives the typed table a type to change.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::folder::{
    BY_LETTER, BY_SHEET, Folder, IN_PARTS, MARKED, NO_SEVENS, PARTITIONED, Rows, TYPED_BY_NAME,
    WITH_HISTORY, ensure, ids,
};
use crate::model::Table;
use crate::testing::files::workbook;
use crate::testing::memory::{BUCKET, World};

/// Both make the table `t`.
const FOLDERS: [&str; 2] = ["parking/t/", "parking/T/"];
const NAMES: [&str; 10] = [
    "a_1.csv",
    "a_1.csv",
    "a_2.csv",
    "a_2.csv",
    "b_1.csv",
    "b_1.csv",
    "b_2.tsv",
    "notes_1.txt",
    "old/a_1.csv",
    "_a_1.csv",
];
const HEADERS: [&[&str]; 4] = [&["id", "v"], &["id", "v"], &["v", "id"], &["id", "v", "w"]];
const SETTINGS: [&str; 16] = [
    WITH_HISTORY,
    "typed = true",
    TYPED_BY_NAME,
    PARTITIONED,
    BY_LETTER,
    IN_PARTS,
    MARKED,
    "update = 'replace'",
    "match_columns = 'by_name'",
    "split = 'file'",
    "split = 'name'\nname_pattern = '_[12]'",
    "file_columns = true",
    "exclude = ['b*']",
    "update = 'upsert'\nkey = ['id']",
    "subfolders = true",
    "broken",
];
const COLUMNS: [&str; 6] = [NO_SEVENS, "v,Y,Y", "v,Y", "v,Hash", "v,N", "v,broken"];
const DEFAULTS: [&str; 2] = ["_defaults.toml", "parking/_defaults.toml"];

pub(super) struct Model {
    folders: Vec<Folder>,
    has_settings: bool,
    /// In the order of `DEFAULTS`.
    defaults: [&'static str; 2],
    has_workbooks: bool,
    /// The upload that each row came from.
    origins: BTreeMap<String, &'static str>,
}

/// `settings`, with `false` for each other key that a farther file could set.
fn overriding(settings: &str) -> String {
    let keys = SETTINGS
        .iter()
        .chain(&[BY_SHEET])
        .flat_map(|text| text.lines())
        .filter_map(|line| Some(line.split_once(" =")?.0));
    let own: Vec<&str> = settings.lines().filter_map(|line| line.split(' ').next()).collect();
    let others: BTreeSet<&str> = keys.filter(|key| !own.contains(key)).collect();
    others.iter().fold(settings.to_owned(), |text, key| format!("{text}\n{key} = false"))
}

fn tables(world: &World) -> Vec<Table> {
    world
        .tables
        .borrow()
        .values()
        .filter(|table| !table.is_view() && !table.name.starts_with('_'))
        .cloned()
        .collect()
}

impl Rows {
    fn cell(&self, id: &str, column: &str) -> String {
        match column {
            "w" => id.replace("id:", "") + self.ending,
            _ => id.replacen("id", column, 1),
        }
    }

    fn text(&self) -> String {
        let line = |cell: &dyn Fn(&str) -> String| {
            self.header
                .iter()
                .map(|name| cell(name))
                .collect::<Vec<_>>()
                .join(&self.delimiter.to_string())
        };
        let rows = self.ids.iter().map(|id| line(&|name| self.cell(id, name)) + "\n");
        line(&str::to_owned) + "\n" + &rows.collect::<String>()
    }
}

impl Model {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let folders = vec![Folder::default(); if rng.u8(..5) == 0 { 2 } else { 1 }];
        let has_settings = rng.bool();
        Self {
            folders,
            has_settings,
            has_workbooks: has_settings && rng.u8(..40) == 0,
            origins: BTreeMap::new(),
            defaults: [""; 2],
        }
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &'static str> + use<> {
        FOLDERS.into_iter().take(self.folders.len())
    }

    /// Makes one change to the bucket, and says what it was.
    pub(super) fn change(&mut self, rng: &mut Rng, world: &World) -> String {
        let at = rng.usize(..self.folders.len());
        let (name, contents) = match rng.u8(..20) {
            0 if self.has_settings => return self.change_defaults(rng, world),
            1..4 if self.has_settings => {
                let settings = self.some_settings(rng);
                self.folders[at].own_settings = settings;
                self.inherit();
                ("_table.toml", (!settings.is_empty()).then(|| overriding(settings).into()))
            }
            4..6 if self.has_settings => {
                let row = if rng.u8(..4) == 0 { "" } else { rng.choice(COLUMNS).unwrap() };
                self.folders[at].columns = row;
                (
                    "_columns.csv",
                    (!row.is_empty()).then(|| {
                        format!("Header Name,PII Data,Must Be Unique,Must Match\n{row}\n").into()
                    }),
                )
            }
            6 if let Some(ours) = rng.choice(
                world
                    .under("parking/")
                    .into_iter()
                    .filter(|s| crate::naming::is_generated(&s.object.key))
                    .collect::<Vec<_>>(),
            ) =>
            {
                world.erase(&ours.object.key);
                return format!("someone deletes {}", ours.object.key);
            }
            13..16 if self.folders[at].settings == MARKED => {
                self.folders[at].marked_at = Some(world.now.get());
                ("_SUCCESS", Some(Vec::new()))
            }
            7..13
                if let Some(name) =
                    rng.choice(self.folders[at].uploads.keys().copied().collect::<Vec<_>>()) =>
            {
                self.folders[at].uploads.remove(name);
                (name, None)
            }
            _ => {
                let name = if self.has_workbooks && rng.bool() {
                    "c.xlsx"
                } else {
                    rng.choice(NAMES).unwrap()
                };
                if self.folders[at].settings == WITH_HISTORY && rng.bool() {
                    world.now.update(|now| now + 86_400);
                }
                let (contents, rows) = self.file(name, rng);
                self.folders[at].uploads.insert(name, (world.now.get(), rows));
                (name, Some(contents))
            }
        };
        let key = format!("{}{name}", FOLDERS[at]);
        let said = format!("{key} becomes {:?}", contents.as_deref().map(String::from_utf8_lossy));
        match contents {
            Some(contents) => _ = world.put(&key, contents.into(), ""),
            None => world.erase(&key),
        }
        said
    }

    fn some_settings(&self, rng: &mut Rng) -> &'static str {
        match rng.u8(..5) {
            0 => "",
            _ if self.has_workbooks => BY_SHEET,
            _ => rng.choice(SETTINGS).unwrap(),
        }
    }

    fn change_defaults(&mut self, rng: &mut Rng, world: &World) -> String {
        let (level, settings) = (rng.usize(..2), self.some_settings(rng));
        self.defaults[level] = settings;
        self.inherit();
        match settings {
            "" => world.erase(DEFAULTS[level]),
            _ => _ = world.put(DEFAULTS[level], overriding(settings).into(), ""),
        }
        format!("{} becomes {settings:?}", DEFAULTS[level])
    }

    fn inherit(&mut self) {
        for folder in &mut self.folders {
            let layers = [folder.own_settings, self.defaults[1], self.defaults[0]];
            let nearest = layers.into_iter().find(|layer| !layer.is_empty()).unwrap_or("");
            folder.settings = if layers.contains(&"broken") { "broken" } else { nearest };
        }
    }

    fn file(&mut self, name: &'static str, rng: &mut Rng) -> (Vec<u8>, Vec<Rows>) {
        let delimiter = if name.ends_with(".tsv") {
            '\t'
        } else {
            rng.choice([',', ',', ',', ',', '|']).unwrap()
        };
        let mut rows = |sheet, delimiter| {
            let first = self.origins.len();
            let ids: Vec<String> =
                (first..first + rng.usize(1..3)).map(|row| format!("id:{row}")).collect();
            self.origins.extend(ids.iter().map(|id| (id.clone(), name)));
            let ending = rng.choice(["", "", ".5"]).unwrap();
            Rows { sheet, header: rng.choice(HEADERS).unwrap(), delimiter, ids, ending }
        };
        if name.ends_with(".xlsx") {
            let mut sheets = vec![rows(Some("x"), ','), rows(Some("y"), ',')];
            sheets.truncate(rng.usize(1..=2));
            let texts: Vec<String> = sheets.iter().map(Rows::text).collect();
            let named: Vec<_> = sheets
                .iter()
                .zip(&texts)
                .map(|(rows, text)| (rows.sheet.unwrap(), text.as_str()))
                .collect();
            return (workbook(&named), sheets);
        }
        let rows = rows(None, delimiter);
        match rng.u8(..12) {
            0 => (Vec::new(), Vec::new()),
            1 => ([rows.text().as_bytes(), b"\xA3\n"].concat(), Vec::new()),
            2..5 => ((rows.text() + "\n").into(), vec![rows]),
            _ => (rows.text().into(), vec![rows]),
        }
    }

    /// At every step: a mirror shows no row twice, one layout only, and nothing of a masked column.
    pub(super) fn check_mirrors(&self, world: &World) -> Result<(), String> {
        for table in tables(world) {
            // A slow worker can point a partition back at an old generation, until its second look.
            let partitions =
                world.partitions.borrow().get(&table.name).cloned().unwrap_or_default();
            if table.is_offline()
                || partitions
                    .iter()
                    .any(|partition| !partition.location.starts_with(&table.storage.location))
            {
                continue;
            }
            if !table.storage.location.contains("/athena-copies/") {
                ensure(!table.columns.iter().any(|column| column.is_masked()), || {
                    "a masked table reads its folder".into()
                })?;
                continue;
            }
            let ids = ids(world, &table);
            ensure(ids.windows(2).all(|pair| pair[0] != pair[1]), || {
                format!("{} shows a row twice: {ids:?}", table.name)
            })?;
            for row in world.query(&table) {
                for (column, cell) in table
                    .columns
                    .iter()
                    .zip(&row)
                    .filter(|(column, _)| !column.name.starts_with('_') && column.name != "n")
                {
                    let right = match cell.as_deref().unwrap_or_default() {
                        cell if column.is_masked() => cell == "***" || cell.len() == 64,
                        cell if column.name == "w" => {
                            cell.is_empty() || cell.parse::<f64>().is_ok()
                        }
                        cell => cell.starts_with(&format!("{}:", column.name)),
                    };
                    ensure(right, || {
                        format!("{} has {row:?} under {:?}", table.name, table.column_names())
                    })?;
                }
            }
        }
        Ok(())
    }

    /// A folder whose page is green has the right rows, online.
    pub(super) fn check_ready_folders(&self, world: &World) -> Result<(), String> {
        for (prefix, folder) in self.folders().zip(&self.folders) {
            if world.under(&format!("{prefix}_TABLE_READY.html")).is_empty()
                || folder.awaits_its_marker()
            {
                continue;
            }
            let groups = folder.groups();
            let location = format!("{BUCKET}{prefix}");
            for table in tables(world) {
                if table.parameters["upload_catalog.folder"] == location
                    && let Some(files) = groups.get(&table.name)
                {
                    folder.check_table(&table, files, world)?;
                }
            }
        }
        Ok(())
    }

    /// Whether a table may be holding on to rows that its folder no longer gives, as it is meant to.
    pub(super) fn keeps_earlier_rows(&self) -> bool {
        self.folders.iter().any(Folder::is_held)
    }

    /// Once the events have drained.
    pub(super) fn check_settled(&self, world: &World) -> Result<(), String> {
        let tables = tables(world);
        for (prefix, folder) in self.folders().zip(&self.folders) {
            let is_of_this_folder = |table: &&Table| {
                table.parameters["upload_catalog.folder"] == format!("{BUCKET}{prefix}")
            };
            let pages = world
                .under(prefix)
                .iter()
                .filter(|stored| stored.object.key.ends_with(".html"))
                .count();
            ensure(pages == usize::from(!folder.uploads.is_empty()), || {
                format!("{prefix} has {pages} pages")
            })?;
            if folder.is_held() {
                for table in tables.iter().filter(is_of_this_folder) {
                    let gone = |id: &String| !folder.uploads.contains_key(self.origins[id]);
                    ensure(table.storage.location.contains("/athena-copies/"), || {
                        "a held table reads its folder".into()
                    })?;
                    ensure(table.is_offline() || !ids(world, table).iter().any(gone), || {
                        "a held table has a deleted file's rows".into()
                    })?;
                }
                continue;
            }
            let mut groups = folder.groups();
            for table in tables.iter().filter(is_of_this_folder) {
                if let Some(name) =
                    table.name.strip_suffix("__typed").or(table.name.strip_suffix("__history"))
                {
                    ensure(tables.iter().any(|table| table.name == name), || {
                        format!("{} has outlived its table", table.name)
                    })?;
                    continue;
                }
                let group = groups
                    .remove(&table.name)
                    .ok_or_else(|| format!("{} has no files", table.name))?;
                folder.check_table(table, &group, world)?;
            }
            for (name, _) in groups.iter().filter(|(_, files)| folder.may_have_rows(files)) {
                ensure(tables.iter().any(|table| table.name == *name), || {
                    format!("{prefix} should have made {name}")
                })?;
            }
        }
        let views = world.tables.borrow().values().filter(|table| table.is_view()).count();
        let upserts = tables
            .iter()
            .filter(|table| table.column_names().iter().any(|name| name == "_line"))
            .count();
        ensure(views <= upserts, || "a view has outlived its table".into())?;
        let uploads = self.folders().zip(&self.folders).flat_map(|(prefix, folder)| {
            folder
                .uploads
                .keys()
                .map(move |&name| [prefix.split('/').nth(1).unwrap(), name].map(str::to_owned))
        });
        super::overview::check(world, uploads.collect())
    }

    /// After a later sweep, the mirror holds only what tables read, and the caches of folders with
    /// uploads.
    pub(super) fn check_tidy(&self, world: &World) -> Result<(), String> {
        let read: BTreeSet<String> =
            tables(world).into_iter().map(|table| table.storage.location).collect();
        for stored in world.under("parking/athena-copies/") {
            let (prefix, name) = stored.object.key.rsplit_once('/').unwrap();
            let prefix = prefix.split("/p-").next().unwrap();
            let has_uploads = |(own, folder): (&str, &Folder)| {
                own == prefix.replace("athena-copies/", "") + "/" && !folder.uploads.is_empty()
            };
            let is_cache =
                name == "_cache.json" && self.folders().zip(&self.folders).any(has_uploads);
            ensure(
                is_cache
                    || prefix.contains("/-/overview/")
                    || prefix.ends_with("/-/loads")
                    || prefix.ends_with("/-") && self.defaults.contains(&"broken")
                    || read.contains(&format!("{BUCKET}{prefix}/")),
                || format!("{} is stale", stored.object.key),
            )?;
        }
        Ok(())
    }
}
