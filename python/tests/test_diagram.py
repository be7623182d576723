"""Opening, editing, checking and drawing one diagram."""

import json
import pickle
import tempfile
import unittest
from pathlib import Path
from typing import Any

import bpmn_native as bpmn
from bpmn_native import Diagram, _rust
from bpmn_native._diagram import NAME
from bpmn_native._session import guarded
from bpmn_native.types import Operation, Step
from support import NOTIFY, ORDER, process, rename

CHOICE: list[Step] = [
    {"type": "startEvent"},
    {
        "type": "exclusiveGateway",
        "id": "which",
        "has_join": True,
        "branches": [[{"type": "task", "id": "a"}], [{"type": "task", "id": "b"}]],
    },
    {"type": "endEvent"},
]
DEADLOCK: list[Operation] = [
    {"function": "update_element", "arguments": {"new_element": {"id": "which-join", "type": "parallelGateway"}}}
]


class Editing(unittest.TestCase):
    def test_an_edit_is_reported_and_undone_to_the_byte(self) -> None:
        diagram = Diagram.open(ORDER)
        outcome = diagram.apply(NOTIFY)
        self.assertIn("notify", outcome["changes"]["added"])
        self.assertTrue(outcome["text"].startswith('added send task "Notify sales"'))
        edited = diagram.to_bytes()
        self.assertIsNotNone(diagram.undo())
        self.assertEqual((diagram.to_bytes(), diagram.undo()), (ORDER.read_bytes(), None))
        diagram.redo()
        self.assertEqual((diagram.to_bytes(), diagram.redo()), (edited, None))

    def test_a_saved_file_keeps_its_encoding(self) -> None:
        text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + process('<task id="a" name="Prüfen"/>')
        diagram = Diagram(text.encode("latin-1"))
        diagram.apply(rename("a", "Größe prüfen"))
        with tempfile.TemporaryDirectory() as folder:
            diagram.save(Path(folder, "out.bpmn"))
            expected = text.replace("Prüfen", "Größe prüfen")
            self.assertEqual(Path(folder, "out.bpmn").read_bytes(), expected.encode("latin-1"))
        self.assertEqual(diagram.xml(), expected)

    def test_a_stored_proposal_is_accepted_once(self) -> None:
        stored = json.dumps(Diagram.open(ORDER).propose(NOTIFY))
        diagram = Diagram.open(ORDER)
        preview = diagram.preview(json.loads(stored))
        self.assertEqual(diagram.to_bytes(), ORDER.read_bytes())
        diagram.accept(json.loads(stored))
        self.assertEqual(diagram.to_bytes(), preview.to_bytes())
        self.assertRaises(bpmn.StaleError, diagram.accept, json.loads(stored))

    def test_a_tool_call_takes_a_mapping_or_text(self) -> None:
        tool, diagram = bpmn.tools()[1], Diagram.open(ORDER)
        self.assertEqual((tool["name"], tool["parameters"]["required"]), ("delete_element", ["element_id"]))
        self.assertIn("ship", diagram.call_tool(tool["name"], {"element_id": "ship"})["changes"]["removed"])
        self.assertIn("chase", diagram.call_tool(tool["name"], '{"element_id": "chase"}')["changes"]["removed"])

    def test_problems_are_fixed(self) -> None:
        diagram = Diagram(process('<task id="1st"/>'))
        [problem] = [problem for problem in diagram.check() if problem["severity"] == "error"]
        self.assertTrue(all("fixes" not in problem for problem in diagram.check(fixes=False)))
        other = diagram.copy()
        diagram.fix(problem["fixes"][0])
        other.fix_all()
        self.assertNotIn('id="1st"', diagram.xml() + other.xml())

    def test_a_file_is_laid_out_and_shown_in_a_notebook(self) -> None:
        diagram = Diagram(process('<task id="a" name="Pack"/>'))
        self.assertFalse(diagram.has_drawing())
        self.assertIn("Pack", diagram._repr_svg_())
        diagram.layout()
        self.assertTrue(diagram.has_drawing())
        self.assertEqual(diagram.svg()._repr_svg_(), diagram._repr_svg_())
        self.assertNotEqual(diagram.svg(highlight=["a"]), diagram.svg())

    def test_an_outline_builds_the_same_diagram(self) -> None:
        diagram = Diagram.from_outline(CHOICE)
        outline, notes = diagram.outline()
        self.assertEqual((Diagram.from_outline(outline).brief(), notes), (diagram.brief(), []))
        self.assertIn("which exclusiveGateway", diagram.brief())

    def test_options_hold_and_pass_to_copies(self) -> None:
        diagram = Diagram.from_outline(CHOICE, allow_problems=True, max_history=0)
        for each in (diagram.copy(), pickle.loads(pickle.dumps(diagram)), diagram):
            self.assertEqual(each.apply(DEADLOCK)["report"]["problems"][0]["rule"], "deadlock")
            self.assertIsNone(each.undo())
        silent = Diagram(diagram.xml(), policy={"rules": {"deadlock": "off"}})
        self.assertNotIn("deadlock", [problem["rule"] for problem in silent.check()])
        self.assertIn("zeebe:", Diagram.from_outline([{"type": "serviceTask"}], engine="camunda8").xml())


