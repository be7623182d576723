"""`bpmn-worker` on the real Zeebe and the real Operaton. BPMN names the command, and BPMN_WORKER the worker."""

import json
import os
import random
import subprocess
import tempfile
import threading
import time
import unittest
from collections import Counter
from pathlib import Path

from servers import KEY, Agents, Operaton, Workers, Zeebe, until

ROOT = Path(__file__).parent.parent.resolve()
TRIAGE = ROOT / "examples/agentic/bug-triage.bpmn"
VOTES, ROLES = ["majority", "absolute-majority", "minority"], ["leader-driven", "composed"]
MODES = {"voting": VOTES, "role": ROLES, "debate": VOTES + ROLES, "competition": ["fastest", "most-complete"]}
PAIRS = [(mode, strategy) for mode in MODES for strategy in MODES[mode]]
PARTICIPANTS = """Scopes: Tasks: merge
    Participants: Roles: worker Individuals: (Agent) Ada, (Agent) Bo, (Agent) Cy, (Agent) Boss, Editor, Owner"""


def policy(kind, rest, scope="Scope: merge"):
    return f"{kind}Policy {kind} {{ {scope} DecisionType as BooleanDecision Participant list: {rest} }}"


def records(state):
    return [value for name, value in state.variables.items() if name.startswith("bpmn_worker_record_")]


class Fixture:
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.engine, self.agents = self.Engine(self.folder), Agents()
        self.addCleanup(self.engine.kill)
        self.addCleanup(self.agents.close)

    def workers(self, settings):
        workers = Workers(self.engine, self.agents, settings)
        self.addCleanup(workers.stop)
        workers.add()
        return workers

    def diagram(self, name, mode="voting", strategy="majority", governance=None, change=lambda _: None):
        text = (ROOT / f"bpmn-agentic/tests/models/{name}.json").read_text()
        outline = json.loads(text.replace("MODE", mode).replace("REFLECTION", mode).replace("STRATEGY", strategy))
        if governance:
            outline["lanes"] += [{"label": "Editor"}, {"label": "Owner"}]
            outline["process"][1]["agentic"]["governance"] = f"{PARTICIPANTS}\n{governance}"
        change(outline)
        source, diagram = self.folder / "model.json", self.folder / "model.bpmn"
        source.write_text(json.dumps(outline))
        subprocess.run([os.environ["BPMN"], "convert", source, "-o", diagram], check=True, capture_output=True)
        return diagram

    def reached(self, instance, check):
        until(lambda: check(self.engine.state(instance)), lambda: self.engine.state(instance))
        return self.engine.state(instance)

    def finished(self, instance, *answers):
        """Each answer is the ending of a user task's id, and the variables that the person sets there."""
        for ending, variables in answers:
            state = self.reached(
                instance, lambda it, end=ending: any(id.endswith(end) for id in it.user_tasks.values())
            )
            self.engine.complete(next(key for key, id in state.user_tasks.items() if id.endswith(ending)), variables)
        state = self.reached(instance, lambda it: it.ended or it.incidents)
        self.assertEqual(state.incidents, [])
        return state


