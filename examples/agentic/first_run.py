"""Runs the bug triage on a local Operaton, with the built-in model as all three agents and you as the people."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "engines"))
from servers import Operaton

CASE = "Bug: average([]) crashes with ZeroDivisionError, every time. It should return 0."
NEEDS = """This needs Rust, a JDK 17 or newer, and Maven. The first time, it builds the worker, which takes some minutes,
and downloads Operaton (45 MB). The built-in model is a download of 6.2 GB, once, and needs 2.5 GB of memory.
The engine listens on this machine only, and its database is deleted at the end.
"""
QUESTIONS = {"submit": "Submit this bug report", "validate": "Accept this solution"}


def build_worker() -> str:
    command = ["cargo", "build", "--release", "-p", "bpmn-worker", "--message-format", "json-render-diagnostics"]
    lines = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return str(next(path for line in reversed(lines) if (path := json.loads(line).get("executable"))))


def follow(engine: Operaton, instance: str, worker: subprocess.Popen[bytes]) -> str:
    """Asks whenever a person is needed, and returns the id of the end event."""
    while not (state := engine.state(instance)).ended:
        if state.incidents or worker.poll() is not None:
            sys.exit(f"error: {' '.join(state.incidents) or 'the worker has stopped'}")
        for task, element in state.user_tasks.items():
            text = str(state.variables.get("result") or state.variables["input"])
            print("\n" + "".join(letter for letter in text if letter.isprintable() or letter in "\n\t") + "\n")
            input(f"{QUESTIONS[element]}? Enter goes on, and Ctrl-C stops: ")
            engine.complete(task, {})
        time.sleep(0.5)
    return state.trace[-1]


def run(program: str, folder: Path, case: str, model: str) -> None:
    engine, settings = Operaton(folder), folder / "bpmn-worker.toml"
    try:
        own = f"[engine]\nkind = 'operaton'\nurl = '{engine.url}'\n[default]\nmodel = {json.dumps(model)}\n"
        settings.write_text(f"concurrency = 1\ngrace-seconds = 0\n{own}")
        command = [program, "--settings", str(settings)]
        start = [*command, "start", str(ROOT / "examples/agentic/bug-triage.bpmn"), f"--input={case}"]
        instance = subprocess.run(start, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
        with subprocess.Popen([*command, "run"], stdin=subprocess.DEVNULL) as worker:
            try:
                end = follow(engine, instance, worker)
            finally:
                worker.terminate()
        print(f"\nThe instance ended at `{end}`. Its story:\n", flush=True)
        subprocess.run([*command, "story", instance], check=True)
    finally:
        engine.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", nargs="?", default=CASE, help="the bug report")
    parser.add_argument("--model", default="local", help="another model, such as ollama:NAME")
    parser.add_argument("--worker", help="a built bpmn-worker")
    arguments = parser.parse_args()
    print(NEEDS, flush=True)
    if missing := [tool for tool in ["mvn", *([] if arguments.worker else ["cargo"])] if not shutil.which(tool)]:
        sys.exit(f"error: install {' and '.join(missing)} first")
    try:
        with tempfile.TemporaryDirectory() as folder:
            run(arguments.worker or build_worker(), Path(folder), arguments.case, arguments.model)
    except (KeyboardInterrupt, EOFError):
        sys.exit("\nStopped.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
