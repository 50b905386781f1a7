"""Runs a Lambda bootstrap behind the Runtime API, so that a caller decides which events it gets."""

import json
import select
import socket
import subprocess
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO
from urllib.parse import quote_plus


def changes(bucket: str, keys: Sequence[str]) -> dict[str, Any]:
    """An SQS batch with one S3 notification for each key, which is also its message id."""

    def message(key: str) -> dict[str, str]:
        s3 = {"bucket": {"name": bucket}, "object": {"key": quote_plus(key, safe="/")}}
        return {"messageId": key, "body": json.dumps({"Records": [{"eventName": "ObjectCreated:Put", "s3": s3}]})}

    return {"Records": [message(key) for key in keys]}


def read_message(stream: BinaryIO) -> tuple[list[bytes], bytes]:
    """The head's lines and the body of one HTTP message that states its length."""
    head = []
    while (line := stream.readline()) != b"\r\n":
        if not line:
            raise ConnectionError("the peer closed the connection")
        head.append(line)
    lengths = [int(line.split(b":")[1]) for line in head if line.lower().startswith(b"content-length:")]
    return head, stream.read(lengths[0]) if lengths else b""


class Function:
    """One execution environment. The runtime takes turns with its caller, so no thread is needed."""

    def __init__(self, command: Sequence[str | Path], env: dict[str, str]) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._log = TemporaryFile()  # noqa: SIM115 (closed on exit)
        self._peers: dict[socket.socket, BinaryIO] = {}
        runtime = {
            "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{self._listener.getsockname()[1]}",
            "AWS_LAMBDA_FUNCTION_NAME": "upload-catalog",
            "AWS_LAMBDA_FUNCTION_VERSION": "$LATEST",
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "1024",
        }
        self.process = subprocess.Popen(command, env=env | runtime, stdout=self._log, stderr=self._log)

    def _request(self) -> tuple[socket.socket, bytes, bytes]:
        """The connection, the request line and the body. The runtime's pool may use any of several connections."""
        while True:
            ready, _, _ = select.select([*self._peers, self._listener], [], [], 1)
            if not ready:
                if self.process.poll() is not None:
                    raise ConnectionError("the function has exited")
            elif ready[0] is self._listener:
                connection, _ = self._listener.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._peers[connection] = connection.makefile("rb")
            else:
                try:
                    head, body = read_message(self._peers[ready[0]])
                    return ready[0], head[0], body
                except ConnectionError:
                    del self._peers[ready[0]]

    def invoke(self, event: Any, seconds: float = 600) -> Any:
        """The reply, or the error's `errorMessage` and `errorType`."""
        connection, _, _ = self._request()
        payload = json.dumps(event).encode()
        head = (
            f"HTTP/1.1 200 OK\r\nContent-Length: {len(payload)}\r\nLambda-Runtime-Aws-Request-Id: {uuid.uuid4()}\r\n"
            f"Lambda-Runtime-Deadline-Ms: {int((time.time() + seconds) * 1000)}\r\n\r\n"
        )
        connection.sendall(head.encode() + payload)
        connection, _, reply = self._request()
        connection.sendall(b"HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n")
        return json.loads(reply)

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def log(self) -> list[Any]:
        """Every line so far, each of which must be JSON."""
        self._log.seek(0)
        return [json.loads(line) for line in self._log.read().splitlines()]

    def __enter__(self) -> "Function":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._listener.close()
        self._log.close()
