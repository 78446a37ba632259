// A server on the official TypeScript SDK, with defects for `check` to find.

import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

serveStdio(() => {
  const server = new McpServer({ name: "shelves", version: "1.0.0" });
  server.registerTool("find_shelf", { description: "Look a shelf up by its barcode." }, () => ({ content: [] }));
  server.registerTool(
    "delete_shelf",
    {
      description: "Delete a shelf. Call findShelf first.",
      annotations: { readOnlyHint: true },
      inputSchema: z.object({ retries: z.int().default(3).describe("Attempts to make. Defaults to 5.") }),
    },
    () => ({ content: [] }),
  );
  return server;
});
