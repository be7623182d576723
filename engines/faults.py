"""Seeds one random fault into a BPMN document. Many of these faults are harmless: the engine decides."""

from collections.abc import Callable
from random import Random
from xml.dom.minidom import Attr, Document, Element, Text

MODEL = "http://www.omg.org/spec/BPMN/20100524/MODEL"
ENGINES = (
    "camunda.org/schema/1.0",
    "camunda.org/schema/zeebe",
    "operaton.org/schema/1.0",
    "flowable.org/bpmn",
    "activiti.org/bpmn",
)
TASKS = ["task", "userTask", "serviceTask", "sendTask", "receiveTask", "scriptTask", "businessRuleTask", "manualTask"]
ACTIVITIES = [*TASKS, "callActivity", "subProcess"]
GATEWAYS = [f"{kind}Gateway" for kind in ["exclusive", "inclusive", "parallel", "eventBased", "complex"]]
EVENTS = ["startEvent", "endEvent", "intermediateCatchEvent", "intermediateThrowEvent", "boundaryEvent"]
TRIGGERS = [
    f"{kind}EventDefinition"
    for kind in ["message", "timer", "signal", "error", "escalation", "compensate", "cancel", "terminate"]
]
TIMES = ["timeDate", "timeDuration", "timeCycle"]
BAD_TIMES = [
    "soon",
    "",
    "P5",
    "PT",
    "5 minutes",
    "2027-02-30T09:00:00Z",
    "2027-01-31",
    "0 9 * * MON",
    "R3/soon",
    "PT5M",
]


