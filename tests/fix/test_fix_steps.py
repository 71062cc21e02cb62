import subprocess
import sys

import pytest

CHECK = """
import sys
import shadewright as sw
text = "#version 450\\nlayout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }"
shader = sw.Shader.from_spirv(sw.compile(sw.Shader.from_glsl(text, "geometry"), "spirv", target=sys.argv[1]).code)
print(sw.check(shader, device="minimum-1.0").ok, "shadewright.repair.edit" in sys.modules)
"""


@pytest.mark.parametrize(("target", "is_tried"), [("vulkan1.0", False), ("vulkan1.2", True)])
def test_check_tries_a_step_only_if_one_is_due(target, is_tried):
    done = subprocess.run([sys.executable, "-c", CHECK, target], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", str(is_tried)]
