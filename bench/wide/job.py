"""What a module of jobs provides. Each `jobs_*.py` here has `jobs(bench) -> Iterable[Job]`."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Call = Callable[[str, Json], Json]
"""Calls a tool and gives its result. An error result is raised."""


@dataclass
class Bench:
    """What the jobs of one module share."""

    plaintool: str
    cad: str
    folder: Path
    """An empty scratch folder, in which every command and server starts."""
    clean_up: ExitStack


@dataclass
class Command:
    """A command that is timed from start to exit."""

    argv: list[str]
    verify: Callable[[str], bool]
    """Whether its stdout is right."""
    status: int = 0
    stdin: bytes = b""
    before_each: Callable[[], object] = lambda: None


@dataclass
class Tool:
    """A tool call that is timed through stdio, HTTP and `plaintool call`."""

    server: list[str]
    """Starts a stdio server. `--confirm host`, and for HTTP `--http 0`, are appended."""
    name: str
    arguments: Json | Callable[[Call], Json]
    """A function runs before each timed call, off the clock, and may call other tools."""
    verify: Callable[[Json], bool]
    """Whether the result is right."""
    set_up: Callable[[Call], object] | None = None
    """Runs on each route before the timed calls."""
    command_line: bool = True
    """False for a call that needs earlier ones, since `plaintool call` starts a new server."""
    keep_server: bool = False
    """Whether jobs with this `server` share it. `set_up` still runs for each of them."""


@dataclass
class Job:
    """A row of the table for each size."""

    name: str
    unit: str
    sizes: tuple[int, ...]
    """A small input, and one ten times the usual size."""
    prepare: Callable[[int], Command | Tool]
    """Makes the input of one size. It is called only if the job is to run."""
