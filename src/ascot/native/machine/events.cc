// The flags by which one pipe of a core waits for another, and their IDs.
#include "core.h"

namespace ascot::machine {

Core::PipeFlag& Core::FlagOf(Event event, int64_t id) {
  const int source = event / kMaxPipes, target = event % kMaxPipes, count = pipes.count();
  if (event < 0 || source >= count || target >= count) Fail("no_such_event", {});
  return flags_[(source * count + target) * kEventIds + InRange("event_id", id, 0, kEventIds - 1)];
}

void Core::SetFlag(Event event, int64_t id, bool by_queue) {
  PipeFlag& flag = FlagOf(event, id);
  // Ascend C turns a pipe's event with itself into a barrier.
  if (event / kMaxPipes == event % kMaxPipes) return pipes.Drain(event % kMaxPipes);
  if (flag.set) {
    Fail("flag_set_twice", {int64_t{event}, id, flag.site, int64_t{by_queue || flag.by_queue}});
  }
  flag = {true, by_queue, site, pipes.Signal(event / kMaxPipes)};
}

void Core::WaitFlag(Event event, int64_t id, bool by_queue) {
  PipeFlag& flag = FlagOf(event, id);
  if (event / kMaxPipes == event % kMaxPipes) return;
  if (!flag.set) Fail(by_queue ? "flag_taken" : "flag_not_set", {int64_t{event}, id, flag.site});
  flag.set = false;
  flag.site = site;
  pipes.Wait(event % kMaxPipes, flag.clock);
}

int Core::FetchEventId(Event event) {
  FlagOf(event, 0);
  const int id = __builtin_ctz(~unsigned{reserved_ids_[event]});
  if (id == kEventIds) Fail("no_event_id", {int64_t{event}, int64_t{kEventIds}});
  return id;
}

int Core::AllocEventId(Event event) {
  const int id = FetchEventId(event);
  reserved_ids_[event] |= 1 << id;
  return id;
}

void Core::ReleaseEventId(Event event, int64_t id) {
  FlagOf(event, id);
  if (!(reserved_ids_[event] >> id & 1)) Fail("id_not_reserved", {int64_t{event}, id});
  reserved_ids_[event] &= ~(1 << id);
}

}  // namespace ascot::machine
