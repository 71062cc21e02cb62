import numpy as np
import pytest

import shadewright as sw
from shadewright.runtime import jobs

FLEXIBLE = "cooperativeMatrixFlexibleDimensions"
DTYPES = {"float16_t": "f2", "float": "f4", "int8_t": "i1", "uint8_t": "u1", "int": "i4", "uint": "u4"}


@pytest.fixture(autouse=True)
def _eight_by_eight(lavapipe):
    if FLEXIBLE not in lavapipe.features or "256 bits" not in lavapipe.name:
        pytest.skip("this lavapipe has other matrices")


def multiply(size, a="float16_t", b="float16_t", c="float", operands="0"):
    shader = sw.Shader.from_glsl(
        f"""#version 460
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = 8) in;
        layout(constant_id = 0) const int N = 3;
        layout(binding = 0) buffer Result {{ {c} result[]; }};
        #define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, N, N, gl_MatrixUse##use>
        void main() {{
            MATRIX({a}, A) a = MATRIX({a}, A)(2);
            MATRIX({b}, B) b = MATRIX({b}, B)(3);
            MATRIX({c}, Accumulator) c = MATRIX({c}, Accumulator)(1);
            c = coopMatMulAdd(a, b, c, {operands});
            coopMatStore(c, result, 0, N, gl_CooperativeMatrixLayoutRowMajor);
        }}""",
        "compute",
    )
    return sw.run(shader, {"result": np.zeros(size * size, DTYPES[c])}, constants={"N": size})["result"]


@pytest.mark.parametrize(
    ("size", "types", "is_flexible"),
    [
        (8, (), False),
        (16, (), True),
        (8, ("int8_t", "int8_t", "int"), False),
        (8, ("uint8_t", "uint8_t", "uint"), False),
    ],
)
def test_listed_products_run(size, types, is_flexible, monkeypatch):
    setups, job_of = [], jobs.job_of
    monkeypatch.setattr(jobs, "job_of", lambda *given: setups.append(given[2]) or job_of(*given))
    assert multiply(size, *types).tolist() == [6 * size + 1] * size**2
    assert setups[0].enables(FLEXIBLE) == is_flexible


@pytest.mark.parametrize(
    ("arguments", "rule", "line", "text"),
    [
        ((12,), "10163", 10, "use 12x12 A matrices of float16"),
        ((8, "float", "float"), "10163", 10, "use 8x8 A matrices of float32"),
        ((8, "int8_t", "uint8_t", "int"), "10060", 13, "as 8x8x8 int8 * uint8 + int32 = int32"),
        ((8, "int8_t", "int8_t", "int", "gl_MatrixOperandsSaturatingAccumulation"), "10060", 13, "int32, saturating"),
    ],
)
def test_others_do_not_reach_the_driver(arguments, rule, line, text):
    with pytest.raises(sw.ShaderError) as caught:
        multiply(*arguments)
    error = caught.value.report.diagnostics[0]
    assert (error.code, error.vuid[-5:], error.line) == ("device-matrix", rule, line)
    assert error.message.endswith(text)
    assert "8x8x8 float16 * float16 + float32 = float32" in error.notes[0]
