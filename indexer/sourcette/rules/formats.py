"""Verdicts as text, Markdown, GitHub's annotations and SARIF."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sourcette.core.decoding import printable
from sourcette.core.folders import top_of_checkout
from sourcette.core.strings.markdown import code, plain
from sourcette.core.strings.units import counted
from sourcette.rules.checking import Verdict
from sourcette.rules.kinds.base import Violation

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MOST_IN_MARKDOWN = 50
"""For each rule. The message is for a comment or a job's summary, which have limits."""


def summary(verdicts: Sequence[Verdict]) -> str:
    """Return one line, such as "2 new violations of 3 rules (14 more are accepted)"."""
    found = sum(len(verdict.violations) for verdict in verdicts)
    accepted = sum(verdict.accepted for verdict in verdicts)
    noun = "new violation" if accepted else "violation"
    rules = counted(sum(len(verdict.rules) for verdict in verdicts), "rule")
    line = f"{counted(found, noun) if found else f'No {noun}s'} of {rules}"
    return f"{line} ({accepted:,} accepted)" if accepted else line


def as_text(verdicts: Sequence[Verdict]) -> str:
    """Paths are from the working directory, so that a terminal or an editor can open them."""
    return "".join(
        printable(f"{_place(_from(os.curdir, verdict, each), each)}: {each.message} [{each.rule}]")
        + "\n"
        for verdict in verdicts
        for each in verdict.violations
    )


def as_markdown(verdicts: Sequence[Verdict]) -> str:
    lines = [f"**sourcette check:** {summary(verdicts)}."]
    for verdict in verdicts:
        owner = f"{plain(verdict.project.name)}: " if len(verdicts) > 1 else ""
        for rule in verdict.rules:
            broken = [each for each in verdict.violations if each.rule == rule]
            if broken:
                lines += ["", f"### {owner}{plain(rule)}", ""]
            for each in broken[:_MOST_IN_MARKDOWN]:
                lines.append(f"- {code(_place(each.path, each))} {plain(each.message)}")
            if len(broken) > _MOST_IN_MARKDOWN:
                lines.append(f"- and {len(broken) - _MOST_IN_MARKDOWN:,} more")
    for verdict in verdicts:
        for notice in verdict.notices:
            lines += ["", f"> {plain(notice)}"]
    return "\n".join(lines) + "\n"


def as_annotations(verdicts: Sequence[Verdict]) -> str:
    """Return workflow commands, which GitHub shows beside the lines of a pull request."""
    lines = []
    for verdict in verdicts:
        top = _top_of_checkout(verdict)
        for each in verdict.violations:
            about = {"file": _from(top, verdict, each), "line": each.line, "title": each.rule}
            listed = ",".join(f"{key}={_property(value)}" for key, value in about.items() if value)
            lines.append(f"::error {listed}::{_escaped(each.message)}\n")
        lines += [f"::warning title=sourcette::{_escaped(each)}\n" for each in verdict.notices]
    return "".join(lines)


def _escaped(text: str) -> str:
    # The runner also acts on an older form of command, "##[name]", wherever it stands in a line.
    return printable(text).replace("%", "%25").replace("##[", "## [")


def _property(value: object) -> str:
    return _escaped(str(value)).replace(":", "%3A").replace(",", "%2C")


def as_sarif(verdicts: Sequence[Verdict]) -> str:
    """Return SARIF 2.1.0, with a run for each project."""
    log = {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": list(map(_sarif_run, verdicts))}
    return json.dumps(log, indent=2) + "\n"


def _sarif_run(verdict: Verdict) -> dict[str, Any]:
    top = _top_of_checkout(verdict)
    rules = [{"id": rule, "shortDescription": {"text": rule}} for rule in verdict.rules]
    notices = [{"level": "warning", "message": {"text": each}} for each in verdict.notices]
    return {
        "tool": {
            "driver": {
                "name": "sourcette",
                "version": metadata.version("sourcette"),
                "rules": rules,
            }
        },
        "automationDetails": {"id": f"sourcette/{verdict.project.name}/"},
        "originalUriBaseIds": {"SRCROOT": {"uri": Path(top).as_uri().rstrip("/") + "/"}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [_sarif_result(verdict, each, top) for each in verdict.violations],
    }


def _sarif_result(verdict: Verdict, violation: Violation, top: str) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(_from(top, verdict, violation))), "uriBaseId": "SRCROOT"}
    identity = json.dumps([violation.rule, violation.path, violation.subject])
    # In SARIF's plain text, square brackets make links.
    text = violation.message.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    region = {"startLine": violation.line or 1}
    return {
        "ruleId": violation.rule,
        "ruleIndex": verdict.rules.index(violation.rule),
        "level": "error",
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"subject/v1": hashlib.sha256(identity.encode()).hexdigest()},
    }


def _place(path: str, violation: Violation) -> str:
    return f"{path}:{violation.line}" if violation.line else path


def _from(folder: str, verdict: Verdict, violation: Violation) -> str:
    location = os.path.join(verdict.project.root or "", violation.path)
    try:
        return os.path.relpath(location, folder).replace(os.sep, "/")
    except ValueError:  # On Windows, it is on another drive.
        return location


def _top_of_checkout(verdict: Verdict) -> str:
    root = verdict.project.root or ""
    return top_of_checkout(root) or root


FORMATS: dict[str, Callable[[Sequence[Verdict]], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "github": as_annotations,
    "sarif": as_sarif,
}
