"""Compiled models on real engines and under Camunda's lint rules, with agents played by a server on loopback.

BPMN names the command, and BPMNLINT a folder in which npm has installed bpmnlint and its Camunda plugin.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

HERE = Path(__file__).parent
EXAMPLES = HERE / "../../../examples/agentic"
ENGINES = (HERE / "../../../engines").resolve()
sys.path.insert(0, str(EXAMPLES))
from spiff import Run

VOTES = ["majority", "absolute-majority", "minority"]
ROLES = ["leader-driven", "composed"]
MODES = {"voting": VOTES, "role": ROLES, "debate": VOTES + ROLES, "competition": ["fastest", "most-complete"]}
TEAMS = [
    (name, mode, strategy)
    for name in ["parallel", "inclusive", "messages", "pools"]
    for mode in MODES
    for strategy in MODES[mode]
]


class Agents(BaseHTTPRequestHandler):
    """Each agent proposes its own name, and all prefer the second thing on offer."""

    failing = ()
    rejections = 0
    choice = 1

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = re.search('You are "(.*?)"', request["messages"][0]["content"])[1]
        prompt = request["messages"][-1]["content"]
        options = re.search(r'"choice": (a list )?.*? (\[.*\])}$', prompt)
        if options:
            offer = json.loads(options[2])
            text = json.dumps({"choice": offer[1:] if options[1] else offer[min(Agents.choice, len(offer) - 1)]})
        elif '"approved"' in prompt:
            Agents.rejections -= 1
            text = json.dumps({"feedback": "Look again.", "approved": Agents.rejections < 0})
        else:
            text = f"by {name}"
        body = json.dumps({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]})
        self.send_response(400 if name in Agents.failing else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Engines(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        server = HTTPServer(("127.0.0.1", 0), Agents)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.options = ["--model", "compatible:agents", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)

    def setUp(self):
        Agents.failing, Agents.rejections, Agents.choice = (), 0, 1

    def compiled(self, name, *words, target="plain"):
        source, output = EXAMPLES / "bug-triage.bpmn", self.folder / f"{'-'.join([name, *words, target])}.bpmn"
        if name != "triage":
            text, source = (HERE / f"../models/{name}.json").read_text(), self.folder / "source.json"
            source.write_text(
                text.replace("MODE", words[0]).replace("REFLECTION", words[0]).replace("STRATEGY", words[-1])
            )
        subprocess.run([os.environ["BPMN"], "compile", source, "-o", output, "--target", target], check=True)
        return str(output)

    def ran(self, path, **how):
        run = Run(path, {"input": "A case"}, self.options, tell=lambda _: None, **how)
        run.to_end()
        return run

    def test_every_mode_and_strategy_ends_with_its_result(self):
        for name, mode, strategy in TEAMS:
            with self.subTest(name=name, mode=mode, strategy=strategy):
                run = self.ran(self.compiled(name, mode, strategy))
                agents = ["Bo", "Cy"] if name == "inclusive" else ["Ada", "Bo", "Cy"]
                whole = "\n\n".join(f"{agent}:\nby {agent}" for agent in agents)
                expected = {"composed": whole, "fastest": f"by {agents[0]}"}.get(strategy, f"by {agents[1]}")
                self.assertEqual(run.variables["merge_result"], expected)
                self.assertIn("accepted", run.trace)
                workers = 1 if strategy == "fastest" and name != "pools" else len(agents)
                self.assertEqual(len([step for step in run.trace if step in "abc"]), workers)

    def test_whoever_finishes_first_wins_unless_it_failed(self):
        for name in ["parallel", "messages", "pools"]:
            with self.subTest(name=name):
                Agents.failing = ()
                path = self.compiled(name, "competition", "fastest")
                last_first = {"pick": lambda ready: max(ready, key=lambda task: task.task_spec.bpmn_id)}
                self.assertEqual(self.ran(path, **last_first).variables["merge_result"], "by Cy")
                Agents.failing = ("Cy",)
                self.assertEqual(self.ran(path, **last_first).variables["merge_result"], "by Bo")

    def test_when_all_agents_fail_the_process_goes_on_with_no_trust(self):
        Agents.failing = ("Ada", "Bo", "Cy")
        for name in ["parallel", "messages", "pools"]:
            for pair in [("competition", "fastest"), ("debate", "majority")]:
                with self.subTest(name=name, pair=pair):
                    run = self.ran(self.compiled(name, *pair))
                    self.assertEqual((run.variables["merge_result"], "dropped" in run.trace), (None, True))

    def test_reflection_loops_back_a_bounded_number_of_times(self):
        for reflection in ["self", "cross", "human"]:
            for rejections, tries, end in [(0, 1, "accepted"), (1, 2, "accepted"), (9, 3, "dropped")]:
                with self.subTest(reflection=reflection, rejections=rejections):
                    Agents.rejections, comments = rejections, iter(["Look again."] * rejections + [""])
                    run = self.ran(self.compiled("reflection", reflection), ask=lambda *_, left=comments: next(left))
                    self.assertEqual(
                        (run.trace.count("a"), run.trace.count("a_review"), run.trace[-1]), (tries, tries, end)
                    )

    def test_the_running_example_takes_either_way_and_waits_for_people(self):
        for choice, people, end in [
            (0, ["Submit bug report"], "invalid"),
            (1, ["Submit bug report", "Validate solution"], "resolved"),
        ]:
            Agents.choice, asked = choice, []
            run = self.ran(self.compiled("triage"), ask=lambda step, _, log=asked: log.append(step) or "")
            self.assertEqual((asked, run.trace[-1]), (people, end))
        self.assertEqual(run.variables["result"], "by AgentCoder2")

    def test_a_person_chooses_a_branch_in_a_model_with_a_timer(self):
        late = [{"timer": {"type": "duration", "value": "P1D"}, "path": [{"type": "endEvent"}]}]
        branches = [{"condition": word, "path": [{"type": "endEvent", "id": word}]} for word in ["keep", "drop"]]
        source, output = self.folder / "choice.json", str(self.folder / "choice.bpmn")
        steps = [{"type": "startEvent"}, {"type": "userTask", "boundary_events": late}]
        source.write_text(json.dumps([*steps, {"type": "exclusiveGateway", "branches": branches}]))
        subprocess.run([os.environ["BPMN"], "compile", source, "-o", output], check=True, capture_output=True)
        self.assertEqual(self.ran(output, ask=lambda *_: "", choose=lambda _, names: names[1:]).trace[-1], "drop")

    def test_every_model_runs_on_the_java_engines(self):
        models = [*TEAMS, *(("reflection", word) for word in ["self", "cross", "human"]), ("triage",)]
        for engine in os.environ.get("BPMN_ENGINES", "camunda8 operaton").split():
            scenarios = [Path(self.compiled(*model, target=engine)).with_suffix(".json") for model in models]
            for scenario in scenarios:
                compiled = str(scenario.with_suffix(".bpmn"))
                command = [sys.executable, "-B", str(ENGINES / "worker.py"), compiled, *self.options]
                variables = {"input": "A case", "correlation_key": "case-1"}
                scenario.write_text(json.dumps({"files": [compiled], "variables": variables, "command": command}))
            output = subprocess.run([ENGINES / "run", engine, *scenarios], stdout=subprocess.PIPE, check=True).stdout
            for model, result in zip(models, map(json.loads, output.splitlines()), strict=True):
                with self.subTest(engine=engine, model=model):
                    self.assertEqual((result["ended"], result["message"]), (True, ""))
                    self.assertIn("resolved" if model == ("triage",) else "accepted", result["trace"])
                    if model in TEAMS and model[2] not in ["composed", "fastest"]:
                        self.assertEqual(
                            result["variables"]["merge_result"], "by Cy" if model[0] == "inclusive" else "by Bo"
                        )

    def test_the_camunda_output_passes_its_lint_rules_and_the_plain_one_does_not(self):
        def lint(files):
            folder = Path(os.environ["BPMNLINT"])
            config = folder / ".bpmnlintrc"
            extensions = {
                "zeebe": "zeebe-bpmn-moddle/resources/zeebe.json",
                "modeler": "modeler-moddle/resources/modeler.json",
            }
            config.write_text(
                json.dumps({"extends": "plugin:camunda-compat/camunda-cloud-8-7", "moddleExtensions": extensions})
            )
            return subprocess.run(
                [folder / "node_modules/.bin/bpmnlint", *files], cwd=folder, text=True, capture_output=True, check=False
            )

        models = [*TEAMS, *(("reflection", word) for word in ["self", "cross", "human"]), ("triage",)]
        result = lint([self.compiled(*model, target="camunda8") for model in models])
        self.assertEqual((result.returncode, result.stdout.strip()), (0, ""), result.stderr)

        plain = Path(self.compiled("triage"))
        platform = 'xmlns:m="http://camunda.org/schema/modeler/1.0" m:executionPlatform="Camunda Cloud" m:executionPlatformVersion="8.7.0"'
        plain.write_text(plain.read_text().replace("targetNamespace=", f"{platform} targetNamespace="))
        self.assertIn("<zeebe:TaskDefinition>", lint([plain]).stdout)


if __name__ == "__main__":
    unittest.main()
