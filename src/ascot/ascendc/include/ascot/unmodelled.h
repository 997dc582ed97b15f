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
ASCOT_UNMODELLED(GetCmpMask)
ASCOT_UNMODELLED(SetCmpMask)
ASCOT_UNMODELLED(SetDeqScale)
ASCOT_UNMODELLED(SetAtomicAdd)
ASCOT_UNMODELLED(SetAtomicMax)
ASCOT_UNMODELLED(SetAtomicMin)
ASCOT_UNMODELLED(SetAtomicType)
ASCOT_UNMODELLED(InitGlobalMemory)
ASCOT_UNMODELLED(InitOutput)
ASCOT_UNMODELLED(Fill)
ASCOT_UNMODELLED(PopStackBuffer)
ASCOT_UNMODELLED(CrossCoreSetFlag)
ASCOT_UNMODELLED(CrossCoreWaitFlag)
ASCOT_UNMODELLED(IBSet)
ASCOT_UNMODELLED(IBWait)
ASCOT_UNMODELLED(GetSystemCycle)
ASCOT_UNMODELLED(MulAddDst)
ASCOT_UNMODELLED(FusedMulAdd)
ASCOT_UNMODELLED(AddRelu)
ASCOT_UNMODELLED(SubRelu)
ASCOT_UNMODELLED(MulCast)
ASCOT_UNMODELLED(MulAddRelu)
ASCOT_UNMODELLED(FusedMulAddRelu)
ASCOT_UNMODELLED(AddReluCast)
ASCOT_UNMODELLED(SubReluCast)
ASCOT_UNMODELLED(CastDeq)
ASCOT_UNMODELLED(SetPadValue)
ASCOT_UNMODELLED(ScalarCast)
ASCOT_UNMODELLED(ScalarGetCountOfValue)
ASCOT_UNMODELLED(ScalarGetSFFValue)
ASCOT_UNMODELLED(ScalarCountLeadingZero)
ASCOT_UNMODELLED(DumpAccChkPoint)
ASCOT_UNMODELLED(Scatter)
ASCOT_UNMODELLED(Gatherb)
ASCOT_UNMODELLED(TransDataTo5HD)
ASCOT_UNMODELLED(Sort32)
ASCOT_UNMODELLED(MrgSort)
ASCOT_UNMODELLED(Sort)
ASCOT_UNMODELLED(Concat)
ASCOT_UNMODELLED(Extract)
ASCOT_UNMODELLED(LoadData)
ASCOT_UNMODELLED(Mmad)
ASCOT_UNMODELLED(Fixpipe)

}  // namespace AscendC

#undef ASCOT_UNMODELLED
#undef ASCOT_REFUSE
