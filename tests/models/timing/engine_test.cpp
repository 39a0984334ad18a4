#include "planner/analysis/analysis.h"
#include "planner/plan/jobs.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"
#include "tests/models/timing/one_layer_job.h"

namespace spillway::test {
namespace {

Job array_job(int m, int n, int k, const Names& settings) {
  return job_for(fmt::format("{}x{}", m, k),
                 fmt::format("{{op: dense, channels: {}, bias: false}}", n), settings);
}

// A core on which every instruction takes one cycle.
Names simple_core(const std::string& library) {
  return {"engines.npu=null", "engines.cpu.kernels=" + library,
          "engines.cpu.cycles={load: 1, store: 1, mac: 1, alu: 1, branch: 1, divide: 1, fmac: 1, "
          "falu: 1, fdiv: 1}"};
}

}  // namespace

TEST_CASE("The array's cycles follow its shape and dataflow", "[models][npu]") {
  // The last operand enters after 3 + 3 cycles of skew, and there are 4 to multiply.
  CHECK(array_job(4, 4, 4, {"engines.npu={rows: 4, cols: 4}"}).compute == Cycles{10});
  const auto on_8_by_4 = [](const std::string& dataflow) {
    return array_job(20, 6, 9, {"engines.npu={rows: 8, cols: 4, dataflow: " + dataflow + "}"})
        .compute;
  };
  CHECK(on_8_by_4("os") == Cycles{3L * 2 * (9 + 10)});       // 20/8 x 6/4 folds, each 9 deep.
  CHECK(on_8_by_4("ws") == Cycles{2L * 2 * (8 + 20 + 10)});  // 9/8 x 6/4 folds: load 8, stream 20.
  CHECK(on_8_by_4("is") == Cycles{2L * 5 * (8 + 6 + 10)});   // 9/8 x 20/4 folds: load 8, stream 6.
  CHECK(array_job(4, 4, 4, {"engines.npu={rows: 4, cols: 4, cycles_per_mac: {int8: 3}}"}).compute ==
        Cycles{30});
}

TEST_CASE("A small local buffer makes a weight-stationary array reload its weights",
          "[models][npu]") {
  // 512 bytes hold the sums of 32 rows of 4 columns, so 64 rows pass in two lots.
  CHECK(array_job(64, 4, 8, {"engines.npu={rows: 4, cols: 4, dataflow: ws, local_buffer: 1K}"})
            .compute == Cycles{2L * (64 + 2 * 10)});
}

TEST_CASE("A depthwise layer uses one column of the array", "[models][npu]") {
  // 32 channels of 256 pixels: 16 folds each, 9 taps deep. That is 1.4% of 256 MACs a cycle.
  CHECK(job_for("1x32x16x16", "{op: depthwise_conv, kernel: 3}", {}).compute ==
        Cycles{32L * 16 * (9 + 30)});
  CHECK(job_for("1x32x16x16", "{op: conv, channels: 32, kernel: 3}", {}).compute ==
        Cycles{2L * 16 * (288 + 30)});
}

TEST_CASE("What the local buffer cannot keep is fetched again, from the quicker memory",
          "[models][npu]") {
  const auto passes = [](const std::string& size) {
    const Job job = array_job(256, 256, 256, {"engines.npu.local_buffer=" + size});
    return std::pair{job.streams[0].passes, job.streams[1].passes};
  };
  CHECK(passes("128K") == std::pair<int64_t, int64_t>{1, 1});
  CHECK(passes("32K") == std::pair<int64_t, int64_t>{4, 1});   // 16 KiB keep 64 of the 256 filters.
  CHECK(passes("2K") == std::pair<int64_t, int64_t>{16, 16});  // Only one array of sums fits.
}

TEST_CASE("A broadcast array takes the cycles that Vela gives an Ethos-U55", "[models][npu]") {
  const auto cycles = [](const std::string& shape, const std::string& layer) {
    return job_for(shape, layer, {"engines.npu={part: ethos-u55, utilisation: 1, vector_lanes: 4}"})
        .compute.count;
  };
  // Four cycles for each 2x2x8 micro-block and each 32 channels of a tap,
  CHECK(cycles("1x64x16x16", "{op: conv, channels: 32, kernel: 3}") == 4L * 64 * 4 * 9 * 2);
  // or, with few channels, for each 8 channels of four taps.
  CHECK(cycles("1x3x16x16", "{op: conv, channels: 32, kernel: 3}") == 4L * 64 * 4 * 3);
  CHECK(cycles("1x64x25x5", "{op: depthwise_conv, kernel: 3}") == 4L * 13 * 3 * 8 * 3);
  // Weights come eight a cycle, and results leave four a cycle.
  CHECK(cycles("1x640", "{op: dense, channels: 128}") == 640L * 128 / 8);
  CHECK(cycles("1x8x48x48", "{op: conv, channels: 16, kernel: 1}") == 48L * 48 * 16 / 4);
}

TEST_CASE("A core's cycles follow its library's loops", "[models][mcu]") {
  const auto job_with = [](const std::string& keys, const Names& more = {}) {
    Names settings =
        simple_core(fmt::format("{{fallback: reference, int8: {{convolution: {{outer: rows, block: "
                                "[2, 2, 4], inner: {{mac: 20}}, {}}}}}}}",
                                keys));
    settings.insert(settings.end(), more.begin(), more.end());
    // 16 pixels by 6 filters, so 24 blocks; 3 x 3 taps of 3 channels.
    return job_for("1x3x6x6", "{op: conv, channels: 6, kernel: 3, padding: valid}", settings);
  };
  const Job plain = job_with("tail: {alu: 10}, scratch_per_depth: 4");
  CHECK(plain.compute == Cycles{24L * (6 * 20 + 3 * 10)});
  CHECK(plain.streams[1].passes == 8);  // The weights, once for each pair of pixels.
  CHECK(plain.scratch.size == Bytes{4L * 27});
  CHECK(job_with("run: window_row, per_run: {alu: 5}").compute == Cycles{24L * 3 * (3 * 20 + 5)});
  CHECK(job_with("run: tap").compute == Cycles{24L * 9 * 20});
  CHECK(job_with("repack: {alu: 1}, per_tap: {alu: 2}, per_row: {alu: 3}, per_column: {alu: 4}, "
                 "per_weight: {alu: 5}, output: {alu: 6}")
            .compute ==
        Cycles{24L * 7 * 20 + 16L * (27 + 9 * 2 + 3) + 6L * (4 + 27 * 5) + 96L * 6});
  CHECK(job_with("run: whole", {"runtimes.ideal={build: 2, scale: {convolution: 1.5}}",
                                "engines.cpu.fetch_cycles=0.25"})
            .compute == Cycles{24L * 7 * 20 * 2 * 3 / 2 * 5 / 4});
  // A kernel for other shapes is passed over, and its class has no other.
  CHECK_HAS(error_of([&] { job_with("when: {taps: 4}"); }),
            "no 'convolution' kernel for all shapes");
}

TEST_CASE("A library chooses among its kernels by the shape of a call", "[models][mcu]") {
  const auto cycles_with = [](const std::string& first) {
    // 16 pixels by 6 filters of 3 channels.
    return job_for("1x3x4x4", "{op: conv, channels: 6, kernel: 1}",
                   simple_core(fmt::format(
                       "{{fallback: reference, int8: {{pointwise: [{{outer: rows, block: [1, 4, "
                       "3], inner: {{mac: 10}}, {}}}, {{outer: rows, block: [1, 1, 3], inner: "
                       "{{mac: 7}}, output: {{alu: 2}}}}]}}}}",
                       first)))
        .compute;
  };
  const Cycles by_first{16L * 2 * 10};
  const Cycles by_second{16L * 6 * (7 + 2)};
  CHECK(cycles_with("when: {filters_multiple_of: 3}") == by_first);
  CHECK(cycles_with("when: {filters_multiple_of: 4}") == by_second);
  CHECK(cycles_with("when: {most_inputs: 48}") == by_first);
  CHECK(cycles_with("when: {most_inputs: 47}") == by_second);
  CHECK(cycles_with("per_input: {alu: 5}") == by_first + Cycles{48L * 5});
  CHECK(cycles_with("leaves_columns: true, output: {alu: 1}") ==
        Cycles{16L * (10 + 4) + 16L * 2 * (7 + 2)});
}

TEST_CASE("Rows that fill no block go to a variant with fewer", "[models][mcu]") {
  const auto cycles_of = [](const std::string& shape) {
    return job_for(shape, "{op: conv, channels: 2, kernel: 1}",
                   simple_core("{fallback: reference, int8: {pointwise: ["
                               "{outer: rows, block: [3, 2, 4], inner: {mac: 10}}, "
                               "{outer: rows, block: [1, 2, 4], inner: {mac: 7}, "
                               "output: {alu: 1}}]}}"))
        .compute;
  };
  CHECK(cycles_of("1x4x2x3") == Cycles{2L * 10});
  CHECK(cycles_of("1x4x2x4") == Cycles{2L * 10 + 2L * (7 + 2)});
  CHECK(cycles_of("1x4x1x2") == Cycles{2L * (7 + 2)});
}

TEST_CASE("A library may have another kernel for operands that broadcast", "[models][mcu]") {
  const auto cycles_with = [](const std::string& other) {
    return job_for("1x8x4x4, y: " + other, "{op: mul, from: [x, y]}",
                   simple_core("{fallback: reference, int8: {mul: [{when: {broadcasts: true}, "
                               "output: {alu: 9}}, {output: {alu: 2}}]}}"))
        .compute;
  };
  CHECK(cycles_with("1x8x4x4") == Cycles{128L * 2});
  CHECK(cycles_with("1x8x1x1") == Cycles{128L * 9});
}

TEST_CASE("CMSIS-NN's loops add up to the instructions traced in whole layers", "[models][mcu]") {
  // Counted in QEMU, from GCC 12.2 at -O2; the library's figures were not taken from these layers.
  // For the Cortex-M4, loads and stores are words. For Helium, loop ends are left out.
  struct Traced {
    std::string shape;
    std::string layer;
    double dsp;
    double helium;
  };
  for (const Traced& traced : std::vector<Traced>{
           {"1x1x49x10", "{op: conv, channels: 64, kernel: [10, 4], stride: 2}", 1'146'615,
            296'969},
           {"1x64x25x5", "{op: depthwise_conv, kernel: 3}", 569'245, 159'561},
           {"1x64x25x5", "{op: conv, channels: 64, kernel: 1}", 1'069'304, 188'828},
           {"1x16x32x32", "{op: conv, channels: 16, kernel: 3}", 5'554'794, 887'981},
           {"1x3x32x32", "{op: conv, channels: 16, kernel: 3}", 2'171'738, 601'261},
           {"1x8x48x48", "{op: conv, channels: 16, kernel: 1}", 1'991'880, 606'664}}) {
    CAPTURE(traced.shape, traced.layer);
    const auto instructions = [&traced](const std::string& library) {
      Names settings = simple_core(library);
      settings.insert(settings.end(), {"engines.cpu.cycles={vload: 1, vstore: 1, vmac: 1, valu: 1}",
                                       "runtimes.ideal.scale={convolution: 1, pointwise: 1}"});
      return static_cast<double>(job_for(traced.shape, traced.layer, settings).compute.count);
    };
    CHECK(std::abs(instructions("cmsis-nn") / traced.dsp - 1) < 0.08);
    CHECK(std::abs(instructions("cmsis-nn-helium") / traced.helium - 1) < 0.08);
  }
}

TEST_CASE("An operator's own kernel wins over its class's", "[models][mcu]") {
  CHECK(job_for("1x100", "{op: softmax}", simple_core("cmsis-nn")).compute == Cycles{100L * 518});
  CHECK(job_for("1x100", "{op: gelu}", simple_core("cmsis-nn")).compute == Cycles{100L * 5});
}

}  // namespace spillway::test
