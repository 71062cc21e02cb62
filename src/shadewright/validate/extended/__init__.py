"""Extended instruction sets."""

from typing import Final

from shadewright.validate.extended import debug_info, sets
from shadewright.validate.rows import Pass, Row

ROWS: Final[list[Row]] = sets.ROWS
PASSES: Final[list[Pass]] = [debug_info.check_debug_info]
