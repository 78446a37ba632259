"""Drives the `tickets` example, whose path is the argument, with the official Python client."""

import asyncio
import json
import sys
import tempfile

from mcp import Client, StdioServerParameters, types


def parsed(result):
    return json.loads(result.content[0].text)


async def exercise(version, mode, folder):
    questions = []

    async def answer(context, params):
        questions.append(params.message)
        if "Printer" in params.message:
            return types.ElicitResult(action="accept", content={"confirm": True})
        return types.ElicitResult(action="decline")

    server = StdioServerParameters(
        command=sys.argv[1], env={"TICKETS_DB": f"{folder}/tickets.db"}
    )
    async with Client(server, mode=mode, elicitation_callback=answer) as client:
        assert client.protocol_version == version

        # From here on the client checks each result against the listed output schema.
        hints = {
            tool.name: tool.annotations for tool in (await client.list_tools()).tools
        }
        assert hints["find_ticket"] and hints["find_ticket"].read_only_hint

        declined = await client.call_tool("create_ticket", {"title": "By mistake"})
        assert declined.is_error
        assert parsed(declined)["error_type"] == "not_confirmed"

        created = await client.call_tool("create_ticket", {"title": "Printer jams"})
        assert created.structured_content == parsed(created)
        assert len(questions) == 2 and "adds a ticket" in questions[1]

        found = await client.call_tool("find_ticket", {"id": parsed(created)["id"]})
        assert parsed(found)["title"] == "Printer jams"
        listed = await client.call_tool("list_tickets", {})
        assert parsed(listed)["items"] == [parsed(created)]

        missing = await client.call_tool("find_ticket", {"id": "TICK-999999"})
        assert missing.is_error and parsed(missing)["code"] == "TICKET_NOT_FOUND"
        misspelt = await client.call_tool("find_ticket", {"idd": "TICK-1"})
        assert "`id`" in parsed(misspelt)["error"]


for version, mode in [("2025-11-25", "legacy"), ("2026-07-28", "auto")]:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(exercise(version, mode, folder))
    print(f"tickets at {version}: ok")
