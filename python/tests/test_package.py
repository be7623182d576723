"""What the wheel holds, and that it agrees with the manual and the command."""

import contextlib
import io
import json
import os
import re
import runpy
import shutil
import subprocess
import tempfile
import unittest
from importlib import metadata
from pathlib import Path

import bpmn_native as bpmn
from bpmn_native.types import Operation
from support import ROOT


class Package(unittest.TestCase):
    def test_the_types_are_current(self) -> None:
        generate = runpy.run_path(str(ROOT / "python/scripts/generate_types.py"))["generate"]
        is_current = generate(bpmn.schema("api")) == Path(bpmn.types.__file__).read_text(encoding="utf-8")
        self.assertTrue(is_current, "run scripts/generate_types.py as its first lines say")

    def test_the_wheel_has_its_types_and_licences(self) -> None:
        names = {file.name for file in metadata.files("bpmn-native") or []}
        self.assertLessEqual({"py.typed", "_rust.pyi", "LICENSE-MIT", "LICENSE-APACHE"}, names)
        self.assertEqual(metadata.version("bpmn-native"), bpmn.__version__)

    def test_the_examples_of_the_manual_run(self) -> None:
        for page in ("python/README.md", "docs/python.md"):
            blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
            printed = io.StringIO()
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(printed):
                shutil.copy(ROOT / "examples/order.bpmn", folder)
                Path("page.py").write_text("\n".join(blocks), encoding="utf-8")
                runpy.run_path("page.py")
            self.assertIn('added send task "Notify sales"', printed.getvalue())


@unittest.skipUnless("BPMN" in os.environ, "needs BPMN to name the command")
class Command(unittest.TestCase):
    def test_both_give_the_same_bytes(self) -> None:
        """Takes our examples, or 100 files at even steps from the folder that `BPMN_CORPUS` names."""
        paths = sorted(Path(os.environ.get("BPMN_CORPUS", ROOT / "examples")).rglob("*.bpmn"))
        count, edits = min(len(paths), 100), 0
        for path in (paths[number * len(paths) // count] for number in range(count)):
            with self.subTest(path.name), tempfile.TemporaryDirectory() as folder:
                # A copy, so that the command finds no `bpmn.toml`.
                copy = Path(shutil.copy(path, Path(folder, "in.bpmn")))
                self.assertEqual(by_python(copy, None), by_command(copy, None))
                edited = by_python(copy, batch := an_edit(copy))
                self.assertEqual(edited, by_command(copy, batch))
                edits += edited is not None and edited != copy.read_bytes()
        print(f"{count} files compared, of which {edits} took the edit")
        self.assertGreater(edits, count // 2)


def an_edit(path: Path) -> list[Operation]:
    """Adds a step after the first task."""
    task = re.search(rb'<(?:\w+:)?\w*[tT]ask\s[^>]*?\bid="([\w.-]+)"', path.read_bytes())
    anchor = task[1].decode() if task else "none"
    return [
        {"function": "add_element", "arguments": {"element": {"type": "task", "label": "Prüfen"}, "after_id": anchor}}
    ]


def by_python(path: Path, batch: list[Operation] | None) -> bytes | None:
    """Applies a batch, or else lays the file out. Returns `None` for a failure."""
    try:
        diagram = bpmn.Diagram.open(path)
        diagram.apply(batch) if batch else diagram.layout()
    except (bpmn.UnreadableError, bpmn.RefusedError):
        return None
    return diagram.to_bytes()


def by_command(path: Path, batch: list[Operation] | None) -> bytes | None:
    output, operations = path.with_name("out.bpmn"), path.with_name("ops.json")
    operations.write_text(json.dumps(batch))
    job: list[str | Path] = ["apply", path, "--ops", operations] if batch else ["layout", path]
    done = subprocess.run([os.environ["BPMN"], *job, "-o", output], capture_output=True, check=False)
    return output.read_bytes() if done.returncode == 0 else None
