import random

import pytest

from shadewright.base.name_table import NameTable, table_of


@pytest.mark.parametrize("expected", [0, 400])
def test_agrees_with_a_dict(expected):
    choose = random.Random(expected)
    text = bytes(choose.choices(b"\0a\xff", [1, 30, 1], k=300))
    table, known = NameTable(text, expected), {}
    for _ in range(3000):
        start = choose.randrange(len(text) + 1)
        end = min(start + choose.randrange(24), len(text))
        name = text[start:end]
        assert table.get(text, start, end) == table.get(name, 0, len(name)) == known.get(name, -1)
        if name not in known:
            known[name] = len(known)
            table.add(start, end, known[name])
    assert table.names() == {value: name.decode("utf-8", "replace") for name, value in known.items()}


def test_table_of_counts_bytes():
    table = table_of({"é": 7, "OpLoad": 61})
    assert [table.get(name, 0, len(name)) for name in ("é".encode(), b"OpLoad", b"OpLoa")] == [7, 61, -1]
