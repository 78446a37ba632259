// Uses the `tracker` example as several users, with the official TypeScript client. See with_tracker.py.

import assert from "node:assert/strict";

import { type CallToolResult, Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";

const isModern = process.env.MCP_VERSION === "2026-07-28";
const unknown = { code: -32602 };

/** One user's client, which agrees to all but a mistake. */
async function signIn(caller: string) {
  const tasks = new TasksClientExtension();
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: isModern ? { pin: "2026-07-28" } : "legacy" },
      extensions: [tasks],
    },
  );
  const questions: string[] = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    questions.push(params.message);
    return params.message.includes("mistake") ? { action: "decline" } : { action: "accept", content: { confirm: true } };
  });
  const headers = { Authorization: `Bearer ${process.env[`TOKEN_${caller}`]}` };
  await client.connect(new StreamableHTTPClientTransport(new URL(process.env.TRACKER_URL!), { requestInit: { headers } }));
  assert.equal(client.getNegotiatedProtocolVersion(), process.env.MCP_VERSION);
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const taskIds: string[] = [];

  function report(tool: string, outcome: string) {
    console.log(JSON.stringify({ caller, tool, outcome }));
  }

  async function call(name: string, values: Record<string, unknown>, outcome = "ok") {
    const asked = questions.length;
    const { content, isError } = await client.callTool({ name, arguments: values });
    assert.equal(content[0].type, "text");
    const body = JSON.parse(content[0].text);
    assert.equal(isError ? body.error_type : "ok", outcome);
    // Under 2026-07-28 a question ends its request, and the answer comes in a new one.
    if (isModern && questions.length > asked) report(name, "not_confirmed");
    report(name, outcome);
    return body;
  }

  async function runExport(): Promise<CallToolResult> {
    const request = { name: "export_issues", arguments: {} };
    if (!isModern) return client.callTool(request);
    const started = await tasks.callTool(request);
    assert.equal(started.kind, "task");
    taskIds.push(started.task.taskId);
    const done = await tasks.waitFor(started.task.taskId, { pollIntervalMs: 20 });
    assert.equal(done.status, "completed");
    return done.result as CallToolResult;
  }

  async function exported() {
    const [, file] = (await runExport()).content;
    report("export_issues", "ok");
    assert.ok(file.type === "resource" && "blob" in file.resource);
    const lines = atob(file.resource.blob).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  return { client, tasks, tools, questions, taskIds, report, call, exported };
}

const [ada, bob, eve] = await Promise.all(["ada", "bob", "eve"].map(signIn));
assert.deepEqual(ada.tools, ["list_issues", "create_issue", "delete_issue", "export_issues"]);
assert.deepEqual(bob.tools, ["list_issues", "create_issue", "update_issue", "export_issues"]);

const hers = await ada.call("create_issue", { title: "Anvil is late" });
const his = await bob.call("create_issue", { title: "Dome leaks" });
await ada.call("create_issue", { title: "By mistake" }, "not_confirmed");
await eve.call("create_issue", { title: "Suspended" }, "forbidden");
await ada.call("list_issues", { tenant: "globex" }, "invalid_input");

for (const [user, name, { id }] of [[ada, "update_issue", hers], [bob, "delete_issue", his]] as const) {
  await assert.rejects(user.client.callTool({ name, arguments: { id } }), unknown);
  user.report(name, "forbidden");
}
await ada.call("delete_issue", { id: his.id }, "not_found");
await bob.call("update_issue", { id: hers.id, title: "Mine" }, "not_found");

for (const [change, assignee] of [[{ assignee: "Hank" }, "Hank"], [{}, "Hank"], [{ assignee: null }, null]] as const) {
  const updated = await bob.call("update_issue", { id: his.id, ...change });
  assert.equal(updated.assignee ?? null, assignee);
}

for (const [user, issues] of [[ada, [hers]], [bob, [his]], [eve, []]] as const) {
  assert.deepEqual((await user.call("list_issues", {})).items, issues);
  assert.deepEqual(await user.exported(), issues);
}

if (isModern) {
  for (const [owner, other] of [[ada, bob], [bob, ada]]) {
    const [taskId] = owner.taskIds;
    await assert.rejects(other.tasks.get(taskId), unknown);
    await assert.rejects(other.tasks.cancel(taskId), unknown);
    assert.equal((await owner.tasks.get(taskId)).status, "completed");
  }
}

assert.deepEqual(await ada.call("delete_issue", { id: hers.id }), hers);
assert.match(ada.questions.at(-1)!, /"Anvil is late" will be lost/);

await Promise.all([ada, bob, eve].map((user) => user.client.close()));
