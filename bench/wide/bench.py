"""Times every command and built-in tool, on a small input and on one ten times the usual size."""

import argparse
import importlib
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median

from job import Bench, Command, Job, Tool
from routes import CommandLine, Cost, Http, Route, Stdio, run

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent.parent / "target/release"
PAGE = HERE.parent.parent / "docs/benchmarks/wide.md"
START, END = "<!-- table -->\n", "<!-- end of table -->\n"
SECONDS_PER_CELL = 0.2
MIN_SAMPLES, MAX_SAMPLES = 3, 500
SLOW_SECONDS = 2

Kept = dict[tuple[int, str], Route]
"""The servers that outlast a job, by column and command."""


def measure(sample: Callable[[], Cost]) -> str:
    """The median wall time and the mean CPU time, after a warm-up unless the job is slow."""
    costs = [sample()]
    if costs[0].wall < SLOW_SECONDS:
        costs.clear()
        end = time.monotonic() + SECONDS_PER_CELL
        while len(costs) < MIN_SAMPLES or (
            len(costs) < MAX_SAMPLES and time.monotonic() < end
        ):
            costs.append(sample())
    wall = median(cost.wall for cost in costs)
    cpu = sum(cost.cpu for cost in costs) / len(costs)
    return f"{milliseconds(wall)} ({milliseconds(cpu)})"


def milliseconds(seconds: float) -> str:
    value = seconds * 1000
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}"


def run_command(command: Command, folder: Path) -> Cost:
    command.before_each()
    cost, text = run(command.argv, folder, command.status, command.stdin)
    if not command.verify(text):
        raise RuntimeError(f"{command.argv} gave a wrong answer: {text[:2000]}")
    return cost


def call_tool(tool: Tool, route: Route) -> Cost:
    given = tool.arguments
    cost, result = route.timed(
        tool.name, given(route.call) if callable(given) else given
    )
    if not tool.verify(result):
        raise RuntimeError(f"{tool.name} gave a wrong answer: {str(result)[:2000]}")
    return cost


def cells(case: Command | Tool, bench: Bench, kept: Kept) -> list[str]:
    """The times through stdio, HTTP and the command line."""
    if isinstance(case, Command):
        return ["", "", measure(partial(run_command, case, bench.folder))]
    server = [*case.server, "--confirm", "host"]
    routes: list[Callable[[list[str], Path], Route]] = [Stdio, Http]
    if case.command_line:
        routes.append(partial(CommandLine, bench.plaintool))
    times = ["", "", ""]
    for column, start in enumerate(routes):
        with ExitStack() as stack:
            key = (column, str(server))
            if not case.keep_server:
                route = stack.enter_context(closing(start(server, bench.folder)))
            elif key in kept:
                route = kept[key]
            else:
                route = kept[key] = start(server, bench.folder)
                bench.clean_up.callback(route.close)
            if case.set_up:
                case.set_up(route.call)
            times[column] = measure(partial(call_tool, case, route))
    return times


def section(module: Path, options: argparse.Namespace) -> Iterator[str]:
    """The table of one module's jobs, under the first line of its docstring."""
    loaded = importlib.import_module(module.stem)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        binaries = (str(path.resolve()) for path in (options.plaintool, options.cad))
        bench = Bench(next(binaries), next(binaries), folder, stack)
        jobs: list[Job] = [
            job
            for job in loaded.jobs(bench)
            if re.search(options.filter, f"{module.stem} {job.name}")
        ]
        kept: Kept = {}
        if jobs:
            yield f"### {(loaded.__doc__ or module.stem).splitlines()[0].rstrip('.')}\n"
            yield "| Job | Input | stdio | HTTP | Command line |\n|---|---|--:|--:|--:|"
            for job in jobs:
                for size in job.sizes:
                    times = " | ".join(cells(job.prepare(size), bench, kept))
                    yield f"| {job.name} | {size:,} {job.unit} | {times} |"
            yield ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plaintool", type=Path, default=RELEASE / "plaintool")
    parser.add_argument("--cad", type=Path, default=RELEASE / "plaintool-cad")
    parser.add_argument(
        "--write", action="store_true", help="put the tables on the manual's page"
    )
    parser.add_argument(
        "filter",
        nargs="?",
        default="",
        help="a regular expression, looked for in 'MODULE JOB', such as 'jobs_files read'",
    )
    options = parser.parse_args()
    lines = []
    for module in sorted(HERE.glob("jobs_*.py")):
        for line in section(module, options):
            print(line, flush=True)
            lines.append(line)
    if options.write:
        before, rest = PAGE.read_text().split(START)
        after = rest.split(END)[1]
        PAGE.write_text(before + START + "\n" + "\n".join(lines) + "\n" + END + after)


if __name__ == "__main__":
    main()
