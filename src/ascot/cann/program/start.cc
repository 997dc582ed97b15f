// Linked into every program: the way to its `main`, and a record of the blocks that it allocates.
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

extern "C" {

// The program's own `main` is hidden, and C++ may not call it by that name.
__attribute__((visibility("hidden"))) int Main(int, char**,
                                               char**) asm(TEXT(__USER_LABEL_PREFIX__) "main");

EXPORTED int ascot_main(int count, char** words, char** variables) {
  return Main(count, words, variables);
}

// The linker sends the program's `new` and `malloc` here. Apple's cannot.
#ifndef __APPLE__

void* __real_malloc(size_t);
void* __real_calloc(size_t, size_t);
void* __real_realloc(void*, size_t);
void __real_free(void*);

// A library may free a block without passing here. So each block is followed by a seal, which
// whatever takes its place overwrites.
struct Block {
  uintptr_t start, end;
};
constexpr uint64_t kSeal = 0x9E3779B97F4A7C15;

static void* blocks;
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;

// Blocks that overlap are equal.
static int Order(const void* first, const void* second) {
  const auto *a = static_cast<const Block*>(first), *b = static_cast<const Block*>(second);
  return a->end <= b->start ? -1 : b->end <= a->start;
}

static Block* Find(Block range) {
  void* const node = tfind(&range, &blocks, Order);
  return node ? *static_cast<Block**>(node) : nullptr;
}

// Forgets the blocks that overlap a range, and then records `added` unless it is null.
static void Replace(Block range, Block* added) {
  pthread_mutex_lock(&blocks_lock);
  while (Block* const old = Find(range)) {
    tdelete(old, &blocks, Order);
    __real_free(old);
  }
  if (added) tsearch(added, &blocks, Order);
  pthread_mutex_unlock(&blocks_lock);
}

static size_t WithSeal(size_t size) {
  return size > SIZE_MAX - sizeof kSeal ? size : size + sizeof kSeal;
}

static void* Record(void* pointer, size_t size) {
  auto* const block = static_cast<Block*>(pointer && size ? __real_malloc(sizeof(Block)) : nullptr);
  if (!block) return pointer;
  const auto start = reinterpret_cast<uintptr_t>(pointer);
  const uint64_t seal = kSeal ^ start;
  memcpy(static_cast<char*>(pointer) + size, &seal, sizeof seal);
  Replace(*block = {start, start + size}, block);
  return pointer;
}

static void* Forget(void* pointer) {
  const auto start = reinterpret_cast<uintptr_t>(pointer);
  Replace({start, start + 1}, nullptr);
  return pointer;
}

void* __wrap_malloc(size_t size) { return Record(__real_malloc(WithSeal(size)), size); }
void* __wrap_calloc(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) return __real_calloc(count, each);
  return Record(__real_calloc(1, WithSeal(size)), size);
}
void* __wrap_realloc(void* pointer, size_t size) {
  return Record(__real_realloc(Forget(pointer), size ? WithSeal(size) : 0), size);
}
void __wrap_free(void* pointer) { __real_free(Forget(pointer)); }

// These are the linker's names for `new` and `delete`: w and l for an object, and a for an array.
#define WRAP_OPERATORS(make, drop)                                                    \
  void* __real__Zn##make##m(size_t);                                                  \
  void __real__Zd##drop##Pv(void*), __real__Zd##drop##Pvm(void*, size_t);             \
  void* __wrap__Zn##make##m(size_t size) {                                            \
    return Record(__real__Zn##make##m(WithSeal(size)), size);                         \
  }                                                                                   \
  void __wrap__Zd##drop##Pv(void* pointer) { __real__Zd##drop##Pv(Forget(pointer)); } \
  void __wrap__Zd##drop##Pvm(void* pointer, size_t size) {                            \
    __real__Zd##drop##Pvm(Forget(pointer), WithSeal(size));                           \
  }
WRAP_OPERATORS(w, l)
WRAP_OPERATORS(a, a)

// Says whether `size` bytes start in a recorded block and pass its end, and gives that block.
EXPORTED bool ascot_overruns_block(uintptr_t address, size_t size, Block* found) {
  pthread_mutex_lock(&blocks_lock);
  const Block* const block = Find({address, address + 1});
  if (block) *found = *block;
  pthread_mutex_unlock(&blocks_lock);
  if (!block || size <= found->end - address) return false;
  const uint64_t seal = kSeal ^ found->start;
  return !memcmp(reinterpret_cast<void*>(found->end), &seal, sizeof seal);
}

#endif

}  // extern "C"

// Programs written for ARM hosts use __fp16. For x86, Clang before 15 leaves its conversions to
// these functions, which GCC's library lacks or returns in another register.
#if defined(__x86_64__) && defined(__clang__) && __clang_major__ < 15
#include "ascot/floats.h"

extern "C" uint16_t __truncdfhf2(double value) { return __builtin_bit_cast(uint16_t, half(value)); }
extern "C" uint16_t __gnu_f2h_ieee(float value) { return __truncdfhf2(value); }
extern "C" float __gnu_h2f_ieee(uint16_t bits) { return __builtin_bit_cast(half, bits); }
#endif
