"""Runs a command beside a scripted model on loopback, which speaks the API of each of three assistants.

    scripted.py STEPS LOG COMMAND...

STEPS is a JSON list of what the model does in turn: `{"tool": NAME, "input": {...}}` or `{"text": TEXT}`.
LOG gets each request on a line.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

PORT = 8471
Json = dict[str, Any]


def anthropic(step: Json, serial: int) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "m", "content": []}
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step["text"]}
    reason = "tool_use" if "tool" in step else "end_turn"
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai(step: Json, serial: int) -> Iterator[Json]:
    item: Json
    if "text" in step:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["text"]}]}
    elif isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "name": step["tool"], "input": step["input"]}
    else:
        namespace, _, name = step["tool"].rpartition("/")
        item = {"type": "function_call", "name": name, "arguments": json.dumps(step["input"])}
        if namespace:
            item["namespace"] = namespace
    yield {"type": "response.created", "response": {"id": f"r{serial}"}}
    yield {"type": "response.output_item.done", "item": item | {"call_id": f"c{serial}"}}
    yield {"type": "response.completed", "response": {"id": f"r{serial}"}}


def google(step: Json, _serial: int) -> Iterator[Json]:
    part = {"functionCall": {"name": step["tool"], "args": step["input"]}} if "tool" in step else step
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


class Model(BaseHTTPRequestHandler):
    steps: Iterator[tuple[int, Json]]

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # A request with no tools is the program's own, such as for a title. Codex lists its tools elsewhere.
        serial, step = 0, {"text": "Aside."}
        if request.get("tools") or "/responses" in self.path:
            serial, step = next(self.steps, (99, {"text": "Off the script."}))
            with open(sys.argv[2], "a") as log:
                print(json.dumps(request), file=log)
        speak = anthropic if "/messages" in self.path else openai if "/responses" in self.path else google
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in speak(step, serial):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: Any) -> None:
        pass


if __name__ == "__main__":
    Model.steps = enumerate(json.loads(sys.argv[1]), 1)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[3:], stdin=subprocess.DEVNULL, check=False).returncode)
