"""A scripted model on loopback, behind Anthropic's, OpenAI's and Gemini's streaming APIs."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN = re.compile(r'confirmation\\*":\s*\\*"([\w-]{20,})')


def offered(request):
    """The namespace and name of each tool that a host offers its model."""
    for group in request.get("tools", []):
        if group.get("type") == "namespace":
            yield from ((group["name"], tool["name"]) for tool in group["tools"])
        else:
            for tool in group.get("functionDeclarations", [group]):
                yield None, tool.get("name", "")


def results(node):
    """The text of each tool result in a conversation."""
    if isinstance(node, list):
        return [text for item in node for text in results(item)]
    if not isinstance(node, dict):
        return []
    kinds = ("tool_result", "function_call_output")
    if node.get("type") in kinds or "functionResponse" in node:
        return [json.dumps(node)]
    return results(list(node.values()))


def anthropic(call, turn):
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": call[1]}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{turn}", "role": "assistant", "content": [], "usage": usage}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"model": "mock"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call, turn):
    text = [{"type": "output_text", "text": "Done."}]
    item = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = {
            "type": "function_call",
            "call_id": f"call_{turn}",
            "namespace": call[0],
            "name": call[1],
            "arguments": json.dumps(call[2]),
        }
    return [
        {"type": "response.created", "response": {"id": "mock"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "mock"}},
    ]


def gemini(call, _turn):
    part = {"functionCall": {"name": call[1], "args": call[2]}} if call else None
    content = {"role": "model", "parts": [part] if part else [{"text": "Done."}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


class Model(HTTPServer):
    """Makes the calls of `script` in turn, with the last token that it was given, if any."""

    def __init__(self, script, events):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.events, self.results = script, events, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        seen, call = results(request), None
        if tools := list(offered(request)):
            self.results = seen
        if len(seen) < len(self.script):
            wanted, arguments = self.script[len(seen)]
            if token := seen and TOKEN.search(seen[-1]):
                arguments = arguments | {"confirmation": token[1]}
            named = [tool for tool in tools if tool[1].endswith(wanted)]
            call = (*named[0], arguments) if named else None
        return self.events(call, len(seen))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert isinstance(self.server, Model)
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in self.server.answer(request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
