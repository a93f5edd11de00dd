#include "analysis/cost/memory/Accesses.h"

#include <llvm/TargetParser/RISCVTargetParser.h>

#include <cmath>

namespace loupe::analysis::cost {
namespace {

/// Made-up buffers lie further apart than this.
constexpr int64_t longestSpan = int64_t{1} << 35;

double reachOf(const Access &access) {
  auto reach = static_cast<double>(access.bytes * access.elements.count);
  for (const Movement &movement : access.movements)
    reach *= static_cast<double>(movement.count);
  return reach;
}

} // namespace

void AccessLog::enter(int key) {
  const int parent = runs.empty() ? -1 : runs.back().scope;
  const auto [entry, isNew] = scopesByKey.try_emplace({parent, key}, pattern.scopes.size());
  if (isNew)
    pattern.scopes.emplace_back().parent = parent;
  runs.emplace_back().scope = entry->second;
  runs.back().mark = pattern.accesses.size();
}

void AccessLog::add(int instruction, const Transfer &transfer, const IntegerState &state) {
  using enum Transfer::Kind;
  const Word address = state.read(transfer.address);
  Access access = {instruction, runs.back().scope, address.known && address.bits != 0, address.bits,
                   transfer.bytes};
  if (transfer.kind == Strided) {
    const Word stride = state.read(transfer.stride);
    access.followed &= stride.known;
    access.elements = {static_cast<int64_t>(stride.bits), state.vectorLength()};
  } else if (transfer.kind != Scalar && transfer.kind != Registers) {
    access.bytes *= state.vectorLength();
    if (transfer.kind == Indexed)
      access.bytes *= llvm::RISCVVType::getSEW(state.vectorType()) / 8;
  }
  // The driver only passes the arguments.
  if (access.scope != 0 && reachOf(access) > 0)
    pattern.accesses.push_back(std::move(access));
}

void AccessLog::endTrip(int64_t first, int64_t end) {
  Run &run = runs.back();
  for (const Access &access : llvm::drop_begin(pattern.accesses, run.mark)) {
    const Sample now = {first, access.address};
    const auto [place, isNew] = run.places.try_emplace({access.scope, access.instruction}, run.tracks.size());
    if (isNew)
      run.tracks.push_back(
          {access, now, now, now, end, llvm::SmallVector<double, 4>(access.movements.size())});
    Track &track = run.tracks[place->second];
    const bool followed = track.widest.followed && access.followed;
    if (reachOf(access) > reachOf(track.widest))
      track.widest = access;
    track.widest.followed = followed;
    if (track.second.trip == track.first.trip)
      track.second = now;
    track.last = now;
    track.endTrip = end;
    track.trips += static_cast<double>(end - first);
    for (auto [sum, movement] : llvm::zip_equal(track.counts, access.movements))
      sum += static_cast<double>(movement.count) * static_cast<double>(end - first);
  }
  pattern.accesses.resize(run.mark);
  pattern.scopes[run.scope].trips = std::max(pattern.scopes[run.scope].trips, end);
}

/// Trips that differ are taken for equal ones of their mean size, evenly spaced.
Access AccessLog::Track::overAllTrips() const {
  Access access = widest;
  access.address = first.address;
  for (auto [movement, sum] : llvm::zip_equal(access.movements, counts))
    movement.count = std::llround(sum / trips);

  int64_t stride = 0;
  const auto span = static_cast<double>(static_cast<int64_t>(last.address - first.address));
  if (const auto steps = static_cast<double>(last.trip - first.trip);
      steps > 0 && std::abs(span) < longestSpan * steps) {
    // A last tile that is moved back to fit must not spoil the alignment of all the others.
    stride = static_cast<int64_t>(second.address - first.address) / (second.trip - first.trip);
    if (std::abs(static_cast<double>(stride) * steps - span) > std::abs(static_cast<double>(stride)) ||
        std::abs(static_cast<double>(stride)) >= longestSpan)
      stride = std::abs(span) < longestSpan ? std::llround(span / steps) : 0;
  }
  access.movements.push_back({stride, endTrip - first.trip, first.trip});
  return access;
}

void AccessLog::leave() {
  for (const Track &track : runs.back().tracks)
    pattern.accesses.push_back(track.overAllTrips());
  runs.pop_back();
}

AccessPattern AccessLog::take() {
  assert(runs.empty() && "each scope was left");
  return std::move(pattern);
}

} // namespace loupe::analysis::cost
