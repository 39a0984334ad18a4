// The parameters and ports of a DMA engine. Include this after `module NAME`.
// To declare parameters of your own, define MORE_PARAMETERS as their list first.
#(
`ifdef MORE_PARAMETERS
  `MORE_PARAMETERS,
`undef MORE_PARAMETERS
`endif
  parameter int unsigned Channels = 2,
  parameter int unsigned DataBytes = 8,
  parameter int unsigned BurstBytes = 256,
  // Each channel may have this many reads, and as many writes.
  parameter int unsigned Outstanding = 2,
  parameter int unsigned Loops = 2  // These repeat a descriptor's segment of bytes.
) (
  input  logic                                 clk_i,
  input  logic                                 rst_ni,

  // A job is one descriptor or more. A channel takes its next job once it is done.
  input  logic [Channels-1:0]                  desc_valid_i,
  output logic [Channels-1:0]                  desc_ready_o,
  input  logic [Channels-1:0]                  desc_last_i,
  input  logic [Channels-1:0][63:0]            desc_src_i,
  input  logic [Channels-1:0][63:0]            desc_dst_i,
  input  logic [Channels-1:0][63:0]            desc_bytes_i,  // At least 1.
  input  logic [Channels-1:0][Loops-1:0][31:0] desc_count_i,  // The innermost first; at least 1.
  input  logic [Channels-1:0][Loops-1:0][63:0] desc_src_stride_i,
  input  logic [Channels-1:0][Loops-1:0][63:0] desc_dst_stride_i,
  output logic [Channels-1:0]                  done_o,   // For one cycle.
  output logic [Channels-1:0]                  error_o,  // With done_o: some burst was refused.

  // An AXI4 manager. The user signals say how many bytes at the end of a burst are not needed.
  output logic                                 ar_valid_o,
  input  logic                                 ar_ready_i,
  output logic [7:0]                           ar_id_o,
  output logic [63:0]                          ar_addr_o,
  output logic [7:0]                           ar_len_o,
  output logic [2:0]                           ar_size_o,
  output logic [1:0]                           ar_burst_o,
  output logic [7:0]                           ar_user_o,
  input  logic                                 r_valid_i,
  output logic                                 r_ready_o,
  input  logic [7:0]                           r_id_i,
  input  logic [DataBytes*8-1:0]               r_data_i,
  input  logic [1:0]                           r_resp_i,
  input  logic                                 r_last_i,
  output logic                                 aw_valid_o,
  input  logic                                 aw_ready_i,
  output logic [7:0]                           aw_id_o,
  output logic [63:0]                          aw_addr_o,
  output logic [7:0]                           aw_len_o,
  output logic [2:0]                           aw_size_o,
  output logic [1:0]                           aw_burst_o,
  output logic [7:0]                           aw_user_o,
  output logic                                 w_valid_o,
  input  logic                                 w_ready_i,
  output logic [DataBytes*8-1:0]               w_data_o,
  output logic [DataBytes-1:0]                 w_strb_o,
  output logic                                 w_last_o,
  input  logic                                 b_valid_i,
  output logic                                 b_ready_o,
  input  logic [7:0]                           b_id_i,
  input  logic [1:0]                           b_resp_i
);
