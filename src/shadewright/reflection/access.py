"""What each entry point does with each global variable, followed through pointers, handles and calls.

One pass over its functions reduces every pointer and handle to its root: a variable, a parameter, or a value with
several sources. Accesses then spread from those roots back to the variables.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from shadewright.grammar import op, specs
from shadewright.grammar.enums import StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.interface.records import ATOMIC, COMPARE, READ, SAMPLE, WRITE
from shadewright.reflection.outline import ROW, SCRATCH, Outline
from shadewright.spirv import opcodes

# Entry points multiply the work for the functions that they share.
MAX_STEPS: Final = 50_000_000
_DEEPEST: Final = 255
_VENDOR_PREFIX: Final = int.from_bytes(b"SPV_", "little")

# Columns: a value's root, a root's marks, and the first of the flows into it.
_ROOT: Final = SCRATCH
_MARKS: Final = SCRATCH + 1
_FLOWS: Final = SCRATCH + 2
# Marks beyond the access bits. A type's marks say what it holds.
_ACCESS: Final = 0xFF
_REACHED: Final = 0x100
_CALLED: Final = 0x200
_CARRIES: Final = 0x400

_SAMPLES: Final = READ | SAMPLE
_COMPARES: Final = READ | SAMPLE | COMPARE

# The word that holds a pointer or a handle, the access to it, and the opcodes that make that access.
_ROWS: Final = [
    (3, _SAMPLES, [
        op.ImageSampleImplicitLod, op.ImageSampleExplicitLod, op.ImageSampleProjImplicitLod,
        op.ImageSampleProjExplicitLod, op.ImageGather, op.ImageSparseSampleImplicitLod, op.ImageSparseSampleExplicitLod,
        op.ImageSparseSampleProjImplicitLod, op.ImageSparseSampleProjExplicitLod, op.ImageSparseGather,
        op.ImageSampleWeightedQCOM, op.ImageBoxFilterQCOM, op.ImageGatherQCOM,
    ]),
    (3, _COMPARES, [
        op.ImageSampleDrefImplicitLod, op.ImageSampleDrefExplicitLod, op.ImageSampleProjDrefImplicitLod,
        op.ImageSampleProjDrefExplicitLod, op.ImageDrefGather, op.ImageSparseSampleDrefImplicitLod,
        op.ImageSparseSampleDrefExplicitLod, op.ImageSparseSampleProjDrefImplicitLod,
        op.ImageSparseSampleProjDrefExplicitLod, op.ImageSparseDrefGather,
    ]),
    (3, READ, [
        op.ImageFetch, op.ImageRead, op.ImageSparseFetch, op.ImageSparseRead, op.FragmentFetchAMD,
        op.FragmentMaskFetchAMD, op.TensorReadARM, op.CooperativeMatrixLoadKHR, op.CooperativeMatrixLoadNV,
        op.CooperativeMatrixLoadTensorNV, op.CooperativeVectorLoadNV, op.SubgroupBlockReadINTEL,
        op.SubgroupImageBlockReadINTEL, op.SubgroupImageMediaBlockReadINTEL,
    ]),
    (1, WRITE, [
        op.ImageWrite, op.TensorWriteARM, op.CopyMemory, op.CopyMemorySized, op.CooperativeMatrixStoreKHR,
        op.CooperativeMatrixStoreNV, op.CooperativeMatrixStoreTensorNV, op.CooperativeVectorStoreNV,
        op.SubgroupBlockWriteINTEL, op.SubgroupImageBlockWriteINTEL, op.SubgroupImageMediaBlockWriteINTEL,
    ]),
    (2, READ, [op.CopyMemory, op.CopyMemorySized]),
    (1, ATOMIC, [
        op.AtomicStore, op.AtomicFlagClear, op.CooperativeVectorOuterProductAccumulateNV,
        op.CooperativeVectorReduceSumAccumulateNV,
    ]),
    (5, READ, [op.CooperativeVectorMatrixMulNV, op.CooperativeVectorMatrixMulAddNV, op.ImageSampleWeightedQCOM]),
    (8, READ, [op.CooperativeVectorMatrixMulAddNV]),
    *[
        (position, READ, [
            op.ImageBlockMatchSSDQCOM, op.ImageBlockMatchSADQCOM, op.ImageBlockMatchWindowSSDQCOM,
            op.ImageBlockMatchWindowSADQCOM, op.ImageBlockMatchGatherSSDQCOM, op.ImageBlockMatchGatherSADQCOM,
        ])
        for position in (3, 5)
    ],
]  # fmt: skip


def _effects() -> list[int]:
    """By opcode, up to two accesses of 16 bits each: the word, and above it the access."""
    effects = [0] * (max([max(row[2]) for row in _ROWS]) + 1)
    for position, access, members in _ROWS:
        for opcode in members:
            effects[opcode] = effects[opcode] << 16 | access << 8 | position
    return effects


_EFFECTS: Final = _effects()


@final
@mypyc_attr(acyclic=True)
class Accesses:
    """After `follow`, `reached` has the rows that the entry point touches, its global variables among them."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.table = outline.table
        self.reached = vec[i64]()
        # Pairs of a value's row and the position, plus 1, of the next flow into the same root.
        self._flows = vec[i64]()
        self._steps: i64 = 0
        self._function: i64 = 0
        for variable in outline.variables:
            self.table[variable + _ROOT] = variable

    def is_used(self, variable: i64) -> bool:
        return self.table[variable + _MARKS] != 0

    def access(self, variable: i64) -> int:
        return self.table[variable + _MARKS] & _ACCESS

    def follow(self, entry: i64, function: i64) -> None:
        table = self.table
        for row in self.reached:
            table[row + _MARKS] = table[row + _FLOWS] = 0
        self.reached, self._flows = vec[i64](), vec[i64]()
        self._mark(function, _CALLED)
        position: i64 = 0
        while position < len(self.reached):
            if table[self.reached[position] + _MARKS] & _CALLED:
                self._walk(self.reached[position])
            position += 1
            if self._steps > MAX_STEPS * ROW:
                raise self.outline.error(f"entry points reach more than {MAX_STEPS:,} instructions", entry, "limit")
        if len(self._flows):
            self._spread()

    def _walk(self, function: i64) -> None:
        table, end = self.table, self.outline.end
        self._function = function
        row = function + ROW
        while row < end:
            opcode = table[row] & 0xFFFF
            if opcode == op.FunctionEnd or opcode == op.Function:
                break
            # Arithmetic, comparisons and derivatives take only numbers.
            if not op.SNegate <= opcode <= op.FwidthCoarse or opcode == op.Select:
                self._visit(row, opcode)
            row += ROW
        self._steps += row - function

    def _visit(self, row: i64, opcode: i64) -> None:
        if opcode == op.Load:
            self._load(row)
        elif opcode in (op.AccessChain, op.CompositeExtract, op.Image, op.CopyObject, op.ImageTexelPointer):
            self.table[row + _ROOT] = self._touch(row, 3, 0)
        elif opcode == op.Store:
            self._store(row)
        elif opcode in (op.Label, op.Return, op.Branch, op.Line, op.VectorShuffle, op.BranchConditional):
            pass
        elif opcode in (op.CompositeConstruct, op.Phi, op.Select, op.SampledImage, op.CompositeInsert, op.Variable):
            if self._is_followed(self.outline.operand(row, 1)):
                self._join(row, 4 if opcode == op.Variable else 3, 5 if opcode == op.CompositeInsert else 0)
        elif opcode == op.FunctionCall:
            self._call(row)
        elif opcode == op.ExtInst:
            self._extended(row)
        elif opcode == op.ReturnValue:
            self._flow(self._function, self._touch(row, 1, 0))
        elif opcode < len(_EFFECTS) and _EFFECTS[opcode] != 0:
            effects: i64 = _EFFECTS[opcode]
            while effects:
                self._touch(row, effects & 0xFF, effects >> 8 & 0xFF)
                effects >>= 16
        elif opcode not in (op.SelectionMerge, op.LoopMerge, op.FunctionParameter, op.ExtInstWithForwardRefsKHR):
            self._other(row, opcode)

    def _load(self, row: i64) -> None:
        root = self._touch(row, 3, 0)
        if root:
            type = self.outline.operand(row, 1)
            is_followed = self._is_followed(type)
            self.table[row + _ROOT] = root if is_followed else i64(0)
            if not is_followed or self.outline.opcode(type) == op.TypeAccelerationStructureKHR:
                self.table[root + _MARKS] |= READ

    def _store(self, row: i64) -> None:
        root, value = self._touch(row, 1, 0), self._touch(row, 2, 0)
        if root and value:
            self._flow(root, value)
        elif root:
            self.table[root + _MARKS] |= WRITE

    def _join(self, row: i64, first: i64, end: i64) -> None:
        """A phi's sources may come later, so their roots are looked up when accesses spread."""
        self.table[row + _ROOT] = row
        for position in range(first, end or self.outline.size(row)):
            self._touch(row, position, 0)
            self._flow(row, self.outline.operand(row, position))

    def _call(self, row: i64) -> None:
        outline = self.outline
        callee = outline.operand(row, 3)
        if outline.opcode(callee) != op.Function:
            raise outline.error("the function that is called here is not in the module", row)
        self._mark(callee, _CALLED)
        parameter = callee + ROW
        position: i64 = 4
        while position < outline.size(row) and parameter < outline.end and outline.opcode(parameter) != op.Label:
            if outline.opcode(parameter) == op.FunctionParameter:
                argument = self._touch(row, position, 0)
                if argument or self._is_followed(outline.operand(parameter, 1)):
                    self.table[parameter + _ROOT] = parameter
                    self._flow(parameter, argument)
                position += 1
            parameter += ROW
        self._steps += parameter - callee
        if self._is_followed(outline.operand(row, 1)):
            self.table[row + _ROOT] = self.table[callee + _ROOT] = callee

    def _extended(self, row: i64) -> None:
        """Few of GLSL's functions take a pointer, and what debug information names is not thereby used."""
        outline, number = self.outline, self.outline.word(row, 4)
        imported = outline.operand(row, 3)
        if outline.size(imported) > 6:
            if outline.word(imported, 2) == _VENDOR_PREFIX:
                self._touch(row, 5, 0)
        elif number == GLSL.Modf or number == GLSL.Frexp:
            self._touch(row, 6, WRITE)
        else:
            self._touch(row, 5, 0)

    def _other(self, row: i64, opcode: i64) -> None:
        outline = self.outline
        spec = outline.grammar.core.instruction(opcode)
        if spec is None:
            # Nothing is known of an instruction that is newer than the tables, so assume the most.
            for word in range(1, int(outline.size(row))):
                self._touch(row, word, READ | WRITE)
        elif opcodes.is_a(opcode, opcodes.ATOMIC):
            self._touch(row, 3, ATOMIC)
        else:
            position: i64 = 1
            derived: i64 = 0
            for operand in spec.operands:
                root = self._touch(row, position, 0) if operand.kind.category == specs.ID else i64(0)
                derived = derived or root
                position += 1
            if derived and spec.has_type and self._is_followed(outline.operand(row, 1)):
                self.table[row + _ROOT] = derived

    def _touch(self, row: i64, position: i64, access: i64) -> i64:
        """Marks the root of an operand, if it has one, and returns it."""
        root = self.table[self.outline.operand(row, position) + _ROOT]
        if root:
            self._mark(root, access)
        return root

    def _mark(self, row: i64, marks: i64) -> None:
        before = self.table[row + _MARKS]
        if not before:
            self.reached = append(self.reached, row)
        self.table[row + _MARKS] = before | marks | _REACHED

    def _flow(self, root: i64, value: i64) -> None:
        if value:
            self._mark(root, 0)
            self._flows = append(append(self._flows, value), self.table[root + _FLOWS])
            self.table[root + _FLOWS] = len(self._flows) - 1

    def _spread(self) -> None:
        table, pending = self.table, vec[i64]([row for row in self.reached if self.table[row + _FLOWS]])
        position: i64 = 0
        while position < len(pending):
            access, flow = table[pending[position] + _MARKS] & _ACCESS, table[pending[position] + _FLOWS]
            while flow:
                source = table[self._flows[flow - 1] + _ROOT]
                if source and access & ~table[source + _MARKS]:
                    self._mark(source, access)
                    pending = append(pending, source)
                flow = self._flows[flow]
            position += 1

    def _is_followed(self, type: i64) -> bool:
        """Whether values of the type can lead to a resource."""
        opcode = self.table[type] & 0xFFFF
        if op.TypeVoid <= opcode <= op.TypeMatrix:
            return False
        if opcode == op.TypePointer and self.outline.word(type, 2) in (StorageClass.Function, StorageClass.Private):
            type = self.outline.operand(type, 3)
        return self._carries(type, 0)

    def _carries(self, type: i64, depth: i64) -> bool:
        """Whether it is or holds a handle, or a pointer into a resource."""
        outline = self.outline
        opcode = outline.opcode(type)
        if opcode == op.TypePointer or opcode == op.TypeUntypedPointerKHR:
            storage = outline.word(type, 2)
            return storage not in (StorageClass.Function, StorageClass.Private, StorageClass.PhysicalStorageBuffer)
        if not op.TypeArray <= opcode <= op.TypeStruct:
            is_vendors = opcode == op.TypeAccelerationStructureKHR or opcode == op.TypeTensorARM
            return is_vendors or op.TypeImage <= opcode <= op.TypeSampledImage
        if not self.table[type + _MARKS] and depth < _DEEPEST:
            self.table[type + _MARKS] = _REACHED
            for position in range(2, int(outline.size(type)) if opcode == op.TypeStruct else 3):
                if self._carries(outline.operand(type, position), depth + 1):
                    self.table[type + _MARKS] = _CARRIES
        return self.table[type + _MARKS] == _CARRIES
