import difflib
import random

import pytest

from shadewright.base.suggest import closest, did_you_mean
from shadewright.front.wgsl.library.predeclared import PREDECLARED

NAMES = list(PREDECLARED)


@pytest.mark.parametrize(
    ("word", "meant"), [("normalise", "normalize"), ("TEXTURESAMPLE", "textureSample"), ("Vec4f", "vec4f")]
)
def test_the_nearest_name_is_offered_whatever_its_case(word, meant):
    assert did_you_mean(word, NAMES) == f"did you mean `{meant}`?"


def test_passing_over_unlike_names_never_changes_the_answer():
    chance = random.Random(1)
    for _ in range(150):
        letters = list(chance.choice(NAMES) * chance.choice([1, 1, 1, 5]))
        for _ in range(chance.randrange(5)):
            at = chance.randrange(len(letters) + 1)
            letters[at : at + chance.randrange(2)] = chance.choice(["", "e", "X", "_", "é", "42"])
        word = "".join(letters)
        assert closest(word, NAMES) == next(iter(difflib.get_close_matches(word, NAMES, 1, 0.6)), None)
