"""Finding the shaders in folders."""
# interpreted

from __future__ import annotations

import os
import re
from collections.abc import Callable

from shadewright.api.shader import GLSL, language_of, stage_of
from shadewright.base.files import read_file, text_of

# A comment that holds another `include /*` is left to that one, which ends with it. So no text is read many times over.
_COMMENT = r"/\*(?s:(?!include[^\S\r\n]*+/\*).)*?\*/"
# It only looks ahead, so that the word in a comment cannot swallow a directive.
_INCLUDE = rf'include(?=(?:[^\S\r\n]|{_COMMENT})*+["<]([^"<>\r\n]+))'


def shaders_in(path: str, is_excluded: Callable[[str], bool]) -> list[str]:
    """A folder's shaders in a stable order, without headers and hidden folders. A file that is named always counts."""
    if not os.path.isdir(path):
        return [path]
    found: list[str] = []
    for folder, inner, names in os.walk(path, onerror=_raise):
        prefix = "" if folder == os.curdir else os.path.join(folder.removeprefix(os.curdir + os.sep), "")
        inner[:] = [name for name in inner if not name.startswith(".") and not is_excluded(prefix + name)]
        found += [prefix + name for name in names if language_of(name) and not is_excluded(prefix + name)]
    # Opening a named pipe would wait for ever. A broken link stays, to be reported.
    return sorted(_without_headers([each for each in found if os.path.isfile(each) or not os.path.exists(each)]))


def included_names(text: str) -> list[str]:
    """All that the text could include, whatever its conditionals decide."""
    if "\\" in text:
        text = re.sub(r"\\(?:\r\n?|\n)", "", text)
    return re.findall(_INCLUDE, text) if "include" in text else []


def _without_headers(paths: list[str]) -> list[str]:
    """GLSL is a header if nothing gives it a stage, or if it has no `#version` and another file includes it."""
    glsl = [path for path in paths if language_of(path) == GLSL]
    texts = {path: _text(path) for path in glsl if not (stage_of(path) and _starts_with_version(path))}
    headers = {path for path, text in texts.items() if "shader_stage" not in text and not stage_of(path)}
    doubtful = [path for path, text in texts.items() if path not in headers and not _has_version(text)]
    unclaimed, near = set(map(os.path.basename, doubtful)), set(map(os.path.dirname, doubtful))
    # What includes a header is mostly beside it, so the search seldom has to read far.
    for path in sorted(glsl, key=lambda path: os.path.dirname(path) not in near) if doubtful else []:
        names = included_names(texts.get(path) or _text(path))
        unclaimed.difference_update([name.replace("\\", "/").rpartition("/")[2] for name in names])
        if not unclaimed:
            break
    headers.update([path for path in doubtful if os.path.basename(path) not in unclaimed])
    return [path for path in paths if path not in headers]


def _has_version(text: str) -> bool:
    return "#version" in text or re.search(r"#[ \t]+version", text) is not None


def _starts_with_version(path: str) -> bool:
    """This settles most files without reading them whole."""
    try:
        with open(path, "rb", buffering=0) as file:
            return b"#version" in file.read(2048)
    except OSError:
        return False


def _text(path: str) -> str:
    """An unreadable file is reported when its turn comes."""
    try:
        return text_of(read_file(path))
    except OSError:
        return ""


def _raise(error: OSError) -> None:
    raise error
