// A weight-stationary array whose weights come over a narrow bus: each row of them takes LoadCycles.
`define MORE_PARAMETERS parameter int unsigned LoadCycles = 2

module narrow_load_array
`include "npu_ws.svh"
  int unsigned waited_q;
  logic        has_room, has_arrived;
  assign has_arrived = waited_q == LoadCycles - 1;
  assign weight_ready_o = has_room && has_arrived;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) waited_q <= 0;
    else if (weight_valid_i && has_room) waited_q <= has_arrived ? 0 : waited_q + 1;
  end

  npu_ws #(.Rows(Rows), .Cols(Cols)) u_array (
    .weight_valid_i(weight_valid_i && has_arrived),
    .weight_ready_o(has_room),
    .*
  );
endmodule
