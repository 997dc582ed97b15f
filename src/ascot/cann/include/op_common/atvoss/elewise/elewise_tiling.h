// ATVOSS's templates are not modelled. These plain functions serve operators with their own kernel.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "../../../exe_graph/runtime/tiling_context.h"
#include "../../../register/tilingdata_base.h"
#include "../../log/log.h"

namespace Ops::Base {

using namespace optiling;

constexpr uint64_t OP_KEY_OFFSET = 100'000'000'000'000;
constexpr int64_t BITS_NUM = 8;

enum class BITS_SIZE {
  BITS1_SIZE = 1,
  BITS8_SIZE = 8,
  BITS16_SIZE = 16,
  BITS32_SIZE = 32,
  BITS64_SIZE = 64,
};

// A tile of n elements takes extraSize[0] bytes and n * bufferDivisor[0] bits of UB.
struct ComputeParams {
  int64_t maxDtypeBits, minDtypeBits;
  std::vector<int64_t> extraSize, bufferDivisor;
};

struct ElewiseTilingParams {
  int64_t coreNum;
  gert::Shape shape;
  int64_t ubSize;
  std::map<uint64_t, ComputeParams> computeMap;
};

struct ElewiseCompileInfo {
  uint64_t coreNum = 0, ubSize = 0;
};

struct ElewiseTilingData {
  uint64_t innerKey;
  int64_t dim0, ubFormer, blockFormer, blockNum, coreNum;
  int64_t ubLoopOfFormerBlock, ubLoopOfTailBlock, ubTailOfFormerBlock, ubTailOfTailBlock, elemNum;
};

// A core gets at least 4 KiB and a multiple of 512 elements, and a tile is whole registers.
inline ge::graphStatus ElewiseTiling(const ElewiseTilingParams& given, ElewiseTilingData& out) {
  constexpr int64_t kLeastBitsPerCore = 4096 * 8, kBlockUnit = 512, kRegisterBits = 256 * 8;
  constexpr uint64_t kKey = 100;
  const auto pieces = [](int64_t total, int64_t size) { return (total + size - 1) / size; };
  const int64_t total = given.shape.GetShapeSize();
  OP_CHECK_IF(total <= 0 || !given.coreNum || !given.computeMap.count(0),
              OP_LOGE(, "ElewiseTiling needs elements, cores and computeMap[0]"),
              return ge::GRAPH_FAILED);
  const ComputeParams& use = given.computeMap.at(0);
  const int64_t lanes = kRegisterBits / use.minDtypeBits;
  const int64_t tile = (given.ubSize - use.extraSize[0]) * 8 / use.bufferDivisor[0] / lanes * lanes;
  OP_CHECK_IF(tile <= 0, OP_LOGE(, "no tile fits in UB"), return ge::GRAPH_FAILED);
  out.innerKey = kKey;
  out.dim0 = total;
  out.ubFormer = out.elemNum = tile;
  out.coreNum = std::min(given.coreNum, pieces(total * use.minDtypeBits, kLeastBitsPerCore));
  out.blockFormer = pieces(total, out.coreNum * kBlockUnit) * kBlockUnit;
  out.blockNum = pieces(total, out.blockFormer);
  const int64_t last_block = (total - 1) % out.blockFormer + 1;
  out.ubLoopOfFormerBlock = pieces(out.blockFormer, tile);
  out.ubLoopOfTailBlock = pieces(last_block, tile);
  out.ubTailOfFormerBlock = (out.blockFormer - 1) % tile + 1;
  out.ubTailOfTailBlock = (last_block - 1) % tile + 1;
  return ge::GRAPH_SUCCESS;
}

inline bool IsSameElewiseShape(const gert::Shape& a, const gert::Shape& b) {
  return a.GetShapeSize() == 1 || b.GetShapeSize() == 1 || a == b;
}

}  // namespace Ops::Base
