"""Exploring a database.

The usual database has 20 tables, and its largest has 100,000 rows.
"""

from collections.abc import Iterator
from functools import cache, partial

import data
from job import Bench, Job, Tool

TABLES = (2, 200)
ROWS = (1_000, 1_000_000)


def jobs(bench: Bench) -> Iterator[Job]:
    @cache
    def server(engine: str, sql: str) -> list[str]:
        source = data.source(data.database(engine, sql, bench.folder))
        config = data.config(source + "explore = true\n", bench.folder)
        return [bench.plaintool, "serve", config]

    def list_tables(engine: str, tables: int) -> Tool:
        return Tool(
            server(engine, data.schema(tables)),
            "list_tables",
            {},
            lambda page: len(page["items"]) == min(tables, 100),
        )

    def describe_table(engine: str, tables: int) -> Tool:
        return Tool(
            server(engine, data.schema(tables)),
            "describe_table",
            {"table": "things_1"},
            lambda found: (
                len(found["columns"]) == 12
                and found["foreign_keys"][0]["table"] == "things_0"
            ),
        )

    def query(sql: str, first_column: list[int], engine: str, rows: int) -> Tool:
        return Tool(
            server(engine, data.customers(rows)),
            "run_query",
            {"sql": sql, "limit": 100},
            lambda page: [row["id"] for row in page["items"]] == first_column,
        )

    queries = {
        "one row by key": ("SELECT * FROM customers WHERE id = 500", [500]),
        "first 100 rows": ("SELECT * FROM customers ORDER BY id", [*range(1, 101)]),
        "a full scan": ("SELECT * FROM customers WHERE email = 'c7@example.com'", [7]),
    }
    for engine in data.ENGINES:
        for tool in (list_tables, describe_table):
            name = f"`{tool.__name__}`, {engine}"
            yield Job(name, "tables", TABLES, partial(tool, engine))
        for label, (sql, ids) in queries.items():
            name = f"`run_query`, {engine}, {label}"
            yield Job(name, "rows", ROWS, partial(query, sql, ids, engine))
