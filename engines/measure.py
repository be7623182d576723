"""Measures the `bpmn` command, named by BPMN, against a real engine. See README.md."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any
from xml.dom import minidom
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from batches import random_batch
from faults import MODEL, Seeder, is_engines
from traces import steps, write_log

# What these messages blame is not in the file.
OUTSIDE = ("ClassNotFoundException", "NoClassDefFoundError", "Unknown property used in expression")
# A file from elsewhere is run only if it has nothing that could do more than move tokens.
RUNS_CODE = re.compile(
    r'[sS]cript|[cC]onnector|class=|[eE]xpression=|language=|:type="(?!external|\w*:?t[A-Z])|[$#]\{[^}]*\('
)
TIME_TO_LIVE = "camunda:historyTimeToLive"


def bpmn(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["BPMN"], *arguments], capture_output=True, text=True, check=False)


def ask(command: str, engine: str, files: list[Path]) -> list[dict[str, Any]]:
    script = Path(__file__).with_name(command)
    output = subprocess.run([script, engine, *files], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def refusals(engine: str, files: list[Path]) -> dict[Path, str]:
    """Returns the engine's reason for each file that it refuses."""
    return {Path(it["file"]): it["message"] for it in ask("deploy", engine, files) if not it["deploys"]}


def errors(engine: str, files: list[Path]) -> dict[Path, str]:
    """Returns our first error for each file that has one."""
    problems: list[dict[str, Any]] = json.loads(bpmn("check", "--engine", engine, "--format", "json", *files).stdout)
    return {Path(it["file"]): it["message"] for it in reversed(problems) if it["severity"] == "error"}


def parsed(file: Path) -> minidom.Document | None:
    try:
        return minidom.parse(str(file))
    except ExpatError:
        return None


def copies(engine: str, files: list[Path], folder: Path) -> list[Path]:
    """Copies the well-formed files. A missing time to live is added, since it would hide every other refusal."""
    made = []
    for number, file in enumerate(files):
        if not (document := parsed(file)):
            continue
        for process in document.getElementsByTagNameNS(MODEL, "process") if engine in ("camunda7", "operaton") else []:
            if not process.hasAttribute(TIME_TO_LIVE):
                process.setAttribute("xmlns:camunda", "http://camunda.org/schema/1.0/bpmn")
                process.setAttribute(TIME_TO_LIVE, "1")
        made.append(folder / f"{number}.bpmn")
        made[-1].write_bytes(document.toxml("utf-8"))
    return made


def compare(title: str, engine: str, files: list[Path]) -> list[Path]:
    """Prints each disagreement and the totals. Returns the files that deploy."""
    refused, flagged = refusals(engine, files), errors(engine, files)
    deployed = [file for file in files if file not in refused]
    faulty = [file for file, reason in refused.items() if not any(word in reason for word in OUTSIDE)]
    missed, blamed = [it for it in faulty if it not in flagged], [it for it in deployed if it in flagged]
    for file in missed:
        print(f"  missed {file}: {' '.join(refused[file].split())[:400]}")
    for file in blamed:
        print(f"  blamed {file}: {flagged[file]}")
    print(
        f"{title}: an error for {len(faulty) - len(missed)} of {len(faulty)} refused and {len(blamed)} of",
        f"{len(deployed)} deployed; {len(refused) - len(faulty)} refused for what is outside the file",
    )
    return deployed


def measure_check(engine: str, files: list[Path], folder: Path, random: Random, rounds: int) -> None:
    compare("as they are", engine, files)
    mutants = []
    for file in compare("with a time to live", engine, copies(engine, files, folder)):
        for round_ in range(rounds):
            document = minidom.parse(str(file))
            mutants.append(folder / f"{file.stem}-{round_}-{Seeder(document, random).seed()}.bpmn")
            mutants[-1].write_bytes(document.toxml("utf-8"))
    compare("with one fault", engine, mutants)