class OnEachEngine(Fixture):
    def test_the_triage_each_mode_and_each_reflection_reach_their_ends(self):
        workers = self.workers("concurrency = 8\nretry-seconds = 1")
        (instance,) = workers.start(TRIAGE)
        state = self.finished(instance, ("submit", {}), ("validate", {}))
        self.assertEqual((state.trace[-1], state.variables["result"]), ("resolved", "by AgentCoder2"))
        until(lambda: "the proposal of AgentCoder2 won" in workers.call("story", instance))
        self.assertIn("AgentReviewer used 10 + 2 tokens of compatible:scripted", workers.call("story", instance))
        told = json.loads(workers.call("story", instance, "--log", str(workers.log), "--json"))
        self.assertCountEqual(told, records(state))

        for name in ["parallel", "inclusive", "messages", "pools"]:
            agents = ["Bo", "Cy"] if name == "inclusive" else ["Ada", "Bo", "Cy"]
            for mode, strategy in PAIRS:
                with self.subTest(name=name, mode=mode, strategy=strategy):
                    state = self.finished(*workers.start(self.diagram(name, mode, strategy)))
                    whole = "\n\n".join(f"{agent}:\nby {agent}" for agent in agents)
                    expected = {"composed": [whole], "fastest": [f"by {agent}" for agent in agents]}
                    self.assertIn(state.variables["merge_result"], expected.get(strategy, [f"by {agents[1]}"]))
                    self.assertEqual(state.trace[-1], "accepted")

        for reflection in ["self", "cross", "human"]:
            people = [("a_review", {"a_approved": True})] if reflection == "human" else []
            state = self.finished(*workers.start(self.diagram("reflection", reflection)), *people)
            self.assertEqual(state.trace[-1], "accepted")
        if self.Engine is Operaton:
            until(lambda: self.engine.ask("process-instance/count")["count"] == 0, lambda: self.engine.ask("incident"))
        self.assertEqual(workers.stop(), [0])

    def test_a_reply_waits_for_its_asker_and_undoes_none_of_its_changes(self):
        workers, meanwhile = self.workers("retry-seconds = 0"), {"type": "userTask", "id": "meanwhile"}
        (instance,) = workers.start(self.diagram("messages", change=lambda it: it[0]["process"].insert(2, meanwhile)))

        def outcomes():
            return Counter(event["outcome"] for event in workers.events() if event.get("element") == "answered")

        until(lambda: outcomes()["sent"] or outcomes()["retried"] > 10, outcomes)
        state = self.finished(instance, ("meanwhile", {"input": "Corrected"}))
        self.assertEqual((state.variables["input"], state.variables["merge_result"]), ("Corrected", "by Bo"))

    def test_each_kind_of_policy_decides_with_people_and_deadlines(self):
        workers = self.workers("")
        vote, boss, editor = (
            policy(*it, "") for it in [("Majority", "worker"), *(("LeaderDriven", it) for it in ["Boss", "Editor"])]
        )
        for governance, case, people, expected in [
            (policy("Majority", "worker"), "Ada:3 Bo:3", {}, "by Cy"),
            (policy("Majority", "worker Conditions: VetoRight: Ada"), "Ada:none", {}, None),
            (policy("AbsoluteMajority", "worker"), "Ada:silent Bo:silent", {}, None),
            (policy("AbsoluteMajority", "Ada, Editor, Owner"), "", {"Editor": 1, "Owner": "1"}, "by Ada"),
            (policy("LeaderDriven", f"Boss Parameters: default: {vote}"), "Boss:silent", {}, "by Bo"),
            (policy("Consensus", f"worker Parameters: fallback: {boss}"), "Ada:1 Boss:3", {}, "by Cy"),
            (policy("LazyConsensus", "worker"), "Ada:silent", {}, "by Bo"),
            (f"ComposedPolicy Both {{ Scope: merge Phases {{ {vote} {editor} }} }}", "", {"Editor": 1}, "by Bo"),
            (f"ComposedPolicy Both {{ Scope: merge Phases {{ {vote} {editor} }} }}", "", {"Editor": 0}, None),
        ]:
            with self.subTest(governance=governance, people=people):
                answers = [(f"vote_{name}", {f"merge_vote_{name}": vote}) for name, vote in people.items()]
                state = self.finished(*workers.start(self.diagram("parallel", governance=governance), case), *answers)
                end = "accepted" if expected else "dropped"
                self.assertEqual((state.variables["merge_result"], state.trace[-1]), (expected, end))

        late = policy(
            "LeaderDriven", f"Editor Conditions: Deadline: 2 days MinDecisionTime: 1 days Parameters: default: {vote}"
        )
        (instance,) = workers.start(self.diagram("parallel", governance=late))
        state = self.reached(instance, lambda it: it.user_tasks)
        self.assertEqual(state.variables["merge_proposals"], ["by Ada", "by Bo", "by Cy"])
        self.engine.fire_timers(instance)
        self.assertEqual(self.finished(instance).variables["merge_result"], "by Bo")

    def test_failures_locks_and_signals(self):
        workers, diagram = (
            self.workers("retry-seconds = 1\nlock-seconds = 3\ngrace-seconds = 0"),
            self.diagram("reflection", "self"),
        )
        for status, code, cause in [
            (401, "invalid_api_key", "key was not accepted"),
            (429, "insufficient_quota", "quota"),
        ]:
            self.agents.trouble = lambda _, trouble=(status, code): trouble
            state = self.reached(*workers.start(diagram), lambda it: it.incidents)
            self.assertIn(cause, state.incidents[0])
            self.assertNotIn(KEY, f"{state}{workers.log.read_text()}{workers.messages.read_text()}")

        def retries():
            return [event.get("outcome") for event in workers.events()].count("retried")

        # A provider tries again by itself at first, so the limit holds until the engine has had the job back.
        self.agents.trouble = lambda _: None if retries() else (429, "rate_limit_exceeded")
        self.assertEqual(self.finished(*workers.start(diagram)).trace[-1], "accepted")
        self.assertEqual(retries(), 1)

        calls, may_answer = [], threading.Event()
        self.addCleanup(may_answer.set)
        self.agents.trouble = lambda prompt: (calls.append(prompt), may_answer.wait(), None)[-1]
        (instance,) = workers.start(diagram)
        until(lambda: calls)
        time.sleep(7)
        self.assertEqual((len(calls), workers.stop()), (1, [0]))
        self.assertEqual(workers.events()[-1]["outcome"], "handed_back")
        may_answer.set()
        workers.add()
        self.assertEqual(self.finished(instance).trace[-1], "accepted")


