// One cell of the weight-stationary array. It keeps a weight, and adds a product to the passing sum.
module npu_ws_cell (
  // Waves of every cell would swamp the rest.
  /* verilator tracing_off */
  input  logic        clk_i,
  input  logic        advance_i,
  input  logic        load_i,
  input  logic [8:0]  weight_i,
  output logic [8:0]  weight_o,
  input  logic [8:0]  left_i,
  output logic [8:0]  left_o,
  input  logic [31:0] sum_i,
  output logic [31:0] sum_o
);
  always_ff @(posedge clk_i) begin
    if (load_i) weight_o <= weight_i;
    if (advance_i) begin
      left_o <= left_i;
      sum_o <= sum_i + 32'($signed(left_i)) * 32'($signed(weight_o));
    end
  end
endmodule
