"""Several diagrams, and several threads."""

import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from bpmn_native import Diagram, Project, merge
from bpmn_native.types import Operation
from support import NOTIFY, ORDER, process, rename


def edited(operations: list[Operation]) -> Diagram:
    diagram = Diagram.open(ORDER)
    diagram.apply(operations)
    return diagram


class Diagrams(unittest.TestCase):
    def test_a_diff_is_listed_and_drawn(self) -> None:
        old, new = Diagram.open(ORDER), edited(rename("pack", "Wrap"))
        self.assertEqual([(it["kind"], it["id"]) for it in old.diff(new)["differences"]], [("renamed", "pack")])
        self.assertRegex(old.diff_svg(new), "(?s)Pack goods.*Wrap")
        self.assertEqual(old.diff(old)["differences"], [])

    def test_a_merge_has_both_sides_and_resolves_a_conflict(self) -> None:
        base, ours = Diagram.open(ORDER), edited(rename("pack", "Wrap"))
        theirs = edited(NOTIFY + rename("pack", "Box"))
        [conflict] = merge(base, ours, theirs).conflicts
        self.assertEqual((conflict["name"], conflict["choice"]), ("pack/label", None))
        self.assertRegex(merge(base, ours, theirs, others="ours").diagram.brief(), "(?s)Notify sales.*Wrap")
        self.assertIn('"Box"', merge(base, ours, theirs, choices={"pack/label": "theirs"}).diagram.brief())

    def test_a_project_is_checked_searched_and_changed(self) -> None:
        caller = Diagram(process('<callActivity id="bill" calledElement="billing"/>'))
        checked = Project({"main.bpmn": caller}).check()
        self.assertIn("unresolved-call", [finding["rule"] for finding in checked["findings"]])
        self.assertEqual(Project({"main.bpmn": caller}).check(baseline=checked["baseline"])["findings"], [])

        project = Project({"main.bpmn": caller, "billing.bpmn": Diagram(process("").replace("main", "billing"))})
        self.assertEqual([found["id"] for found in project.find({"type": "callActivity"})], ["bill"])
        plan = project.plan({"rename": {"kind": "process", "from": "billing", "to": "invoicing"}})
        self.assertEqual(["invoicing" in file["xml"] for file in plan["files"]], [True, True])
        self.assertIn("index.html", project.pages())


class Threads(unittest.TestCase):
    def test_threads_share_a_diagram(self) -> None:
        diagram, other = Diagram.open(ORDER), Diagram.open(ORDER)

        def work(number: int) -> None:
            diagram.apply(rename("pack", f"Pack {number}"))
            diagram.diff(other)
            other.diff(diagram)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(24)))
        self.assertEqual(len(list(iter(diagram.undo, None))), 24)
        self.assertEqual(diagram.to_bytes(), ORDER.read_bytes())

    def test_a_long_call_releases_the_gil(self) -> None:
        diagram = Diagram.from_outline([{"type": "task"}] * 300)
        calls: list[object] = []
        seen = threading.Event()

        def work() -> None:
            while len(calls) < 50 and not seen.is_set():
                calls.append(diagram.layout())

        # With so long an interval, this thread runs again only when the worker gives up the GIL or ends.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        worker = threading.Thread(target=work)
        worker.start()
        seen.set()
        worker.join()
        self.assertLess(len(calls), 50)
