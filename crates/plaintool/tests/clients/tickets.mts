// Drives the `tickets` example, whose path is the argument, with the official TypeScript client.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { type CallToolResult, Client, type VersionNegotiationMode } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const eras: [string, VersionNegotiationMode][] = [
  ["2025-11-25", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
];

function json(result: CallToolResult) {
  const [block] = result.content;
  assert.equal(block.type, "text");
  return JSON.parse(block.text);
}

for (const [version, mode] of eras) {
  test(`tickets at ${version}`, async (context) => {
    const folder = mkdtempSync(join(tmpdir(), "tickets-"));
    const client = new Client(
      { name: "test", version: "1" },
      { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
    );
    context.after(async () => {
      await client.close();
      rmSync(folder, { recursive: true });
    });
    const questions: string[] = [];
    client.setRequestHandler("elicitation/create", ({ params }) => {
      questions.push(params.message);
      return params.message.includes("Printer")
        ? { action: "accept", content: { confirm: true } }
        : { action: "decline" };
    });
    const env = { TICKETS_DB: join(folder, "tickets.db") };
    await client.connect(new StdioClientTransport({ command: process.argv[2], env }));
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    const call = (name: string, values: Record<string, unknown>) => client.callTool({ name, arguments: values });

    // From here on the client checks each result against the listed output schema.
    const { tools } = await client.listTools();
    assert.equal(tools.find((tool) => tool.name === "find_ticket")?.annotations?.readOnlyHint, true);

    const declined = await call("create_ticket", { title: "By mistake" });
    assert.equal(declined.isError, true);
    assert.equal(json(declined).error_type, "not_confirmed");

    const created = await call("create_ticket", { title: "Printer jams" });
    assert.deepEqual(created.structuredContent, json(created));
    assert.equal(questions.length, 2);
    assert.match(questions[1], /adds a ticket/);

    assert.equal(json(await call("find_ticket", { id: json(created).id })).title, "Printer jams");
    assert.deepEqual(json(await call("list_tickets", {})).items, [json(created)]);

    const missing = await call("find_ticket", { id: "TICK-999999" });
    assert.equal(missing.isError, true);
    assert.equal(json(missing).code, "TICKET_NOT_FOUND");
    assert.match(json(await call("find_ticket", { idd: "TICK-1" })).error, /`id`/);
  });
}
