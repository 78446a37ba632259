"""The demo's tools.

The small shop is `plaintool serve demo`. The large one has its tools, and ten times its customers
and orders.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from job import Bench, Call, Job, Json, Tool

DEMO = Path(__file__).resolve().parents[2] / "crates/plaintool-sources/demo"
CUSTOMERS = 12
COPIES = """
INSERT INTO customers SELECT id + {n}, 'Copy ' || id, {n} || id || '@example.com', NULL, city,
    joined_on FROM customers WHERE id <= 12;
INSERT INTO orders SELECT id + {n}00, customer_id + {n}, placed_on, status
    FROM orders WHERE id < 10000;
INSERT INTO order_lines SELECT order_id + {n}00, product_id, quantity
    FROM order_lines WHERE order_id < 10000;
"""


def jobs(bench: Bench) -> Iterator[Job]:
    numbers = itertools.count()

    @cache
    def target(customers: int) -> str:
        if customers == CUSTOMERS:
            return "demo"
        copies = (COPIES.format(n=100 * n) for n in range(1, customers // CUSTOMERS))
        script = (DEMO / "shop.sql").read_text() + "".join(copies)
        (bench.folder / "shop.sql").write_text(script)
        config = bench.folder / "plaintool.toml"
        config.write_text((DEMO / config.name).read_text())
        return str(config)

    def newcomer(_: Call) -> Json:
        return {"name": "New", "email": f"new{next(numbers)}@example.com"}

    def added(call: Call) -> Json:
        return {
            "customer_id": call("create_customer", newcomer(call))["items"][0]["id"]
        }

    def changed_one(result: Json) -> bool:
        return bool(result["rows_changed"] == 1)

    calls: dict[str, tuple[Json | Callable[[Call], Json], Callable[[Json], bool]]] = {
        "search_customers": ({"query": "smith"}, lambda page: len(page["items"]) == 2),
        "get_customer": ({"customer_id": 3}, lambda r: r["item"]["name"] == "Chen Wei"),
        "list_orders": ({}, lambda page: len(page["items"]) >= 10),
        "get_order": ({"order_id": 1004}, lambda r: r["item"]["id"] == 1004),
        "create_customer": (newcomer, changed_one),
        "update_customer": ({"customer_id": 3, "city": "Oslo"}, changed_one),
        "delete_customer": (added, changed_one),
    }

    def prepare(name: str, customers: int) -> Tool:
        server = [bench.plaintool, "serve", target(customers)]
        arguments, verify = calls[name]
        return Tool(
            server, name, arguments, verify, command_line=arguments is not added
        )

    for name in calls:
        sizes = (CUSTOMERS, 10 * CUSTOMERS)
        yield Job(f"`{name}`", "customers", sizes, partial(prepare, name))
