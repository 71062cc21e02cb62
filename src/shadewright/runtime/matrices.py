"""Whether a device has the cooperative matrices that an entry point uses. Only its driver can list them."""

from __future__ import annotations

from typing import NamedTuple

from shadewright.base.diagnostics import Diagnostic
from shadewright.grammar import op
from shadewright.grammar.enums import CooperativeMatrixOperands, CooperativeMatrixUse, FPEncoding, Scope
from shadewright.grammar.load import vuid_name
from shadewright.runtime.messages import Product
from shadewright.spirv.instruction import Instruction, Type
from shadewright.spirv.module import Module
from shadewright.spirv.operands import id_positions
from shadewright.spirv.specialize import Constants

_ENCODINGS = {FPEncoding.BFloat16KHR: "bfloat16", FPEncoding.Float8E4M3EXT: "e4m3", FPEncoding.Float8E5M2EXT: "e5m2"}
# A matrix's places among a product's A, B, C and result.
_ROLES = {
    CooperativeMatrixUse.MatrixAKHR: ("A", [0]),
    CooperativeMatrixUse.MatrixBKHR: ("B", [1]),
    CooperativeMatrixUse.MatrixAccumulatorKHR: ("accumulator", [2, 3]),
}
_OPERANDS = 6
_MOST_LISTED = 12


class _Matrix(NamedTuple):
    """Integers are named as unsigned, since it is each operation that says whether they have a sign."""

    component: str
    scope: int
    rows: int
    columns: int
    use: int


class Matrices:
    """`errors` are for what none of the `products` allows. `is_flexible` says that only a flexible one allows some."""

    def __init__(
        self, module: Module, constants: Constants, entry: str, invocations: int, device: str, products: list[Product]
    ) -> None:
        self.errors: list[Diagnostic] = []
        self.is_flexible = False
        self._module = module
        self._device = device
        self._products = [
            each for each in products if each.scope != Scope.Workgroup or each.invocations in (0, invocations)
        ]
        declared = [each for each in module.declared_types if each.opcode == op.TypeCooperativeMatrixKHR]
        self._matrices = {each: _matrix(each, constants) for each in declared}
        reached = [any(module.entry_points[at].name == entry for at in each.entries) for each in module.functions]
        code = [each for each in module.instructions if each.function and reached[each.function]]
        for type, matrix in self._matrices.items():
            self._check_type(type, matrix, code)
        # A product of matrices that the device lacks would only say so again.
        if not self.errors:
            for instruction in code:
                if instruction.opcode == op.CooperativeMatrixMulAddKHR:
                    self._check_product(instruction)

    def _check_type(self, type: Type, matrix: _Matrix, code: list[Instruction]) -> None:
        role, places = _ROLES.get(matrix.use, ("unknown", []))
        fitting = [each for each in self._products if any(_fits(matrix, each, place) for place in places)]
        if any(not each.is_flexible for each in fitting):
            return
        use = next((each for each in code if self._uses(each, type)), None)
        if use is not None:
            what = f"use {matrix.rows}x{matrix.columns} {role} matrices of {matrix.component.removeprefix('u')}"
            self._settle(fitting, f"{what}{_across(matrix.scope)}", use, 10163)

    def _uses(self, instruction: Instruction, type: Type) -> bool:
        module = self._module
        operands = (module.operand_type(instruction, at) for at in id_positions(module, instruction))
        return instruction.type is type or type in operands

    def _check_product(self, product: Instruction) -> None:
        types = [*(self._module.operand_type(product, at) for at in (3, 4, 5)), product.type]
        matrices, flags = [self._matrices[each] for each in types], product.word(_OPERANDS)
        components = tuple(
            each.component.removeprefix("u") if flags >> place & 1 else each.component
            for place, each in enumerate(matrices)
        )
        saturates = bool(flags & CooperativeMatrixOperands.SaturatingAccumulationKHR)
        fitting = [
            each
            for each in self._products
            if (each.components, each.saturates) == (components, saturates)
            and all(_fits(matrix, each, place) for place, matrix in enumerate(matrices))
        ]
        a, b = matrices[:2]
        wanted = Product(a.rows, b.columns, a.columns, components, saturates, a.scope)
        self._settle(fitting, f"multiply cooperative matrices as {_spelled(wanted)}", product, 10060)

    def _settle(self, fitting: list[Product], what: str, at: Instruction, rule: int) -> None:
        message = f"this device cannot {what}"
        if fitting:
            self.is_flexible |= all(each.is_flexible for each in fitting)
        elif all(each.message != message for each in self.errors):
            error = Diagnostic("device-matrix", message, instruction=at.index, vuid=vuid_name(rule))
            offered = list(dict.fromkeys(map(_spelled, self._products)))
            more = f"; and {len(offered) - _MOST_LISTED} more" if len(offered) > _MOST_LISTED else ""
            error.note(f"{self._device} has, as MxNxK: {'; '.join(offered[:_MOST_LISTED]) or 'none'}{more}")
            error.help = "use one of those; if specialization constants set the size, pass their values with --constant"
            self.errors.append(error)


def _matrix(type: Type, constants: Constants) -> _Matrix:
    scalar = type.element.declaration
    if scalar.opcode == op.TypeInt:
        component = f"uint{scalar.word(2)}"
    else:
        component = _ENCODINGS.get(scalar.word(3), "encoded floats") if scalar.size > 3 else f"float{scalar.word(2)}"
    return _Matrix(component, *(constants.integer(id) or 0 for id in type.declaration.words(3)))


def _fits(matrix: _Matrix, product: Product, place: int) -> bool:
    rows, columns = product.k if place == 1 else product.m, product.k if place == 0 else product.n
    component = product.components[place]
    if matrix.scope != product.scope or matrix.component not in (component, f"u{component}"):
        return False
    if product.is_flexible:
        return matrix.rows % rows == 0 and matrix.columns % columns == 0
    return (matrix.rows, matrix.columns) == (rows, columns)


def _across(scope: int) -> str:
    return " across a workgroup" if scope == Scope.Workgroup else ""


def _spelled(product: Product) -> str:
    size = f"{'multiples of ' * product.is_flexible}{product.m}x{product.n}x{product.k}"
    types = "{} * {} + {} = {}".format(*product.components)
    return f"{size} {types}{', saturating' * product.saturates}{_across(product.scope)}"
