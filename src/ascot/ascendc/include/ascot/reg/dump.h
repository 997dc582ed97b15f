// Printing a register.
#pragma once

#include "types.h"

template <class T, class U, class = decltype(U::REG_NUM)>
void asc_dump(U& source, uint32_t label, uint32_t count, ASCOT_SITE) {
  static_assert(U::REG_NUM == 1, "print each part of this register by itself");
  ascot::Call(site, "DumpRegister", ascot::Dtype<T>(), reinterpret_cast<uintptr_t>(source.reg),
              ascot::reg::kRegisterBytes, label, count);
}
#define asc_dump_reg asc_dump
