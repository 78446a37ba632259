"""Runs 1,000 cases against a model on loopback that answers at once."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CASES = 1_000
ROUNDS = 3


class InstantModel(BaseHTTPRequestHandler):
    """Calls the first tool that it is offered."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"]))
        name = request.partition(b'"function":{"name":"')[2].partition(b'"')[0].decode()
        call = {"function": {"name": name, "arguments": "{}"}}
        reply = json.dumps({"choices": [{"message": {"tool_calls": [call]}}]}).encode()
        self.send_response_only(200)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


def measure(command: list[str]) -> tuple[float, float]:
    """The CPU and wall seconds of one run, in which every case must have been scored."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, env={}).stdout
    wall, after = (
        time.perf_counter() - start,
        resource.getrusage(resource.RUSAGE_CHILDREN),
    )
    assert json.loads(output)["scored"] == CASES
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall


def main(binary: str, folder: str) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), InstantModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = [
        "--model",
        "openai/instant",
        "--base-url",
        f"http://127.0.0.1:{server.server_port}",
    ]
    print("| Cases | Cache | CPU s | Wall s |\n|---|---|---|---|")
    for name in ["bfcl", "toole"]:
        files = [
            f"{folder}/{name}.tools.json",
            "--cases",
            f"{folder}/{name}.cases.jsonl",
        ]
        command = [
            binary,
            "eval",
            *files,
            *model,
            "--sample",
            str(CASES),
            "--format",
            "json",
        ]
        times: dict[str, list[tuple[float, float]]] = {"empty": [], "full": []}
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as scratch:
                kept = ["--cache", scratch, "--report", f"{scratch}/report.html"]
                for runs in times.values():
                    runs.append(measure(command + kept))
        for cache, runs in times.items():
            cpu, wall = map(statistics.median, zip(*runs, strict=True))
            print(f"| {name} | {cache} | {cpu:.2f} | {wall:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
