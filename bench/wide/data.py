"""Databases and config files that several modules of jobs use."""

import os
import sqlite3
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

ENGINES = ("SQLite", "PostgreSQL")


def schema(tables: int) -> str:
    """Tables of twelve columns, each with an index and a reference to the one before."""
    notes = ", ".join(f"note_{number} text" for number in range(8))
    return "".join(
        f"CREATE TABLE things_{n} (id integer PRIMARY KEY, name text NOT NULL, {notes}, "
        f"price numeric, parent_id integer REFERENCES things_{max(n - 1, 0)} (id));"
        f"CREATE INDEX things_{n}_by_name ON things_{n} (name);"
        for n in range(tables)
    )


def customers(rows: int) -> str:
    """One table, in SQL that both engines take."""
    return f"""
        CREATE TABLE customers (id integer PRIMARY KEY, name text, email text, city text);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
        INSERT INTO customers
        SELECT i, 'Customer ' || i, 'c' || i || '@example.com', 'City ' || (i % 50) FROM n;
        ANALYZE customers;"""


def database(engine: str, sql: str, folder: Path) -> str:
    """Makes a database, and gives its path or its owner's URL."""
    name = f"bench_{uuid.uuid4().hex[:8]}"
    if engine == "SQLite":
        with closing(sqlite3.connect(path := folder / f"{name}.db")) as connection:
            connection.executescript(f"BEGIN; {sql} COMMIT;")
        return str(path)
    superuser = os.environ["PLAINTOOL_TEST_POSTGRES"]
    psql(
        superuser,
        f"CREATE ROLE {name} LOGIN PASSWORD 'throwaway-owner';"
        f"CREATE DATABASE {name} OWNER {name};",
    )
    host = superuser.rpartition("@")[2]
    psql(url := f"postgres://{name}:throwaway-owner@{host}/{name}", sql)
    return url


def psql(url: str, sql: str) -> None:
    command = ["psql", url, "--quiet", "--set=ON_ERROR_STOP=1"]
    subprocess.run(command, input=sql.encode(), check=True, stdout=subprocess.DEVNULL)


def source(location: str) -> str:
    """The start of a config file whose source `db` is the database at a path or URL."""
    kind, key = ("postgres", "url") if "://" in location else ("sqlite", "path")
    return f'name = "bench"\n[sources.db]\nkind = "{kind}"\n{key} = "{location}"\n'


def config(text: str, folder: Path) -> str:
    """Saves a config file, and gives its path."""
    (path := folder / f"{uuid.uuid4().hex}.toml").write_text(text)
    return str(path)
