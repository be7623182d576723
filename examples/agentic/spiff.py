"""Runs a model from `bpmn compile` on SpiffWorkflow, with `bpmn perform` doing the agents' steps.

    python3 spiff.py compiled.bpmn "The text of the case" [options for bpmn perform]

It prints each step, and asks at the terminal whenever a person is needed.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from lxml import etree
from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser.BpmnParser import BpmnParser, BpmnValidator
from SpiffWorkflow.bpmn.util import BpmnEvent
from SpiffWorkflow.task import Task

Variables = dict[str, Any]
MODEL = "{http://www.omg.org/spec/BPMN/20100524/MODEL}"
JOB = f"{MODEL}extensionElements/{{urn:bpmn-rs:job}}job"
CHOICE = re.compile(r'(?P<name>\w+_choice) == (?P<one>".*")|(?P<some>".*") in (?P<list>\w+_choice)')


def ask_at_terminal(step: str, variables: Variables) -> str:
    print(f"\n{variables.get('result') or variables['input']}\n")
    return input(f"{step} (Enter to accept, or type your comment): ")


def choose_at_terminal(question: str, options: list[str]) -> list[str]:
    print(question, *(f"  {number}: {option}" for number, option in enumerate(options, 1)), sep="\n")
    while True:
        typed = re.findall(r"\d+", input("Number: "))
        if chosen := [option for number, option in enumerate(options, 1) if str(number) in typed]:
            return chosen


@dataclass
class Run:
    """One instance of each process in a file. They share their variables, so messages need carry none."""

    path: str
    variables: Variables
    options: Sequence[str] = ()
    ask: Callable[[str, Variables], str] = ask_at_terminal
    choose: Callable[[str, list[str]], list[str]] = choose_at_terminal
    tell: Callable[[str], None] = print
    # Which of the steps that are ready goes first.
    pick: Callable[[list[Task]], Task] = lambda ready: min(ready, key=lambda task: task.task_spec.name)
    trace: list[str] = field(default_factory=list)

    def to_end(self) -> None:
        parser = BpmnParser(validator=BpmnValidator())
        document = read_for_spiff(self.path)
        parser.add_bpmn_xml(document, self.path)
        processes = [
            BpmnWorkflow(parser.get_spec(id), parser.get_subprocess_specs(id)) for id in parser.get_process_ids()
        ]
        elements = {element.get("id"): element for element in document.iter(etree.Element)}
        mail: list[tuple[BpmnWorkflow, BpmnEvent]] = []
        while True:
            ready = [task for process in processes for task in process.get_tasks(state=TaskState.READY)]
            # The engine's own steps take no time, so they come before all work.
            routing = [task for task in ready if task.task_spec.description not in ("Service Task", "User Task")]
            if not routing and deliver(mail):
                continue
            if not ready:
                break
            task = routing[0] if routing else self.pick(ready)
            self.step(task, elements.get(task.task_spec.bpmn_id) if task.task_spec.bpmn_id else None)
            thrown = [event for process in processes for event in process.get_events()]
            mail += [(process, event) for event in thrown for process in processes]
        waiting = [process.spec.name for process in processes if not process.is_completed()]
        if waiting:
            raise RuntimeError(f"{', '.join(waiting)} waits for something that nothing here provides")

    def step(self, task: Task, element: etree._Element | None) -> None:
        if element is not None:
            id, label = element.attrib["id"], element.get("name", "")
            is_human, has_job = element.tag == f"{MODEL}userTask", element.find(JOB) is not None
            self.trace.append(id)
            comment = self.ask(label, self.variables) if is_human else ""
            if has_job:
                self.perform(
                    id, label, ([f"--reject={comment}"] if comment else ["--approve"]) if is_human else self.options
                )
            elif comment:
                self.variables[f"{id}_result"] = comment
            elif element.tag.endswith("Gateway") and f"{id}_choose" not in self.trace:
                self.ask_for_choice(element)
            elif element.tag == f"{MODEL}endEvent":
                self.tell(f"end: {label}")
        task.data.update(self.variables)
        task.run()
        if task.state == TaskState.STARTED and has_own_work(task):
            task.complete()

    def ask_for_choice(self, gateway: etree._Element) -> None:
        """Outside an agent's lane, a person picks among branches that have only names."""
        flows = gateway.getparent().xpath("*[@sourceRef = $id]", id=gateway.get("id"))
        tests = [CHOICE.fullmatch(flow.findtext(f"{MODEL}conditionExpression", "")) for flow in flows]
        if found := [test for test in tests if test]:
            options = [json.loads(test["one"] or test["some"]) for test in found]
            options += [flow.get("name", "otherwise") for flow in flows if flow.get("id") == gateway.get("default")]
            chosen = self.choose(gateway.get("name") or "Which way?", options)
            self.variables[found[0]["name"] or found[0]["list"]] = chosen[0] if found[0]["one"] else chosen

    def perform(self, id: str, label: str, options: Sequence[str]) -> None:
        command = [os.environ.get("BPMN", "bpmn"), "perform", self.path, id, "--variables", "-", *options]
        answer = json.loads(
            subprocess.run(
                command, input=json.dumps(self.variables), text=True, stdout=subprocess.PIPE, check=True
            ).stdout
        )
        self.variables.update(answer["variables"])
        self.tell(f"{label} (trust {self.variables['trust']})")
        for entry in answer["record"]["entries"]:
            self.tell(f"  {json.dumps(entry, ensure_ascii=False)}")


def read_for_spiff(path: str) -> etree._ElementTree:
    """Spiff takes a timer for a Python expression, and a data object for a variable that must be set."""
    document = etree.parse(path)
    for time in document.iter(f"{MODEL}timeDuration", f"{MODEL}timeDate", f"{MODEL}timeCycle"):
        if re.match(r"(R\d*/)?(P[T\d]|\d{4}-)", text := (time.text or "").strip()):
            time.text = repr(text)
    etree.strip_elements(document, f"{MODEL}dataInputAssociation", f"{MODEL}dataOutputAssociation")
    return document


def has_own_work(task: Task) -> bool:
    """A sub-process is started too, and completes by itself."""
    return task.id not in task.workflow.top_workflow.subprocesses


def deliver(mail: list[tuple[BpmnWorkflow, BpmnEvent]]) -> bool:
    """Hands over the oldest message that a process is waiting for."""
    for process, event in mail:
        if any(
            task.task_spec.catches(task, event)
            for task in process.get_tasks(state=TaskState.WAITING)
            if hasattr(task.task_spec, "catches")
        ):
            mail.remove((process, event))
            process.send_event(event)
            return True
    return False


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    Run(sys.argv[1], {"input": sys.argv[2]}, sys.argv[3:]).to_end()
