"""Dispatches a compute shader on this computer's Vulkan device."""
# interpreted

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from shadewright.api.binary import Binary, raise_if_failed
from shadewright.api.check import validity_of, with_offers
from shadewright.api.options import ConstantValues, GrammarOrPath, ShaderOrPath
from shadewright.api.reflect import interface_of
from shadewright.base.diagnostics import Diagnostic, Report, ShaderError, UsageError
from shadewright.device.conditions import MET, parse_formula
from shadewright.device.needs import Requirement
from shadewright.device.requirements import Requirements
from shadewright.device.verdict import enablement, judge
from shadewright.grammar.enums import Capability
from shadewright.interface.records import EntryPoint, Interface
from shadewright.runtime.local import describe, local_adapter
from shadewright.runtime.messages import Adapter, NoDeviceError, Products
from shadewright.runtime.process import DRIVER
from shadewright.spirv.specialize import Constants

DEFAULT_TIMEOUT = 60.0
_FLEXIBLE = "cooperativeMatrixFlexibleDimensions"


def run(
    shader: ShaderOrPath,
    buffers: Mapping[Any, Any] | None = None,
    workgroups: int | Sequence[int] = 1,
    entry: str | None = None,
    constants: ConstantValues = None,
    push_constants: Any = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    device: str = "local",
    grammar: GrammarOrPath = None,
) -> dict[Any, Any]:
    """The buffers afterwards, under the same keys: names, or (set, binding). `timeout` is in seconds.

    Raises `ShaderError` if the shader is invalid, the device cannot run it or the driver fails; `UsageError` if an
    argument does not fit the shader; and `NoDeviceError` if something must be installed first.
    """
    require_numpy()
    from shadewright.runtime import jobs
    from shadewright.runtime.plan import Plan

    counts = jobs.workgroup_counts(workgroups)
    if timeout is not None and not timeout > 0:
        raise UsageError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    if buffers is not None and not isinstance(buffers, Mapping):
        raise UsageError(f"buffers must be a dict, keyed by name or by (set, binding), not {type(buffers).__name__}")
    validity = validity_of(shader, None, True, entry, None, grammar, constants)
    validity.specialize(constants)
    raise_if_failed(with_offers(validity, validity.diagnostics, None, None, constants, None).diagnostics)
    binary = validity.binary
    interface = interface_of(binary, constants)
    chosen = _compute_entry(interface, entry)
    validity.entry = chosen.name
    needs = validity.requirements(constants)

    adapter = local_adapter(device)
    described = describe(adapter)
    try:
        if Capability.CooperativeMatrixKHR in binary.module.capabilities:
            _require_matrices(binary, constants, chosen, adapter, needs)
        setup = jobs.setup_of(adapter, described, enablement(needs, described))
    except ShaderError as error:
        found = binary.placed(error.report.diagnostics)
        raise ShaderError(with_offers(validity, found, None, described, constants, None)) from None
    plan = Plan(interface, chosen, buffers or {}, push_constants)
    try:
        job, outputs = jobs.job_of(plan, binary.module.data, setup, described, counts), plan.outputs()
        DRIVER.ask(job, timeout, plan.contents, outputs)
    except ShaderError as error:
        for diagnostic in error.report.diagnostics:
            diagnostic.location.file = binary.name
        raise
    return plan.results(outputs)


def require_numpy() -> None:
    if find_spec("numpy") is None:
        raise NoDeviceError("running a shader needs NumPy and the Vulkan binding: pip install 'shadewright[run]'")


def _require_matrices(
    binary: Binary, constants: ConstantValues, entry: EntryPoint, adapter: Adapter, needs: Requirements
) -> None:
    """Adds to `needs` if only flexible sizes will do. Raises `ShaderError` if none will."""
    from shadewright.runtime.matrices import Matrices

    device = describe(adapter)
    # A device without cooperative matrices has no list of them to ask for.
    raise_if_failed(judge(needs, device))
    flexible = Requirement(parse_formula(_FLEXIBLE), "choose the sizes of cooperative matrices freely", None, 10165)
    products = DRIVER.ask(Products(adapter.number, flexible.state(device) == MET))
    folded, invocations = Constants(binary.module, binary.pending(constants)), math.prod(entry.workgroup_size or ())
    matrices = Matrices(binary.module, folded, entry.name, invocations, device.name, products)
    raise_if_failed(matrices.errors)
    if matrices.is_flexible:
        needs.items.append(flexible)


def _compute_entry(interface: Interface, name: str | None) -> EntryPoint:
    named = [each for each in interface.entry_points if name in (None, each.name)]
    found = [each for each in named if each.stage == "compute"]
    if len(found) > 1:
        names = ", ".join(each.name for each in found)
        raise UsageError(f"the shader has several compute entry points; choose one with `entry` (--entry): {names}")
    if not found:
        what = f"{named[0].name!r} is a {named[0].stage} shader" if named else "this one has no entry point"
        place = interface.locate(named[0].place) if named else None
        raise ShaderError(Report([Diagnostic("cannot-run", f"only compute shaders run, and {what}", location=place)]))
    return found[0]