def measure_edits(engine: str, files: list[Path], folder: Path, random: Random, rounds: int) -> None:
    files = copies(engine, files, folder)
    refused, reports, tried = refusals(engine, files), {}, 0
    for file in (it for it in files if it not in refused):
        for round_ in range(rounds):
            batch, output = folder / f"{file.stem}-{round_}.json", folder / f"{file.stem}-{round_}.bpmn"
            # Every other batch leaves the engine to be inferred, where the file shows one.
            named = [] if round_ % 2 and is_engines(file.read_text()) else ["--engine", engine]
            batch.write_text(json.dumps(random_batch(file, engine, random)))
            result, tried = bpmn("apply", file, "--ops", batch, "-o", output, "--allow-problems", *named), tried + 1
            if result.returncode == 0:
                reports[output] = result.stdout
    refused = refusals(engine, list(reports))
    unsaid = [file for file in refused if " refuses " not in reports[file]]
    for file in unsaid:
        print(f"  unsaid {file}: {' '.join(refused[file].split())[:400]}")
    print(
        f"{len(reports)} of {tried} batches applied: {len(reports) - len(refused)} deploy,",
        f"{len(refused) - len(unsaid)} are refused with a reason in the report, {len(unsaid)} without",
    )


def settings(file: Path) -> Counter[str]:
    """Lists each engine attribute and element outside the drawing, with the id of the element that it belongs to."""
    found: Counter[str] = Counter()

    def spelled(element: ElementTree.Element) -> str:
        attributes = sorted(
            (name, value.split(":")[-1] if name.endswith("}type") else value) for name, value in element.items()
        )
        return f"{element.tag} {attributes} {(element.text or '').strip()} {[spelled(child) for child in element]}"

    def collect(element: ElementTree.Element, owner: str) -> None:
        kind = element.tag.split("}")[-1]
        is_part = kind.endswith(("Definition", "Characteristics", "Expression", "Elements", "definitions", "condition"))
        owner = f"{owner}/{kind}" if is_part or kind.startswith("time") else element.get("id", kind)
        # An outline has no ids for flows.
        if kind == "sequenceFlow":
            owner = f"{element.get('sourceRef')}>{element.get('targetRef')}"
        found.update(f"{owner} {name}={value}" for name, value in element.items() if is_engines(name))
        found.update(f"version {value}" for name, value in element.items() if name.endswith("PlatformVersion"))
        for child in element:
            if is_engines(child.tag):
                found[f"{owner} {spelled(child)}"] += 1
            elif child.tag.startswith(f"{{{MODEL}}}"):
                collect(child, owner)

    collect(ElementTree.parse(file).getroot(), "")
    return found


def through_outline(file: Path, output: Path) -> str:
    """Converts a file to an outline and back. Returns what the command had against it."""
    outline = output.with_suffix(".json")
    return bpmn("convert", file, "-o", outline).stderr + bpmn("convert", outline, "-o", output).stderr


def measure_outline(engine: str, files: list[Path], folder: Path, _random: Random, _rounds: int) -> None:
    readable, kept = [file for file in files if parsed(file)], 0
    for number, file in enumerate(readable):
        output = folder / f"settings-{number}.bpmn"
        failure = through_outline(file, output)
        before, after = settings(file), settings(output) if output.exists() else Counter([failure])
        if before == after:
            kept += 1
        else:
            print(f"  {file}: lost {list(before - after)[:1]}, gained {list(after - before)[:1]}")
    rebuilt = {file: folder / f"{file.stem}-rebuilt.bpmn" for file in copies(engine, files, folder)}
    for file, output in rebuilt.items():
        through_outline(file, output)
    refused = refusals(engine, [*rebuilt, *(output for output in rebuilt.values() if output.exists())])
    outputs = [output for file, output in rebuilt.items() if file not in refused]
    failed = [output for output in outputs if output in refused or not output.exists()]
    for output in failed:
        print(f"  refused {output}: {' '.join(refused.get(output, 'not written').split())[:300]}")
    still = len(outputs) - len(failed)
    print(f"{kept} of {len(readable)} have the same settings; {still} of the {len(outputs)} that deployed still do")


