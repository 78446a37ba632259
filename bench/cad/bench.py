"""Times both servers from start to exported STEP, then times edits to a short and a long tree.

Usage: bench.py PLAINTOOL_CAD BUILD123D_MCP [ROUNDS]. It reads CPU time from /proc, so needs Linux.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).parent
SCRIPTS = HERE / "../../crates/plaintool-cad/tests/parts"
PEER_PARTS: dict[str, str] = tomllib.loads((HERE / "build123d-parts.toml").read_text())
EDITS = 21


class Server:
    """An MCP server on standard input and output."""

    def __init__(self, program: str, folder: Path) -> None:
        self.folder = folder
        self.requests = 0
        self.process = subprocess.Popen(
            [program],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        )
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        replies = map(json.loads, self.process.stdout)
        return next(reply for reply in replies if reply.get("id") == self.requests)[
            "result"
        ]

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text: str = result["content"][0]["text"]
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {text}")
        return text

    def model(self, tool: str, **fields: Any) -> Any:
        return json.loads(
            self.call(tool, input_data=fields) if fields else self.call(tool)
        )


@contextmanager
def started(program: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(program, Path(folder))
        with server.process:
            hello = {
                "protocolVersion": "2025-11-25",
                "capabilities": {},
                "clientInfo": {"name": "bench", "version": "1"},
            }
            server.request("initialize", hello)
            server.send({"method": "notifications/initialized"})
            server.request("tools/list", {})
            yield server
            assert server.process.stdin
            server.process.stdin.close()
            server.process.wait()


def cpu_seconds(root: int) -> float:
    """The CPU time so far of a process and all its descendants."""
    fields = Path(f"/proc/{root}/stat").read_text().rpartition(")")[2].split()
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    lists = Path(f"/proc/{root}/task").glob("*/children")
    return own + sum(
        cpu_seconds(int(pid)) for pids in lists for pid in pids.read_text().split()
    )


def build_ours(server: Server, part: str) -> Callable[[], float]:
    found: list[str] = []
    for tool, fields in json.loads((SCRIPTS / f"{part}.json").read_text()):
        for key, value in fields.items():
            if value in ("$all", "$first"):
                fields[key] = found if value == "$all" else found[0]
        result = server.model(tool, **fields)
        if "items" in result:
            found = [item["id"] for item in result["items"]]
    server.model("export_step", file_path="part.step")
    return lambda: float(server.model("get_mass_properties")["volume"])


def build_peers(server: Server, part: str) -> Callable[[], float]:
    server.call(
        "execute", code=f"from build123d import *\n{PEER_PARTS[part]}show(part, 'part')"
    )
    server.call("export", filename="part.step", object_name="part")
    return lambda: float(
        json.loads(server.call("measure", object_name="part"))["volume"]
    )


def start_to_step(
    program: str, build: Callable[[Server, str], Callable[[], float]], part: str
) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and the part's volume."""
    start = time.perf_counter()
    with started(program) as server:
        volume = build(server, part)
        wall, cpu = time.perf_counter() - start, cpu_seconds(server.process.pid)
        assert (server.folder / "part.step").stat().st_size > 0
        return wall, cpu, volume()


def compare(ours: str, peer: str, rounds: int) -> None:
    print(
        "| Part | plaintool-cad, wall / CPU | build123d-mcp, wall / CPU | Ratio, wall / CPU |"
    )
    print("|---|---|---|---|")
    for part in PEER_PARTS:
        runs = [
            start_to_step(ours, build_ours, part)
            + start_to_step(peer, build_peers, part)
            for _ in range(rounds)
        ]
        wall, cpu, volume, peer_wall, peer_cpu, peer_volume = map(
            median, zip(*runs, strict=True)
        )
        assert math.isclose(volume, peer_volume, rel_tol=1e-6), (
            part,
            volume,
            peer_volume,
        )
        print(
            f"| {part} | {wall:.2f} / {cpu:.2f} s | {peer_wall:.2f} / {peer_cpu:.2f} s "
            f"| {peer_wall / wall:.0f}x / {peer_cpu / cpu:.0f}x |",
            flush=True,
        )


def drill_plate(server: Server, features: int) -> None:
    """A sketch and a boss, then pockets of three features each: a plane, a sketch and a cut."""
    server.model("create_part", name="plate")
    server.model("create_sketch", plane="Front")
    server.model("add_rectangle", x1=0, y1=0, x2=210, y2=110)
    server.model(
        "create_extrusion", sketch_name="Sketch1", depth=5, reverse_direction=True
    )
    for pocket in range((features - 2) // 3):
        x, y = 10 + pocket % 20 * 10, 10 + pocket // 20 * 10
        plane = server.model("create_reference_plane", reference="Front", offset=1)[
            "name"
        ]
        sketch = server.model("create_sketch", plane=plane)["name"]
        server.model("add_circle", center_x=x, center_y=y, radius=2)
        server.model("create_cut_extrude", sketch_name=sketch, depth=2)


def edit_last(
    server: Server, features: int, depth: float
) -> tuple[float, float, float]:
    """Milliseconds for the whole call, for the kernel, and for everything else."""
    start = time.perf_counter()
    server.model(
        "set_dimension", name=f"D1@Cut-Extrude{(features - 2) // 3}", value=depth
    )
    whole = (time.perf_counter() - start) * 1000
    rebuild = server.model("get_model_info")["last_rebuild"]
    assert rebuild["features"] == 1
    return whole, rebuild["kernel_ms"], whole - rebuild["kernel_ms"]


def time_edits(ours: str) -> None:
    print(
        "\n| Features | Whole call | In the kernel | Everything else |\n|---|---|---|---|"
    )
    with started(ours) as short, started(ours) as long:
        servers = {20: short, 200: long}
        for features, server in servers.items():
            drill_plate(server, features)
        rounds = [
            [
                edit_last(server, features, 3 + edit / 10)
                for features, server in servers.items()
            ]
            for edit in range(EDITS)
        ]
    for features, runs in zip(servers, zip(*rounds, strict=True), strict=True):
        whole, kernel, rest = map(median, zip(*runs, strict=True))
        print(f"| {features} | {whole:.1f} ms | {kernel:.1f} ms | {rest:.2f} ms |")


if __name__ == "__main__":
    compare(sys.argv[1], sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else 1)
    time_edits(sys.argv[1])
