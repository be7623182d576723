"""Runs a model from `bpmn compile` on SpiffWorkflow, with `bpmn perform` doing the agents' steps.

    python3 spiff.py compiled.bpmn "The text of the case" [options for bpmn perform]

It prints each step, and asks at the terminal whenever a person is needed.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser.BpmnParser import BpmnParser, BpmnValidator
from SpiffWorkflow.bpmn.util import BpmnEvent
from SpiffWorkflow.task import Task

Variables = dict[str, Any]
MODEL = "{http://www.omg.org/spec/BPMN/20100524/MODEL}"
JOB = f"{MODEL}extensionElements/{{urn:bpmn-rs:job}}job"


def ask_at_terminal(step: str, variables: Variables) -> str:
    print(f"\n{variables.get('result') or variables['input']}\n")
    return input(f"{step} (Enter to accept, or type your comment): ")


@dataclass
class Run:
    """One instance of each process in a file. They share their variables, so messages need carry none."""

    path: str
    variables: Variables
    options: Sequence[str] = ()
    ask: Callable[[str, Variables], str] = ask_at_terminal
    tell: Callable[[str], None] = print
    # Which of the steps that are ready goes first.
    pick: Callable[[list[Task]], Task] = lambda ready: min(ready, key=lambda task: task.task_spec.name)
    trace: list[str] = field(default_factory=list)

    def to_end(self) -> None:
        parser = BpmnParser(validator=BpmnValidator())
        parser.add_bpmn_file(self.path)
        processes = [
            BpmnWorkflow(parser.get_spec(id), parser.get_subprocess_specs(id)) for id in parser.get_process_ids()
        ]
        elements = {element.get("id"): element for element in ElementTree.parse(self.path).iter()}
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

    def step(self, task: Task, element: ElementTree.Element | None) -> None:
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
            elif element.tag == f"{MODEL}endEvent":
                self.tell(f"end: {label}")
        task.data.update(self.variables)
        task.run()
        if task.state == TaskState.STARTED and has_own_work(task):
            task.complete()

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
