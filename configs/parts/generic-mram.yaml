# On-chip STT-MRAM, which reads as quickly as a fast flash and keeps its contents with no power
version: 1
kind: mram
interface: parallel  # assumed
width: 16            # assumed
access_time: 10 ns   # assumed
write_time: 250 ns   # assumed
energy:
  asleep: {value: 0, wake_time: 10 us}  # assumed: it is switched off
