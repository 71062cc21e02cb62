"""The map behind interned constants and types."""

import random

from shadewright.base.int_map import IntMap


def test_it_answers_as_a_dict_does():
    chance, ours, expected = random.Random(1), IntMap(), {}
    for _ in range(3000):
        key = chance.choice([0, chance.getrandbits(4) << chance.randrange(59), chance.getrandbits(63)])
        assert ours.get(key) == expected.get(key, -1)
        value = chance.choice([0, chance.getrandbits(62)])
        assert ours.setdefault(key, value) == expected.setdefault(key, value)
    assert {key: ours.get(key) for key in expected} == expected
