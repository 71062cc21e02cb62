import pytest

from shadewright.project.discovery import included_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('#include /* a\nb */ /**/ "x.h"', ["x.h"]),
        ('#include /* include /* */ "x.h"', ["x.h"]),
        ('#include /* include */ <x.h>\n#include "y.h"', ["x.h", "y.h"]),
        ("include/*" * 200_000, []),
    ],
    ids=["comments", "comment in a comment", "word in a comment", "comments that never end"],
)
def test_names_are_found_after_comments(text, names):
    assert included_names(text) == names
