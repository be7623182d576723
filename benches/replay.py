"""Times `bpmn replay` beside PM4Py's alignments, and on logs of growing size.

    BPMN=target/release/bpmn python3 benches/replay.py MODEL LOG [MODEL LOG...]

`python3` must have `pm4py`. Each side is a process that reads both files and aligns. PM4Py's import is not counted.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

PEER = """
import json, sys, time, pm4py
start = time.process_time()
net, first, last = pm4py.convert_to_petri_net(pm4py.read_bpmn(sys.argv[1]))
log = pm4py.read_xes(sys.argv[2], return_legacy_log_object=True)
counts = [it["cost"] // 10000 for it in pm4py.conformance_diagnostics_alignments(log, net, first, last)]
print(json.dumps([[len(counts), counts.count(0), sum(counts)], time.process_time() - start]))
"""
RUNS = 5


def replay(model: str, log: str, *flags: str) -> tuple[dict[str, object], float, float]:
    """Returns the command's result, its least processor time in seconds, and its most memory in MB."""
    times, memory = [], 0.0
    for _ in range(RUNS):
        with tempfile.TemporaryFile() as output:
            command = [os.environ["BPMN"], "replay", model, log, "--format", "json", *flags]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
            if status != 0:
                sys.exit(f"{command} failed")
            output.seek(0)
            result = json.load(output)
        times.append(usage.ru_utime + usage.ru_stime)
        memory = max(memory, usage.ru_maxrss / 1000)
    return result, min(times), memory


def counts(result: dict[str, object]) -> list[object]:
    return [result[key] for key in ("cases", "fitting_cases", "deviations")]


def compare(model: str, log: str) -> None:
    result, ours, _ = replay(model, log)
    peer = subprocess.run([sys.executable, "-c", PEER, model, log], capture_output=True, text=True, check=True)
    expected, theirs = json.loads(peer.stdout.splitlines()[-1])
    print(
        f"{Path(log).name}: {counts(result)} in {ours:.3f} s; PM4Py {expected} in {theirs:.1f} s; 1/{theirs / ours:.0f}"
    )


def write_log(path: Path, traces: list[list[str]], events: int) -> None:
    """Writes cases like the given ones as CSV. Every other has two events swapped, so that variants keep coming."""
    chance, case, written = random.Random(1), 0, 0
    with path.open("w") as out:
        out.write("case,activity,timestamp\n")
        while written < events:
            trace, time = list(chance.choice(traces)), datetime(2026, 1, 1) + timedelta(minutes=case)
            if case % 2 and trace:
                one, other = chance.randrange(len(trace)), chance.randrange(len(trace))
                trace[one], trace[other] = trace[other], trace[one]
            for activity in trace:
                time += timedelta(seconds=chance.randrange(1, 9000))
                out.write(f'{case},"{activity}",{time.isoformat()}\n')
            case, written = case + 1, written + len(trace)


def grow(model: str, log: str) -> None:
    alignments = replay(model, log, "--alignments")[0]["alignments"]
    assert isinstance(alignments, list)
    traces = [
        [move["activity"] for move in it["moves"] if "activity" in move] for it in alignments for _ in it["cases"]
    ]
    with tempfile.TemporaryDirectory() as folder:
        for events in (100_000, 1_000_000):
            write_log(Path(folder, "log.csv"), traces, events)
            result, time, memory = replay(model, str(Path(folder, "log.csv")))
            print(
                f"  {events} events, {result['variants']} variants, {result['undecided_cases']} undecided: {time:.2f} s, {memory:.0f} MB"
            )


if __name__ == "__main__":
    for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        compare(*pair)
        grow(*pair)
