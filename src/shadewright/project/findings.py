"""The results of a batch, folded into one report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final, final

from shadewright.base.diagnostics import ERROR, Diagnostic, Report
from shadewright.project.jobs import Result, describe_variant

# From the best to the worst.
VERDICTS: Final = ["ok", "undecided", "cannot run", "invalid"]


@final
class Finding:
    """One diagnostic, and which permutations of the first shader to show it have it."""

    def __init__(self, number: int, diagnostic: Diagnostic, row: Row, variant: dict[str, object]) -> None:
        self.number = number
        self.diagnostic = diagnostic
        self.row = row
        self.variant = variant
        self.count = 0


@final
class Row:
    """One shader or pipeline. For each device it has the worst verdict of its permutations, and the reasons."""

    def __init__(self, name: str, columns: int) -> None:
        self.name = name
        self.is_pipeline = False
        self.permutations = 0
        self.verdicts = ["ok"] * columns
        self.reasons: list[dict[int, Finding]] = [{} for _ in range(columns)]


@final
class Findings:
    """Grows with the shaders and their distinct diagnostics, not with their permutations. `devices` are names."""

    def __init__(self, results: Iterable[Result] = (), devices: Sequence[str] = ()) -> None:
        self.devices = list(devices)
        self.rows: dict[str, Row] = {}
        # Some permutations were left out, so their counts would mislead.
        self.is_partial = False
        # Unreadable files and unsuitable arguments, by their text.
        self.errors: dict[str, Exception] = {}
        self._findings: dict[tuple[object, ...], Finding] = {}
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.error is not None:
            self.errors.setdefault(str(result.error), result.error)
            return
        row = self.rows.get(result.name)
        if row is None:
            row = self.rows[result.name] = Row(result.name, len(result.reports))
            row.is_pipeline = result.is_pipeline
        row.permutations += 1
        seen: set[Finding] = set()
        for column, report in enumerate(result.reports):
            for diagnostic in report.diagnostics:
                finding = self._finding(diagnostic, row, result.variant)
                row.reasons[column][finding.number] = finding
                finding.count += finding.row is row and finding not in seen
                seen.add(finding)
            if not report.ok:
                row.verdicts[column] = max(row.verdicts[column], _verdict(report), key=VERDICTS.index)

    def _finding(self, each: Diagnostic, row: Row, variant: dict[str, object]) -> Finding:
        place = each.file or row.name, each.line, each.column, each.instruction
        key: tuple[object, ...] = (each.code, each.severity, each.message, each.label, *place, *each.notes)
        if key not in self._findings:
            self._findings[key] = Finding(len(self._findings), each, row, variant)
        return self._findings[key]

    @property
    def ok(self) -> bool:
        return not self.errors and self.report().ok

    def report(self) -> Report:
        """Each distinct diagnostic once, in the order of `Finding.number`."""
        return Report([_with_variants(finding, self.is_partial) for finding in self._findings.values()])

    def to_dict(self) -> dict[str, object]:
        merged = {**self.report().to_dict(), "ok": self.ok}
        if len(self.rows) > 1 or len(self.devices) > 1:
            merged["files"] = [self._row_dict(row) for row in self.rows.values()]
        if self.errors:
            merged["errors"] = list(self.errors)
        return merged

    def _row_dict(self, row: Row) -> dict[str, object]:
        fine = [verdict == "ok" for verdict in row.verdicts]
        devices = [{"name": name, "ok": ok} for name, ok in zip(self.devices, fine, strict=False)]
        return {"file": row.name, "ok": all(fine), "permutations": row.permutations, "devices": devices}

    def to_sarif(self) -> dict[str, object]:
        from shadewright.project.sarif import sarif

        return sarif(self._with_shaders(), list(self.errors.values()))

    def to_github(self) -> str:
        from shadewright.project.annotations import github

        return github(self._with_shaders(), list(self.errors.values()))

    def _with_shaders(self) -> list[tuple[Diagnostic, str]]:
        """Each diagnostic and the first shader to have it; a pipeline's is its first stage."""
        rows = [finding.row for finding in self._findings.values()]
        shaders = [row.name.partition(" + ")[0] if row.is_pipeline else row.name for row in rows]
        return list(zip(self.report().diagnostics, shaders, strict=True))

    def to_html(self) -> str:
        from shadewright.project.page import page

        return page(self)


def _verdict(report: Report) -> str:
    if report.undecided:
        return "undecided"
    errors = [each for each in report.diagnostics if each.severity == ERROR]
    return "cannot run" if all(each.code.startswith("device-") for each in errors) else "invalid"


def _with_variants(finding: Finding, is_partial: bool) -> Diagnostic:
    if not finding.variant:
        return finding.diagnostic
    from copy import copy

    total, flags, noted = finding.row.permutations, describe_variant(finding.variant), copy(finding.diagnostic)
    noted.remarks = noted.remarks.copy()
    if is_partial:
        return noted.note(f"with {flags}")
    if finding.count == total:
        return noted.note(f"in every permutation of {finding.row.name}, such as {flags}")
    such = ":" if finding.count == 1 else ", such as"
    return noted.note(f"in {finding.count} of {total} permutations of {finding.row.name}{such} {flags}")
