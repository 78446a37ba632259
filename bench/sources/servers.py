"""The same two tools in each server's config format, and a client that times calls on stdio."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

SELECT = "SELECT id, name, email, city, score FROM small WHERE "
STATEMENTS = {
    "look_up": SELECT + "id = :id",
    "hundred_rows": SELECT + "id >= :id ORDER BY id LIMIT 100",
}
DESCRIPTION = (
    "Fetch customers, starting from an id. Use it when the benchmark asks for them. "
    "Read-only. Returns: the rows, with five columns each."
)
ID_DESCRIPTION = "The first customer's number."


@dataclass
class Database:
    """Where the rows are."""

    engine: str
    location: str

    def positional(self, statement: str) -> str:
        return statement.replace(":id", "?" if self.engine == "sqlite" else "$1")


@dataclass
class Server:
    """How to start a server, and where its results have their rows."""

    name: str
    command: list[str]
    rows: Callable[[Json], list[Json]]


def plaintool(binary: Path, database: Database, folder: Path) -> Server:
    key = "path" if database.engine == "sqlite" else "url"
    text = f'name = "bench"\n[sources.db]\nkind = "{database.engine}"\n'
    text += f'{key} = "{database.location}"\nexplore = true\n'
    for name, statement in STATEMENTS.items():
        text += (
            f'[tools.{name}]\nsource = "db"\neffect = "reads"\nlevel = "stable"\n'
            f'description = "{DESCRIPTION}"\nsql = "{statement}"\n'
            f'params.id = {{ type = "integer", description = "{ID_DESCRIPTION}" }}\n'
        )
        text += "one = true\n" if name == "look_up" else "limit = 100\n"
    (config := folder / f"plaintool-{database.engine}.toml").write_text(text)

    def rows(result: Json) -> list[Json]:
        value = result["structuredContent"]
        return list(value["items"]) if "items" in value else [value["item"]]

    return Server("plaintool", [str(binary), "serve", str(config)], rows)


def dbhub(modules: Path, database: Database, folder: Path) -> Server:
    prefix = "sqlite://" if database.engine == "sqlite" else ""
    text = f'[[sources]]\nid = "db"\ndsn = "{prefix}{database.location}"\n'
    for name, statement in STATEMENTS.items():
        text += (
            f'[[tools]]\nname = "{name}"\nsource = "db"\ndescription = "{DESCRIPTION}"\n'
            f'statement = "{database.positional(statement)}"\n'
            f'parameters = [{{ name = "id", type = "integer", description = "{ID_DESCRIPTION}" }}]\n'
        )
    (config := folder / f"dbhub-{database.engine}.toml").write_text(text)
    program = [
        str(modules / "node/bin/node"),
        str(modules / "@bytebase/dbhub/dist/index.js"),
    ]

    def rows(result: Json) -> list[Json]:
        return list(
            json.loads(result["content"][0]["text"])["data"]["statements"][0]["rows"]
        )

    return Server("DBHub", [*program, "--transport=stdio", f"--config={config}"], rows)


def toolbox(modules: Path, database: Database, folder: Path) -> Server:
    source: Json = {"kind": "sqlite", "database": database.location}
    if database.engine == "postgres":
        url = urlsplit(database.location)
        source = {
            "kind": "postgres",
            "host": url.hostname,
            "port": str(url.port),
            "database": url.path[1:],
            "user": url.username,
            "password": url.password,
            "queryParams": {"sslmode": "disable"},
        }
    tools = {
        name: {
            "kind": f"{database.engine}-sql",
            "source": "db",
            "description": DESCRIPTION,
            "statement": database.positional(statement),
            "parameters": [
                {"name": "id", "type": "integer", "description": ID_DESCRIPTION}
            ],
        }
        for name, statement in STATEMENTS.items()
    }
    config = folder / f"toolbox-{database.engine}.yaml"
    config.write_text(json.dumps({"sources": {"db": source}, "tools": tools}, indent=1))
    flags = [
        "--stdio",
        "--disable-reload",
        "--disable-version-check",
        "--log-level=error",
    ]
    program = str(modules / "@toolbox-sdk/server-linux-x64/bin/toolbox")

    def rows(result: Json) -> list[Json]:
        return [json.loads(block["text"]) for block in result["content"]]

    return Server("Toolbox", [program, *flags, f"--config={config}"], rows)


class Session:
    """A running server."""

    def __init__(self, server: Server, folder: Path) -> None:
        self.server = server
        with (folder / f"{server.name}.log").open("ab") as log:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                server.command,
                stdin=pipe,
                stdout=pipe,
                stderr=log,
                cwd=folder,
                bufsize=0,
            )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = (
            self.process.stdin.fileno(),
            self.process.stdout.fileno(),
        )
        client = {"name": "bench", "version": "1"}
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": client,
        }
        self.exchange([message("initialize", hello, 0)], in_flight=1)
        os.write(
            self.input, b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n'
        )

    def exchange(
        self, requests: list[bytes], in_flight: int
    ) -> tuple[float, list[Json]]:
        """Times the requests. Replies are parsed only after the clock has stopped."""
        chunks, sent, answered = [], 0, 0
        started = time.perf_counter()
        while answered < len(requests):
            if batch := requests[sent : answered + in_flight]:
                os.write(self.input, b"".join(batch))
                sent += len(batch)
            if not (chunk := os.read(self.output, 1 << 16)):
                raise RuntimeError(f"{self.server.name} stopped")
            chunks.append(chunk)
            answered += chunk.count(b"\n")
        seconds = time.perf_counter() - started
        return seconds, [json.loads(line) for line in b"".join(chunks).splitlines()]

    def cpu_seconds(self) -> float:
        # The clock of a whole process, as clock_getcpuclockid() computes it on Linux.
        return time.clock_gettime((~self.process.pid << 3) | 2)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def message(method: str, params: Json, number: int) -> bytes:
    body = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    return json.dumps(body).encode() + b"\n"
