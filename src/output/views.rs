//! The typed view and the view of the latest rows, in the form that Athena stores views.

use base64::Engine;
use serde_json::json;

use crate::model::{CatalogColumn, Table};
use crate::types::{Conversion, Type, sql_text, sql_trimmed};

pub(crate) const TYPED: &str = "__typed";
pub(crate) const LATEST: &str = "__latest";
pub(crate) const LATEST_TYPED: &str = "__latest_typed";

/// Which row of each key the latest view shows. The names are those in the catalog.
pub(crate) struct Latest<'a> {
    pub key: Vec<String>,
    /// The column that comes before the upload's time, and how to compare its values.
    pub order: Option<(String, Conversion)>,
    pub deleted_when: Vec<(String, &'a [String])>,
}

pub(crate) struct View {
    pub name: String,
    sql: String,
    /// One for each column of the table.
    pub types: Vec<Conversion>,
}

/// A name in SQL.
pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn each_column(table: &Table, expression: impl Fn(usize, &str) -> String) -> String {
    let all = table
        .columns
        .iter()
        .enumerate()
        .map(|(at, column)| expression(at, &identifier(&column.name)));
    all.collect::<Vec<_>>().join(",\n  ")
}

impl View {
    /// `of_latest` puts it over the latest view, in place of the table.
    pub(crate) fn typed(
        table: &Table,
        database: &str,
        types: Vec<Conversion>,
        of_latest: bool,
    ) -> Self {
        let (source, own) = if of_latest { (LATEST, LATEST_TYPED) } else { ("", TYPED) };
        // A filter reaches the partitions only if their keys are converted in one step.
        let first_key = table.columns.len() - table.storage.partition_keys.len();
        let trimmed = each_column(table, |at, name| {
            if at < first_key {
                format!("{} AS {name}", types[at].sql_prepared(name))
            } else {
                name.to_owned()
            }
        });
        let typed = each_column(table, |at, name| {
            let prepared =
                if at < first_key { name.to_owned() } else { types[at].sql_prepared(name) };
            format!("{} AS {name}", types[at].sql(&prepared))
        });
        let from =
            format!("{}.{}", identifier(database), identifier(&format!("{}{source}", table.name)));
        let sql = format!("SELECT\n  {typed}\nFROM (SELECT\n  {trimmed}\nFROM {from})");
        Self { name: format!("{}{own}", table.name), sql, types }
    }

    pub(crate) fn latest(table: &Table, database: &str, latest: &Latest) -> Self {
        let columns = each_column(table, |_, name| name.to_owned());
        let parts: Vec<String> =
            latest.key.iter().map(|name| format!("coalesce({}, '')", identifier(name))).collect();
        // Rows with an empty key are not versions of one another, so none of them hides the rest.
        let (key, whole_key) = (parts.join(", "), parts.join(" || "));
        let from = format!("{}.{}", identifier(database), identifier(&table.name));
        let order = latest
            .order
            .as_ref()
            .map_or(String::new(), |(name, to)| sql_order(&identifier(name), to));
        let mut shown = format!("\"_rank\" = 1 OR {whole_key} = ''");
        if !latest.deleted_when.is_empty() {
            let tests: Vec<String> = latest
                .deleted_when
                .iter()
                .map(|(name, values)| sql_is_among(name, values))
                .collect();
            shown = format!("({shown}) AND NOT ({})", tests.join(" AND "));
        }
        let sql = format!(
            "SELECT\n  {columns}\nFROM (SELECT *, row_number() OVER (PARTITION BY {key}\n  \
             ORDER BY {order}\"_uploaded_at\" DESC, \"_file\" DESC, \
             CAST(\"_line\" AS bigint) DESC) AS \"_rank\"\n\
             FROM {from})\nWHERE {shown}"
        );
        Self {
            name: format!("{}{LATEST}", table.name),
            sql,
            types: vec![Conversion::plain(Type::Text); table.columns.len()],
        }
    }

    /// Fills in `view`, which is new or holds what others have added.
    pub(crate) fn define(&self, mut view: Table, table: &Table, database: &str) -> Table {
        let typed = table.columns.iter().zip(&self.types);
        let columns: Vec<_> = typed
            .clone()
            .map(|(column, to)| json!({"name": column.name, "type": to.trino_type()}))
            .collect();
        let definition = json!({
            "originalSql": self.sql,
            "catalog": "awsdatacatalog",
            "schema": database,
            "columns": columns,
            "runAsInvoker": true,
        });
        let encoded = base64::engine::general_purpose::STANDARD.encode(definition.to_string());
        view.view_text = Some(format!("/* Presto View: {encoded} */"));
        view.columns = typed
            .map(|(column, to)| CatalogColumn { kind: to.hive_type(), ..column.clone() })
            .collect();
        view.description.get_or_insert_with(|| "Presto View".to_owned());
        view.set([("presto_view", "true".to_owned()), ("comment", "Presto View".to_owned())]);
        view
    }
}

fn sql_order(column: &str, to: &Conversion) -> String {
    let text = to.sql_prepared(column);
    // A timestamp keeps only milliseconds, so its text settles what is finer.
    let finer = if to.to == Type::Timestamp { format!("{column} DESC, ") } else { String::new() };
    format!("{} DESC NULLS LAST, {finer}", to.sql(&text))
}

/// Whatever the case and the padding.
fn sql_is_among(name: &str, values: &[String]) -> String {
    let values: Vec<String> =
        values.iter().map(|value| format!("lower({})", sql_text(value.trim()))).collect();
    format!(
        "lower({}) IN ({})",
        sql_trimmed(&format!("coalesce({}, '')", identifier(name))),
        values.join(", ")
    )
}
