"""Makes up a batch of operations for a BPMN file. Many do not fit the file, and are refused."""

from pathlib import Path
from random import Random
from typing import Any
from xml.etree import ElementTree

from faults import ACTIVITIES, EVENTS, GATEWAYS, MODEL, TASKS, TRIGGERS

Json = dict[str, Any]


def random_batch(file: Path, engine: str, random: Random) -> list[Json]:
    elements = list(ElementTree.parse(file).iter())

    def some(kinds: list[str]) -> str:
        tags = [f"{{{MODEL}}}{kind}" for kind in kinds]
        return random.choice([it.get("id", "") for it in elements if it.tag in tags] or [""])

    def operation() -> Json:
        task, other, node = some(TASKS), some(TASKS), some(ACTIVITIES + EVENTS + GATEWAYS)
        test = random.choice(["", "=ok" if engine == "camunda8" else "${ok}"])
        step: Json = {"type": random.choice([*TASKS, "callActivity"]), "label": "New step"}
        timer = {"type": random.choice(["duration", "cycle"]), "value": random.choice(["PT1H", "R3/PT1H"])}
        events: list[Json] = [{"timer": timer}, {"eventDefinition": random.choice(TRIGGERS)}]
        event = random.choice(events)
        settings = random.choice(
            [{"job_type": "work"}, {"assignee": "clerk"}, {"inputs": {"n": test or "1"}}, {"async_before": True}]
            + [{"outputs": {"n": test or "1"}}, {"form": "details"}, {"result_variable": "r"}, {"decision": "price"}]
        )
        loop = {"type": random.choice(["parallel", "sequential", "standard", "none"])}
        choices: list[tuple[str, Json]] = [
            ("add_element", {"element": step, "after_id": task}),
            ("add_element", {"element": {"type": "serviceTask", "engine": {"job_type": "new"}}, "before_id": node}),
            ("add_element", {"element": {"type": random.choice(EVENTS[2:4]), **event}, "after_id": task}),
            ("delete_element", {"element_id": node}),
            ("move_element", {"element_id": task, "after_id": other}),
            ("update_element", {"new_element": {"id": task, "type": step["type"]}}),
            ("update_element", {"new_element": {"id": some(GATEWAYS), "type": random.choice(GATEWAYS)}}),
            ("update_element", {"new_element": {"id": node, "label": "Renamed"}}),
            ("update_element", {"new_element": {"id": task, "loop": loop}}),
            ("update_element", {"new_element": {"id": task, "engine": settings}}),
            ("update_element", {"new_element": {"id": some(EVENTS), **event}}),
            ("update_branch", {"branch_condition": some(["sequenceFlow"]), "expression": test}),
            ("update_branch", {"branch_condition": some(["sequenceFlow"]), "is_default": True}),
            ("add_branch", {"gateway_id": some(GATEWAYS), "branch": {"expression": test, "path": [step]}}),
            ("attach_event", {"host_id": some(ACTIVITIES), "event": {**event, "path": [step]}}),
            ("make_optional", {"first_id": task, "expression": test}),
            ("make_loop", {"first_id": task, "expression": test}),
            ("make_parallel", {"first_id": task, "last_id": other}),
            ("swap_elements", {"first_id": task, "second_id": other}),
            ("split_task", {"element_id": task, "labels": ["First", "Second"]}),
            ("merge_tasks", {"element_ids": [task, other], "label": "Both"}),
            ("extract_subprocess", {"first_id": task, "label": "Part"}),
            ("inline_subprocess", {"element_id": some(["subProcess"])}),
            ("connect", {"source_id": node, "target_id": task}),
            ("rename_id", {"element_id": node, "new_id": f"renamed{random.randrange(99)}"}),
        ]
        name, arguments = random.choice(choices)
        return {"function": name, "arguments": arguments}

    return [operation() for _ in range(random.choice([1, 1, 2, 3]))]
