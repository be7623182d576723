"""Our own models on each real engine. BPMN names the command."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent.resolve()
EXAMPLES = HERE.parent / "examples/engines"
ENGINES = ["camunda7", "camunda8", "operaton", "flowable"]


def bpmn(*arguments):
    return subprocess.run([os.environ["BPMN"], *arguments], capture_output=True, text=True, check=False)


def call_tool(folder, name, arguments):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    subprocess.run([os.environ["BPMN"], "mcp", folder], input=lines, capture_output=True, text=True, check=True)


def run(engine, folder, scenarios):
    files = [folder / f"{engine}-{number}.scenario.json" for number in range(len(scenarios))]
    for file, scenario in zip(files, scenarios):
        file.write_text(json.dumps(scenario))
    lines = subprocess.run([HERE / "run", engine, *files], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in lines.splitlines()]


class Engines(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def succeeds(self, *arguments):
        done = bpmn(*arguments)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def deploys(self, engine, files):
        lines = subprocess.run([HERE / "deploy", engine, *files], stdout=subprocess.PIPE, text=True, check=True).stdout
        return [json.loads(line) for line in lines.splitlines()]

    def test_the_verdicts_that_the_rust_tests_expect_are_the_engines(self):
        cases = list(map(json.loads, (HERE.parent / "testdata/engine-verdicts.jsonl").read_text().splitlines()))
        for engine in ENGINES:
            settings = {"platform": engine, "time_to_live": "1" if engine in ("camunda7", "operaton") else None}
            outlines = [self.folder / f"{engine}-{number}.json" for number in range(len(cases))]
            for file, case in zip(outlines, cases):
                process = [{"type": "startEvent"}, case["step"], {"type": "endEvent"}]
                file.write_text(json.dumps({"executable": True, "engine": settings, "process": process}))
            self.assertEqual(bpmn("convert", *outlines, "--out-dir", self.folder, "--to", "bpmn").returncode, 0)
            verdicts = self.deploys(engine, [file.with_suffix(".bpmn") for file in outlines])
            for case, verdict in zip(cases, verdicts, strict=True):
                with self.subTest(engine=engine, step=case["step"]):
                    is_refused = engine.replace("operaton", "camunda7") in case["refused"]
                    self.assertEqual(verdict["deploys"], not is_refused, verdict["message"])

    def test_a_new_diagram_deploys(self):
        outline = json.loads((EXAMPLES / "sketch.json").read_text())
        for engine in ENGINES:
            arguments = {"path": f"{engine}.bpmn", "outline": {"process": outline}, "engine": engine}
            call_tool(self.folder, "create", arguments)
            (verdict,) = self.deploys(engine, [self.folder / f"{engine}.bpmn"])
            self.assertTrue(verdict["deploys"], verdict)

    def test_the_order_process_reaches_each_of_its_ends(self):
        for engine in ENGINES:
            with self.subTest(engine=engine):
                model = self.folder / f"{engine}.bpmn"
                self.assertEqual(bpmn("convert", EXAMPLES / f"{engine}.json", "-o", model).returncode, 0)
                checked = bpmn("check", model, "--engine", engine, "--deny-warnings")
                self.assertEqual(checked.returncode, 0, checked.stdout)
                files = [
                    model,
                    EXAMPLES / "discount.dmn",
                    *([] if engine == "flowable" else [EXAMPLES / "review.form"]),
                ]
                paid = {"variables": {"transaction": "T-9"}}
                cases = [
                    (2000, {"charge": paid, "delivered": {"correlation_key": "A-1"}}),
                    (50, {"charge": paid}),
                    (50, {"charge": {"error": "DECLINED"}}),
                ]
                order = {"order": "A-1", "items": ["lamp", "desk"]}
                scenarios = [
                    {"files": list(map(str, files)), "variables": {**order, "total": total}, "steps": steps}
                    for total, steps in cases
                ]
                results = done, lost, cancelled = run(engine, self.folder, scenarios)

                self.assertEqual([(it["ended"], it["message"]) for it in results], [(True, "")] * 3)
                self.assertEqual([it["trace"][-1] for it in results], ["done", "lost", "cancelled"])
                self.assertEqual(["review" in it["trace"] for it in results], [True, False, False])
                self.assertEqual(["release" in it["trace"] for it in results], [False, False, True])
                jobs = {job["element"]: job for job in done["jobs"]}
                self.assertEqual((jobs["review"]["assignee"], jobs["charge"]["variables"]["amount"]), ("clerk", 1900))
                self.assertIn("form", jobs["review"])
                packed = [job["variables"]["item"] for job in lost["jobs"] if job["element"] == "pack"]
                self.assertEqual((sorted(packed), lost["variables"]["receipt"]), (["desk", "lamp"], "T-9"))
                self.assertNotIn("pack", cancelled["trace"])

    def test_a_project_runs_as_before_after_renames_an_extraction_and_inlining(self):
        for engine in ["camunda8", "operaton"]:
            with self.subTest(engine=engine):
                versions = [self.folder / engine / name for name in ["before", "refactored", "inlined"]]
                before, refactored, inlined = versions
                before.mkdir(parents=True)
                self.succeeds("convert", EXAMPLES / f"{engine}.json", "-o", before / "order.bpmn")
                for name in ["discount.dmn", "review.form"]:
                    shutil.copy(EXAMPLES / name, before)
                shutil.copytree(before, refactored)
                order = refactored / "order.bpmn"
                for step in ["price", "pack"]:
                    self.succeeds("refactor", "extract", order, "--first", step, "--process", f"{step}s", refactored)
                renames = [("process", "packs", "packing"), ("job-type", "charge", "debit")]
                for rename in [
                    *renames,
                    ("error-code", "DECLINED", "REFUSED"),
                    ("message", "parcel-delivered", "arrived"),
                ]:
                    self.succeeds("refactor", "rename", *rename, refactored)
                self.succeeds("check", refactored, "--engine", engine, "--deny-warnings")
                shutil.copytree(refactored, inlined)
                for call in ["Call_prices", "Call_packs"]:
                    self.succeeds("refactor", "inline", inlined / "order.bpmn", call, inlined)

                paid = {"charge": {"variables": {"transaction": "T-9"}}, "delivered": {"correlation_key": "A-1"}}
                scenarios = [
                    {
                        "files": sorted(map(str, folder.iterdir())),
                        "process": "order",
                        "variables": {"order": "A-1", "items": ["lamp", "desk"], "total": 2000},
                        "steps": steps,
                    }
                    for folder, code in zip(versions, ["DECLINED", "REFUSED", "REFUSED"])
                    for steps in [paid, {"charge": {"error": code}}]
                ]
                results = run(engine, self.folder, scenarios)
                self.assertEqual([(it["ended"], it["message"]) for it in results], [(True, "")] * 6)
                self.assertIn("Call_packs", results[2]["trace"])
                for old, new in zip(results[:2] * 2, results[2:]):
                    self.assertEqual([step for step in new["trace"] if step in old["trace"]], old["trace"])
                    self.assertEqual(new["variables"], old["variables"])
                    renamed = [{**job, "type": "debit"} if job["type"] == "charge" else job for job in old["jobs"]]
                    self.assertEqual(new["jobs"], renamed)

    def test_a_compiled_model_runs_or_is_refused(self):
        variables = {"n": 2, "x": True, "wait": "PT1M", "g_choice": "yes", "text": "A draft"}
        form = self.folder / "f.form"
        form.write_text(json.dumps({**json.loads((EXAMPLES / "review.form").read_text()), "id": "f"}))
        child = self.folder / "child.json"
        child.write_text(json.dumps({"process_id": "child", "process": [{"type": "startEvent"}, {"type": "endEvent"}]}))
        for engine in ENGINES:
            outputs = {}
            for source in [child, *sorted((HERE.parent / "bpmn-agentic/tests/plain").iterdir())]:
                output = self.folder / f"{source.stem}.{engine}.bpmn"
                compiled = bpmn("compile", source, "-o", output, "--target", engine)
                self.assertEqual(compiled.returncode, 0 if output.exists() else 1, compiled.stderr)
                if output.exists():
                    outputs[source.stem] = str(output)
            forms = [] if engine == "flowable" else [str(form)]
            called = outputs.pop("child")
            scenarios = [{"files": [it, called, *forms], "variables": variables} for it in outputs.values()]
            self.assertGreater(len(outputs), 4)
            for name, result in zip(outputs, run(engine, self.folder, scenarios)):
                with self.subTest(engine=engine, model=name):
                    self.assertEqual((result["ended"], result["message"]), (True, ""))


if __name__ == "__main__":
    unittest.main()
