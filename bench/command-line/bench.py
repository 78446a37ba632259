"""Times whole commands, server included, in interleaved rounds, and prints a table."""

import json
import os
import resource
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = int(os.environ.get("ROUNDS", "5"))
MANY_TOOLS = 1000
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@dataclass(frozen=True)
class Job:
    """One request to one server, and text that a right answer holds."""

    title: str
    target: str
    expected: str
    tool: str | None = None


def commands(job: Job) -> dict[str, tuple[list[str], str]]:
    """Each contestant's command line and standard input."""
    server = ["plaintool", "serve", job.target]
    inspector = ["mcp-inspector", "--cli", *server, "--method"]
    fastmcp = ["--command", shlex.join(server), "--json"]
    params: dict[str, object] = {"_meta": META}
    if job.tool is None:
        method = "tools/list"
        ours = ["list", "--format", "json"]
        inspector += [method]
        fastmcp = ["list", *fastmcp]
    else:
        method = "tools/call"
        arguments = {"order_id": 1004}
        params |= {"name": job.tool, "arguments": arguments}
        ours = ["call", job.tool, "order_id=1004"]
        inspector += [method, "--tool-name", job.tool, "--tool-arg", "order_id=1004"]
        fastmcp = ["call", *fastmcp, "--target", job.tool]
        fastmcp += ["--input-json", json.dumps(arguments)]
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return {
        "The server alone": (server, json.dumps(request) + "\n"),
        "plaintool": (["plaintool", *ours, "--", *server], ""),
        "MCP Inspector": (inspector, ""),
        "FastMCP": (["fastmcp", *fastmcp], ""),
    }


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], stdin: str, expected: str) -> tuple[float, float]:
    """Wall and CPU milliseconds of one verified run."""
    wall, cpu = time.perf_counter(), children_cpu()
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, check=False, timeout=60
    )
    wall, cpu = time.perf_counter() - wall, children_cpu() - cpu
    if done.returncode != 0 or expected not in done.stdout:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    return wall * 1000, cpu * 1000


def write_many_tools(path: Path) -> None:
    text = (
        'name = "many"\n[sources.api]\nkind = "http"\nbase_url = "http://127.0.0.1:9"\n'
    )
    for number in range(MANY_TOOLS):
        text += f"""
[tools.get_shelf_{number}]
source = "api"
effect = "reads"
level = "stable"
method = "GET"
path = "/shelves/{number}/{{slot}}"
description = '''Fetch what lies in one slot of warehouse shelf {number}. Use it when the user
asks about that shelf. Read-only. Returns: the stock record of the slot.'''
params.slot = {{ type = "integer", description = "Position on the shelf, from the left." }}
"""
    path.write_text(text)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # The peers keep settings in the home folder, and FastMCP looks for updates.
        os.environ.update(HOME=folder, FASTMCP_CHECK_FOR_UPDATES="off")
        many = Path(folder) / "many.toml"
        write_many_tools(many)
        jobs = [
            Job("List the demo's tools", "demo", "get_order"),
            Job("Call one tool", "demo", "total", tool="get_order"),
            Job(f"List {MANY_TOOLS:,} tools", str(many), f"get_shelf_{MANY_TOOLS - 1}"),
        ]
        names = list(commands(jobs[0]))
        print(f"| Wall / CPU, ms | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
        for job in jobs:
            rounds = [
                [measure(*run, job.expected) for run in commands(job).values()]
                for _ in range(ROUNDS)
            ]
            cells = [
                " / ".join(f"{statistics.median(each):,.1f}" for each in zip(*runs))
                for runs in zip(*rounds)
            ]
            print(f"| {job.title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
