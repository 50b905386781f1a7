//! The typed view and the view of the latest rows, in the form that Athena stores views.

use base64::Engine;
use serde_json::json;

use crate::model::{CatalogColumn, Table};
use crate::types::{Conversion, Type};

pub(crate) const TYPED: &str = "__typed";
pub(crate) const LATEST: &str = "__latest";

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
    pub(crate) fn typed(table: &Table, database: &str, types: Vec<Conversion>) -> Self {
        let trimmed =
            each_column(table, |at, name| format!("{} AS {name}", types[at].sql_prepared(name)));
        let typed = each_column(table, |at, name| format!("{} AS {name}", types[at].sql(name)));
        let from = format!("{}.{}", identifier(database), identifier(&table.name));
        let sql = format!("SELECT\n  {typed}\nFROM (SELECT\n  {trimmed}\nFROM {from})");
        Self { name: format!("{}{TYPED}", table.name), sql, types }
    }

    pub(crate) fn latest(table: &Table, database: &str, key: &[String]) -> Self {
        let columns = each_column(table, |_, name| name.to_owned());
        let parts: Vec<String> =
            key.iter().map(|name| format!("coalesce({}, '')", identifier(name))).collect();
        // Rows with an empty key are not versions of one another, so none of them hides the rest.
        let (key, whole_key) = (parts.join(", "), parts.join(" || "));
        let from = format!("{}.{}", identifier(database), identifier(&table.name));
        let sql = format!(
            "SELECT\n  {columns}\nFROM (SELECT *, row_number() OVER (PARTITION BY {key}\n  \
             ORDER BY \"_uploaded_at\" DESC, \"_file\" DESC, \
             CAST(\"_line\" AS bigint) DESC) AS \"_rank\"\n\
             FROM {from})\nWHERE \"_rank\" = 1 OR {whole_key} = ''"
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
