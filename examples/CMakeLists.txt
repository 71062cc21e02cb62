cmake_minimum_required(VERSION 3.20)
project(shaders NONE)

find_program(SHADEWRIGHT shadewright REQUIRED)

foreach(name shade.frag screen.vert)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name})
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  # The dependency file names the headers and the configuration, so editing one rebuilds just the shaders that use it.
  add_custom_command(
    OUTPUT ${module}
    COMMAND ${SHADEWRIGHT} compile ${source} -o ${module} --target vulkan1.1 -O -MD -MF ${module}.d
            --config ${CMAKE_CURRENT_SOURCE_DIR}/shadewright.toml
    DEPENDS ${source}
    DEPFILE ${module}.d
    VERBATIM)
  list(APPEND modules ${module})
endforeach()

add_custom_target(shaders ALL DEPENDS ${modules})
