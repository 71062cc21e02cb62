"""Diagnostics as a SARIF 2.1.0 log that GitHub's code scanning also takes. Numbers are the standard's sections."""
# interpreted

from __future__ import annotations

import os
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

import shadewright
from shadewright.base.diagnostics import UNDECIDED, Diagnostic
from shadewright.base.files import describe_error
from shadewright.base.render import printable
from shadewright.explanations.catalogue import entry
from shadewright.project.annotations import Checkout, Spot, plain_text

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"


def sarif(found: list[tuple[Diagnostic, str]], failures: list[Exception]) -> dict[str, object]:
    """Each diagnostic comes with the shader that has it. `failures` kept some file from being checked at all."""
    checkout, results = Checkout(), []
    codes: dict[str, int] = {}
    seen: Counter[str] = Counter()
    notifications = [
        _notification(describe_error(each), getattr(each, "filename", None), checkout) for each in failures
    ]
    for each, shader in found:
        # That is a fault of the tool, and leaves the results incomplete (3.20.21).
        if each.code == "crash":
            notifications.append(_notification(each.message, shader, checkout))
        else:
            rule = {"ruleId": each.code, "ruleIndex": codes.setdefault(each.code, len(codes))}
            results.append(rule | _result(each, shader, checkout, seen))
    driver = {"name": "Shadewright", "version": shadewright.__version__, "rules": [_rule(code) for code in codes]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": checkout.root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _notification(text: str, file: str | None, checkout: Checkout) -> dict[str, object]:
    places = [_location(Spot(checkout.path(file)))] if file and not file.startswith("<") else []
    return {"level": "error", "message": {"text": _escaped(text)}, "locations": places}


def _rule(code: str) -> dict[str, object]:
    lines = [_escaped(line) for line in (entry("codes", code) or code).split("\n")]
    whole = {"text": "\n".join(lines)}
    return {"id": code, "shortDescription": {"text": lines[0]}, "fullDescription": whole, "help": whole}


def _result(each: Diagnostic, shader: str, checkout: Checkout, seen: Counter[str]) -> dict[str, object]:
    spot = checkout.spot(each.location, shader)
    others = {note: other for note in each.remarks if note.location and (other := checkout.spot(note.location, None))}
    links = {note: f"[{_link_text(note.text)}]({number})" for number, note in enumerate(others)}
    text = plain_text(each, not (spot and spot.line), _escaped, lambda note: links.get(note) or _escaped(note.text))
    result: dict[str, object] = {
        # Only a failure has a level (3.27.10).
        **({"kind": "open", "level": "none"} if each.severity == UNDECIDED else {"level": each.severity}),
        "message": {"text": text},
        "locations": [_location(spot)] if spot else [],
        "relatedLocations": [
            {"id": number, **_location(other), "message": {"text": _escaped(note.text)}}
            for number, (note, other) in enumerate(others.items())
        ],
        "partialFingerprints": {"excerptHash/v1": _fingerprint(each, spot, seen)},
    }
    if spot and os.path.isfile(shader) and checkout.path(shader) != spot.path:
        result["analysisTarget"] = _artifact(checkout.path(shader))
    return result


def _fingerprint(each: Diagnostic, spot: Spot | None, seen: Counter[str]) -> str:
    """The same when the line moves or is indented. Findings that are alike are numbered."""
    facts = [each.code, spot and spot.path.as_posix(), each.location.excerpt.split()]
    digest = sha256(ascii(facts).encode()).hexdigest()[:16]
    seen[digest] += 1
    return f"{digest}:{seen[digest]}"


def _location(spot: Spot) -> dict[str, object]:
    physical: dict[str, object] = {"artifactLocation": _artifact(spot.path)}
    if spot.line:
        columns = {"startColumn": spot.column, "endColumn": spot.end_column} if spot.column else {}
        physical["region"] = {"startLine": spot.line, "endLine": spot.line, **columns}
    return {"physicalLocation": physical}


def _artifact(path: Path) -> dict[str, str]:
    if path.is_absolute():
        return {"uri": path.as_uri()}
    return {"uri": quote(os.fsencode(path.as_posix())), "uriBaseId": _ROOT}


def _escaped(text: str) -> str:
    """Braces would make a placeholder (3.11.5), and brackets before a parenthesis a link (3.11.6)."""
    return printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _link_text(text: str) -> str:
    return re.sub(r"[][\\]", r"\\\g<0>", _escaped(text))
