"""Scenarios that drive a model down different ways, and the engine's trace as an event log."""

import csv
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from faults import MODEL

Action = dict[str, object]


def kind(element: ElementTree.Element) -> str:
    return element.tag.removeprefix(f"{{{MODEL}}}")


def steps(file: Path, random: Random) -> dict[str, Action | list[Action]]:
    """Delivers each awaited message. At each boundary event, a toss decides whether its host waits or fails for it."""
    elements = list(ElementTree.parse(file).iter())
    codes = {it.get("id"): it.get("errorCode") for it in elements if kind(it) == "error"}
    actions: dict[str, Action | list[Action]] = {}
    for element in elements:
        own, host = element.get("id", ""), element.get("attachedToRef", "")
        triggers = {kind(child): child for child in element}
        waits_for_message = kind(element) == "receiveTask" or "messageEventDefinition" in triggers
        if kind(element) in ("receiveTask", "intermediateCatchEvent") and waits_for_message:
            actions.setdefault(own, {})
        elif kind(element) != "boundaryEvent" or random.random() < 0.5:
            continue
        elif "errorEventDefinition" in triggers:
            actions[host] = [{"error": codes.get(triggers["errorEventDefinition"].get("errorRef")) or "ANY"}, {}]
        elif element.get("cancelActivity") != "false" and (waits_for_message or "timerEventDefinition" in triggers):
            actions[host] = {"wait": True}
            actions |= {own: [{}, {"wait": True}]} if waits_for_message else {}
    return actions


def write_log(file: Path, trace: list[str], log: Path) -> None:
    """Leaves out gateways, since Operaton lists a join once for each token."""
    gateways = {it.get("id") for it in ElementTree.parse(file).iter() if kind(it).endswith("Gateway")}
    with log.open("w", newline="") as out:
        csv.writer(out).writerows([("case", "activity"), *(("1", it) for it in trace if it not in gateways)])
