#pragma once
#include "opdev/make_op_executor.h"
