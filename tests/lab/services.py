"""Installs, starts and stops MiniStack and Trino."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import boto3
import trino

ROOT = Path(__file__).resolve().parents[2]
HOME = Path(os.environ.get("LAB_HOME", Path.home() / ".cache/upload-catalog"))
LOGS = HOME / "logs"
REGION = "eu-west-2"
ACCOUNT = "000000000000"
MINISTACK = ["ministack==1.5.33", "aws-sam-translator"]
TRINO_VERSION = "434"

T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def aws_environment(endpoint: str) -> dict[str, str]:
    """This process's environment, with every AWS setting replaced so that nothing can reach a real account."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return inherited | {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "SAM_CLI_TELEMETRY": "0",
    }


def eventually(attempt: Callable[[], T], seconds: float = 60, pause: float = 0.3) -> T:
    """Repeats `attempt` until it raises nothing. The default is the minute that the product promises."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return attempt()
        except Exception:
            if time.monotonic() > deadline:
                raise
            time.sleep(pause)


def virtual_environment(name: str, packages: list[str]) -> Path:
    """The bin folder of an environment of its own, for packages whose pins clash with the tools'."""
    home = HOME / name
    marker = home / "installed"
    if not marker.exists() or marker.read_text() != " ".join(packages):
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *packages], check=True)
        marker.write_text(" ".join(packages))
    return home / "bin"


@contextmanager
def server(name: str, command: list[Any], env: dict[str, str], cwd: Path) -> Iterator[subprocess.Popen[bytes]]:
    LOGS.mkdir(parents=True, exist_ok=True)
    with open(LOGS / f"{name}.log", "wb") as log:
        process = subprocess.Popen(
            command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Aws:
    def __init__(self, port: int, pid: int) -> None:
        self.port, self.pid = port, pid
        self.endpoint = f"http://127.0.0.1:{port}"
        self.env = aws_environment(self.endpoint)
        self.s3, self.glue, self.sqs, self.sns = map(self.client, ["s3", "glue", "sqs", "sns"])

    def client(self, service: str) -> Any:
        session: Any = boto3.Session(aws_access_key_id="test", aws_secret_access_key="test", region_name=REGION)
        return session.client(service, endpoint_url=self.endpoint)

    def create_bucket(self, name: str) -> None:
        self.s3.create_bucket(Bucket=name, CreateBucketConfiguration={"LocationConstraint": REGION})


@contextmanager
def ministack(scratch: Path) -> Iterator[Aws]:
    binary = virtual_environment("ministack", MINISTACK) / "ministack"
    port = free_port()
    env = aws_environment(f"http://127.0.0.1:{port}")
    env |= {"BIND_HOST": "127.0.0.1", "GATEWAY_PORT": str(port), "TMPDIR": str(scratch)}
    with server("ministack", [binary], env, scratch) as process:
        aws = Aws(port, process.pid)
        eventually(aws.s3.list_buckets)
        yield aws


class Trino:
    def __init__(self, port: int) -> None:
        self.port = port
        # Trino's own figures for the last query.
        self.stats: dict[str, Any] = {}

    def query(self, sql: str) -> tuple[list[str], list[list[Any]]]:
        """The column names and the rows."""
        connect: Any = trino.dbapi.connect
        with connect("127.0.0.1", self.port, "analyst", catalog="awsdatacatalog", max_attempts=1) as connection:
            cursor = connection.cursor().execute(sql)
            rows = cursor.fetchall()
            self.stats = cursor.stats
            return [column[0] for column in cursor.description], rows


def install_trino() -> Path:
    home = HOME / f"trino-{TRINO_VERSION}"
    if not (home / "installed").exists():
        if not shutil.which("micromamba"):
            raise SystemExit("Trino is installed from conda-forge: install micromamba and put it on PATH.")
        package = f"trino-server={TRINO_VERSION}"
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", home, "-c", "conda-forge", package], check=True)
        (home / "installed").touch()
    return home


def write_properties(path: Path, properties: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


def create_probe_table(aws: Aws) -> str:
    aws.create_bucket("probe")
    aws.s3.put_object(Bucket="probe", Key="probe/a.csv", Body="1\n")
    aws.glue.create_database(DatabaseInput={"Name": "probe"})
    storage = {
        "Columns": [{"Name": "id", "Type": "string"}],
        "Location": "s3://probe/probe/",
        "InputFormat": "org.apache.hadoop.mapred.TextInputFormat",
        "OutputFormat": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
        "SerdeInfo": {"SerializationLibrary": "org.apache.hadoop.hive.serde2.OpenCSVSerde"},
        "NumberOfBuckets": -1,
    }
    table = {"Name": "probe", "TableType": "EXTERNAL_TABLE", "PartitionKeys": [], "StorageDescriptor": storage}
    aws.glue.create_table(DatabaseName="probe", TableInput=table)
    return "probe.probe"


@contextmanager
def trino_on(aws: Aws, scratch: Path) -> Iterator[Trino]:
    home, port = install_trino(), free_port()
    distribution = home / "opt/trino-server"
    # Loading the one plugin that we need makes the start much quicker.
    (scratch / "plugins").mkdir()
    (scratch / "plugins/hive").symlink_to(distribution / "plugin/hive")
    write_properties(
        scratch / "trino.properties",
        {
            "node.environment": "lab",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "discovery.uri": f"http://127.0.0.1:{port}",
            "plugin.dir": scratch / "plugins",
            "catalog.config-dir": scratch / "catalogs",
        },
    )
    access = {"region": REGION, "aws-access-key": "test", "aws-secret-key": "test"}
    write_properties(
        scratch / "catalogs/awsdatacatalog.properties",
        {
            "connector.name": "hive",
            "hive.metastore": "glue",
            "hive.metastore.glue.endpoint-url": aws.endpoint,
            # MiniStack would give every partition to every segment.
            "hive.metastore.glue.partitions-segments": "1",
            "hive.s3.endpoint": aws.endpoint,
            "hive.s3.path-style-access": "true",
            "hive.s3.ssl.enabled": "false",
            "hive.table-statistics-enabled": "false",
            # As Athena does.
            "hive.recursive-directories": "true",
            **{
                f"hive.{service}.{name}": value
                for service in ["metastore.glue", "s3"]
                for name, value in access.items()
            },
        },
    )
    java = [home / "bin/java", "-Xmx3G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"]
    command = [*java, "-Dconfig=trino.properties", "-cp", f"{distribution}/lib/*", "io.trino.server.TrinoServer"]
    with server("trino", command, aws.env, scratch):
        engine = Trino(port)
        # Trino answers queries about the catalog some seconds before it can schedule a scan.
        probe = create_probe_table(aws)
        eventually(lambda: engine.query(f"SELECT * FROM {probe}"), 180)
        yield engine
