"""FastMCP, with JSON replies over HTTP."""

import os
import sys
from typing import Annotated

from fastmcp import FastMCP
from pydantic import Field
from typing_extensions import TypedDict

FORECAST = (
    "Get the weather forecast for a city. Use it when the user asks about the coming "
    "weather. Read-only. Returns: `city`, `days`, `high_c` and `sky`."
)
ROWS = (
    "List the first rows of the customer table. Use it when the user asks who the "
    "customers are. Read-only. Returns: `rows`, each with `id`, `name` and `active`."
)

City = Annotated[str, Field(description='City name, such as "Cairo".')]
Days = Annotated[int, Field(description="How many days ahead.", ge=1, le=7)]
Count = Annotated[int, Field(description="How many rows to list.", ge=0)]


class Forecast(TypedDict):
    city: Annotated[str, Field(description="The city asked about.")]
    days: Annotated[int, Field(description="Days ahead.")]
    high_c: Annotated[
        int, Field(description="Highest temperature, in degrees Celsius.")
    ]
    sky: Annotated[str, Field(description="State of the sky.")]


class Row(TypedDict):
    id: Annotated[int, Field(description="Position in the table.")]
    name: Annotated[str, Field(description="Name of the customer.")]
    active: Annotated[bool, Field(description="Whether the account is open.")]


class Rows(TypedDict):
    rows: Annotated[list[Row], Field(description="The rows, in order.")]


def get_forecast_sync(city: City, days: Days) -> Forecast:
    return {"city": city, "days": days, "high_c": 34, "sky": "clear"}


async def get_forecast(city: City, days: Days) -> Forecast:
    return get_forecast_sync(city, days)


async def list_rows(count: Count) -> Rows:
    return {
        "rows": [
            {"id": row, "name": f"Customer {row}", "active": row % 2 == 0}
            for row in range(count)
        ]
    }


def main() -> None:
    server = FastMCP("weather")
    hints = {"readOnlyHint": True}
    server.tool(get_forecast, description=FORECAST, annotations=hints)
    server.tool(get_forecast_sync, description=FORECAST, annotations=hints)
    server.tool(list_rows, description=ROWS, annotations=hints)
    for index in range(int(os.environ.get("BENCH_COPIES", "0"))):
        name = f"get_forecast_{index}"
        server.tool(get_forecast, name=name, description=FORECAST, annotations=hints)

    if len(sys.argv) < 3:
        server.run(show_banner=False, log_level="ERROR")
        return
    host, port = sys.argv[2].split(":")
    server.run(
        "http",
        show_banner=False,
        log_level="ERROR",
        host=host,
        port=int(port),
        json_response=True,
    )


if __name__ == "__main__":
    main()
