"""What a worker needs around it, all on loopback: a real engine, and scripted agents. BPMN_WORKER names the program."""

import json
import os
import re
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

Json = dict[str, Any]
KEY = "sk-not-for-any-record"


@dataclass
class State:
    ended: bool
    trace: list[str]
    variables: Json
    # The id in the diagram of each open user task, by the engine's id.
    user_tasks: dict[str, str]
    incidents: list[str]


class Server:
    kind: str

    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder = folder
        self.start()

    def start(self) -> None:
        database = [str(self.folder)] if self.kind == "operaton" else []
        command = [str(Path(__file__).parent / "serve"), self.kind, str(self.port), *database]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.url = self.replies.readline().strip()
        if not self.url:
            raise ChildProcessError(f"{self.kind} did not start")

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()


class Zeebe(Server):
    kind = "camunda8"

    def ask(self, **request: Any) -> Any:
        print(json.dumps(request), file=self.requests)
        return json.loads(self.replies.readline())

    def state(self, instance: str) -> State:
        return State(**self.ask(instance=instance))

    def complete(self, task: str, variables: Json) -> None:
        self.ask(complete=task, variables=variables)

    def fire_timers(self, instance: str) -> None:
        self.ask(seconds=30 * 86400)


class Operaton(Server):
    kind = "operaton"

    def ask(self, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/{path}", data, {"Content-Type": "application/json"})) as reply:
            return json.loads(reply.read() or "null")

    def state(self, instance: str) -> State:
        own = f"processInstanceId={instance}"
        ended = self.ask(f"history/process-instance/{instance}")["endTime"] is not None
        steps = self.ask(f"history/activity-instance?{own}&finished=true&sortBy=occurrence&sortOrder=asc")
        variables = self.ask(f"history/variable-instance?{own}&deserializeValues=false")
        return State(
            ended,
            [step["activityId"] for step in steps if not step["canceled"]],
            {it["name"]: json.loads(it["value"]) if it["type"] == "Object" else it["value"] for it in variables},
            {task["id"]: task["taskDefinitionKey"] for task in self.ask(f"task?{own}")},
            [incident["incidentMessage"] for incident in self.ask(f"incident?{own}")],
        )

    def complete(self, task: str, variables: Json) -> None:
        self.ask(f"task/{task}/complete", {"variables": {name: {"value": it} for name, it in variables.items()}})

    def fire_timers(self, instance: str) -> None:
        for timer in self.ask(f"job?processInstanceId={instance}&timers=true"):
            self.ask(f"job/{timer['id']}/execute", {})


def usual_reply(name: str, prompt: str) -> str:
    """Each agent proposes its own name and approves of all. It picks the second on offer, or as the case says: `Ada:3`."""
    options = re.search(r'"choice": (a list )?.*? (\[.*\])}$', prompt)
    if options is None:
        return json.dumps({"analysis": "Fine.", "approved": True}) if '"approved"' in prompt else f"by {name}"
    offer = [option for option in json.loads(options[2]) if option != "none"]
    told = re.search(rf"\b{name}:(\w+)", prompt)
    return json.dumps({"choice": offer[1:] if options[1] else told[1] if told else offer[min(1, len(offer) - 1)]})


class Agents(ThreadingHTTPServer):
    """Speaks OpenAI's chat API. `trouble` is given each prompt, may take its time, and may return a status and an error's code."""

    request_queue_size = 128

    def __init__(self, trouble: Callable[[str], tuple[int, str] | None] = lambda _: None) -> None:
        super().__init__(("127.0.0.1", 0), AgentsHandler)
        self.trouble = trouble
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: Any) -> None:
        """A worker that is killed leaves its calls unheard."""

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class AgentsHandler(BaseHTTPRequestHandler):
    server: Agents

    def do_POST(self) -> None:
        system, *_, last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        message = {"role": "assistant", "content": usual_reply(system["content"].split('"')[1], last["content"])}
        status, code = self.server.trouble(last["content"]) or (200, "")
        error = {"error": {"code": code, "message": f"{code} for {self.headers['Authorization']}"}}
        usage = {"prompt_tokens": 10, "completion_tokens": 2}
        self.send_response(status)
        self.end_headers()
        reply = {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
        self.wfile.write(json.dumps(error if code else reply).encode())

    def log_message(self, *_: Any) -> None:
        pass


class Workers:
    """The program, with settings for one engine and one provider. `more` is put at the top of those."""

    def __init__(self, engine: Server, agents: Agents, more: str = "") -> None:
        self.settings, self.log = engine.folder / "bpmn-worker.toml", engine.folder / "worker.jsonl"
        self.messages = engine.folder / "worker.txt"
        self.settings.write_text(f"""{more}
            log = "{self.log.name}"
            [engine]
            kind = "{engine.kind}"
            url = "{engine.url}"
            [default]
            model = "compatible:scripted"
            base-url = "http://127.0.0.1:{agents.server_port}/v1"
            key-variable = "AGENTS_KEY"
        """)
        self.command = [os.environ["BPMN_WORKER"], "--settings", str(self.settings)]
        self.running: list[subprocess.Popen[bytes]] = []

    def add(self) -> None:
        with self.messages.open("a") as messages:
            environment = {**os.environ, "AGENTS_KEY": KEY}
            self.running.append(subprocess.Popen([*self.command, "run"], env=environment, stderr=messages))

    def stop(self) -> list[int]:
        """Returns the exit statuses."""
        stopped, self.running = self.running, []
        for worker in stopped:
            worker.terminate()
        return [worker.wait() for worker in stopped]

    def call(self, *arguments: str) -> str:
        done = subprocess.run([*self.command, *arguments], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, diagram: Path, case: str = "A case", count: int = 1) -> list[str]:
        return self.call("start", str(diagram), "--input", case, "--count", str(count)).split()

    def events(self) -> list[Json]:
        lines = self.log.read_text().splitlines(keepends=True) if self.log.exists() else []
        return [json.loads(line) for line in lines if line.endswith("\n")]


def until(check: Callable[[], Any], describe: Callable[[], object] = str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not check():
        assert time.monotonic() < deadline, f"it did not happen: {describe()}"
        time.sleep(0.1)
