// One core running one block: its memories, its pipes, and the checks on each access.
#pragma once

#include <optional>
#include <variant>

#include "ascendc/include/ascot/machine_calls.h"
#include "data_cache.h"
#include "grid.h"
#include "loop_watch.h"

namespace ascot::machine {

struct Bytes {
  uint8_t* start;
  int64_t size;
};
// What a question to Python carries.
using Detail = std::variant<int64_t, std::string, SiteId, Access, Bytes>;

// A place in GM, with the array whose bounds apply.
struct Pointer {
  Array* array;
  int64_t offset;
};

// The part of a memory that a tensor may touch.
struct Buffer {
  std::string label;
  int64_t start, end;
  int memory = 0;
  uint32_t generation = 0;  // each allocation from a queue has a new one
  bool live = true;
  SiteId since{};  // where it was last allocated or freed
  SiteId freed{};
};

// The addresses of one access that really exist. They are fewer only after an allowed overrun.
struct Window {
  bool Holds(int64_t from, int64_t to) const { return start <= from && to <= end; }
  uint8_t *bytes, *marks;  // of address 0; most arrays in GM have no marks
  int64_t start, end;
};

// A copy: bursts of `length` bytes, repeated by nested loops.
struct Transfer {
  struct End {
    const Local* local;
    Pointer global;
  };
  struct Loop {
    int64_t count, dst_step, src_step;
  };
  enum class Filler { kArbitrary, kValue, kFirstElement };
  static constexpr int kMaxLoops = 8;

  NameId name;
  End dst, src;
  int64_t element_bytes, length;
  int64_t left = 0, right = 0;  // bytes of filler around each burst
  int64_t tail = 0;             // and after the innermost loop's last
  Filler filler = Filler::kArbitrary;
  uint64_t filler_bits = 0;
  int64_t alignment = kBlockBytes;  // of the addresses in UB
  int depth = 0;
  Loop loops[kMaxLoops];  // innermost first
};

class Core {
 public:
  static constexpr int kEventIds = 8;

  Core(Grid& grid, int block);
  Core(const Core&) = delete;
  virtual ~Core() = default;

  // Asks Python, which words faults and knows what users allow. It throws to stop the launch.
  virtual int64_t Ask(const char* question, std::initializer_list<Detail> details) = 0;
  // Reports a fault at `at`. If that returns, the fault is a warning, and this line's last.
  void Report(const char* fault, SiteId at, std::initializer_list<Detail> details);
  [[noreturn]] void Fail(const char* fault, std::initializer_list<Detail> details);
  int64_t InRange(const char* name, int64_t value, int64_t low, int64_t high);

  // Starts the instruction that the next accesses belong to.
  void Issue(Pipe pipe, NameId name, double size, double width);
  // Reports the races that were left open in case they were waits for a flag.
  void Settle();
  // Finishes the block's work, and reports what it left behind.
  void Finish();

  // local.cc: the core's own memories.
  Local NewBuffer(std::string label, int64_t start, int64_t end);
  // Returns the same buffer each time, for tensors that are placed by hand.
  Local PlaceBuffer(const std::string& label, int64_t start, int64_t end);
  void ReleaseBuffer(int64_t handle);
  Buffer& BufferOf(int64_t handle);
  Buffer& LiveBuffer(int64_t handle, NameId user);
  Extent BufferAround(int64_t address);
  int64_t HandleAround(int64_t address) {
    return BufferAround(address).end ? HandleOf(last_around_) : 0;
  }
  Window CheckLocal(const Local& tensor, int64_t start, int64_t end, NameId user);
  void CheckAligned(const Local& tensor, int64_t alignment, int64_t element_bytes);
  void TouchLocal(const Buffer& buffer, int64_t start, int64_t end, bool writes);
  // Touches runs of elements of `size` bytes, counted from `address`.
  void TouchRuns(const Buffer& buffer, int64_t address, int64_t size,
                 const std::vector<Extent>& runs, bool writes);
  // Makes an access through a raw pointer a part of the current vector instruction.
  void TouchRaw(NameId name, int64_t start, int64_t end, bool writes);
  void LoadLocal(const Local& tensor, int64_t index, int64_t size, void* value);
  void StoreLocal(const Local& tensor, int64_t index, int64_t size, const void* value);

  // global.cc: GM.
  Window CheckGlobal(Pointer pointer, int64_t start, int64_t end, NameId user, bool writes);
  uint32_t TouchGlobal(Array& array, int64_t start, int64_t end, Use use, const uint8_t* stored);
  void LoadGlobal(Pointer pointer, int64_t size, void* value, bool cached, NameId name);
  void StoreGlobal(Pointer pointer, int64_t size, const void* value, bool cached, NameId name);
  // Checks and orders a scalar atomic, and says whether its element exists.
  bool BeginAtomic(Pointer pointer, int64_t size, Use use, NameId name);
  // Writes back and forgets one line of the data cache, or with no array all of it.
  void Flush(Pointer line);

  // flags.cc: waiting for other cores.
  GridClock Release(Pipe pipe);
  void Acquire(Pipe pipe, const GridClock& clock);

