"""Times three diff tools on real tool lists with planted changes, and counts what each catches."""

import importlib
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Differ = Callable[[Path, Path], Iterable[str]]
"""Compares two files. The broken tools are read from its answer after the clock stops."""
ROUNDS = 3


def narrow(tool: Json, kind: int) -> bool:
    """Plants one of six breaking changes, and says whether the tool had a place for it."""
    schema = tool["inputSchema"]
    properties = schema.get("properties") or {}
    for name, own in properties.items():
        if not isinstance(own, dict):
            continue
        is_plain_text = own.get("type") == "string" and own.keys() <= {
            "type",
            "description",
        }
        if kind == 0 and name not in schema.get("required", []):
            schema["required"] = [*schema.get("required", []), name]
        elif kind == 1 and is_plain_text:
            own["type"] = "integer"
        elif kind == 2 and is_plain_text:
            own["maxLength"] = 20
        elif kind == 3 and len(own.get("enum", [])) > 1:
            own["enum"].pop()
        elif kind == 4 and isinstance(own.get("default"), bool):
            own["default"] = not own["default"]
        elif kind == 5 and name not in schema.get("required", []):
            del properties[name]
        else:
            continue
        return True
    return False


def versions(
    real: list[str], size: int, one_in: int
) -> tuple[list[Json], list[Json], set[str]]:
    """Two lists, and the tools that break. An edited tool that cannot break gains a parameter."""
    old, new, broken = [], [], set()
    for at in range(size):
        before, after = (json.loads(real[at * 7919 % len(real)]) for _ in range(2))
        before["name"] = after["name"] = f"{before['name']}_{at}"
        if at % one_in == 0:
            if narrow(after, at // one_in % 6):
                broken.add(after["name"])
            else:
                after["inputSchema"].setdefault("properties", {})["added"] = {
                    "type": "string"
                }
        old.append(before)
        new.append(after)
    return old, new, broken


def differs(binary: str) -> dict[str, Differ]:
    """The peers' command lines need a live server, so their own functions are called instead."""
    probe, model, compare, diff = map(
        importlib.import_module,
        [
            "mcp_contract.probe",
            "mcp_contract.model",
            "mcp_contract.compare",
            "mcp_diff.diff",
        ],
    )

    def plaintool(old: Path, new: Path) -> Iterator[str]:
        command = [binary, "diff", str(old), str(new), "--format", "json"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
        changes = (own for text in [output] for own in json.loads(text)["changes"])
        return (own["tool"] for own in changes if own["class"] == "breaking")

    def contract(path: Path) -> object:
        tools = [
            probe.surface_from_schema(
                tool["name"],
                tool.get("description"),
                tool["inputSchema"],
                tool.get("outputSchema"),
            )
            for tool in json.loads(path.read_bytes())
        ]
        return model.Contract(tools=tools)

    def mcp_contract(old: Path, new: Path) -> Iterator[str]:
        changes = compare.compare(contract(old), contract(new)).changes
        return (own.tool for own in changes if own.severity == "breaking")

    def mcp_diff(old: Path, new: Path) -> Iterator[str]:
        changes = diff.classify_changes(
            json.loads(old.read_bytes()), json.loads(new.read_bytes())
        )
        return (own.tool for own in changes if own.severity == "breaking")

    return {"plaintool": plaintool, "mcp-contract": mcp_contract, "mcp-diff": mcp_diff}


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def main(binary: str, folder: str) -> None:
    lists = (
        json.loads(path.read_bytes()) for path in sorted(Path(folder).glob("*.json"))
    )
    real = [json.dumps(tool) for own in lists for tool in own["tools"]]
    programs = differs(binary)
    print(
        "| Tools | Edited | Program | CPU s | Wall s | Breaking tools found | False alarms |"
    )
    print("|---|---|---|---|---|---|---|")
    for size, one_in in [(5_000, 20), (5_000, 1), (50_000, 20)]:
        old, new, broken = versions(real, size, one_in)
        with tempfile.TemporaryDirectory() as scratch:
            paths = Path(scratch, "old.json"), Path(scratch, "new.json")
            for path, tools in zip(paths, [old, new], strict=True):
                path.write_text(json.dumps(tools))
            del old, new, tools
            times: dict[str, list[tuple[float, float]]] = {
                name: [] for name in programs
            }
            found = {}
            for _ in range(ROUNDS):
                for name, differ in programs.items():
                    cpu, wall = cpu_seconds(), time.perf_counter()
                    answer = differ(*paths)
                    times[name].append(
                        (cpu_seconds() - cpu, time.perf_counter() - wall)
                    )
                    found[name] = set(answer)
        for name in programs:
            cpu, wall = map(statistics.median, zip(*times[name], strict=True))
            caught = f"{len(found[name] & broken)} of {len(broken)}"
            cells = [size, size // one_in, name, f"{cpu:.2f}", f"{wall:.2f}", caught]
            print(
                "|",
                " | ".join(map(str, cells)),
                "|",
                len(found[name] - broken),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
