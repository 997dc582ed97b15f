#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

#define WIDEST 64

// clang-format off
ASCENDC_TPL_ARGS_DECL(Report,  // declares
    ASCENDC_TPL_BOOL_DECL(kFlag, 0, 1),
    ASCENDC_TPL_UINT_DECL(kWidth, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 2, 4, 16, WIDEST),
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT, ASCENDC_TPL_INPUT(0)), );

ASCENDC_TPL_SEL(  // selects
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(kFlag, 1),
                         ASCENDC_TPL_UINT_SEL(kWidth, ASCENDC_TPL_UI_LIST, 3, WIDEST),
                         ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT)), );
// clang-format on

struct ReportBase {
  uint8_t first = 0;
};

struct ReportPair {
  int16_t low, high;
};

struct ReportData : ReportBase {
  static constexpr int kPairs = 2;
  int Count() const { return kPairs; }

  ReportPair pairs[kPairs];
  double scale{1};
};