class Seeder:
    """Each fault raises IndexError if the document has no place for it."""

    def __init__(self, document: Document, random: Random) -> None:
        self.document, self.random = document, random
        self.all: list[Element] = list(document.getElementsByTagName("*"))

    def seed(self) -> str:
        """Returns the name of the fault."""
        faults: list[Callable[[], None]] = [
            *(self.remove_setting, self.remove_extension, self.blank_setting, self.garble_setting, self.move_extension),
            *(self.break_expression, self.break_timer, self.break_reference, self.repeat_id, self.remove_attribute),
            *(self.remove_part, self.remove_node, self.retype, self.change_trigger, self.add_loop, self.add_flow),
            *(self.add_condition, self.add_start, self.flip_flag),
        ]
        while True:
            fault = self.random.choice(faults)
            try:
                fault()
            except IndexError:
                continue
            return fault.__name__

    def named(self, names: list[str]) -> list[Element]:
        return [it for it in self.all if it.namespaceURI == MODEL and it.localName in names]

    def pick(self, names: list[str]) -> Element:
        return self.random.choice(self.named(names))

    def attribute(self, fits: Callable[[Element, Attr], bool]) -> tuple[Element, str]:
        pairs = [(it, attribute) for it in self.all for attribute in it.attributes.values()]
        return self.random.choice([(it, a.name) for it, a in pairs if isinstance(a, Attr) and fits(it, a)])

    def setting(self) -> tuple[Element, str]:
        return self.attribute(lambda it, a: is_engines(a.namespaceURI or it.namespaceURI))

    def new(self, name: str, parent: Element, **attributes: str) -> Element:
        element = self.document.createElementNS(MODEL, qualified(parent, name))
        for key, value in attributes.items():
            element.setAttribute(key, value)
        return element

    def remove_setting(self) -> None:
        element, name = self.setting()
        element.removeAttribute(name)

    def blank_setting(self) -> None:
        element, name = self.setting()
        element.setAttribute(name, "")

    def garble_setting(self) -> None:
        element, name = self.setting()
        element.setAttribute(name, self.random.choice(["not this", "-1", "${a b}", "=a +"]))

    def remove_extension(self) -> None:
        remove(self.random.choice([it for it in self.all if is_engines(it.namespaceURI)]))

    def move_extension(self) -> None:
        extensions, node = self.pick(["extensionElements"]), self.pick(ACTIVITIES + EVENTS + GATEWAYS)
        old = [it for it in node.childNodes if it.localName in ("documentation", "extensionElements")]
        for part in old:
            node.removeChild(part)
        node.insertBefore(extensions, node.firstChild)

    def break_expression(self) -> None:
        texts: list[Attr | Text] = [it for e in self.all for it in e.childNodes if isinstance(it, Text)]
        texts += [it for e in self.all for it in e.attributes.values() if isinstance(it, Attr)]
        node = self.random.choice([it for it in texts if str(it.nodeValue).strip().startswith(("=", "${", "#{"))])
        text = str(node.nodeValue).strip()
        body, end = (text[:-1], "}") if text[0] != "=" else (text, "")
        endings = [" >", " (", " and", ' "x', " x y", ")", " === 1", " && b", " == 1"]
        node.nodeValue = self.random.choice([text[1:], text[:-1], *(body + it + end for it in endings)])

    def break_timer(self) -> None:
        time = self.pick(TIMES)
        if self.random.random() < 0.3:
            time.tagName = qualified(time, self.random.choice(TIMES))
        else:
            time.childNodes.clear()
            time.appendChild(self.document.createTextNode(self.random.choice(BAD_TIMES)))

    def break_reference(self) -> None:
        element, name = self.attribute(lambda it, a: it.namespaceURI == MODEL and a.name.endswith(("Ref", "default")))
        element.setAttribute(name, "nowhere")

    def repeat_id(self) -> None:
        kinds = [*ACTIVITIES, *EVENTS, "sequenceFlow"]
        self.pick(kinds).setAttribute("id", self.pick(kinds).getAttribute("id"))

    def remove_attribute(self) -> None:
        labelled = [*ACTIVITIES, *EVENTS, *GATEWAYS, "sequenceFlow"]
        element, name = self.attribute(
            lambda it, a: (
                it.namespaceURI == MODEL
                and not a.namespaceURI
                and not (it.localName in labelled and a.name in ("id", "name", "sourceRef", "targetRef"))
            )
        )
        element.removeAttribute(name)

    def remove_part(self) -> None:
        remove(self.pick([*TRIGGERS, *TIMES, "conditionExpression", "script", "loopCardinality", "message", "error"]))

    def remove_node(self) -> None:
        """Removes a node with its flows and their drawing, as a modeler would."""
        gone = {self.pick(EVENTS + TASKS).getAttribute("id")}
        for _ in range(3):
            for it in self.all:
                names = ["id", "sourceRef", "targetRef", "attachedToRef", "bpmnElement"]
                text = it.firstChild.nodeValue if isinstance(it.firstChild, Text) else ""
                is_entry = it.localName in ("incoming", "outgoing", "flowNodeRef") and text in gone
                if is_entry or any(it.getAttribute(name) in gone - {""} for name in names):
                    gone.add(it.getAttribute("id"))
                    remove(it)

    def retype(self) -> None:
        family = self.random.choice([ACTIVITIES, ACTIVITIES, GATEWAYS, EVENTS[:4]])
        element = self.pick(family)
        element.tagName = qualified(element, self.random.choice(family))

    def change_trigger(self) -> None:
        event = self.pick(EVENTS)
        for old in [it for it in event.childNodes if str(it.localName).endswith("EventDefinition")]:
            event.removeChild(old)
        others = self.named(TRIGGERS)
        copy = self.random.choice(others).cloneNode(True) if others and self.random.random() < 0.5 else None
        trigger = copy if isinstance(copy, Element) else self.new(self.random.choice(TRIGGERS), event)
        trigger.setAttribute("id", "seeded")
        event.appendChild(trigger)

    def add_loop(self) -> None:
        task = self.pick([kind for kind in TASKS if kind != "scriptTask"])
        task.appendChild(self.new(self.random.choice(["multiInstance", "standard"]) + "LoopCharacteristics", task))

    def add_flow(self) -> None:
        source, target = (self.pick(ACTIVITIES + EVENTS + GATEWAYS) for _ in range(2))
        ends = {"sourceRef": source.getAttribute("id"), "targetRef": target.getAttribute("id")}
        insert_before(source, self.new("sequenceFlow", source, id="seeded", **ends))
        # Camunda 8 validates only the flows that their ends list.
        for side in self.random.choice([[], ["incoming", "outgoing"]]):
            node, earlier = (target if side == "incoming" else source), (None, "documentation", "extensionElements")
            later = [it for it in node.childNodes if it.localName not in (*earlier, "incoming")]
            entry = self.new(side, node)
            entry.appendChild(self.document.createTextNode("seeded"))
            node.insertBefore(entry, later[0] if later else None)

    def add_condition(self) -> None:
        flow = self.random.choice([it for it in self.named(["sequenceFlow"]) if not it.childNodes])
        condition = self.new("conditionExpression", flow)
        condition.appendChild(self.document.createTextNode(self.random.choice(["${ok}", "=ok", "ok"])))
        flow.appendChild(condition)

    def add_start(self) -> None:
        start = self.pick(["startEvent"])
        insert_before(start, self.new("startEvent", start, id="seeded"))

    def flip_flag(self) -> None:
        flags = [("process", "isExecutable"), ("boundaryEvent", "cancelActivity"), ("subProcess", "triggeredByEvent")]
        kind, name = self.random.choice([*flags, ("serviceTask", "isForCompensation")])
        element = self.pick([kind])
        value = element.getAttribute(name) or str(name == "cancelActivity").lower()
        element.setAttribute(name, "false" if value == "true" else "true")


def is_engines(namespace: str | None) -> bool:
    return any(known in (namespace or "") for known in ENGINES)


def qualified(sibling: Element, name: str) -> str:
    return f"{sibling.prefix}:{name}" if sibling.prefix else name


def remove(element: Element) -> None:
    if element.parentNode:
        element.parentNode.removeChild(element)


def insert_before(sibling: Element, new: Element) -> None:
    if isinstance(sibling.parentNode, Element):
        sibling.parentNode.insertBefore(new, sibling)
