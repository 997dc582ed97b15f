#pragma once
#include "../../inc/marks.h"
constexpr int kChipMark = kSharedMark + 50;
