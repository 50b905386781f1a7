//! One suite for every store and every catalog, so that what holds in memory holds on disk and on
//! AWS.

use std::collections::BTreeMap;

use futures::executor::block_on;
use futures::stream::{self, StreamExt};

use super::memory::World;
use crate::catalog::{Catalog, DirectoryCatalog};
use crate::model::{CatalogColumn, Partition, PartitionWrite, Storage, Table};
use crate::naming::Object;
use crate::service_error::ServiceError;
use crate::store::{DirectoryStore, Store, Target, chunks_of, collect};

#[track_caller]
fn assert_changed<T>(result: Result<T, ServiceError>) {
    assert!(matches!(result, Err(ServiceError::Changed { .. })), "{:?}", result.map(drop));
}

const DATABASE: &str = "contract_user_uploads_db";

async fn store_contract(store: &dyn Store) {
    let (prefix, key) = ("d/athena-copies/a+b 50% é/", "d/athena-copies/a+b 50% é/g/x&y.csv");
    let only = async |prefix: &str| {
        <[Object; 1]>::try_from(store.list(prefix).await.unwrap()).unwrap()[0].clone()
    };
    let read = async |object: &Object, range| collect(store.read(object, range).await?).await;
    assert_eq!(store.list(prefix).await.unwrap(), []);

    let target = Target { key, replaces: None, fingerprint: "one" };
    let etag = store.write(target, chunks_of("0123456789")).await.unwrap();
    let first = only(prefix).await;
    assert_eq!((first.key.as_str(), &first.etag, first.size), (key, &etag, 10));
    assert_eq!(read(&first, 2..5).await.unwrap(), b"234");
    assert_eq!(store.fingerprint(&first).await.unwrap(), "one");
    let level = store.list_level("d/athena-copies/").await.unwrap();
    assert_eq!((level.objects, level.folders), (vec![], vec!["a+b 50% é".to_owned()]));

    let by_start = store.list_level(&key[..key.len() - 6]).await.unwrap().objects;
    assert_eq!(by_start, std::slice::from_ref(&first));

    let copy =
        Target { key: "d/athena-copies/other/g/copy.csv", replaces: None, fingerprint: "copied" };
    let copy_etag = store.copy(&first, copy).await.unwrap();
    let copied = only("d/athena-copies/other/").await;
    assert_eq!(
        (&copied.etag, read(&copied, 0..10).await.unwrap()),
        (&copy_etag, b"0123456789".to_vec())
    );
    assert_eq!(store.fingerprint(&copied).await.unwrap(), "copied");

    // Large enough to go to S3 in three parts.
    let chunks = || (0..20).map(|at| bytes::Bytes::from(vec![at; 1 << 20]));
    assert_changed(store.write(target, chunks_of("again")).await);
    let replacement = Target { key, replaces: Some(&etag), fingerprint: "two" };
    let broken = stream::iter(chunks().map(Ok).chain([Err(ServiceError::changed("the source"))]));
    assert_changed(store.write(replacement, broken.boxed_local()).await);
    assert_eq!(only(prefix).await, first);
    let second_etag =
        store.write(replacement, stream::iter(chunks().map(Ok)).boxed_local()).await.unwrap();
    let second = only(prefix).await;
    assert_eq!(
        (&second.etag, store.fingerprint(&second).await.unwrap().as_str()),
        (&second_etag, "two")
    );
    assert!(read(&second, 0..second.size).await.unwrap() == chunks().collect::<Vec<_>>().concat());

    assert_changed(read(&first, 0..10).await);
    assert_changed(store.fingerprint(&first).await);
    assert_changed(store.write(replacement, chunks_of("stale")).await);
    assert_changed(store.copy(&first, Target { replaces: Some(&copy_etag), ..copy }).await);
    assert_changed(store.remove(&first).await);

    store.remove(&second).await.unwrap();
    store.remove(&second).await.unwrap();
    assert_eq!(store.list(prefix).await.unwrap(), []);
    assert_changed(read(&second, 0..10).await);
}

