// The parameters and ports of an output-stationary array. Include this after `module NAME`.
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

  // These hold for a whole job. Without `requantise_i`, the results are the 32-bit sums.
  input  logic [7:0]            left_zero_i,
  input  logic                  requantise_i,
  input  logic                  rounds_twice_i,  // TFLite's convolutions round twice.
  input  logic [7:0]            result_zero_i,
  input  logic [7:0]            result_least_i,
  input  logic [7:0]            result_most_i,

  // A fold multiplies Rows x depth by depth x Cols. Each beat is one step of depth.
  input  logic                  in_valid_i,
  output logic                  in_ready_o,
  input  logic                  in_last_i,
  input  logic [Rows-1:0][7:0]  in_left_i,
  input  logic [Cols-1:0][7:0]  in_right_i,
  // These hold for all the beats of a fold.
  input  logic [Cols-1:0][7:0]  in_right_zero_i,
  input  logic [Cols-1:0][31:0] in_bias_i,
  input  logic [Cols-1:0][31:0] in_multiplier_i,
  input  logic [Cols-1:0][7:0]  in_shift_i,

  // Each fold gives Rows beats.
  output logic                  out_valid_o,
  input  logic                  out_ready_i,
  output logic [Cols-1:0][31:0] out_data_o
);