class Errors(unittest.TestCase):
    def test_a_refused_edit_carries_its_problems(self) -> None:
        diagram = Diagram.from_outline(CHOICE)
        before = diagram.to_bytes()
        with self.assertRaisesRegex(bpmn.RefusedError, "would break the diagram") as caught:
            diagram.apply(DEADLOCK)
        self.assertEqual([problem["rule"] for problem in caught.exception.problems], ["deadlock"])
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).problems, caught.exception.problems)
        self.assertEqual(diagram.to_bytes(), before)

    def test_an_unreadable_file_is_named_with_the_place(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "cut.bpmn")
            self.assertRaises(FileNotFoundError, Diagram.open, path)
            path.write_text("\n<definitions")
            with self.assertRaisesRegex(bpmn.UnreadableError, "cut.bpmn: .*cut off") as caught:
                Diagram.open(path)
        self.assertEqual(caught.exception.position, {"line": 2, "column": 1})
        self.assertRaisesRegex(bpmn.UnreadableError, "limit", Diagram.open, ORDER, max_bytes=100)

    def test_a_bad_argument_names_its_cause(self) -> None:
        # Untyped, as in a program that no type checker has seen.
        module: Any = bpmn
        diagram = module.Diagram.open(ORDER)
        ask = module.Assistant(str).ask
        circle: list[object] = []
        circle.append(circle)
        cases: list[tuple[str, Any]] = [
            ("Diagram.open", lambda: module.Diagram(ORDER)),
            ("Diagram.open", lambda: module.Diagram("order.bpmn")),
            ("mapping from their paths", lambda: module.Project([diagram])),
            ("give a `Conversation`", lambda: ask(diagram, "why?", conversation="{}")),
            ("conversation cannot be read", lambda: ask(diagram, "why?", conversation=bpmn.Conversation("lost"))),
            ("no option `readonly`", lambda: ask(diagram, "why?", readonly=True)),
            ("no option `engin`", lambda: module.Diagram.open(ORDER, engin="camunda8")),
            ("did you mean `camunda8`", lambda: module.Diagram.open(ORDER, engine="camunda-8")),
            ("did you mean `connect`", lambda: diagram.call_tool("conect", {})),
            ("not valid JSON", lambda: diagram.call_tool("connect", "{")),
            ("of the type `set`", lambda: diagram.apply({1})),
            ("Circular", lambda: diagram.apply(circle)),
            ("JSON", lambda: diagram.apply(rename("check", "\ud800"))),
            ("expected an array", lambda: diagram.svg(around="check")),
            ("`proposal` of an answer", lambda: diagram.accept(None)),
            ("`fixes` of a problem", lambda: diagram.fix({})),
            ("`later` must be a Diagram", lambda: diagram.diff("new.bpmn")),
            ("no schema `tools`", lambda: module.schema("tools")),
        ]
        for words, call in cases:
            with self.subTest(words):
                self.assertRaisesRegex(bpmn.MalformedError, words, call)
        self.assertEqual(diagram.to_bytes(), ORDER.read_bytes())

    @unittest.skipUnless(hasattr(_rust.Session, "panic_in_edit"), "only a debug build can be made to panic")
    def test_a_panic_fails_its_call_only(self) -> None:
        diagram = Diagram.open(ORDER)
        diagram.apply(NOTIFY)
        with self.assertRaisesRegex(bpmn.InternalError, "as the test asked"), guarded():
            diagram._session._rust.panic_in_edit(NAME)
        diagram.undo()
        self.assertEqual(diagram.to_bytes(), ORDER.read_bytes())
