"""The throughput of one worker and of two, on each real engine, with a provider that takes a second.

BPMN_WORKER=target/release/bpmn-worker python3 benches/worker.py
"""

import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "engines"))
from servers import Agents, Operaton, Workers, Zeebe, until

CONCURRENCY, JOBS = 4, 120
ONE_STEP = """<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" id="d" targetNamespace="urn:bench"
    xmlns:agentic="https://www.besser-pearl.org/bpmn/agentic"><process id="bench">
  <startEvent id="start"/><sequenceFlow id="in" sourceRef="start" targetRef="work"/>
  <task id="work" name="Work"><extensionElements><agentic:agentic trustScore="90"/></extensionElements></task>
  <sequenceFlow id="out" sourceRef="work" targetRef="end"/><endEvent id="end"/>
</process></definitions>"""


def jobs_per_second(workers: Workers, diagram: Path, count: int) -> float:
    """Timed from the start of the workers, with all jobs waiting, to the last step's record."""
    workers.log.unlink(missing_ok=True)
    workers.start(diagram, count=JOBS)

    def times() -> list[str]:
        return [event["time"] for event in workers.events() if event["event"] == "completed"]

    start = time.time()
    try:
        for _ in range(count):
            workers.add()
        until(lambda: len(times()) == JOBS)
    finally:
        workers.stop()
    return JOBS / (datetime.fromisoformat(max(times())).timestamp() - start)


def main() -> None:
    agents = Agents(lambda _: time.sleep(1))
    for server in [Operaton, Zeebe]:
        with tempfile.TemporaryDirectory() as folder:
            engine, diagram = server(Path(folder)), Path(folder) / "bench.bpmn"
            diagram.write_text(ONE_STEP)
            try:
                workers = Workers(engine, agents, f"concurrency = {CONCURRENCY}")
                # The first round warms the JVM up.
                _, one, two = (jobs_per_second(workers, diagram, count) for count in [2, 1, 2])
                print(
                    f"{engine.kind}: {one:.2f} jobs a second with one worker, {two:.2f} with two: {two / one:.2f} times"
                )
            finally:
                engine.kill()


if __name__ == "__main__":
    main()
