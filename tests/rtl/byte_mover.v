// A DMA engine in another house's style: capitals, a synchronous reset that is active high, no IDs,
// and one narrow burst at a time. It copies up to 8 bytes, with no strides. FAULT breaks it.
//   0x0 FROM   0x4 TO   0x8 LAST: the bytes less one; writing it starts   0xc FLAGS: busy, error
module byte_mover (
  input CLK, input RST, input [1:0] FAULT, output reg interrupt,
  input CFG_AWVALID, output CFG_AWREADY, input [3:0] CFG_AWADDR,
  input CFG_WVALID, output CFG_WREADY, input [31:0] CFG_WDATA,
  output reg CFG_BVALID, input CFG_BREADY,
  input CFG_ARVALID, output CFG_ARREADY, input [3:0] CFG_ARADDR,
  output reg CFG_RVALID, input CFG_RREADY, output reg [31:0] read_back,
  output reg M_ARVALID, input M_ARREADY, output reg [31:0] M_ARADDR,
  output [3:0] M_ARLEN, output [2:0] M_ARSIZE,
  input M_RVALID, output M_RREADY, input [31:0] M_RDATA, input M_RLAST,
  output reg M_AWVALID, input M_AWREADY, output reg [31:0] M_AWADDR,
  output [3:0] M_AWLEN, output [2:0] M_AWSIZE,
  output reg M_WVALID, input M_WREADY, output [31:0] M_WDATA, output [3:0] M_WSTRB, output M_WLAST,
  input M_BVALID, output M_BREADY
);
  reg       busy;
  reg [2:0] last, beat;
  reg [7:0] held[0:7];
  wire [1:0] read_lane = M_ARADDR[1:0] + beat[1:0], write_lane = M_AWADDR[1:0] + beat[1:0];

  assign CFG_AWREADY = CFG_AWVALID && CFG_WVALID && FAULT != 1;
  assign CFG_WREADY = CFG_AWREADY;
  assign {CFG_ARREADY, M_RREADY, M_BREADY} = 3'b111;
  assign {M_ARLEN, M_AWLEN, M_ARSIZE, M_AWSIZE} = {1'b0, last, 1'b0, last, 6'b0};
  assign M_WDATA = {4{held[beat] ^ {7'b0, FAULT == 3}}};
  assign M_WSTRB = 4'b1 << write_lane;
  assign M_WLAST = beat == last;

  always @(posedge CLK) begin
    CFG_BVALID <= CFG_AWREADY;
    CFG_RVALID <= CFG_ARVALID;
    read_back <= {30'b0, FAULT == 2, busy};
    interrupt <= M_BVALID;  // It is a pulse.
    if (M_ARREADY) M_ARVALID <= 0;
    if (M_AWREADY) M_AWVALID <= 0;
    if (CFG_AWREADY && CFG_AWADDR == 0) M_ARADDR <= CFG_WDATA;
    if (CFG_AWREADY && CFG_AWADDR == 4) M_AWADDR <= CFG_WDATA;
    if (CFG_AWREADY && CFG_AWADDR == 8) {last, beat, busy, M_ARVALID} <= {CFG_WDATA[2:0], 5'b11};
    if (M_RVALID) begin
      held[beat] <= M_RDATA[read_lane*8+:8];
      beat <= M_RLAST ? 0 : beat + 1;
      {M_AWVALID, M_WVALID} <= {2{M_RLAST}};
    end
    if (M_WVALID && M_WREADY) {beat, M_WVALID} <= {beat + 3'd1, !M_WLAST};
    if (M_BVALID) busy <= 0;
    if (RST) {busy, M_ARVALID, M_AWVALID, M_WVALID, CFG_BVALID, CFG_RVALID, interrupt} <= 0;
  end
endmodule
