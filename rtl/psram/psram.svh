// The parameters and ports of a PSRAM controller. Include this after `module NAME`.
// To declare parameters of your own, define MORE_PARAMETERS as their list first.
#(
`ifdef MORE_PARAMETERS
  `MORE_PARAMETERS,
`undef MORE_PARAMETERS
`endif
`include "psram_parameters.svh"
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,

  // The pins, as double-rate pads take them: the values of both edges side by side.
  output logic                   ce_no,
  output logic                   ck_enable_o,
  output logic                   dq_enable_o,
  output logic [Bits-1:0]        dq_o,
  input  logic [Bits-1:0]        dq_i,
  output logic [WordBytes-1:0]   dm_o,  // Masks bytes of a write. Only a double-rate part has it.

`include "psram_axi.svh"
);