def measure_borders(engine: str, files: list[Path], folder: Path, random: Random, rounds: int) -> None:
    """Runs each file as it is, with some steps extracted, and with those inlined again."""
    files = [file for file in copies(engine, files, folder) if not RUNS_CODE.search(file.read_text())]
    versions = []
    for file in files:
        tasks = [it.get("id", "") for it in ElementTree.parse(file).iter() if it.tag.lower().endswith("task")]
        extracted, inlined = folder / f"{file.stem}-extracted.bpmn", folder / f"{file.stem}-inlined.bpmn"
        for _ in range(rounds if tasks else 0):
            part = {"first_id": random.choice(tasks), "last_id": random.choice(tasks), "label": "Part", "id": "part"}
            is_extracted = edit(file, "extract_subprocess", part, extracted)
            if is_extracted and edit(extracted, "inline_subprocess", {"element_id": "part"}, inlined):
                versions.append((tasks, [file, extracted, inlined]))
                break
    scenarios = {file: file.with_suffix(".scenario") for _, three in versions for file in three}
    for file, scenario in scenarios.items():
        scenario.write_text(json.dumps({"files": [str(file)]}))
    results = dict(zip(scenarios, ask("run", engine, list(scenarios.values())), strict=True))
    ran = [(tasks, three) for tasks, three in versions if results[three[0]]["ended"]]
    same = 0
    for tasks, three in ran:
        traces = [(results[file]["ended"], [it for it in results[file]["trace"] if it in tasks]) for file in three]
        if traces == [traces[0]] * 3:
            same += 1
        else:
            print(f"  differs {three[0]}: {traces}")
    print(f"{same} of the {len(ran)} files that run to their end do the same tasks in the same order")


def measure_replay(engine: str, files: list[Path], folder: Path, random: Random, rounds: int) -> None:
    """Runs each file, and replays each different trace that reached its end."""
    scenarios = {}
    for file in copies(engine, files, folder):
        for round_ in range(0 if RUNS_CODE.search(file.read_text()) else rounds):
            scenario = json.dumps({"files": [str(file)], "steps": steps(file, random)})
            scenarios[scenario] = (file, folder / f"{file.stem}-{round_}.scenario")
    for scenario, (_, path) in scenarios.items():
        path.write_text(scenario)
    results = zip(scenarios.values(), ask("run", engine, [path for _, path in scenarios.values()]), strict=True)
    traces = {(file, tuple(it["trace"])) for (file, _), it in results if it["ended"] and not it["message"]}
    differing = []
    for file, trace in sorted(traces):
        write_log(file, list(trace), folder / "log.csv")
        replayed = bpmn("replay", file, folder / "log.csv", "--ignore-times", "--strict")
        if replayed.returncode != 0:
            differing.append(file)
            print(
                f"  differs {file}: {' '.join(trace[:40])}\n    {' '.join((replayed.stdout + replayed.stderr).split())[:400]}"
            )
    models = len({file for file, _ in traces})
    print(
        f"{len(traces) - len(differing)} of {len(traces)} traces fit; all do in {models - len(set(differing))} of {models} models"
    )


def edit(file: Path, function: str, arguments: dict[str, str], output: Path) -> bool:
    batch = output.with_suffix(".json")
    batch.write_text(json.dumps([{"function": function, "arguments": arguments}]))
    return bpmn("apply", file, "--ops", batch, "-o", output).returncode == 0


def main() -> None:
    measures = {
        "check": measure_check,
        "edits": measure_edits,
        "outline": measure_outline,
        "borders": measure_borders,
        "replay": measure_replay,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("engine")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=1, help="faults or batches for each file")
    parser.add_argument("--keep", type=Path, help="a folder for the files that are made")
    given = parser.parse_args()
    files = sorted(
        it for folder in given.folders for it in folder.rglob("*") if it.suffix in (".bpmn", ".xml", ".bpmn2")
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        measures[given.measure](given.engine, files, folder, Random(given.seed), given.rounds)


if __name__ == "__main__":
    main()
