"""`check`, `diff`, `docs` and `eval`.

The usual server has 50 tools, and the usual file 100 cases. The model answers at once, on loopback.
"""

import json
import re
import shutil
import threading
from collections.abc import Iterator
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from job import Bench, Command, Job, Json
from routes import run

TOOLS, CASES = (5, 500), (10, 1_000)
USUAL_TOOLS = 50


class InstantModel(BaseHTTPRequestHandler):
    """Calls the tool whose number the prompt names."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"]))
        number = int(re.findall(rb"shelf number (\d+)", request)[0])
        call = {"function": {"name": name(number), "arguments": '{"query": "a"}'}}
        reply = json.dumps({"choices": [{"message": {"tool_calls": [call]}}]}).encode()
        self.send_response_only(200)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


def name(number: int) -> str:
    return f"search_shelf_{number}"


def tool(number: int, most: int) -> Json:
    """A tool whose text gives `limit` a wrong default."""
    about = f"Rows to return from shelf {number}. Defaults to 10."
    properties = {
        "query": {"type": "string", "description": "Part of a title or an author."},
        "limit": {
            "type": "integer",
            "default": 20,
            "maximum": most,
            "description": about,
        },
        "order": {"enum": ["asc", "desc"], "description": "Which way to sort."},
        "tags": {"type": "array", "items": {"type": "string"}},
    }
    return {
        "name": name(number),
        "description": f"Find the books on shelf {number}. Use it when the user looks for "
        "a book by its title or author. Read-only. Returns: the matching books.",
        "inputSchema": {
            "type": "object",
            "properties": properties,
            "required": ["query"],
        },
        "annotations": {"readOnlyHint": True},
    }


def jobs(bench: Bench) -> Iterator[Job]:
    plaintool = bench.plaintool
    model = ThreadingHTTPServer(("127.0.0.1", 0), InstantModel)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    bench.clean_up.callback(model.shutdown)

    @cache
    def saved(tools: int, most: int = 100) -> str:
        path = bench.folder / f"tools-{tools}-{most}.json"
        path.write_text(json.dumps([tool(at, most) for at in range(tools)], indent=2))
        return str(path)

    def check(options: str, tools: int) -> Command:
        argv = [plaintool, "check", saved(tools), *options.split()]
        return Command(argv, lambda text: "default-mismatch" in text, status=1)

    def diff(form: str, tools: int) -> Command:
        argv = [plaintool, "diff", saved(tools), saved(tools, 50), "--format", form]
        return Command(
            argv,
            lambda text: f"{tools} breaking" in text or text.count("breaking") == tools,
            status=1,
        )

    def docs(tools: int) -> Command:
        out = bench.folder / "docs"
        return Command(
            [plaintool, "docs", saved(tools), "--out", str(out)],
            lambda _: name(tools - 1) in (out / "spec.md").read_text(),
            before_each=lambda: shutil.rmtree(out, ignore_errors=True),
        )

    @cache
    def evaluation(cases: int) -> list[str]:
        """A command, for cases of which the model gets one in ten wrong."""
        path = bench.folder / f"cases-{cases}.jsonl"
        lines = (
            {
                "prompt": f"Is book {at} on shelf number {at % USUAL_TOOLS}?",
                "tool": name((at + (at % 10 == 0)) % USUAL_TOOLS),
            }
            for at in range(cases)
        )
        path.write_text("\n".join(map(json.dumps, lines)))
        url = f"http://127.0.0.1:{model.server_port}"
        asking = ["--model", "openai/instant", "--base-url", url]
        return [plaintool, "eval", saved(USUAL_TOOLS), "--cases", str(path), *asking]

    def ask(cases: int) -> Command:
        argv = [*evaluation(cases), "--no-cache"]
        return Command(argv, lambda text: "90.0%" in text)

    def replay(options: str, sign: str, cases: int) -> Command:
        argv = [*evaluation(cases), *options.split()]
        shutil.copy(saved(USUAL_TOOLS, 50), bench.folder / "old.json")
        run(argv, bench.folder)
        return Command([*argv, "--offline"], lambda text: sign in text)

    for form in ("text", "json", "sarif", "github", "html"):
        options = f"--format {form}"
        yield Job(f"`check {options}`", "tools", TOOLS, partial(check, options))
    for options in ("--expand", "--profile strict"):
        yield Job(f"`check {options}`", "tools", TOOLS, partial(check, options))
    for form in ("text", "json", "markdown"):
        title = f"`diff --format {form}`"
        yield Job(title, "changed tools", TOOLS, partial(diff, form))
    yield Job("`docs`", "tools", TOOLS, docs)
    yield Job("`eval --no-cache`", "cases", CASES, ask)
    for options, sign in {
        "--format text": "90.0%",
        "--format json": '"accuracy": 0.9,',
        "--format junit": "wrong_tool",
        "--format html": "90.0%",
        "--against old.json": "not told apart",
    }.items():
        title = f"`eval --offline {options}`"
        yield Job(title, "cases", CASES, partial(replay, options, sign))
