"""The numbers and names that all the text languages share."""

import random

import numpy as np

from shadewright.back.text.expressions import float_text
from shadewright.back.text.names import Namer, Reserved


def test_a_float_has_numpys_shortest_digits():
    dice = random.Random(1)
    for _ in range(5000):
        zeros = dice.randrange(24)
        bits = dice.getrandbits(1) << 31 | dice.randrange(118, 142) << 23 | dice.getrandbits(23) >> zeros << zeros
        text, number = float_text(bits, 32), np.uint32(bits).view(np.float32)
        assert np.float32(text) == number
        assert len(text) == len(np.format_float_positional(number, trim="0"))


def test_names_are_legal_and_distinct():
    namer = Namer(Reserved(frozenset(["if", "if_2"]), ("gl_",), ("EXT",)))
    wanted = ["a", "a", "a_1", "if", "if", "gl_x", "glow", "fooEXT", "9", "_b__c_", "f(vf4;", "é", "x_"]
    names = ["a", "a_1", "a_1_1", "if_1", "if_3", "v_gl_x", "glow", "fooEXT_", "v_9", "b_c", "f", "other", "x_"]
    assert [namer.take_global(each, "other") for each in wanted] == names
    namer.start_function()
    assert [namer.take_local(each) for each in ("a", "a", "")] == ["a_2", "a_3", "_1"]
