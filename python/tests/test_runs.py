"""Stepping, paths and event logs."""

import gzip
import unittest

from bpmn_native import Diagram, MalformedError, RefusedError, UnreadableError
from support import ORDER

LOG = ORDER.with_name("order-log.csv")


class Runs(unittest.TestCase):
    def test_a_run_is_stepped_through_and_asked_about(self) -> None:
        diagram = Diagram.open(ORDER)
        self.assertEqual([move["element"] for move in diagram.step([1, "check"])["moves"]], ["approved"] * 2)
        self.assertRaises(RefusedError, diagram.step, ["ship"])
        self.assertRaises(MalformedError, diagram.step, "check")
        self.assertEqual(diagram.neighbours("Check credit")["next"], ["decline", "pack"])
        self.assertIs(diagram.relation("ship", "check")["first_without_second"]["is_possible"], False)
        self.assertEqual(len(diagram.paths()["paths"]), 3)
        self.assertIn(">Path 3<", diagram.path_svg(3))

    def test_a_log_is_read_from_a_path_or_from_bytes(self) -> None:
        diagram = Diagram.open(ORDER)
        self.assertEqual(diagram.replay(LOG)["conformance"]["fitting_cases"], 34)
        mapped = diagram.replay(gzip.compress(LOG.read_bytes()), {"ignore": ["Call customer"]})
        self.assertIn(">35 of 40 cases fit", mapped["svg"] or "")
        self.assertRaisesRegex(UnreadableError, "line 2", diagram.replay, b"case,activity\n1\n")
