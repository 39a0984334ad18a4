// The top module of a PSRAM in a simulation: a controller wired to the device model.
`ifndef PSRAM_CONTROLLER
`define PSRAM_CONTROLLER psram
`endif
// This sets the further parameters of a user's controller, and starts with a comma.
`ifndef PSRAM_OWN_PARAMETERS
`define PSRAM_OWN_PARAMETERS
`endif

`define PSRAM_PARAMETERS                                                                         \
  .DataBytes(DataBytes), .AddressBits(AddressBits), .Lines(Lines), .Edges(Edges),                \
  .SelectClocks(SelectClocks), .CommandClocks(CommandClocks), .AddressClocks(AddressClocks),     \
  .ReadWaitClocks(ReadWaitClocks), .WriteWaitClocks(WriteWaitClocks),                            \
  .DeselectClocks(DeselectClocks), .LongestSelect(LongestSelect), .PageBytes(PageBytes)

module psram_system #(
`include "psram_parameters.svh"
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,

  output logic [AddressBits-1:0] cell_read_addr_o,
  input  logic [WordBytes*8-1:0] cell_read_data_i,
  output logic [AddressBits-1:0] cell_write_addr_o,
  output logic [WordBytes*8-1:0] cell_write_data_o,
  output logic [WordBytes-1:0]   cell_write_enable_o,

`include "psram_axi.svh"
);
  logic                 ce_n, ck_enable, dq_enable;
  logic [Bits-1:0]      dq_to_device, dq_from_device;
  logic [WordBytes-1:0] dm;

  `PSRAM_CONTROLLER #(`PSRAM_PARAMETERS `PSRAM_OWN_PARAMETERS) u_controller (
    .ce_no      (ce_n),
    .ck_enable_o(ck_enable),
    .dq_enable_o(dq_enable),
    .dq_o       (dq_to_device),
    .dq_i       (dq_from_device),
    .dm_o       (dm),
    .*
  );

  psram_device #(`PSRAM_PARAMETERS) u_device (
    .ce_ni      (ce_n),
    .ck_enable_i(ck_enable),
    .dq_enable_i(dq_enable),
    .dq_i       (dq_to_device),
    .dq_o       (dq_from_device),
    .dm_i       (dm),
    .*
  );
endmodule
