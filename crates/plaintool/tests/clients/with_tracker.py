"""Runs a client against the `tracker` example, once for each protocol era, and checks the audit file.

Usage: with_tracker.py TRACKER CLIENT...

The client finds the server, the era and each user's token in its environment. It prints one JSON
line for each call that it made, with the `caller`, the `tool` and the `outcome`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

RESOURCE = "https://tracker.example/mcp"
KEY = ec.generate_private_key(ec.SECP256R1())
USERS: dict[str, dict[str, object]] = {
    "ada": {"tenant": "acme", "roles": ["admin"]},
    "bob": {"tenant": "globex", "roles": ["triager"]},
    "root": {"tenant": "acme", "roles": ["admin", "triager"]},
    "eve": {"tenant": "initech", "suspended": True},
}
# The outcomes with which each write has reached its function.
REACHED = {
    "create_issue": ["ok"],
    "update_issue": ["ok", "not_found"],
    "delete_issue": ["ok"],
}


class Issuer(BaseHTTPRequestHandler):
    def do_GET(self):
        url = f"http://{self.headers['Host']}"
        key = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        keys = {"keys": [{**key, "kid": "only"}]}
        metadata = {"issuer": url, "jwks_uri": f"{url}/keys"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            json.dumps(keys if self.path == "/keys" else metadata).encode()
        )

    def log_message(self, *_):
        pass


@contextmanager
def issuer():
    with HTTPServer(("127.0.0.1", 0), Issuer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def token(issuer_url, user):
    claims = {
        "iss": issuer_url,
        "aud": RESOURCE,
        "sub": user,
        "exp": int(time.time()) + 3600,
    }
    return jwt.encode(
        claims | USERS[user],
        jwt.Key.load(KEY, "ES256"),
        headers={"kid": "only"},
        algorithm="ES256",
    )


@contextmanager
def database():
    server = os.environ["PLAINTOOL_TEST_POSTGRES"]
    name = f"tracker_{uuid.uuid4().hex}"
    psql = ["psql", "--quiet", server, "--command"]
    subprocess.run([*psql, f"CREATE DATABASE {name}"], check=True)
    try:
        yield f"{server}/{name}"
    finally:
        subprocess.run([*psql, f"DROP DATABASE {name} WITH (FORCE)"], check=True)


@contextmanager
def tracker(program, database_url, issuer_url, audit):
    flags = [
        "--http",
        "0",
        "--audit",
        audit,
        "--oauth-issuer",
        issuer_url,
        "--oauth-resource",
        RESOURCE,
    ]
    environment = {"DATABASE_URL": database_url}
    with subprocess.Popen(
        [program, *flags], env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        assert server.stderr
        try:
            first_line = server.stderr.readline()
            url = re.search(r"Serving on (\S+)", first_line)
            assert url, first_line
            threading.Thread(
                target=sys.stderr.writelines, args=[server.stderr], daemon=True
            ).start()
            yield url[1]
        finally:
            server.terminate()
    assert server.returncode == 0


def check_audit(text, calls):
    lines = [json.loads(line) for line in text.splitlines()]
    recorded = Counter(
        (line["caller"], line["tool"], line["outcome"]) for line in lines
    )
    expected = Counter(
        (call["caller"], call["tool"], call["outcome"]) for call in calls
    )
    # A write has an earlier line if it reached its function.
    expected.update(
        (call["caller"], call["tool"], "started")
        for call in calls
        if call["outcome"] in REACHED.get(call["tool"], [])
    )
    assert recorded == expected, (
        f"missing: {expected - recorded}; extra: {recorded - expected}"
    )


def main() -> None:
    program, *client = sys.argv[1:]
    for version in ["2025-11-25", "2026-07-28"]:
        with (
            issuer() as issuer_url,
            database() as database_url,
            tempfile.TemporaryDirectory() as folder,
        ):
            audit = Path(folder, "audit.jsonl")
            tokens = {f"TOKEN_{user}": token(issuer_url, user) for user in USERS}
            with tracker(program, database_url, issuer_url, audit) as url:
                environment = (
                    os.environ | tokens | {"TRACKER_URL": url, "MCP_VERSION": version}
                )
                printed = subprocess.check_output(client, env=environment, text=True)
            text = audit.read_text()
            check_audit(text, [json.loads(line) for line in printed.splitlines()])
            assert not any(secret in text for secret in tokens.values())
        print(f"tracker at {version} with {client[0]}: ok")


if __name__ == "__main__":
    main()
