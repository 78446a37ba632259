"""A FastMCP server with one tool that meets the standard, and one for `check` to fault."""

from typing import Annotated

from fastmcp import FastMCP
from mcp.types import ToolAnnotations

server = FastMCP("shelves")


@server.tool(
    tags={"shelves", "level:stable"}, annotations=ToolAnnotations(read_only_hint=True)
)
def count_boxes(shelf: Annotated[str, "Barcode, such as S-104."]) -> int:
    """Count the boxes that stand on one shelf of the warehouse. Use it before moving stock.
    Read-only. Returns: the number of boxes."""
    return len(shelf)


@server.tool
def lock_shelf(timeout: float, side: Annotated[str, "One of: left, right."]) -> str:
    """Lock one side of a shelf. Use unlock_shelf tool to undo it."""
    return f"{side} for {timeout}"


# The banner would look for a newer release online.
server.run(show_banner=False)
