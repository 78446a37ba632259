"""Real hosts start the demo from what `install` wrote, and pass its results and errors to a model.

Usage: hosts.py PLAINTOOL, in a network namespace that has only loopback.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import model

NEW_CUSTOMER = ("create_customer", {"name": "Zoe Quist", "email": "zoe@example.com"})
SCRIPT = [
    # Gemini CLI adds this parameter to every tool.
    ("search_customers", {"query": "smith", "wait_for_previous": True}),
    ("get_customer", {"customer_id": 999}),
    NEW_CUSTOMER,
    NEW_CUSTOMER,
    ("search_customers", {"query": "quist"}),
]


def claude_code(_home, _project, url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
    }
    return ["claude", "-p", "Go.", "--allowedTools", "mcp__demo"], variables


def codex(home, project, url):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f"""
        model = "mock"
        model_provider = "mock"
        analytics.enabled = false
        model_providers.mock = {{ name = "mock", base_url = "{url}/v1" }}
        projects."{project}".trust_level = "trusted"
    """)
    return ["codex", "exec", "--skip-git-repo-check", "Go."], {}


def gemini_cli(home, _project, url):
    (home / ".gemini").mkdir()
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    variables = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "mock",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    allow = ["--allowed-mcp-server-names", "demo"]
    return ["gemini", "-m", "gemini-2.5-flash", *allow, "-p", "Go."], variables


def try_host(client, set_up, events, has_forms):
    with tempfile.TemporaryDirectory() as folder, model.Model(SCRIPT, events) as mock:
        home, project = Path(folder, "home"), Path(folder, "café project")
        home.mkdir()
        project.mkdir()
        host, variables = set_up(home, project, mock.url)
        install = [sys.argv[1], "install", "demo", "--client", client]
        for command in install, host:
            ran = subprocess.run(
                command,
                cwd=project,
                env={"PATH": os.environ["PATH"], "HOME": str(home)} | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=180,
                check=False,
            )
            assert ran.returncode == 0, ran
        mock.shutdown()

    assert len(mock.results) == len(SCRIPT), (mock.results, ran)
    found, missing, first_write, _, afterwards = mock.results
    assert "Dana Smith" in found, found
    assert "No customer has id 999." in missing, missing
    assert "not_confirmed" in first_write, first_write
    # With no person there, a host that has forms declines them. One that has none gets a token.
    assert ("Zoe Quist" in afterwards) != has_forms, afterwards
    print(f"{client}: ok")


routes = Path("/proc/net/route").read_text().splitlines()[1:]
assert not routes, "the hosts must have no way to their vendors"
try_host("claude-code", claude_code, model.anthropic, has_forms=True)
try_host("codex", codex, model.openai, has_forms=True)
try_host("gemini-cli", gemini_cli, model.gemini, has_forms=False)
