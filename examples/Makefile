SHADEWRIGHT ?= shadewright
MODULES := build/shade.frag.spv build/screen.vert.spv

shaders: $(MODULES)
.PHONY: shaders

# The dependency file names the headers and the configuration; with -MP, deleting one of them does not stop make.
build/%.spv: shaders/%
	@mkdir -p build
	"$(SHADEWRIGHT)" compile $< -o $@ --target vulkan1.1 -O -MD -MP

-include $(MODULES:=.d)
