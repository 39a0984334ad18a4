# Cadence Xtensa LX7, as in the ESP32-S3, with its 128-bit vector instructions
# [isa] espressif/esp-idf: components/xtensa/esp32s3/include/xtensa/config/core-isa.h
# [manual] ESP32-S3 technical reference manual v1.7, section 1.7.3
# [gcc] gcc-mirror/gcc: gcc/config/xtensa/xtensa.md, a scheduling model
version: 1
kind: mcu
instruction_set: xtensa
kernels: esp-nn               # assumed
port_width: 16                # [isa]
burst: 32                     # assumed: consecutive loads are taken this many bytes at a time
outstanding: 1                # assumed
pools: [fast, slow, weights]  # assumed
cycles:
  load: 1.3   # assumed: a result that is used at once stalls
  store: 1    # assumed
  mac: 1      # assumed
  alu: 1      # assumed
  branch: 3   # [manual], when taken
  divide: 8   # assumed: 2 to 13
  fmac: 4     # [gcc], on one accumulator
  falu: 2     # assumed
  fdiv: 30    # assumed: a sequence of instructions
gates: 350000  # assumed: without caches
energy: {cycle: 250 pJ}  # assumed
