"""Types into `mirror-audit server` as an editor would, and times each answer."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple


class Answer(NamedTuple):
    seconds: float
    findings: int
    # Of the server, just after it answered.
    megabytes: float


def send(stream: IO[bytes], method: str, params: object, **more: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    length = int(stream.readline().removeprefix(b"Content-Length:"))
    stream.readline()
    return json.loads(stream.read(length))


def resident_megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def type_into(binary: Path, file: Path, texts: Iterator[str]) -> list[Answer]:
    """Opens `file` with the first text, then replaces it with each of the others."""
    pipe = subprocess.PIPE
    answers = []
    with subprocess.Popen([binary, "server"], stdin=pipe, stdout=pipe) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"capabilities": {}}, id=1)
        receive(server.stdout)
        send(server.stdin, "initialized", {})
        for version, text in enumerate(texts):
            document = {"uri": file.as_uri(), "version": version}
            started = time.perf_counter()
            if version == 0:
                opened = {"textDocument": {**document, "languageId": "", "text": text}}
                send(server.stdin, "textDocument/didOpen", opened)
            else:
                change = {"textDocument": document, "contentChanges": [{"text": text}]}
                send(server.stdin, "textDocument/didChange", change)
            findings = len(receive(server.stdout)["params"]["diagnostics"])
            seconds = time.perf_counter() - started
            answers.append(Answer(seconds, findings, resident_megabytes(server.pid)))
    return answers
