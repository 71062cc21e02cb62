"""The state of one compilation, which the parser and the library share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from shadewright.base.diagnostics import WARNING, Diagnostic, Report, ShaderError
from shadewright.base.source import span_file, span_line
from shadewright.front.glsl import keywords, stages
from shadewright.front.glsl import qualifiers as q
from shadewright.front.glsl import types as t
from shadewright.front.glsl.operands import Operand, Overload, Symbol
from shadewright.front.glsl.preprocessor.result import Preprocessed
from shadewright.front.glsl.qualifiers import UNQUALIFIED, Qualifier
from shadewright.front.glsl.symbols import Symbols
from shadewright.front.glsl.types import Field, Type, Types
from shadewright.grammar import op
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.enums import Dim, StorageClass
from shadewright.ir import nodes
from shadewright.ir import types as ir_types
from shadewright.ir.builder import MAX_INSTRUCTIONS, Builder
from shadewright.ir.nodes import Decoration, EntryPoint, Function, Member, Mode, Value
from shadewright.ir.program import Program

if TYPE_CHECKING:
    from shadewright.front.glsl.packing import Packed
    from shadewright.ir.debug.describe import DebugInfo

# A version that no shader has, for what a profile lacks.
NEVER: Final = keywords.NEVER
# Above any constant index.
VARIABLY_INDEXED: Final = 1 << 40
_MOST_ERRORS: Final = 100
# One wrong qualifier tends to break several of these rules, so they are not reported on a line that has an error.
_ONE_FOR_A_DECLARATION: Final = (
    "glsl-qualifier", "glsl-layout", "glsl-location", "glsl-binding", "glsl-declaration", "glsl-interface",
)  # fmt: skip
_RELAXED: Final = Decoration(Kind.RelaxedPrecision, [])
_NAMES: Final[dict[str, list[str]]] = {}


def _holds_any(enabled: set[str], extensions: str) -> bool:
    names = _NAMES.get(extensions)
    if names is None:
        names = _NAMES[extensions] = extensions.split()
    return any(name in enabled for name in names)


@final
class Unit:
    """`spirv` is the SPIR-V version that will be written, or 0 if the oldest that fits is still to be chosen."""

    def __init__(self, source: Preprocessed, stage: int, version: int, es: bool, spirv: int) -> None:
        self.sources = source.sources
        self.stage = stage
        self.version = version
        self.es = es
        self.spirv = spirv
        self.program = Program(source.sources)
        self.types = Types()
        self.diagnostics: list[Diagnostic] = []
        self.errors: i64 = 0
        self.faulty_lines: set[tuple[int, int]] = set()
        # Those in force at this point, with all that they imply; and all that any directive of the shader enables.
        self.extensions: set[str] = set()
        self.requested: set[str] = set()
        # What `has` has found, until the next directive.
        self.answers: dict[str, bool] = {}
        # What the version and the extensions allow: bits for `types.rank`, and the HAS_NARROW bits of the types that
        # can be stored but not computed with.
        self.conversions = 0
        self.storage_only: i64 = t.HAS_NARROW
        # The library or a pragma may turn it on at any time; accesses are adjusted at the end.
        self.vulkan_memory_model = False
        # Each load and store of memory with a qualifier that matters to that model, with the qualifier's flags.
        self.qualified_accesses: list[tuple[Value, int]] = []
        # Likewise the library's barriers, atomics and image accesses.
        self.ordered_calls: list[tuple[Value, int]] = []
        # What the library has worked out for types that only this shader has.
        self.library_answers: dict[object, object] = {}
        # Takes the code of global initializers, and later becomes the start of `main`.
        self.startup = Builder(self.program, Function("main", ir_types.VOID))
        self.startup.room = MAX_INSTRUCTIONS
        self.builder = self.startup
        self.entry = EntryPoint("main", 0, self.startup.function)
        # The function being compiled, and how many control flow statements are open in it.
        self.function: Overload | None = None
        self.control_depth: i64 = 0
        self.has_returned = False
        # How many operands of `?:`, `&&` and `||` are open, whose code has no region yet.
        self.aside_depth: i64 = 0
        # Counts stores, calls, and whatever else keeps an expression from being constant although its value is.
        self.effects: i64 = 0
        self.symbols = Symbols(source.vocabulary)
        # How many scopes are open, and the symbols that they hold.
        self.level: i64 = 0
        self.locals: list[Symbol] = []
        # Every symbol so far, if an editor wants them.
        self.declared: list[Symbol] | None = None
        self.undeclared: set[str] = set()
        self.overloads: list[Overload] = []
        self.startup_callees: dict[Overload, int] = {}
        # Whether some image or object is passed whose format or storage class is not its parameter's.
        self.has_loose_calls = False
        # How many branches and loops may be skipping this point; that number for the body of each open loop; and the
        # reads of unset variables that an earlier iteration might have written.
        self.branch_depth: i64 = 0
        self.loops: list[int] = []
        self.doubtful_reads: dict[Symbol, int] = {}
        # The variables that are `precise`, and the functions whose results are.
        self.precise: list[Value | Function] = []
        # Every global variable, in order.
        self.variables: list[Symbol] = []
        self.in_heaps: list[Symbol] = []
        # The qualifiers of blocks whose members' `readonly` or `writeonly` has been ignored, with that flag.
        self.broken_promises: list[tuple[Qualifier, int]] = []
        # The layout qualifiers that describe the whole shader, such as "local_size_x" and "max_vertices".
        self.layout: dict[str, int] = {}
        self.layout_spans: dict[str, int] = {}
        # Of the specialization constants, by id.
        self.constant_spans: dict[int, int] = {}
        # What `layout(...) uniform;` and its kin have said, by storage.
        self.defaults: dict[int, Qualifier] = {}
        self.has_default_precisions = es
        self.promotes_indexes = False
        # Every block type; and those that have a variable, by storage and name.
        self.blocks: list[Type] = []
        self.block_names: dict[tuple[int, str], Symbol] = {}
        self.block_spans: dict[str, int] = {}
        # For the symbols and fields that are arrays without a size.
        self.largest_indexes: dict[object, int] = {}
        self.unsized_locals: list[Symbol] = []
        # The access chains whose type may change when those arrays get a size.
        self.unsized_pointers: list[Value] = []
        # The variable that holds each constant that is indexed at run time.
        self.tables: dict[Value, Value] = {}
        self.workgroup_size: Value | None = None
        self.packed: dict[tuple[Type, int], Packed] = {}
        self.debug: DebugInfo | None = None
        self.relaxed: list[Decoration] = [_RELAXED]
        self._ir: dict[Type, nodes.Type] = {}

    # Diagnostics.

    def report(self, span: i64, code: str, message: str, help: str | None = None) -> Diagnostic:
        """An error, to which notes can be added."""
        diagnostic = self.sources.diagnostic(span, code, message, help)
        line = span_file(span), span_line(span)
        if code not in _ONE_FOR_A_DECLARATION or line not in self.faulty_lines:
            self.diagnostics.append(diagnostic)
        self.faulty_lines.add(line)
        self.errors += 1
        if self.errors >= _MOST_ERRORS:
            raise ShaderError(Report(self.diagnostics))
        return diagnostic

    def error(self, span: i64, code: str, message: str, help: str | None = None) -> Operand:
        """Gives the operand that stands for the faulty expression."""
        self.report(span, code, message, help)
        return self.faulty(span)

    def faulty(self, span: i64) -> Operand:
        return Operand(t.ERROR, Value(op.Undef, ir_types.U32, [], span), span)

    def warn(self, span: i64, code: str, message: str, help: str | None = None) -> None:
        self.diagnostics.append(self.sources.diagnostic(span, code, message, help, WARNING))

    # Versions, extensions and stages. Lists of extensions are separated by spaces, and any one is enough.

    def has(self, extensions: str) -> bool:
        if not self.extensions:
            return False
        answer = self.answers.get(extensions)
        if answer is None:
            answer = self.answers[extensions] = _holds_any(self.extensions, extensions)
        return answer

    def is_requested(self, extensions: str) -> bool:
        """Whether the list is empty, or some directive of the shader enables one."""
        return not extensions or (bool(self.requested) and _holds_any(self.requested, extensions))

    def since(self, desktop: int, es: int) -> bool:
        return self.version >= (es if self.es else desktop)

    def need(self, span: i64, what: str, extensions: str, desktop: int = NEVER, es: int = NEVER) -> bool:
        """Reports an error unless the version is at least `desktop` or `es`, or one of the extensions is enabled."""
        version = es if self.es else desktop
        if self.version >= version or self.has(extensions):
            return True
        names = extensions.split()
        ways = ([] if version == NEVER else [f"#version {version}{' es' if self.es else ''}"]) + names[:2]
        if not ways:
            self.report(span, "glsl-version", f"{what} is not in {'GLSL ES' if self.es else 'desktop GLSL'}")
        elif not names:
            self.report(span, "glsl-version", f"{what} needs {ways[0]}; this shader is version {self.version}")
        else:
            remedy = f"add `#extension {names[0]} : require`"
            self.report(span, "glsl-extension", f"{what} needs {' or '.join(ways)}", remedy)
        return False

    def need_stage(self, span: i64, what: str, allowed: int) -> bool:
        if not self.stage & allowed:
            names = ", ".join([name for stage, name in stages.NAMES.items() if stage & allowed])
            message = f"{what} cannot be used in {stages.NAMES[self.stage]} shaders"
            self.report(span, "wrong-stage", message, f"it is for these stages: {names}")
        return bool(self.stage & allowed)

    def mode(self, mode: int, operands: list[Value] | None = None) -> None:
        """Adds an execution mode, once."""
        if self.entry.mode(mode) is None:
            self.entry.modes.append(Mode(mode, operands or []))

    # Values.

    def result(self, type: Type, value: Value, span: i64, precision: i64 = q.NO_PRECISION) -> Operand:
        """For a value that was just computed: it is decorated if its precision is below highp."""
        if type.category == t.LOGICAL:
            precision = q.NO_PRECISION
        elif q.NO_PRECISION < precision < q.HIGH and type.width == 32 and not value.is_global and not value.decorations:
            value.decorations = self.relaxed
        return Operand(type, value, span, precision)

    def constant(self, type: Type, number: int | float, span: i64 = 0) -> Operand:
        """In every component of a scalar or vector type."""
        return Operand(type, self.program.number(self.ir(type), number), span)

    def mark_nonuniform(self, value: Value) -> None:
        if not value.is_global and value.decoration(Kind.NonUniform) is None:
            self.program.decorate(value, Kind.NonUniform)

    # Types.

    def ir(self, type: Type) -> nodes.Type:
        """The IR's type without a layout. An image has no format here; a variable's own type has it."""
        return type.ir or self._own_ir(type)

    def _own_ir(self, type: Type) -> nodes.Type:
        known = self._ir.get(type)
        if known is None:
            known = self._ir[type] = self.lower(type, 0)
        return known

    def held(self, type: Type, format: int) -> nodes.Type:
        """What a variable of this type and image format holds."""
        return self.lower(type, format) if format and type.innermost().kind & t.IMAGES else self.ir(type)

    def lower(self, type: Type, format: int) -> nodes.Type:
        types, kind = self.program.types, type.kind
        if kind == t.ARRAY:
            element = self.lower(type.element, format) if format else self.ir(type.element)
            return types.array(element, self.array_length(type))
        if kind & (t.STRUCT | t.BLOCK):
            struct = types.struct(type.name, [self.member(field, self.ir(field.type)) for field in type.fields])
            struct.span = type.span
            return struct
        if kind & t.IMAGES:
            sampled = 1 if kind & (t.TEXTURE | t.COMBINED) else 2
            texel = self.ir(type.base)
            image = types.image(texel, type.dim, int(type.shadow), type.arrayed, type.multisampled, sampled, format)
            # A buffer is never sampled, and since SPIR-V 1.6 it cannot even be combined with a sampler.
            return types.sampled_image(image) if kind == t.COMBINED and type.dim != Dim.Buffer else image
        if kind == t.SAMPLER:
            return types.sampler()
        if kind == t.SCALAR:
            return types.floating(type.width, type.encoding)
        if kind == t.VECTOR:
            return types.vector(self.ir(type.element), type.count)
        if kind == t.REFERENCE:
            return types.pointer(StorageClass.PhysicalStorageBuffer, self.ir(type.element))
        return types.other(type.opcode, None if type.element is type else self.ir(type.element), type.operands)

    def array_length(self, array: Type) -> Value | None:
        return array.length or (self.program.u32(array.count) if array.count else None)

    def member(self, field: Field, type: nodes.Type) -> Member:
        member = Member(field.name, type)
        member.span = field.span
        if field.qualifier is not UNQUALIFIED and q.NO_PRECISION < field.qualifier.precision < q.HIGH:
            member.decorations = self.relaxed
        return member
