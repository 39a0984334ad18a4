# Arm's Vela compiler and Ethos-U driver, with TensorFlow Lite Micro for what stays on the core
# [driver] Arm's ethos-u-core-driver: README.md
version: 1
kind: runtime
planner: cascades
arena: vela
arena_error: 1%  # fitted: nine networks in ten are within it of what Vela gives
code: 110 KiB  # assumed: as tflm-cmsis-nn, and the driver
stack: 6 KiB   # assumed, likewise
drives: ethos-u
joins_in_place: true
preemption: inferences  # [driver]: a caller reserves the NPU for a whole command stream, and others block
kernels: {dsp: cmsis-nn, helium: cmsis-nn-helium}
invoke_time: 4 us  # assumed: a few thousand cycles of the driver, and the interrupt
not_modelled:
  - a vendor's compiler around Vela, such as Renesas's RUHMI, which keeps more transposes and slices on the core
