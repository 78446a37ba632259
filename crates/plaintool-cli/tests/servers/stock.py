"""A FastMCP server for the command line to call.

With `--http` it listens on a free loopback port, which it prints.
"""

import socket
import sys

import uvicorn
from fastmcp import Context, FastMCP
from mcp import types
from pydantic import BaseModel

server = FastMCP("stock")
QUESTION = "Clear the shelf?"


class Box(BaseModel):
    count: int


class Consent(BaseModel):
    sure: bool


@server.tool
def echo(zip: str, box: Box | None = None) -> dict[str, object]:
    return {"zip": zip, "box": box}


@server.tool
async def clear_legacy(context: Context) -> dict[str, bool]:
    answer = await context.elicit(QUESTION, Consent)
    return {"cleared": answer.action == "accept"}


@server.tool
def clear_modern(context: Context) -> dict[str, bool] | types.InputRequiredResult:
    if context.input_responses is None:
        form = types.ElicitRequestFormParams(
            message=QUESTION, requested_schema=Consent.model_json_schema()
        )
        return types.InputRequiredResult(
            input_requests={"consent": types.ElicitRequest(params=form)}
        )
    answer = context.input_responses["consent"]
    return {"cleared": getattr(answer, "action", None) == "accept"}


if "--http" in sys.argv:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.http_app(), log_level="error")).run([listener])
else:
    # The banner would look for a newer release online.
    server.run(show_banner=False)