async fn catalog_contract(catalog: &dyn Catalog) {
    let pairs = |name: &str, value: &str| BTreeMap::from([(name.to_owned(), value.to_owned())]);
    let column = CatalogColumn {
        name: "id".into(),
        kind: "string".into(),
        comment: Some("É".into()),
        parameters: pairs("pii", "true"),
    };
    let table = Table {
        name: "bays".into(),
        columns: vec![column.clone()],
        storage: Storage {
            location: "s3://uploads/d/bays/".into(),
            serde: Some("serde".into()),
            serde_parameters: pairs("separatorChar", "\t"),
            parameters: pairs("a", "b"),
            partition_keys: Vec::new(),
        },
        parameters: pairs("c", "d"),
        description: Some("Bays".into()),
        keeper: Some("parking".into()),
        ..Table::default()
    };
    let view = Table {
        name: "bays__typed".into(),
        columns: vec![column],
        view_text: Some("sql".into()),
        ..Table::default()
    };
    let stored = async |prefix: &str| {
        let mut tables = catalog.tables(DATABASE, prefix).await.unwrap();
        tables.sort_by(|a, b| a.name.cmp(&b.name));
        tables
    };
    let unversioned = |tables: Vec<Table>| {
        tables.into_iter().map(|t| Table { version: None, ..t }).collect::<Vec<_>>()
    };

    assert_eq!(stored("").await, []);
    for table in [&table, &view, &Table { name: "bay".into(), ..table.clone() }] {
        catalog.create(DATABASE, table).await.unwrap();
    }
    assert_changed(catalog.create(DATABASE, &table).await);
    assert_eq!(unversioned(stored("bays").await), [table, view.clone()]);
    assert_eq!(stored("").await.len(), 3);

    let edited = Table { parameters: pairs("c", "e"), ..stored("bays").await.remove(0) };
    catalog.update(DATABASE, &edited).await.unwrap();
    assert_eq!(stored("bays").await[0].parameters, edited.parameters);
    assert_changed(catalog.update(DATABASE, &edited).await);

    catalog.delete(DATABASE, "bays").await.unwrap();
    catalog.delete(DATABASE, "bays").await.unwrap();
    assert_changed(catalog.update(DATABASE, &edited).await);
    assert_eq!(unversioned(stored("bays").await), [view]);
    partition_contract(catalog, edited).await;
}

async fn partition_contract(catalog: &dyn Catalog, mut table: Table) {
    let day =
        CatalogColumn { name: "day".into(), kind: "string".into(), ..CatalogColumn::default() };
    (table.name, table.version, table.storage.partition_keys) =
        ("days".into(), None, vec![day.clone()]);
    table.columns.push(day);
    catalog.create(DATABASE, &table).await.unwrap();
    assert_eq!(catalog.tables(DATABASE, "days").await.unwrap()[0].columns, table.columns);

    let [first, moved] = ["a", "b"].map(|folder| Partition {
        values: vec!["1/2 é".into()],
        location: format!("s3://uploads/d/{folder}/"),
    });
    let write = async |write| catalog.write_partitions(DATABASE, &table, &write).await;
    assert_changed(write(PartitionWrite::Update(vec![first.clone()])).await);
    write(PartitionWrite::Create(vec![first.clone()])).await.unwrap();
    assert_changed(write(PartitionWrite::Create(vec![first.clone()])).await);
    write(PartitionWrite::Update(vec![moved.clone()])).await.unwrap();
    assert_eq!(catalog.partitions(DATABASE, "days").await.unwrap(), [moved]);
    for _ in 0..2 {
        write(PartitionWrite::Delete(vec![first.clone()])).await.unwrap();
    }
    assert_eq!(catalog.partitions(DATABASE, "days").await.unwrap(), []);
}

#[test]
fn memory_keeps_the_contract() {
    let world = World::default();
    block_on(store_contract(&world));
    block_on(catalog_contract(&world));
}

#[test]
fn directory_keeps_the_contract() {
    let root = tempfile::tempdir().unwrap();
    block_on(store_contract(&DirectoryStore::new(root.path())));
    block_on(catalog_contract(&DirectoryCatalog::new(root.path())));
}

#[cfg(feature = "aws")]
#[tokio::test]
#[ignore = "needs the lab: `make e2e` runs it"]
async fn aws_keeps_the_contract() {
    assert!(std::env::var("AWS_ENDPOINT_URL").unwrap().starts_with("http://127.0.0.1:"));
    let sdk = crate::aws::load().await;
    store_contract(&crate::store::s3::S3Store::new(
        &sdk,
        &std::env::var("UPLOADS_BUCKET").unwrap(),
        Some("000000000000"),
    ))
    .await;
    catalog_contract(&crate::catalog::glue::GlueCatalog::new(&sdk)).await;
}
