"""Runs the same queries through plaintool, DBHub and the Toolbox, and checks every reply."""

import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import servers
from servers import Database, Session, message

SMALL, LARGE = 1_000, 10_000_000
ROUNDS = 5
ROUND_SECONDS = 0.15
IN_FLIGHT = (1, 16)
ROW = "i, 'Customer ' || i, 'c' || i || '@example.com', 'City ' || (i % 50), i % 1000"
COLUMNS = "(id integer, name text, email text, city text, score integer"


def make_sqlite(folder: Path) -> Database:
    with closing(sqlite3.connect(path := folder / "bench.db")) as connection:
        for table, rows in (("small", SMALL), ("large", LARGE)):
            connection.executescript(f"""
                PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
                CREATE TABLE {table} {COLUMNS}, PRIMARY KEY (id));
                WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
                INSERT INTO {table} SELECT {ROW} FROM n""")
    return Database("sqlite", str(path))


def make_postgres(superuser: str) -> Database:
    statements = ["CREATE ROLE reader LOGIN PASSWORD 'throwaway-reader'"]
    for table, rows in (("small", SMALL), ("large", LARGE)):
        statements += [
            f"CREATE UNLOGGED TABLE {table} {COLUMNS})",
            f"INSERT INTO {table} SELECT {ROW} FROM generate_series(1, {rows}) i",
            f"ALTER TABLE {table} ADD PRIMARY KEY (id)",
            f"ANALYZE {table}; GRANT SELECT ON {table} TO reader",
        ]
    commands = [f"--command={statement}" for statement in statements]
    subprocess.run(
        ["psql", superuser, "--quiet", "--set=ON_ERROR_STOP=1", *commands], check=True
    )
    host = superuser.rsplit("@", 1)[1]
    return Database(
        "postgres",
        f"postgres://reader:throwaway-reader@{host}/postgres?sslmode=disable",
    )


def expected_rows(first: int, count: int) -> list[list[str]]:
    ids = range(first, first + count)
    return [
        [f"{i}", f"Customer {i}", f"c{i}@example.com", f"City {i % 50}", f"{i % 1000}"]
        for i in ids
    ]


def verify(session: Session, reply: servers.Json, first: int, count: int) -> None:
    rows = session.server.rows(reply["result"])
    found = [
        [str(row[key]) for key in ("id", "name", "email", "city", "score")]
        for row in rows
    ]
    assert found == expected_rows(first, count), (session.server.name, reply)


def measure(
    session: Session, tool: str, calls: int, in_flight: int
) -> tuple[float, float]:
    """Calls per second, and the server's CPU microseconds per call."""
    ids = [1 + number * 37 % 900 for number in range(calls)]
    requests = [
        message("tools/call", {"name": tool, "arguments": {"id": first}}, number)
        for number, first in enumerate(ids)
    ]
    before = session.cpu_seconds()
    seconds, replies = session.exchange(requests, in_flight)
    cpu = session.cpu_seconds() - before
    for reply in replies:
        verify(session, reply, ids[reply["id"]], 1 if tool == "look_up" else 100)
    return calls / seconds, cpu / calls * 1e6


def compare(engine: str, sessions: list[Session]) -> None:
    for tool in servers.STATEMENTS:
        for session in sessions:
            measure(session, tool, 3000 if tool == "look_up" else 500, max(IN_FLIGHT))
        for in_flight in IN_FLIGHT:
            samples = defaultdict(list)
            rates = {
                session: measure(session, tool, 100, in_flight)[0]
                for session in sessions
            }
            for _ in range(ROUNDS):
                for session in sessions:
                    calls = max(100, int(rates[session] * ROUND_SECONDS))
                    samples[session].append(measure(session, tool, calls, in_flight))
            medians = [
                [median(column) for column in zip(*samples[s], strict=True)]
                for s in sessions
            ]
            cells = " | ".join(f"{rate:,.0f} ({cpu:,.0f})" for rate, cpu in medians)
            ratio = medians[0][0] / max(rate for rate, _ in medians[1:])
            print(
                f"| {engine} | {tool} | {in_flight} | {cells} | {ratio:.1f}x |",
                flush=True,
            )
    memory = [session.peak_megabytes() for session in sessions]
    cells = " | ".join(f"{megabytes:.1f}" for megabytes in memory)
    print(
        f"| {engine} | peak memory, MB | | {cells} | 1/{min(memory[1:]) / memory[0]:.1f} |"
    )


def first_pages(engine: str, session: Session) -> str:
    samples = defaultdict(list)
    for _ in range(ROUNDS):
        for table in ("small", "large"):
            call = {
                "name": "run_query",
                "arguments": {"sql": f"SELECT * FROM {table} ORDER BY id"},
            }
            requests = [message("tools/call", call, number) for number in range(100)]
            seconds, replies = session.exchange(requests, in_flight=1)
            for reply in replies:
                verify(session, reply, 1, 20)
            samples[table].append(seconds / len(requests) * 1e6)
    small, large = median(samples["small"]), median(samples["large"])
    return (
        f"| {engine} | {small:,.0f} | {large:,.0f} | {session.peak_megabytes():.1f} |"
    )


def main(binary: Path, modules: Path, superuser: str, folder: Path) -> None:
    databases = [make_sqlite(folder), make_postgres(superuser)]
    print("Calls per second (the server's CPU µs per call)\n")
    print(
        "| Engine | Query | In flight | plaintool | DBHub | Toolbox | Against the best |"
    )
    print("|---|---|---|---|---|---|---|")
    pages = []
    for database in databases:
        with ExitStack() as stack:
            contenders = [
                servers.plaintool(binary, database, folder),
                servers.dbhub(modules, database, folder),
                servers.toolbox(modules, database, folder),
            ]
            sessions = [
                stack.enter_context(closing(Session(s, folder))) for s in contenders
            ]
            compare(database.engine, sessions)
            pages.append(first_pages(database.engine, sessions[0]))
    print(
        "\n| First page, µs | 1,000 rows | 10,000,000 rows | Peak memory after it, MB |"
    )
    print("|---|---|---|---|", *pages, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(
            Path(sys.argv[1]).resolve(),
            Path(sys.argv[2]).resolve(),
            sys.argv[3],
            Path(scratch),
        )