class OnZeebe(OnEachEngine, unittest.TestCase):
    Engine = Zeebe


class OnOperaton(OnEachEngine, unittest.TestCase):
    Engine = Operaton

    def test_no_decision_is_lost_or_counted_twice_whatever_dies(self):
        chance, seen = random.Random(1), Counter()

        def trouble(_):
            """One call in thirty is limited, and at one point all are, until jobs have gone back to the engine."""
            time.sleep(0.05)
            is_limited = chance.random() < 0.03 or (seen["completed"] > 100 and seen["retried"] < 10)
            return (429, "rate_limit_exceeded") if is_limited else None

        self.agents.trouble = trouble
        workers = self.workers("retry-seconds = 1\nlock-seconds = 3\nconcurrency = 6")
        workers.stop()
        instances = workers.start(self.diagram("parallel", governance=policy("Majority", "worker")), count=200)
        workers.add()
        workers.add()
        kills, restarts, deadline = 0, [250, 550], time.monotonic() + 600
        while self.engine.ask("process-instance/count")["count"]:
            self.assertLess(time.monotonic(), deadline, self.engine.ask("incident"))
            time.sleep(chance.uniform(0.3, 1.5))
            victim = workers.running.pop()
            victim.kill()
            victim.wait()
            workers.add()
            kills += 1
            seen = Counter(event.get("outcome", event["event"]) for event in workers.events())
            if restarts and seen["completed"] > restarts[0]:
                self.engine.kill()
                self.engine.start()
                restarts.pop(0)

        for state in map(self.engine.state, instances):
            self.assertEqual(
                (state.ended, state.trace[-1], state.variables["merge_result"]), (True, "accepted", "by Bo")
            )
            steps = {record["element"]: record["record"]["entries"] for record in records(state)}
            self.assertEqual((sorted(steps), len(records(state))), (["a", "b", "c", "merge_decide"], 4))
            self.assertEqual(state.trace.count("merge_decide"), 1)
            self.assertEqual([it["by"] for it in steps["merge_decide"] if it["event"] == "voted"], ["Ada", "Bo", "Cy"])
        events = workers.events()
        logged = Counter((event["instance"], event["element"]) for event in events if event["event"] == "completed")
        self.assertEqual((max(logged.values()), restarts), (1, []))
        self.assertTrue(kills > 5 and seen["retried"] and seen["engine_away"], (kills, seen))
        print(f"{kills} kills; {dict(seen)}")


if __name__ == "__main__":
    unittest.main()
