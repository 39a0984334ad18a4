#include "planner/schedule/layout/offsets.h"

#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {

TEST_CASE("A chain packs into its largest neighbouring pair", "[planner]") {
  // step   0   1   2
  //        aaa
  //        bbbbbbb
  //            ccccccc
  //                ddd
  // Largest first would put a and d at the bottom, b above a, and c above both: 160.
  const std::vector<planner::Block> chain{
      {0, 0, Bytes{80}}, {0, 1, Bytes{48}}, {1, 2, Bytes{32}}, {2, 2, Bytes{96}}};
  CHECK(planner::max_live_bytes(chain) == Bytes{128});
  CHECK(planner::pack(chain, Bytes{16}).peak == Bytes{128});
}

TEST_CASE("Blocks that are kept apart share no bytes, though their lifetimes do not meet",
          "[planner]") {
  const std::vector<planner::Block> blocks{{2, 2, Bytes{32}}, {0, 0, Bytes{80}}, {1, 1, Bytes{96}}};
  CHECK(planner::pack(blocks, Bytes{16}).peak == Bytes{96});
  CHECK(planner::pack(blocks, Bytes{16}, {{1, 0}}).peak == Bytes{80 + 32});
  CHECK(planner::pack(blocks, Bytes{16}, {{1, 0}, {1, 2}}).peak == Bytes{80 + 96});
}

TEST_CASE("Packed blocks are aligned, apart, and close to the bound", "[planner][property]") {
  Dice dice{3};
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<planner::Block> blocks(dice.between(1, 40));
    for (planner::Block& block : blocks) {
      block.first = dice.between(0, 30);
      block.last = block.first + dice.between(0, 6);
      block.size = Bytes{dice.between(0, 5000)};
    }
    const planner::Packing packing = planner::pack(blocks, Bytes{8});
    Bytes highest;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const Bytes end = packing.offsets[i] + blocks[i].size;
      highest = std::max(highest, end);
      REQUIRE(packing.offsets[i].count % 8 == 0);
      for (std::size_t j = 0; j < i; ++j) {
        const bool meet = blocks[i].first <= blocks[j].last && blocks[j].first <= blocks[i].last;
        const bool share_bytes = std::max(packing.offsets[i], packing.offsets[j]) <
                                 std::min(end, packing.offsets[j] + blocks[j].size);
        REQUIRE_FALSE((meet && share_bytes));
      }
    }
    CHECK(packing.peak == highest);
    CHECK(ratio(packing.peak, planner::max_live_bytes(blocks)) < 1.2);
  }
}

}  // namespace spillway::test
