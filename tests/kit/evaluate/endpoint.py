"""A real HTTP server on loopback, as strict about its requests as OpenAI's."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def calling(name, *arguments, **fields):
    texts = [each if isinstance(each, str) else json.dumps(each) for each in arguments]
    calls = [
        {"id": f"id{i}", "type": "function", "function": {"name": name, "arguments": text}}
        for i, text in enumerate(texts)
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls, **fields}


def complaint(messages):
    owed = []
    for message in messages:
        if message["role"] == "tool":
            if not owed or message["tool_call_id"] != owed.pop(0):
                return "a tool message answers no call"
        elif owed:
            return "a call has no answer"
        elif not (message["content"] or message.get("tool_calls")):
            return "a message is empty"
        for call in message.get("tool_calls", ()):
            owed.append(call["id"])
            json.loads(call["function"]["arguments"])
        if len(set(owed)) < len(owed):
            return "two calls share an id"
    return None


@contextmanager
def endpoint(answer):
    """`answer(request)` gives a message, or a status and a body. Yields the server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.requests.append(
                {**request, "key": self.headers["authorization"], "at": self.path}
            )
            fault = complaint(request["messages"])
            reply = (400, fault) if fault else answer(request)
            if isinstance(reply, dict):
                usage = {"prompt_tokens": 100, "completion_tokens": 7}
                choice = {"index": 0, "message": reply, "finish_reason": "stop"}
                reply = 200, json.dumps({"choices": [choice], "usage": usage})
            self.send_response(reply[0])
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(reply[1].encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
