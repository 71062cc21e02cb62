import itertools
import random

import pytest

import shadewright as sw
from shadewright.base import name_table
from shadewright.base.name_table import NameTable, table_of


@pytest.mark.parametrize("expected", [0, 400])
def test_agrees_with_a_dict(expected):
    choose = random.Random(expected)
    text = bytes(choose.choices(b"\0a\xff", [1, 30, 1], k=300))
    table, known = NameTable(expected), {}
    for _ in range(3000):
        start = choose.randrange(len(text) + 1)
        end = min(start + choose.randrange(24), len(text))
        name = text[start:end]
        assert table.get(text, start, end) == table.get(name, 0, len(name)) == known.get(name, -1)
        assert table.setdefault(text, start, end, len(known)) == known.setdefault(name, len(known))


def test_table_of_counts_bytes():
    table = table_of({"é": 7, "OpLoad": 61})
    assert [table.get(name, 0, len(name)) for name in ("é".encode(), b"OpLoad", b"OpLoa")] == [7, 61, -1]


@pytest.mark.parametrize("gap", range(9))
def test_names_that_differ_in_single_high_bits_get_keys_far_apart(gap):
    """`0` and `p` differ in one bit. A hash that drops the top of each word read would give them all one key."""
    names = [("a" * gap).join(["", *letters, ""]) for letters in itertools.product("0p", repeat=10)]
    table = table_of(dict.fromkeys(names, 0))
    assert len({key >> 16 for key in list(table._map._cells)[::2]}) > len(names) // 2


def test_names_with_one_hash_stay_apart(monkeypatch):
    if sw.is_compiled():
        pytest.skip("a compiled constant cannot be replaced")
    monkeypatch.setattr(name_table, "SCATTER", 0)
    names = [f"{'a' * before}{at}{'a' * after}" for before in (0, 7, 16) for after in (0, 8, 17) for at in range(9)]
    table = table_of({name: at for at, name in enumerate(names)})
    assert [table.get(name.encode(), 0, len(name)) for name in [*names, "a" * 20]] == [*range(len(names)), -1]
