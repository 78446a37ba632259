"""Times both servers from start to exported STEP, then plaintool-cad's start and long trees.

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
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).parent
SCRIPTS = HERE / "../../crates/plaintool-cad/tests/parts"
PEER_PARTS: dict[str, str] = tomllib.loads((HERE / "build123d-parts.toml").read_text())
STARTS = 11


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


def costs(server: Server, work: Callable[[], object]) -> str:
    """The wall and CPU time of some calls."""
    cpu, start = cpu_seconds(server.process.pid), time.perf_counter()
    work()
    wall = time.perf_counter() - start
    return f"{wall:.2f} / {cpu_seconds(server.process.pid) - cpu:.2f} s"


def time_plate(ours: str, holes: int) -> None:
    """A plate in which each hole is a feature of its own."""
    with started(ours) as server:
        model = server.model
        model("create_part", name="plate")
        model("create_sketch", plane="Front")
        model("add_rectangle", x1=0, y1=0, x2=210, y2=210)
        model("create_extrusion", sketch_name="Sketch1", depth=5)
        front = model("list_faces", side="front")["items"][0]["id"]

        def drill() -> None:
            for hole in range(holes):
                x, y = 10 + hole % 20 * 10, 10 + hole // 20 * 10
                model("create_hole", plane=front, center_x=x, center_y=y, diameter=4)

        steps: list[Callable[[], object]] = [
            drill,
            partial(model, "export_step", file_path="plate"),
            partial(model, "set_dimension", name=f"D1@Hole{holes}", value=2),
            partial(model, "set_dimension", name="D1@Boss-Extrude1", value=8),
        ]
        cells = [costs(server, step) for step in steps]
        volume = (210 * 210 - (4 * holes - 3) * math.pi) * 8
        assert math.isclose(model("get_mass_properties")["volume"], volume)
    print(f"| {holes} | {' | '.join(cells)} |", flush=True)


def time_start(ours: str) -> None:
    """Milliseconds until the tools are listed, and until the kernel has first answered."""
    runs = []
    for _ in range(STARTS):
        start = time.perf_counter()
        with started(ours) as server:
            listed = time.perf_counter()
            server.model("create_part", name="part")
            server.model("create_sketch", plane="Front")
            runs.append((listed - start, time.perf_counter() - start))
    listed, ready = (median(times) * 1000 for times in zip(*runs, strict=True))
    print(
        f"\nTools listed after {listed:.0f} ms, and the kernel answers after {ready:.0f} ms."
    )


if __name__ == "__main__":
    compare(sys.argv[1], sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else 1)
    print(
        "\n| Holes | Drilling all | Exporting STEP | Editing the last | Editing the plate |"
    )
    print("|---|---|---|---|---|")
    for count in (20, 198, 396):
        time_plate(sys.argv[1], count)
    time_start(sys.argv[1])
