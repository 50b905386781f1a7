//! The views of the latest rows, in the form that Athena stores views.

use base64::Engine;
use serde_json::json;

use crate::model::{CatalogColumn, FileColumn, Table};

pub(crate) const TYPED: &str = "__typed";
pub(crate) const LATEST: &str = "__latest";
pub(crate) const LATEST_TYPED: &str = "__latest_typed";
pub(crate) const HISTORY: &str = "__history";

/// Which row of each key a view shows. The names are those in the catalog.
pub(crate) struct Latest {
    pub key: Vec<String>,
    /// Each column, with the values that mean a deletion, as its table shows them.
    pub deleted_when: Vec<(String, Vec<String>)>,
}

/// A name in SQL.
pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// A column of any type as text, with NULL as empty.
fn as_text(name: &str) -> String {
    format!("coalesce(CAST({} AS varchar), '')", identifier(name))
}

impl Latest {
    /// Fills in `view`, which is new or holds what others have added.
    pub(crate) fn define(&self, mut view: Table, table: &Table, database: &str) -> Table {
        let shown = table.columns.iter().filter(|column| column.name != FileColumn::Order.name());
        view.columns = shown.cloned().collect();
        let columns = view
            .columns
            .iter()
            .map(|column| json!({"name": column.name, "type": trino_type(column)}));
        let definition = json!({
            "originalSql": self.sql(&view.columns, table, database),
            "catalog": "awsdatacatalog",
            "schema": database,
            "columns": columns.collect::<Vec<_>>(),
            "runAsInvoker": true,
        });
        let encoded = base64::engine::general_purpose::STANDARD.encode(definition.to_string());
        view.view_text = Some(format!("/* Presto View: {encoded} */"));
        view.description.get_or_insert_with(|| "Presto View".to_owned());
        view.set([("presto_view", "true".to_owned()), ("comment", "Presto View".to_owned())]);
        view
    }

    fn sql(&self, shown: &[CatalogColumn], table: &Table, database: &str) -> String {
        let columns: Vec<String> = shown.iter().map(|column| identifier(&column.name)).collect();
        // One column has one type, so values that are equal are written alike.
        let key: Vec<String> = self.key.iter().map(|name| as_text(name)).collect();
        let order = match shown.len() < table.columns.len() {
            true => "\"_order\" DESC",
            false => "\"_uploaded_at\" DESC, \"_file\" DESC, CAST(\"_line\" AS bigint) DESC",
        };
        // Rows with an empty key are not versions of one another, so none of them hides the rest.
        let mut is_shown = format!("\"_rank\" = 1 OR {} = ''", key.join(" || "));
        if !self.deleted_when.is_empty() {
            let tests: Vec<String> =
                self.deleted_when.iter().map(|(name, marks)| is_among(name, marks)).collect();
            is_shown = format!("({is_shown}) AND NOT ({})", tests.join(" AND "));
        }
        format!(
            "SELECT\n  {}\nFROM (SELECT *, row_number() OVER (PARTITION BY {}\n  \
             ORDER BY {order}) AS \"_rank\"\nFROM {}.{})\nWHERE {is_shown}",
            columns.join(",\n  "),
            key.join(", "),
            identifier(database),
            identifier(&table.name),
        )
    }
}

/// Whatever the case and the padding.
fn is_among(name: &str, values: &[String]) -> String {
    let values: Vec<String> =
        values.iter().map(|name| format!("lower({})", literal(name.trim()))).collect();
    match values[..] {
        [] => "false".to_owned(),
        _ => format!(
            "lower(trim(replace({}, chr(160), ' '))) IN ({})",
            as_text(name),
            values.join(", ")
        ),
    }
}

fn trino_type(column: &CatalogColumn) -> &str {
    match column.kind.as_str() {
        "string" => "varchar",
        "int" => "integer",
        "float" => "real",
        same => same,
    }
}
