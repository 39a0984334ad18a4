# A high-performance core of the ESP32-P4: RV32IMAFC with hardware loops and Espressif's 128-bit vectors
# [caps] espressif/esp-idf: components/soc/esp32p4/include/soc/soc_caps.h
# [table] espressif/esp-nn: README.md, where a plain loop of eight instructions takes 8.2 cycles
version: 1
kind: mcu
instruction_set: riscv-pie
kernels: esp-nn-p4            # assumed
port_width: 16                # assumed: a vector
burst: 64                     # assumed: consecutive loads are taken a line at a time
outstanding: 1                # assumed
pools: [fast, slow, weights]  # assumed
cycles:
  load: 1.15    # [table]: a result that is used at once stalls
  store: 1      # assumed
  mac: 1        # [table]
  alu: 1        # [table]
  branch: 1.25  # assumed: [caps] has a predictor, which now and then misses
  divide: 8     # assumed
  fmac: 4       # assumed: on one accumulator
  falu: 2       # assumed
  fdiv: 16      # assumed
  vload: 1      # assumed
  vstore: 1     # assumed
  vmac: 1       # assumed
  valu: 1       # assumed
gates: 450000  # assumed: without caches
energy: {cycle: 200 pJ}  # assumed
