import io
import os
import uuid

import pyarrow.parquet
import pytest

from lab import stack
from lab.proxy import Proxy
from lab.runtime import Function, changes
from lab.services import ACCOUNT, aws_environment, ministack, trino_on


class Folder:
    """A table folder of its own in the parking department."""

    def __init__(self, aws, engine, bucket, name=None, table=None):
        self.aws, self.engine, self.bucket = aws, engine, bucket
        name = name or f"t{uuid.uuid4().hex[:10]}"
        self.prefix, self.mirror = f"parking/{name}/", f"parking/athena-copies/{name}/"
        self.name = table or name
        self.database = "parking_user_uploads_db"

    def put(self, path, body):
        self.aws.s3.put_object(Bucket=self.bucket, Key=self.prefix + path, Body=body)

    def delete(self, path):
        self.aws.s3.delete_object(Bucket=self.bucket, Key=self.prefix + path)

    def keys(self):
        pages = self.aws.s3.get_paginator("list_objects_v2")
        listed = (
            page for prefix in [self.prefix, self.mirror] for page in pages.paginate(Bucket=self.bucket, Prefix=prefix)
        )
        return [item["Key"] for page in listed for item in page.get("Contents", [])]

    def page(self, name="_TABLE_READY.html"):
        return self.aws.s3.get_object(Bucket=self.bucket, Key=self.prefix + name)["Body"].read().decode()

    def table(self):
        try:
            return self.aws.glue.get_table(DatabaseName=self.database, Name=self.name)["Table"]
        except self.aws.glue.exceptions.EntityNotFoundException:
            return None

    def rows(self, view="", select="*"):
        rows = self.engine.query(f'SELECT {select} FROM {self.database}."{self.name}{view}"')[1]
        return sorted(rows, key=lambda row: str(row[0]))

    def copied_rows(self, suffix=""):
        """What pyarrow reads from the copies, with no help from the catalog."""
        table = self.aws.glue.get_table(DatabaseName=self.database, Name=self.name + suffix)["Table"]
        storage = table["StorageDescriptor"]
        rows = []
        for key in self.keys():
            if f"s3://{self.bucket}/{key}".startswith(storage["Location"]):
                body = self.aws.s3.get_object(Bucket=self.bucket, Key=key)["Body"].read()
                records = pyarrow.parquet.read_table(io.BytesIO(body)).to_pylist()
                rows += [[record.get(column["Name"]) for column in storage["Columns"]] for record in records]
        return sorted(rows, key=lambda row: str(row[0]))

    def typed_rows(self):
        """Trino and pyarrow must agree on them."""
        rows = self.rows("__typed")
        assert self.copied_rows("__typed") == rows
        return rows

    def event(self):
        return changes(self.bucket, [self.prefix + "any.csv"])


@pytest.fixture(scope="session")
def binary():
    """The release binary, or the one that UPLOAD_CATALOG_BINARY names for tests that deploy nothing."""
    return os.environ.get("UPLOAD_CATALOG_BINARY") or stack.build()


@pytest.fixture(scope="session")
def aws(binary, tmp_path_factory):
    with ministack(tmp_path_factory.mktemp("ministack")) as running:
        yield running


@pytest.fixture(scope="session")
def engine(aws, tmp_path_factory):
    with trino_on(aws, tmp_path_factory.mktemp("trino")) as running:
        yield running


@pytest.fixture(scope="session")
def quiet_bucket(aws):
    """It sends no events, so each test decides when the function runs."""
    aws.create_bucket("quiet")
    return "quiet"


@pytest.fixture
def new_folder(aws, engine, quiet_bucket):
    return lambda name=None, table=None, bucket=quiet_bucket: Folder(aws, engine, bucket, name, table)


@pytest.fixture
def folder(new_folder):
    return new_folder()


@pytest.fixture
def proxy(aws):
    with Proxy(aws.port) as running:
        yield running


@pytest.fixture
def environment(proxy, quiet_bucket):
    return aws_environment(proxy.endpoint) | {"UPLOADS_BUCKET": quiet_bucket, "EXPECTED_BUCKET_OWNER": ACCOUNT}


@pytest.fixture
def function(binary, environment):
    """Its memory is capped at the size that the template gives it."""
    with Function(["prlimit", f"--data={1024 << 20}", binary], environment) as running:
        yield running


@pytest.fixture
def reconcile(function):
    def reconcile(folder):
        assert function.invoke(folder.event()) == {"batchItemFailures": []}, function.log()

    return reconcile
