# generic, with a weight-stationary array of your own under --rtl npu
version: 1
extends: generic
engines:
  npu:
    rows: 8
    cols: 8
    dataflow: weight_stationary
    rtl:
      module: narrow_load_array
      files: [narrow_load_array.sv]
      parameters: {LoadCycles: 4}
