// The parameters and ports of a weight-stationary array. Include this after `module NAME`.
// To declare parameters of your own, define MORE_PARAMETERS as their list first.
#(
`ifdef MORE_PARAMETERS
  `MORE_PARAMETERS,
`undef MORE_PARAMETERS
`endif
  parameter int unsigned Rows = 16,
  parameter int unsigned Cols = 16
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  // These hold for a whole job.
  input  logic [7:0]            left_zero_i,
  input  logic                  rounds_twice_i,  // TFLite's convolutions round twice.
  input  logic [7:0]            result_zero_i,
  input  logic [7:0]            result_least_i,
  input  logic [7:0]            result_most_i,

  // A fold is Rows x Cols weights, which come in Rows beats, the top row first. The next fold's
  // are offered at once, so take them only when there is room.
  input  logic                  weight_valid_i,
  output logic                  weight_ready_o,
  input  logic [Cols-1:0][7:0]  weight_data_i,
  input  logic [Cols-1:0][7:0]  weight_zero_i,

  // Rows of the left operand then stream past the fold. Each comes with its partial sums so far.
  input  logic                  in_valid_i,
  output logic                  in_ready_o,
  input  logic                  in_last_i,  // This is the fold's last row.
  input  logic [Rows-1:0][7:0]  in_left_i,
  input  logic [Cols-1:0][31:0] in_sum_i,
  // These hold for all the rows of a fold. Without `in_requantise_i`, the results are the sums.
  input  logic                  in_requantise_i,
  input  logic [Cols-1:0][31:0] in_bias_i,
  input  logic [Cols-1:0][31:0] in_multiplier_i,
  input  logic [Cols-1:0][7:0]  in_shift_i,

  // Each row gives one beat.
  output logic                  out_valid_o,
  input  logic                  out_ready_i,
  output logic [Cols-1:0][31:0] out_data_o
);
