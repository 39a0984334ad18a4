# On-chip SRAM beside a small NPU: 128 bits wide, at the clock of the fastest engine
version: 1
kind: sram
width: 16          # assumed
banks: 4           # assumed
ports: 3           # assumed: one each for a core, an NPU and a DMA engine
latency_cycles: 1  # assumed
