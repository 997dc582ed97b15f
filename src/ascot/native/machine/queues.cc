// Queues, which hand buffers from pipe to pipe. Their flags take event IDs, as on the chip.
#include "core.h"

namespace ascot::machine {
namespace {

Event Reversed(Event event) { return event % kMaxPipes * kMaxPipes + event / kMaxPipes; }

constexpr int kQueueBits = 32;

}  // namespace

Core::Queue& Core::QueueOf(int64_t queue) {
  if (queue && queue >> kQueueBits != serial_) Fail("foreign_object", {});
  return queues_.at(static_cast<uint32_t>(queue));
}

int64_t Core::NewQueue(Event event, int64_t depth, const std::string& label, int64_t start,
                       int64_t buffers, int64_t size) {
  Queue& queue = queues_.emplace_back();
  queue.event = event;
  queue.depth = depth ? depth : buffers;
  for (int64_t i = 0; i < buffers; ++i, start += size) {
    NewBuffer("buffer " + std::to_string(i) + " of " + label, start, start + size);
    buffers_.back().live = false;
    queue.slots.push_back({static_cast<int>(buffers_.size() - 1)});
  }
  return serial_ << kQueueBits | (queues_.size() - 1);
}

void Core::DropQueue(int64_t number) {
  FreeAllEvents(number);
  Queue& queue = QueueOf(number);
  for (const Queue::Slot& slot : queue.slots) {
    const Buffer& buffer = buffers_[slot.buffer];
    if (!buffer.live) continue;
    Report("buffer_leak", buffer.since, {buffer.label});
    ReleaseBuffer(HandleOf(slot.buffer));
  }
  // Nothing will wait for these any more, so they count as left set.
  for (const Queue::Entry& entry : queue.enqueued) FlagOf(entry.event, entry.id).by_queue = false;
  queue = {};
}

void Core::AwaitFree(const Queue& queue, Queue::Slot& slot) {
  if (slot.freed_id < 0) return;
  const Event event = Reversed(queue.event);
  WaitFlag(event, slot.freed_id, true);
  reserved_ids_[event] &= ~(1 << std::exchange(slot.freed_id, -1));
}

Local Core::AllocTensor(int64_t number) {
  Queue& queue = QueueOf(number);
  if (queue.slots.empty()) Fail("no_buffers", {});
  for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
    Queue::Slot& slot = queue.slots[queue.next];
    queue.next = (queue.next + 1) % queue.slots.size();
    Buffer& buffer = buffers_[slot.buffer];
    if (buffer.live) continue;
    AwaitFree(queue, slot);
    buffer.live = true;
    buffer.since = site;
    memset(memories[buffer.memory].marks + buffer.start, kNeverWritten, buffer.end - buffer.start);
    return TensorOver(slot.buffer);
  }
  const Buffer& oldest = buffers_[queue.slots[queue.next].buffer];
  Fail("no_free_buffer", {int64_t(queue.slots.size()), oldest.since});
}

Core::Queue::Slot& Core::SlotOf(Queue& queue, const Local& tensor, NameId user) {
  const Buffer& buffer = LiveBuffer(tensor.buffer, user);
  const int index = IndexOf(tensor.buffer);
  for (const Queue::Entry& entry : queue.enqueued) {
    if (entry.buffer == index)
      Fail("still_enqueued", {grid.origins[user], buffer.label, entry.site});
  }
  for (Queue::Slot& slot : queue.slots) {
    if (slot.buffer == index) return slot;
  }
  Fail("other_queue", {grid.origins[user], buffer.label});
}

void Core::Enque(int64_t number, const Local& tensor, Event event) {
  Queue& queue = QueueOf(number);
  const int buffer = SlotOf(queue, tensor, enque_name_).buffer;
  if (queue.enqueued.size() >= queue.depth) Fail("queue_full", {int64_t(queue.depth)});
  if (event == kQueuesOwnEvent) event = queue.event;
  const int id = AllocEventId(event);
  SetFlag(event, id, true);
  queue.enqueued.push_back({buffer, event, id, site});
}

Local Core::Deque(int64_t number, int64_t wanted, Event event) {
  Queue& queue = QueueOf(number);
  auto found = queue.enqueued.begin();
  while (wanted && found != queue.enqueued.end() && HandleOf(found->buffer) != wanted) ++found;
  if (found == queue.enqueued.end()) Fail("queue_empty", {int64_t{wanted != 0}});
  const Queue::Entry entry = *found;
  if (entry.event != (event == kQueuesOwnEvent ? queue.event : event)) {
    Fail("other_event", {entry.site});
  }
  queue.enqueued.erase(found);
  WaitFlag(entry.event, entry.id, true);
  reserved_ids_[entry.event] &= ~(1 << entry.id);
  return TensorOver(entry.buffer);
}

void Core::FreeTensor(int64_t number, const Local& tensor) {
  Queue& queue = QueueOf(number);
  Queue::Slot& slot = SlotOf(queue, tensor, free_name_);
  const Event event = Reversed(queue.event);
  const int id = AllocEventId(event);
  SetFlag(event, id, true);
  slot.freed_id = id;
  ReleaseBuffer(tensor.buffer);
}

void Core::FreeAllEvents(int64_t number) {
  Queue& queue = QueueOf(number);
  for (Queue::Slot& slot : queue.slots) AwaitFree(queue, slot);
}

bool Core::HasIdleBuffer(int64_t number) {
  const std::vector<Queue::Slot>& slots = QueueOf(number).slots;
  return std::any_of(slots.begin(), slots.end(),
                     [&](const Queue::Slot& slot) { return !buffers_[slot.buffer].live; });
}

}  // namespace ascot::machine
