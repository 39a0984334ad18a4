# Espressif's ESP-DL, which shares each layer's rows among the cores
# [model] espressif/esp-dl: dl_model_base.hpp
# [context] espressif/esp-dl: dl_model_context.hpp
version: 1
kind: runtime
planner: untiled
arena: esp-dl
arena_error: 10%  # assumed
code: 800 KiB  # assumed: its table of modules links every operator
stack: 8 KiB   # assumed
kernels: {xtensa: esp-dl-kernels, riscv-pie: esp-dl-kernels-p4}
copies_weights: true  # [model]: the default of param_copy
prefers_external_ram: true  # [model]: max_internal_size is 0 by default
keeps_arenas_apart: true  # [context]: each model allocates its own memory, and holds it until it is deleted
shares_rows: true
# It has no `fuses`: dl_module_conv.hpp applies only a ReLU, and any other activation is a pass of its own.
call: {load: 120, store: 60, alu: 200, branch: 30}  # assumed: the interpreter
build: {fitted: 0.9931, prior: 1.0, least: 0.7, most: 1.8}  # fitted: stalls of the vector pipeline
invoke_time: 100 us  # assumed: some 3 KiB of its code come from flash to a cold cache
