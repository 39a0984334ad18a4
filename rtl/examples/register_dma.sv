// A two-dimensional DMA engine as a vendor would ship it: AXI-Lite registers, a plain AXI4 port and
// an interrupt for each channel. It has none of spillway's ports; register-dma.yaml says how to use it.
//
// Each channel has eight 32-bit registers, from 0x20 times its number:
//   0x00 CONTROL             Writing 1 starts a transfer.
//   0x04 STATUS              Bit 0 is busy, bit 1 done and bit 2 error. Writing 1 clears bit 1 or 2.
//   0x08 SOURCE
//   0x0c DESTINATION
//   0x10 SIZE                The number of rows is in the upper half, and a row's bytes in the lower.
//   0x14 SOURCE_STRIDE       This is from the start of one row to the start of the next.
//   0x18 DESTINATION_STRIDE
//   0x1c INTERRUPT_ENABLE    If bit 0 is set, `irq` is high while the channel is done.
// Writes are of whole registers. One to a busy channel gets SLVERR, and an access to a channel that
// is not there gets DECERR. A transfer of no bytes ends at once, with an error.
module register_dma #(
  parameter int unsigned Channels = 2,
  parameter int unsigned DataBits = 64,
  parameter int unsigned BurstBytes = 256,
  parameter int unsigned Outstanding = 2
) (
  input  logic                  aclk,
  input  logic                  aresetn,
  output logic [Channels-1:0]   irq,

  input  logic                  s_axil_awvalid,
  output logic                  s_axil_awready,
  input  logic [11:0]           s_axil_awaddr,
  input  logic                  s_axil_wvalid,
  output logic                  s_axil_wready,
  input  logic [31:0]           s_axil_wdata,
  output logic                  s_axil_bvalid,
  input  logic                  s_axil_bready,
  output logic [1:0]            s_axil_bresp,
  input  logic                  s_axil_arvalid,
  output logic                  s_axil_arready,
  input  logic [11:0]           s_axil_araddr,
  output logic                  s_axil_rvalid,
  input  logic                  s_axil_rready,
  output logic [31:0]           s_axil_rdata,
  output logic [1:0]            s_axil_rresp,

  output logic                  m_axi_arvalid,
  input  logic                  m_axi_arready,
  output logic [7:0]            m_axi_arid,
  output logic [31:0]           m_axi_araddr,
  output logic [7:0]            m_axi_arlen,
  output logic [2:0]            m_axi_arsize,
  output logic [1:0]            m_axi_arburst,
  input  logic                  m_axi_rvalid,
  output logic                  m_axi_rready,
  input  logic [7:0]            m_axi_rid,
  input  logic [DataBits-1:0]   m_axi_rdata,
  input  logic [1:0]            m_axi_rresp,
  input  logic                  m_axi_rlast,
  output logic                  m_axi_awvalid,
  input  logic                  m_axi_awready,
  output logic [7:0]            m_axi_awid,
  output logic [31:0]           m_axi_awaddr,
  output logic [7:0]            m_axi_awlen,
  output logic [2:0]            m_axi_awsize,
  output logic [1:0]            m_axi_awburst,
  output logic                  m_axi_wvalid,
  input  logic                  m_axi_wready,
  output logic [DataBits-1:0]   m_axi_wdata,
  output logic [DataBits/8-1:0] m_axi_wstrb,
  output logic                  m_axi_wlast,
  input  logic                  m_axi_bvalid,
  output logic                  m_axi_bready,
  input  logic [7:0]            m_axi_bid,
  input  logic [1:0]            m_axi_bresp
);
  localparam logic [1:0] Okay = 2'b00, SlaveError = 2'b10, DecodeError = 2'b11;
  localparam logic [2:0] Control = 0, Status = 1, Source = 2, Destination = 3, Size = 4;
  localparam logic [2:0] SourceStride = 5, DestinationStride = 6, InterruptEnable = 7;

  // A write's address and data are each kept until the other has come.
  logic        has_address_q, has_data_q, writes, reads;
  logic [11:0] address_q, address;
  logic [31:0] data_q, data;
  assign s_axil_awready = !has_address_q && !s_axil_bvalid;
  assign s_axil_wready = !has_data_q && !s_axil_bvalid;
  assign s_axil_arready = !s_axil_rvalid;
  assign address = has_address_q ? address_q : s_axil_awaddr;
  assign data = has_data_q ? data_q : s_axil_wdata;
  assign writes = (has_address_q || s_axil_awvalid) && (has_data_q || s_axil_wvalid) && !s_axil_bvalid;
  assign reads = s_axil_arvalid && s_axil_arready;

  logic [Channels-1:0]       is_written, is_read, is_busy, desc_valid, desc_ready, ends, fails;
  logic [Channels-1:0][31:0] read_data, rows;
  logic [Channels-1:0][63:0] source, destination, row_bytes, source_stride, destination_stride;

  for (genvar channel = 0; channel < Channels; channel++) begin : gen_channels
    logic [7:0][31:0] registers_q;
    logic             is_offering_q, is_empty;
    assign is_written[channel] = address[11:5] == 7'(channel) && address[1:0] == '0;
    assign is_read[channel] = s_axil_araddr[11:5] == 7'(channel) && s_axil_araddr[1:0] == '0;
    assign read_data[channel] = registers_q[s_axil_araddr[4:2]];
    assign is_busy[channel] = registers_q[Status][0];
    assign irq[channel] = registers_q[Status][1] && registers_q[InterruptEnable][0];
    assign desc_valid[channel] = is_offering_q;
    assign source[channel] = 64'(registers_q[Source]);
    assign destination[channel] = 64'(registers_q[Destination]);
    assign row_bytes[channel] = 64'(registers_q[Size][15:0]);
    assign rows[channel] = 32'(registers_q[Size][31:16]);
    assign source_stride[channel] = 64'(registers_q[SourceStride]);
    assign destination_stride[channel] = 64'(registers_q[DestinationStride]);
    assign is_empty = row_bytes[channel] == '0 || rows[channel] == '0;

    always_ff @(posedge aclk or negedge aresetn) begin
      if (!aresetn) begin
        {registers_q, is_offering_q} <= '0;
      end else if (is_busy[channel]) begin
        if (desc_ready[channel]) is_offering_q <= 1'b0;
        if (ends[channel]) registers_q[Status][2:0] <= {fails[channel], 2'b10};
      end else if (writes && is_written[channel]) begin
        if (address[4:2] == Status) begin
          registers_q[Status] <= registers_q[Status] & ~data;
        end else if (address[4:2] != Control) begin
          registers_q[address[4:2]] <= data;
        end else if (data[0]) begin
          registers_q[Status][2:0] <= is_empty ? 3'b110 : 3'b001;
          is_offering_q <= !is_empty;
        end
      end
    end
  end

  always_ff @(posedge aclk or negedge aresetn) begin
    if (!aresetn) begin
      {has_address_q, has_data_q, s_axil_bvalid, s_axil_rvalid} <= '0;
    end else begin
      has_address_q <= !writes && (has_address_q || (s_axil_awvalid && s_axil_awready));
      has_data_q <= !writes && (has_data_q || (s_axil_wvalid && s_axil_wready));
      s_axil_bvalid <= writes || (s_axil_bvalid && !s_axil_bready);
      s_axil_rvalid <= reads || (s_axil_rvalid && !s_axil_rready);
    end
  end

  always_ff @(posedge aclk) begin
    address_q <= address;
    data_q <= data;
    if (writes) begin
      s_axil_bresp <= is_written == '0 ? DecodeError : |(is_written & is_busy) ? SlaveError : Okay;
    end
    if (reads) begin
      s_axil_rresp <= is_read == '0 ? DecodeError : Okay;
      s_axil_rdata <= '0;
      for (int unsigned channel = 0; channel < Channels; channel++) begin
        if (is_read[channel]) s_axil_rdata <= read_data[channel];
      end
    end
  end

  // The built-in engine moves the bytes.
  logic [31:0] unused_read_page, unused_write_page;
  logic [7:0]  unused_read_user, unused_write_user;
  dma #(
    .Channels   (Channels),
    .DataBytes  (DataBits / 8),
    .BurstBytes (BurstBytes),
    .Outstanding(Outstanding),
    .Loops      (1)
  ) u_mover (
    .clk_i            (aclk),
    .rst_ni           (aresetn),
    .desc_valid_i     (desc_valid),
    .desc_ready_o     (desc_ready),
    .desc_last_i      ({Channels{1'b1}}),
    .desc_src_i       (source),
    .desc_dst_i       (destination),
    .desc_bytes_i     (row_bytes),
    .desc_count_i     (rows),
    .desc_src_stride_i(source_stride),
    .desc_dst_stride_i(destination_stride),
    .done_o           (ends),
    .error_o          (fails),
    .ar_valid_o       (m_axi_arvalid),
    .ar_ready_i       (m_axi_arready),
    .ar_id_o          (m_axi_arid),
    .ar_addr_o        ({unused_read_page, m_axi_araddr}),
    .ar_len_o         (m_axi_arlen),
    .ar_size_o        (m_axi_arsize),
    .ar_burst_o       (m_axi_arburst),
    .ar_user_o        (unused_read_user),
    .r_valid_i        (m_axi_rvalid),
    .r_ready_o        (m_axi_rready),
    .r_id_i           (m_axi_rid),
    .r_data_i         (m_axi_rdata),
    .r_resp_i         (m_axi_rresp),
    .r_last_i         (m_axi_rlast),
    .aw_valid_o       (m_axi_awvalid),
    .aw_ready_i       (m_axi_awready),
    .aw_id_o          (m_axi_awid),
    .aw_addr_o        ({unused_write_page, m_axi_awaddr}),
    .aw_len_o         (m_axi_awlen),
    .aw_size_o        (m_axi_awsize),
    .aw_burst_o       (m_axi_awburst),
    .aw_user_o        (unused_write_user),
    .w_valid_o        (m_axi_wvalid),
    .w_ready_i        (m_axi_wready),
    .w_data_o         (m_axi_wdata),
    .w_strb_o         (m_axi_wstrb),
    .w_last_o         (m_axi_wlast),
    .b_valid_i        (m_axi_bvalid),
    .b_ready_o        (m_axi_bready),
    .b_id_i           (m_axi_bid),
    .b_resp_i         (m_axi_bresp)
  );
endmodule
