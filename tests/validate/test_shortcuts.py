import ast
from pathlib import Path

from shadewright.grammar import op
from shadewright.validate import driver, shortcuts, specialist


def test_a_shortcut_calls_the_only_rule_of_its_opcode():
    source = Path(driver.__file__).with_name("shortcuts.py").read_text("utf-8")
    branches = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.If)]
    assert branches
    for branch in branches:
        opcode = getattr(op, branch.test.comparators[0].attr)
        rule = getattr(shortcuts, branch.body[0].value.func.id)
        rows = [row for row in driver._ROWS + specialist.ROWS if opcode in row.opcodes]
        assert [(row.signature, row.rule) for row in rows] == [(None, rule)]
