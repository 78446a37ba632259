"""Times three checkers on real tool lists, each printing all of its findings as JSON."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Tools, rounds, and whether agent-friend runs: on the largest list it would take most of a minute.
SIZES = [(20, 7, True), (5_000, 5, True), (50_000, 3, False)]


def catalog(real: list[Json], size: int) -> str:
    """Real tools, spread evenly over their servers. Only a repeated name gets a number."""
    tools, names = [], set()
    for at in range(size):
        tool = real[at * 7919 % len(real)]
        if tool["name"] in names:
            tool = {**tool, "name": f"{tool['name']}_{at}"}
        names.add(tool["name"])
        tools.append(tool)
    return json.dumps(tools, separators=(",", ":"))


def has_type_list_in_union(value: object) -> bool:
    """Whether a branch of a union has several types, on which agent-friend crashes."""
    if isinstance(value, list):
        return any(map(has_type_list_in_union, value))
    if not isinstance(value, dict):
        return False
    unions = (value.get(keyword) for keyword in ("anyOf", "oneOf", "allOf"))
    branches = [each for union in unions if isinstance(union, list) for each in union]
    return any(
        isinstance(each, dict) and isinstance(each.get("type"), list)
        for each in branches
    ) or has_type_list_in_union(list(value.values()))


def measure(command: list[str]) -> tuple[float, float]:
    """CPU and wall milliseconds of one run, which must end with a JSON report."""
    with tempfile.TemporaryFile() as output:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        status = subprocess.run(command, stdout=output, check=False).returncode
        after, end = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        output.seek(0)
        if status not in (0, 1) or output.read(1) != b"{":
            sys.exit(f"no report from {command}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu * 1000, (end - start) * 1000


def main(binary: str, peers: str, folder: str) -> None:
    paths = sorted(Path(folder).glob("*.json"))
    real = [tool for path in paths for tool in json.loads(path.read_bytes())["tools"]]
    real = [tool for tool in real if not has_type_list_in_union(tool)]
    print(f"From {len(real):,} real tools.\n")
    print("| Tools | MB | Program | CPU ms | Wall ms |\n|---|---|---|---|---|")
    for size, rounds, with_agent_friend in SIZES:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as saved:
            megabytes = saved.write(catalog(real, size)) / 1e6
            saved.flush()
            ours = [binary, "check", saved.name, "--format", "json"]
            strict_check = [f"{peers}/mcp-strict-check", "--json", "--tools"]
            commands = {
                "plaintool": ours,
                "plaintool, every rule": [*ours, "--profile", "strict"],
                "mcp-strict-check": [*strict_check, saved.name],
            }
            if with_agent_friend:
                validate = [f"{peers}/agent-friend", "validate", "--json"]
                commands["agent-friend"] = [*validate, saved.name]
            runs = [list(map(measure, commands.values())) for _ in range(rounds)]
        for name, own in zip(commands, zip(*runs, strict=True), strict=True):
            cpu, wall = map(statistics.median, zip(*own, strict=True))
            row = f"| {size:,} | {megabytes:.2f} | {name} | {cpu:,.0f} | {wall:,.0f} |"
            print(row, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
