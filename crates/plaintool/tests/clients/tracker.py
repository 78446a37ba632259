"""Uses the `tracker` example as several users, with the official Python client. See with_tracker.py."""

import asyncio
import base64
import json
import os
from contextlib import asynccontextmanager
from typing import Any, Literal

import httpx2
from mcp import Client, MCPError, types
from mcp.client.extension import ClientExtension, ResultClaim
from mcp.client.streamable_http import streamable_http_client

IS_MODERN = os.environ["MCP_VERSION"] == "2026-07-28"
EVERYONES_TOOLS = {"list_issues", "create_issue", "export_issues"}


class CreatedTask(types.Result):
    result_type: Literal["task"]
    task_id: str


class Task(types.Result):
    status: str = ""
    result: dict[str, Any] | None = None


class TaskParams(types.RequestParams):
    task_id: str


class TaskRequest(types.Request[TaskParams, str]):
    name_param = "taskId"


class User(ClientExtension):
    """One user's client, which takes tasks and agrees to all but a mistake."""

    identifier = "io.modelcontextprotocol/tasks"
    client: Client

    def __init__(self, name):
        self.name = name
        self.questions = []
        self.task_ids = []

    def claims(self):
        return [
            ResultClaim(result_type="task", model=CreatedTask, resolve=self.collect)
        ]

    async def collect(self, created, context):
        self.task_ids.append(created.task_id)
        while (
            task := await self.task("tasks/get", created.task_id)
        ).status == "working":
            await asyncio.sleep(0.02)
        return types.CallToolResult.model_validate(task.result)

    async def task(self, method, task_id):
        request = TaskRequest(method=method, params=TaskParams(task_id=task_id))
        return await self.client.session.send_request(request, Task)

    async def answer(self, context, params):
        self.questions.append(params.message)
        if "mistake" in params.message:
            return types.ElicitResult(action="decline")
        return types.ElicitResult(action="accept", content={"confirm": True})

    def report(self, tool, outcome):
        print(json.dumps({"caller": self.name, "tool": tool, "outcome": outcome}))

    async def tools(self):
        return {tool.name for tool in (await self.client.list_tools()).tools}

    async def call(self, tool, outcome="ok", **arguments):
        asked = len(self.questions)
        result = await self.client.call_tool(tool, arguments)
        body = json.loads(result.content[0].text)  # type: ignore[union-attr]
        assert (body["error_type"] if result.is_error else "ok") == outcome, body
        # Under 2026-07-28 a question ends its request, and the answer comes in a new one.
        if IS_MODERN and len(self.questions) > asked:
            self.report(tool, "not_confirmed")
        self.report(tool, outcome)
        self.content = result.content
        return body

    async def export(self):
        await self.call("export_issues")
        file = self.content[1].model_dump()["resource"]["blob"]
        return [json.loads(line) for line in base64.b64decode(file).splitlines()]


@asynccontextmanager
async def signed_in(name):
    user = User(name)
    headers = {"Authorization": f"Bearer {os.environ[f'TOKEN_{name}']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http:
        transport = streamable_http_client(os.environ["TRACKER_URL"], http_client=http)
        mode = "auto" if IS_MODERN else "legacy"
        async with Client(
            transport, mode=mode, elicitation_callback=user.answer, extensions=[user]
        ) as user.client:
            assert user.client.protocol_version == os.environ["MCP_VERSION"]
            yield user


async def is_unknown(request):
    try:
        await request
    except MCPError as error:
        return error.code == types.INVALID_PARAMS
    return False


async def main():
    async with (
        signed_in("ada") as ada,
        signed_in("bob") as bob,
        signed_in("eve") as eve,
    ):
        assert await ada.tools() == EVERYONES_TOOLS | {"delete_issue"}
        assert await bob.tools() == EVERYONES_TOOLS | {"update_issue"}

        hers = await ada.call("create_issue", title="Anvil is late")
        his = await bob.call("create_issue", title="Dome leaks")
        await ada.call("create_issue", "not_confirmed", title="By mistake")
        await eve.call("create_issue", "forbidden", title="Suspended")
        await ada.call("list_issues", "invalid_input", tenant="globex")

        for user, tool, issue in [
            (ada, "update_issue", hers),
            (bob, "delete_issue", his),
        ]:
            assert await is_unknown(user.client.call_tool(tool, {"id": issue["id"]}))
            user.report(tool, "forbidden")
        await ada.call("delete_issue", "not_found", id=his["id"])
        await bob.call("update_issue", "not_found", id=hers["id"], title="Mine")

        assigned = await bob.call("update_issue", id=his["id"], assignee="Hank")
        assert assigned == his | {"assignee": "Hank"}
        assert await bob.call("update_issue", id=his["id"]) == assigned
        assert await bob.call("update_issue", id=his["id"], assignee=None) == his

        for user, issues in [(ada, [hers]), (bob, [his]), (eve, [])]:
            assert (await user.call("list_issues"))["items"] == issues
            assert await user.export() == issues

        if IS_MODERN:
            for owner, other in [(ada, bob), (bob, ada)]:
                [task_id] = owner.task_ids
                assert await is_unknown(other.task("tasks/get", task_id))
                assert await is_unknown(other.task("tasks/cancel", task_id))
                assert (await owner.task("tasks/get", task_id)).status == "completed"

        assert await ada.call("delete_issue", id=hers["id"]) == hers
        assert '"Anvil is late" will be lost' in ada.questions[-1]


asyncio.run(main())
