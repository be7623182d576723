"""Files and edits that the tests share."""

from pathlib import Path

from bpmn_native.types import Operation

ROOT = Path(__file__).resolve().parents[2]
ORDER = ROOT / "examples" / "order.bpmn"
NOTIFY: list[Operation] = [
    {
        "function": "add_element",
        "arguments": {"element": {"type": "sendTask", "id": "notify", "label": "Notify sales"}, "after_id": "check"},
    }
]


def rename(element: str, label: str) -> list[Operation]:
    return [{"function": "update_element", "arguments": {"new_element": {"id": element, "label": label}}}]


def process(body: str) -> str:
    root = '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:test">'
    return f'{root}<process id="main">{body}</process></definitions>'