  // events.cc: flags between pipes.
  void SetFlag(Event event, int64_t id, bool by_queue = false);
  void WaitFlag(Event event, int64_t id, bool by_queue = false);
  int FetchEventId(Event event);
  int AllocEventId(Event event);
  void ReleaseEventId(Event event, int64_t id);
  void ReleaseAllEventIds() { std::fill(reserved_ids_.begin(), reserved_ids_.end(), 0); }
  void PipeBarrier(int pipe) { pipe == kAllPipes ? pipes.DrainAll() : pipes.Drain(pipe); }

  // queues.cc. A queue is known by its number, and 0 is one that has no buffers.
  int64_t NewQueue(Event event, int64_t depth, const std::string& label, int64_t start,
                   int64_t buffers, int64_t size);
  void DropQueue(int64_t queue);
  Local AllocTensor(int64_t queue);
  void Enque(int64_t queue, const Local& tensor, Event event);
  // Takes the oldest tensor, or for an in-place queue `wanted`.
  Local Deque(int64_t queue, int64_t wanted, Event event);
  void FreeTensor(int64_t queue, const Local& tensor);
  void FreeAllEvents(int64_t queue);
  int64_t Enqueued(int64_t queue) { return QueueOf(queue).enqueued.size(); }
  bool HasIdleBuffer(int64_t queue);

  // copies.cc.
  void Copy(Transfer::End dst, Transfer::End src, const CopyParams& params);
  void Move(Transfer& transfer);

  Grid& grid;
  const int block;
  SiteId site{};
  Pipes pipes;
  std::deque<Memory> memories;
  Memory& ub;
  Access now{};  // the current instruction

  bool watches_ub = false;  // Python is told of every access to UB

  // The modes that copies obey.
  Use store_use = Use::kWrite;
  std::optional<uint64_t> pad_register;
  std::vector<Transfer::Loop> load_loops, store_loops;

  // What `History` asks about the current access.
  bool Precedes(const Access& earlier) const {
    if (earlier.block != block) {
      return pipes.known(now.pipe).others.Of(earlier.block, earlier.pipe) >= earlier.tick;
    }
    if (pipes.known(now.pipe).own[earlier.pipe] >= earlier.tick) return true;
    const bool compiler_orders = grid.auto_sync != AutoSync::kOff;
    if (earlier.pipe == kS) return now.pipe == kS || compiler_orders;
    return earlier.pipe == now.pipe &&
           (earlier.tick == now.tick || (now.pipe == kV && (compiler_orders || grid.is_950)));
  }
  bool Isolated(const Access& earlier) const { return grid.Isolated(earlier); }

 private:
  struct PipeFlag {
    bool set, by_queue;
    SiteId site;
    Clock clock;
  };
  struct Queue {
    struct Slot {
      int buffer;
      int freed_id = -1;
    };
    struct Entry {
      int buffer;
      Event event;
      int id;
      SiteId site;
    };
    Event event;
    size_t depth, next = 0;
    std::vector<Slot> slots;
    std::vector<Entry> enqueued;
  };
  // A read that met another core's flag. It is a race, unless the core goes on to wait there.
  struct Suspect {
    Access read, write;
    const Array* array;
    int64_t start, end;
  };

  Local TensorOver(int buffer) const;
  int64_t HandleOf(int buffer) const;
  int IndexOf(int64_t handle);
  void BeginScalar(NameId name);
  bool CheckScalar(Pointer pointer, int64_t size, NameId name, bool writes);
  bool CheckScalar(const Local& tensor, int64_t address, int64_t size, bool writes);
  void OrderOwn(const Access& earlier, const std::string& label, int64_t start, int64_t end);
  void ResolveGlobal(const Array& array, Clash clash, const uint8_t* stored);
  void CheckLine(const Array& array, int64_t start, int64_t end, const Access& own);
  void CheckDirtyLines();
  void Watch(const Array& array, int64_t address, bool fresh);
  void Publish(int64_t address, int64_t size, const void* old_bytes, Pipe pipe, bool atomic);
  void PublishStores(int64_t start, int64_t end);
  void Observe(Flag& flag);
  bool ReadsFlags(const Array& array, Clash clash);
  bool AnswersPoll(const Array& array, const Access& read) const;
  void ShowOldFlags(int64_t start, int64_t end, uint8_t* destination);
  void NoteStore(int64_t address, const void* bytes, int64_t size);
  PipeFlag& FlagOf(Event event, int64_t id);
  Queue& QueueOf(int64_t queue);
  Queue::Slot& SlotOf(Queue& queue, const Local& tensor, NameId user);
  void AwaitFree(const Queue& queue, Queue::Slot& slot);
  void CheckWritten(const Transfer& transfer, const Window& src, const Window& dst);
  void CheckDisjoint(const Transfer& transfer);

  const int64_t serial_;
  std::deque<Buffer> buffers_;
  std::map<std::tuple<int64_t, int64_t, std::string>, int> placed_;
  int last_around_ = 0;
  std::deque<Queue> queues_;
  std::vector<PipeFlag> flags_;
  std::vector<uint8_t> reserved_ids_;  // a bit for each ID of each event
  const NameId enque_name_, free_name_;

  DataCache cache_;
  LoopWatch watch_;
  bool has_read_a_scalar_ = false;  // since the last round of a loop over GM
  int64_t access_bytes_ = 0;        // of the current access to GM
  int64_t next_yield_ = 0;
  std::vector<Suspect> suspects_;
  std::vector<Extent> old_flags_;  // what the current read must see as it was before the store
  uint32_t meetings_ = 0;
  Ticks published_{};
};

}  // namespace ascot::machine
