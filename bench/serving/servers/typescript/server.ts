// The TypeScript SDK, with its schemas built once.

import { createServer } from "node:http";

import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const forecastTool = {
  description:
    "Get the weather forecast for a city. Use it when the user asks about the coming weather. " +
    "Read-only. Returns: `city`, `days`, `high_c` and `sky`.",
  annotations: { readOnlyHint: true },
  inputSchema: z.object({
    city: z.string().describe('City name, such as "Cairo".'),
    days: z.int().min(1).max(7).describe("How many days ahead."),
  }),
  outputSchema: z.object({
    city: z.string().describe("The city asked about."),
    days: z.int().describe("Days ahead."),
    high_c: z.int().describe("Highest temperature, in degrees Celsius."),
    sky: z.string().describe("State of the sky."),
  }),
};

const row = z.object({
  id: z.int().describe("Position in the table."),
  name: z.string().describe("Name of the customer."),
  active: z.boolean().describe("Whether the account is open."),
});

const rowsTool = {
  description:
    "List the first rows of the customer table. Use it when the user asks who the customers are. " +
    "Read-only. Returns: `rows`, each with `id`, `name` and `active`.",
  annotations: { readOnlyHint: true },
  inputSchema: z.object({ count: z.int().min(0).describe("How many rows to list.") }),
  outputSchema: z.object({ rows: z.array(row).describe("The rows, in order.") }),
};

type Answer = {
  content: { type: "text"; text: string }[];
  structuredContent: Record<string, unknown>;
};

function answer(value: Record<string, unknown>): Answer {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function forecast({ city, days }: z.infer<typeof forecastTool.inputSchema>): Answer {
  return answer({ city, days, high_c: 34, sky: "clear" });
}

function rows({ count }: z.infer<typeof rowsTool.inputSchema>): Answer {
  const made: z.infer<typeof row>[] = [];
  for (let id = 0; id < count; id++) {
    made.push({ id, name: `Customer ${id}`, active: id % 2 === 0 });
  }
  return answer({ rows: made });
}

const copies = Number(process.env.BENCH_COPIES ?? 0);

function weather(): McpServer {
  const server = new McpServer({ name: "weather", version: "1.0.0" });
  server.registerTool("get_forecast", forecastTool, async (input) => forecast(input));
  server.registerTool("get_forecast_sync", forecastTool, forecast);
  server.registerTool("list_rows", rowsTool, async (input) => rows(input));
  for (let index = 0; index < copies; index++) {
    server.registerTool(`get_forecast_${index}`, forecastTool, forecast);
  }
  return server;
}

const address = process.argv[3];
if (address === undefined) {
  serveStdio(weather);
} else {
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  const [host, port] = address.split(":");
  createServer(toNodeHandler(createMcpHandler(weather))).listen(Number(port), host);
}
