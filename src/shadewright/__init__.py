"""Says whether a shader is valid, whether a device can run it, why not and what to do."""

from importlib import import_module

__version__ = "0.2.0"

# Imported on first use, so that a command pays only for what it needs. Type checkers read `__init__.pyi` instead.
_EXPORTS = {
    "check": "api.check",
    "check_devices": "api.check",
    "requirements": "api.check",
    "Output": "api.compile",
    "compile": "api.compile",
    "fix": "api.fix",
    "check_pipeline": "api.pipeline",
    "included_files": "api.preprocess",
    "preprocess": "api.preprocess",
    "reflect": "api.reflect",
    "run": "api.run",
    "Shader": "api.shader",
    "load": "api.shader",
    "assemble": "api.text",
    "disassemble": "api.text",
    "Diagnostic": "base.diagnostics",
    "Report": "base.diagnostics",
    "ShaderError": "base.diagnostics",
    "UsageError": "base.diagnostics",
    "Rules": "base.rules",
    "load_device": "api.options",
    "Device": "device.model",
    "Requirements": "device.requirements",
    "explain": "explanations.lookup",
    "load_grammar": "grammar.load",
    "push_constant_ranges": "host.vulkan",
    "vertex_attributes": "host.vulkan",
    "vertex_binding": "host.vulkan",
    "vulkan_set_layouts": "host.vulkan",
    "wgpu_layouts": "host.webgpu",
    "wgpu_vertex_layout": "host.webgpu",
    "Interface": "interface.records",
    "check_all": "project.batch",
    "compile_all": "project.batch",
    "Findings": "project.findings",
    "Job": "project.jobs",
    "Result": "project.jobs",
    "permutations": "project.jobs",
    "Project": "project.model",
    "load_project": "project.model",
    "NoDeviceError": "runtime.messages",
    "Address": "runtime.values",
}


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})


def is_compiled() -> bool:
    """False if the package was installed without a C compiler, or for development."""
    return not str(import_module(f"{__name__}.base.diagnostics").__file__).endswith(".py")
