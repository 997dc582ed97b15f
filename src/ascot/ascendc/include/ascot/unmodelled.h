// Ascend C calls that the simulator does not model. They compile, so that a kernel's other paths
// can run, and fail by name when reached. A name that is not even here is a compile error.
#pragma once

#include <initializer_list>

#include "bridge.h"

namespace ascot {

// Takes any argument, and as the first one notes the line.
struct Any {
  Any(ASCOT_SITE) : site(site) {}
  template <class T>
  Any(const T&, ASCOT_SITE) : site(site) {}
  Any(std::initializer_list<Any>, ASCOT_SITE) : site(site) {}
  Site site;
};

}  // namespace ascot

#define ASCOT_REFUSE(Name, ...)                                                                  \
  template <__VA_ARGS__>                                                                         \
  int64_t Name(ascot::Any first = ascot::Site(), ascot::Any = 0, ascot::Any = 0, ascot::Any = 0, \
               ascot::Any = 0, ascot::Any = 0, ascot::Any = 0, ascot::Any = 0) {                 \
    ascot::NotModelled(first.site, #Name);                                                       \
  }

// One overload for each usual mix of types and values among the template arguments.
#define ASCOT_UNMODELLED(Name)             \
  ASCOT_REFUSE(Name, class...)             \
  ASCOT_REFUSE(Name, auto, auto...)        \
  ASCOT_REFUSE(Name, class, auto, auto...) \
  ASCOT_REFUSE(Name, class, class, auto, auto...)

namespace AscendC {
ASCOT_UNMODELLED(Fill)
ASCOT_UNMODELLED(LoadData)
ASCOT_UNMODELLED(Mmad)
ASCOT_UNMODELLED(Fixpipe)
ASCOT_UNMODELLED(LoadDataWithTranspose)
ASCOT_UNMODELLED(LoadDataWithSparse)
ASCOT_UNMODELLED(MmadWithSparse)
ASCOT_UNMODELLED(InitConstValue)
ASCOT_UNMODELLED(SetFmatrix)
ASCOT_UNMODELLED(SetLoadDataBoundary)
ASCOT_UNMODELLED(SetLoadDataRepeat)
ASCOT_UNMODELLED(SetLoadDataPaddingValue)
ASCOT_UNMODELLED(SetFixPipeConfig)
ASCOT_UNMODELLED(SetFixpipeNz2ndFlag)
ASCOT_UNMODELLED(SetFixpipePreQuantFlag)
ASCOT_UNMODELLED(SetHF32Mode)
ASCOT_UNMODELLED(SetHF32TransMode)
ASCOT_UNMODELLED(SetMMLayoutTransform)
ASCOT_UNMODELLED(BroadCastVecToMM)
ASCOT_UNMODELLED(SetAippFunctions)
ASCOT_UNMODELLED(LoadImageToLocal)
ASCOT_UNMODELLED(VectorPadding)
ASCOT_UNMODELLED(GetSsbufBaseAddr)

// The parameters of those calls, so that code which fills them in compiles.
#define ASCOT_UNMODELLED_RECORD(Name, ...) \
  struct Name {                            \
    template <class... Fields>             \
    Name(const Fields&...) {}              \
    int64_t __VA_ARGS__;                   \
  };
ASCOT_UNMODELLED_RECORD(MmadParams, m, n, k, unitFlag, cmatrixSource, cmatrixInitVal, isBias)
ASCOT_UNMODELLED_RECORD(LoadData2DParams, startIndex, repeatTimes, srcStride, sid, dstGap,
                        ifTranspose, addrMode)
ASCOT_UNMODELLED_RECORD(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap,
                        dstFracGap, addrMode)
ASCOT_UNMODELLED_RECORD(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, quantPre, deqScalar,
                        ndNum, srcNdStride, dstNdStride, reluEn, unitFlag, isChannelSplit)
#undef ASCOT_UNMODELLED_RECORD
using LoadData2dParams = LoadData2DParams;

// A kernel that starts SIMT threads stops there, so the calls of those threads are never reached.
namespace Simt {
ASCOT_UNMODELLED(GetThreadIdx)
ASCOT_UNMODELLED(GetThreadNum)
ASCOT_UNMODELLED(GetBlockIdx)
ASCOT_UNMODELLED(GetBlockNum)
ASCOT_UNMODELLED(ThreadBarrier)
ASCOT_UNMODELLED(UintDiv)
ASCOT_UNMODELLED(MulHi)
ASCOT_UNMODELLED(AtomicAdd)
ASCOT_UNMODELLED(AtomicMax)
ASCOT_UNMODELLED(AtomicMin)
}  // namespace Simt

}  // namespace AscendC

#undef ASCOT_UNMODELLED
#undef ASCOT_REFUSE
