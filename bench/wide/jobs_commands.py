"""`init`, `serve`, `list`, `call` and `install`.

The usual database has 20 tables, for which `init` drafts 40 tools.
"""

import json
from collections.abc import Iterator
from functools import cache, partial

import data
from job import Bench, Command, Job
from routes import META, run

TABLES = (2, 200)


def jobs(bench: Bench) -> Iterator[Job]:
    plaintool = bench.plaintool

    @cache
    def database(engine: str, tables: int) -> str:
        row = "INSERT INTO things_0 (id, name) VALUES (1, 'first');"
        return data.database(engine, data.schema(tables) + row, bench.folder)

    def init(engine: str, tables: int) -> Command:
        return Command(
            [plaintool, "init", database(engine, tables), "--out", "-"],
            lambda text: text.count("[tools.") == 2 * tables,
        )

    @cache
    def drafted(engine: str, tables: int) -> str:
        text = run(init(engine, tables).argv, bench.folder)[1]
        tools = text[text.index("[tools.") :]
        return data.config(data.source(database(engine, tables)) + tools, bench.folder)

    def serve(engine: str, tables: int) -> Command:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return Command(
            [plaintool, "serve", drafted(engine, tables)],
            lambda text: len(json.loads(text)["result"]["tools"]) == 2 * tables,
            stdin=json.dumps(request | {"params": {"_meta": META}}).encode() + b"\n",
        )

    def list_tools(tables: int) -> Command:
        return Command(
            [plaintool, "list", drafted("SQLite", tables)],
            lambda text: text.count(" stable ") == 2 * tables,
        )

    def call(tables: int) -> Command:
        return Command(
            [plaintool, "call", drafted("SQLite", tables), "get_things_0", "id=1"],
            lambda text: json.loads(text)["item"]["name"] == "first",
        )

    def install(client: str, servers: int) -> Command:
        names = [f"server_{number}" for number in range(servers)]
        if client == "codex":
            path = bench.folder / "config.toml"
            before = "".join(f'[mcp_servers.{n}]\ncommand = "{n}"\n\n' for n in names)
        else:
            path = bench.folder / "mcp.json"
            entries = {name: {"command": name, "args": ["--stdio"]} for name in names}
            before = json.dumps({"mcpServers": entries}, indent=2)
        return Command(
            [plaintool, "install", "demo", "--client", client, "--file", str(path)],
            lambda _: all(name in path.read_text() for name in ("demo", names[-1])),
            before_each=lambda: path.write_text(before),
        )

    for engine in data.ENGINES:
        yield Job(f"`init`, {engine}", "tables", TABLES, partial(init, engine))
    for engine in data.ENGINES:
        name = f"`serve`, start to tool list, {engine}"
        yield Job(name, "tables", TABLES, partial(serve, engine))
    yield Job("`list`", "tables", TABLES, list_tools)
    yield Job("`call`", "tables", TABLES, call)
    for client in ("claude-code", "codex"):
        name = f"`install --client {client}`"
        yield Job(name, "servers in the file", (2, 200), partial(install, client))
