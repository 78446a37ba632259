"""An HTTP API.

The usual reply has 1,000 orders. The API is a Python thread that sends prepared bytes; its time is
in the wall time.
"""

import json
import socketserver
import threading
from collections.abc import Iterator
from functools import partial

import data
from job import Bench, Job, Tool

CONFIG = """
name = "bench"
[sources.api]
kind = "http"
base_url = "http://127.0.0.1:{port}"
[tools.list_orders]
source = "api"
effect = "reads"
level = "stable"
description = '''
List the shop's orders, newest first. Use it when the user asks which orders are open or closed.
Read-only. Returns: `items`, each with `id`, `status` and `customer_name`.'''
path = "/orders"
select = "/data"
fields = ["id", "status", "/customer/name"]
limit = 20
"""


class Api(socketserver.ThreadingTCPServer):
    """Gives every request the same reply."""

    daemon_threads = True
    reply = b""


class Handler(socketserver.StreamRequestHandler):
    """Answers at the empty line that ends a request."""

    disable_nagle_algorithm = True
    server: Api

    def handle(self) -> None:
        for line in self.rfile:
            if line == b"\r\n":
                self.wfile.write(self.server.reply)


def list_orders(bench: Bench, orders: int) -> Tool:
    customer = {"name": "Ada", "email": "ada@example.com"}
    lines = [{"sku": "A1", "quantity": 2, "price": 19.9}] * 2
    order = {"status": "open", "customer": customer, "lines": lines}
    body = json.dumps({"data": [{"id": n} | order for n in range(orders)]})
    api = bench.clean_up.enter_context(Api(("127.0.0.1", 0), Handler))
    head = f"Content-Type: application/json\r\nContent-Length: {len(body)}"
    api.reply = f"HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}".encode()
    threading.Thread(target=api.serve_forever).start()
    bench.clean_up.callback(api.shutdown)
    config = data.config(CONFIG.format(port=api.server_address[1]), bench.folder)
    last = {"id": 19, "status": "open", "customer_name": "Ada"}
    return Tool(
        [bench.plaintool, "serve", config],
        "list_orders",
        {},
        lambda page: page["items"][-1] == last,
    )


def jobs(bench: Bench) -> Iterator[Job]:
    name = "A list, cut to three fields and a page"
    yield Job(name, "orders", (20, 10_000), partial(list_orders, bench))
