// Delays one column's sums.
module npu_ws_delay #(
  parameter int unsigned Cycles = 0
) (
  /* verilator lint_off UNUSEDSIGNAL */
  input  logic        clk_i,  // A delay of no cycles has no register.
  input  logic        advance_i,
  /* verilator lint_on UNUSEDSIGNAL */
  input  logic [31:0] sum_i,
  output logic [31:0] sum_o
);
  if (Cycles == 0) begin : gen_direct
    assign sum_o = sum_i;
  end else begin : gen_delayed
    logic [Cycles-1:0][31:0] line_q;
    always_ff @(posedge clk_i) begin
      if (advance_i) line_q <= (Cycles * 32)'({line_q, sum_i});
    end
    assign sum_o = line_q[Cycles-1];
  end
endmodule
