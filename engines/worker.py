"""Does one job of a compiled agentic model for `engines/run`, through `bpmn perform`.

    worker.py COMPILED [options for bpmn perform]

A person approves whatever is asked, and a message carries all variables.
"""

import json
import os
import subprocess
import sys
from typing import Any

Json = dict[str, Any]


def action(job: Json, compiled: str, options: list[str]) -> Json:
    kind, variables = job.get("type") or "", job["variables"]
    if kind.startswith("send-message"):
        name = kind.partition(":")[2] or job["headers"]["message"]
        return {"publish": {"name": name, "correlation_key": variables["correlation_key"], "variables": variables}}
    if job["kind"] == "user_task":
        key = job["element"].removesuffix("_review")
        return {"variables": {f"{key}_approved": True, f"{key}_feedback": ""}}
    command = [os.environ["BPMN"], "perform", compiled, job["element"], "--variables", "-", *options]
    done = subprocess.run(command, input=json.dumps(variables), stdout=subprocess.PIPE, text=True, check=True)
    return {"variables": json.loads(done.stdout)["variables"]}


if __name__ == "__main__":
    print(json.dumps(action(json.load(sys.stdin), sys.argv[1], sys.argv[2:])))
