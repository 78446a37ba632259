// Runs the task of the `orders` example, whose path is the argument, with the official TypeScript client on stdio.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

test("a task is confirmed, answered, collected and cancelled", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "orders-"));
  const tasks = new TasksClientExtension();
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: { pin: "2026-07-28" } },
      extensions: [tasks],
    },
  );
  context.after(async () => {
    await client.close();
    rmSync(folder, { recursive: true });
  });
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { confirm: true } }));
  const env = { ORDERS_JOURNAL: join(folder, "orders.txt") };
  await client.connect(new StdioClientTransport({ command: process.argv[2], env }));
  // From here on the client checks each result against the listed output schema.
  await client.listTools();

  async function ship(values: Record<string, unknown>): Promise<string> {
    const outcome = await tasks.callTool({ name: "ship_orders", arguments: values });
    assert.equal(outcome.kind, "task");
    return outcome.task.taskId;
  }

  const gift = await ship({ millis: 0, gift: true });
  const done = await tasks.waitFor(gift, {
    pollIntervalMs: 20,
    onUpdate: async (task) => {
      if (task.status === "input_required") {
        const [key] = Object.keys(task.inputRequests);
        await tasks.update(gift, { [key]: { action: "accept", content: { text: "Enjoy" } } });
      }
    },
  });
  assert.equal(done.status, "completed");
  assert.deepEqual(done.result.structuredContent, { result: 1 });

  const endless = await ship({ millis: 600_000 });
  await tasks.cancel(endless);
  assert.equal((await tasks.waitFor(endless, { pollIntervalMs: 20 })).status, "cancelled");

  // The end of the input leaves a task time to finish.
  await ship({ millis: 200 });
  await client.close();
  const events = readFileSync(env.ORDERS_JOURNAL, "utf8").trim().split("\n");
  assert.deepEqual(events, [
    "shipping started",
    'card "Enjoy"',
    "shipped",
    "shipping started",
    "shipping stopped",
    "shipping started",
    "shipped",
  ]);
});
