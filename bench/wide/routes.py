"""The three ways to reach a tool. Each times one call, and parses it after the clock stops."""

import json
import re
import resource
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from job import Json

VERSION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
}


class Cost(NamedTuple):
    """Seconds on the clock, and of the measured processes' CPU."""

    wall: float
    cpu: float


def run(
    argv: list[str], folder: Path, status: int = 0, stdin: bytes = b""
) -> tuple[Cost, str]:
    """Runs a command to its end, and gives its stdout."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu, started = cpu_seconds(), time.perf_counter()
    done = subprocess.run(
        argv, cwd=folder, input=stdin, capture_output=True, check=False
    )
    cost = Cost(time.perf_counter() - started, cpu_seconds() - cpu)
    if done.returncode != status:
        said = (done.stderr + done.stdout)[:2000].decode(errors="replace")
        raise RuntimeError(f"{argv} exited with {done.returncode}: {said}")
    return cost, done.stdout.decode()


class Route(ABC):
    """A way to call the tools of one server."""

    @abstractmethod
    def timed(self, tool: str, arguments: Json) -> tuple[Cost, Json]: ...

    @abstractmethod
    def close(self) -> None: ...

    def call(self, tool: str, arguments: Json) -> Json:
        return self.timed(tool, arguments)[1]


class CommandLine(Route):
    """`plaintool call`, which starts the server for each call."""

    def __init__(self, plaintool: str, server: list[str], folder: Path) -> None:
        self.plaintool, self.server, self.folder = plaintool, server, folder

    def timed(self, tool: str, arguments: Json) -> tuple[Cost, Json]:
        argv = [self.plaintool, "call", tool, "--yes", "--json", "-", "--"]
        stdin = json.dumps(arguments).encode()
        cost, text = run(argv + self.server, self.folder, stdin=stdin)
        return cost, json.loads(text)

    def close(self) -> None:
        pass


class Running(Route):
    """A server that stays up between calls."""

    def __init__(self, argv: list[str], folder: Path) -> None:
        self.log = folder / f"{type(self).__name__}.log"
        with self.log.open("wb") as log:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                argv, cwd=folder, stdin=pipe, stdout=pipe, stderr=log
            )

    @abstractmethod
    def exchange(self, tool: str, request: bytes) -> bytes: ...

    def timed(self, tool: str, arguments: Json) -> tuple[Cost, Json]:
        params = {"name": tool, "arguments": arguments, "_meta": META}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        request = json.dumps(body).encode()
        # The clock of a whole process, as clock_getcpuclockid() computes it on Linux.
        clock = (~self.process.pid << 3) | 2
        cpu, started = time.clock_gettime(clock), time.perf_counter()
        reply = self.exchange(tool, request)
        cost = Cost(time.perf_counter() - started, time.clock_gettime(clock) - cpu)
        result = json.loads(reply or "{}").get("result", {})
        if "structuredContent" not in result:
            raise RuntimeError(f"{tool}: {reply[:2000]!r} {self.log.read_text()}")
        return cost, result["structuredContent"]

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


class Stdio(Running):
    """One line each way."""

    def exchange(self, tool: str, request: bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(request + b"\n")
        self.process.stdin.flush()
        return self.process.stdout.readline()


class Http(Running):
    """One kept-alive connection. Python's own client would cost more than most calls do."""

    def __init__(self, argv: list[str], folder: Path) -> None:
        super().__init__([*argv, "--http", "0"], folder)
        while not (found := re.search(r"127.0.0.1:(\d+)/mcp", self.log.read_text())):
            if self.process.poll() is not None:
                raise RuntimeError(self.log.read_text())
            time.sleep(0.005)
        self.socket = socket.create_connection(("127.0.0.1", int(found[1])))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.replies = self.socket.makefile("rb")

    def exchange(self, tool: str, request: bytes) -> bytes:
        head = (
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            "Accept: application/json, text/event-stream\r\n"
            f"MCP-Protocol-Version: {VERSION}\r\nMcp-Method: tools/call\r\n"
            f"Mcp-Name: {tool}\r\nContent-Length: {len(request)}\r\n\r\n"
        )
        self.socket.sendall(head.encode() + request)
        length = None
        while line := self.replies.readline().strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        if length is not None:
            return self.replies.read(length)
        events = b""
        while size := int(self.replies.readline(), 16):
            events += self.replies.read(size + 2)[:-2]
        self.replies.readline()
        return events[events.rindex(b"data: {") + len(b"data: ") :].splitlines()[0]

    def close(self) -> None:
        self.replies.close()
        self.socket.close()
        super().close()
