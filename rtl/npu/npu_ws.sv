// A weight-stationary int8 systolic array. A fold's weights are shifted in, a row in each cycle. Rows
// of the left operand then pass from left to right, and their sums from top to bottom. The next fold
// is loaded once the last row has left. So a fold of M rows takes M + 2 * Rows + Cols - 2 cycles.
module npu_ws
`include "npu_ws.svh"
  localparam int unsigned Diagonals = Rows + Cols - 1;

  // A result that is not taken stops everything.
  logic advance, takes_weights, takes_row;
  assign advance = !out_valid_o || out_ready_i;
  assign takes_weights = weight_valid_i && weight_ready_o;
  assign takes_row = in_valid_i && in_ready_o;

  // Bit d says that a row has passed diagonal d.
  logic [Diagonals-1:0]      passed_q;
  logic [$clog2(Rows+1)-1:0] loaded_q;
  logic                      is_loaded, is_multiplied_q;
  assign is_loaded = 32'(loaded_q) == Rows;
  assign in_ready_o = advance && is_loaded;
  assign weight_ready_o = advance && !is_loaded && Diagonals'({passed_q, 1'b0}) == '0;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {passed_q, loaded_q, is_multiplied_q, out_valid_o} <= '0;
    end else if (advance) begin
      passed_q <= Diagonals'({passed_q, takes_row});
      is_multiplied_q <= passed_q[Diagonals-1];
      out_valid_o <= is_multiplied_q;
      if (takes_weights) loaded_q <= loaded_q + 1;
      if (takes_row && in_last_i) loaded_q <= '0;
    end
  end

  logic                  requantise_q;
  logic [Cols-1:0][31:0] bias_q, multiplier_q;
  logic [Cols-1:0][7:0]  shift_q;
  always_ff @(posedge clk_i) begin
    if (takes_row) begin
      requantise_q <= in_requantise_i;
      bias_q <= in_bias_i;
      multiplier_q <= in_multiplier_i;
      shift_q <= in_shift_i;
    end
  end

  /* verilator tracing_off */
  logic [8:0]  left[Rows][Cols+1]  /* verilator split_var */;
  logic [8:0]  weights[Rows+1][Cols]  /* verilator split_var */;
  logic [31:0] sums[Rows+1][Cols]  /* verilator split_var */;
  /* verilator tracing_on */

  for (genvar row = 0; row < Rows; row++) begin : gen_rows
    npu_feeder #(.Delay(row)) u_feeder (
      .clk_i,
      .advance_i(advance),
      .value_i  (in_left_i[row]),
      .zero_i   (left_zero_i),
      .factor_o (left[row][0])
    );
    for (genvar col = 0; col < Cols; col++) begin : gen_cells
      npu_ws_cell u_cell (
        .clk_i,
        .advance_i(advance),
        .load_i   (takes_weights),
        .weight_i (weights[row+1][col]),
        .weight_o (weights[row][col]),
        .left_i   (left[row][col]),
        .left_o   (left[row][col+1]),
        .sum_i    (sums[row][col]),
        .sum_o    (sums[row+1][col])
      );
    end
  end

  // Each column is one cycle behind the last, so its sums enter late, and the others wait for it.
  for (genvar col = 0; col < Cols; col++) begin : gen_cols
    logic [31:0] sum;
    assign weights[Rows][col] = 9'($signed(weight_data_i[col])) - 9'($signed(weight_zero_i[col]));
    npu_ws_delay #(.Cycles(col)) u_skew (
      .clk_i,
      .advance_i(advance),
      .sum_i    (in_sum_i[col]),
      .sum_o    (sums[0][col])
    );
    npu_ws_delay #(.Cycles(Cols - 1 - col)) u_deskew (
      .clk_i,
      .advance_i(advance),
      .sum_i    (sums[Rows][col]),
      .sum_o    (sum)
    );
    npu_requantiser u_requantiser (
      .multiply_i  (advance && passed_q[Diagonals-1]),
      .round_i     (advance && is_multiplied_q),
      .sum_i       (sum),
      .bias_i      (bias_q[col]),
      .multiplier_i(multiplier_q[col]),
      .shift_i     (shift_q[col]),
      .requantise_i(requantise_q),
      .result_o    (out_data_o[col]),
      .*
    );
  end
endmodule
