// A server on the official TypeScript SDK, for the command line to call.

import { acceptedContent, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const order = z.object({ zip: z.string(), box: z.object({ count: z.int() }) });
const consent = z.object({ sure: z.boolean() });

serveStdio(() => {
  const server = new McpServer({ name: "stock", version: "1.0.0" });
  server.registerTool("echo", { inputSchema: order, outputSchema: order }, (input) => ({
    content: [],
    structuredContent: input,
  }));
  server.registerTool("clear", { inputSchema: z.object({}) }, (_, context) => {
    const responses = context.mcpReq.inputResponses;
    if (responses === undefined) {
      const question = inputRequired.elicit({ message: "Clear the shelf?", requestedSchema: consent });
      return inputRequired({ inputRequests: { consent: question } });
    }
    const cleared = acceptedContent(responses, "consent", consent)?.sure === true;
    return { content: [], structuredContent: { cleared } };
  });
  return server;
});
