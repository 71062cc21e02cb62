"""Times reflection against SPIRV-Cross's C library, in one process: `bench/reflect.py FOLDER`."""

import json
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

import harness

import shadewright as sw

BACKEND_NONE, BACKEND_JSON = 0, 5
TAKE_OWNERSHIP = 1
CROSS = harness.peer_library("libspirv-cross-c-shared.so.0", "spirv-cross")
CONTEXT = c_void_p()
CROSS.spvc_context_create(byref(CONTEXT))


def peer_compiler(data, backend):
    parsed, compiler = c_void_p(), c_void_p()
    CROSS.spvc_context_release_allocations(CONTEXT)
    if not CROSS.spvc_context_parse_spirv(CONTEXT, data, c_size_t(len(data) // 4), byref(parsed)):
        CROSS.spvc_context_create_compiler(CONTEXT, backend, parsed, TAKE_OWNERSHIP, byref(compiler))
    return compiler


def peer_text(data):
    """The JSON text of `spirv-cross --reflect`, or None if it refuses the module."""
    compiler, text = peer_compiler(data, BACKEND_JSON), c_char_p()
    return text.value if compiler and not CROSS.spvc_compiler_compile(compiler, byref(text)) else None


def peer_resources(data):
    """Lists the resources and finds those in use. No binding, type or member is asked for, so this flatters it."""
    compiler = peer_compiler(data, BACKEND_NONE)
    CROSS.spvc_compiler_get_active_interface_variables(compiler, byref(c_void_p()))
    CROSS.spvc_compiler_create_shader_resources(compiler, byref(c_void_p()))


def our_interface(data):
    return sw.reflect(sw.Shader.from_spirv(data))


def our_dict(data):
    return sw.reflect(sw.Shader.from_spirv(data)).to_dict()


def both_reflect(data):
    try:
        return our_interface(data) and peer_text(data)
    except sw.ShaderError:
        return False


ROWS = {
    "both to a dict": (our_dict, lambda data: json.loads(peer_text(data))),
    "to a dict, and the peer only to JSON text": (our_dict, peer_text),
    "to objects, and the peer to bare resources": (our_interface, peer_resources),
}


def over(modules, function):
    def work():
        for data in modules:
            function(data)

    return work


def main(folder):
    found = harness.spirv_modules(Path(folder))
    modules = list(filter(both_reflect, found)) or sys.exit("no module that both reflect")
    harness.heading("SPIRV-Cross", f"µs per module, over {len(modules)} of {len(found)}")
    for name, rivals in ROWS.items():
        times = harness.race(*[over(modules, rival) for rival in rivals], rounds=9)
        harness.row(name, *(1e6 * seconds / len(modules) for seconds in times))


if __name__ == "__main__":
    main(*sys.argv[1:])
