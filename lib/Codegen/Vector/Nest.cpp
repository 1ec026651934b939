//===- Nest.cpp - Nested loops, numbered as one ---------------------------===//

#include "Nest.h"

using namespace mlir;
using namespace latebind;

Nest::Nest(KernelBuilder &builder, ArrayRef<Loop> all)
    : size(builder.index(1)) {
  for (const Loop &loop : all) {
    if (loop.size.is(1))
      continue;
    loops.push_back(loop);
    size = size * loop.size;
  }
}

SmallVector<Index> Nest::getCoordinates(Index position) const {
  SmallVector<Index> coordinates(loops.size(), position);
  for (size_t level = loops.size(); level > 1; --level) {
    Index length = max(loops[level - 1].size, 1);
    coordinates[level - 2] = coordinates[level - 1] / length;
    coordinates[level - 1] = coordinates[level - 1] % length;
  }
  return coordinates;
}

Point Nest::at(const Point &start, Index position) const {
  Point point = start;
  for (auto [loop, coordinate] : llvm::zip(loops, getCoordinates(position)))
    point = point.advance(loop, coordinate);
  return point;
}

SmallVector<Point> Nest::getRun(const Point &start, Index first,
                                int64_t count) const {
  KernelBuilder &b = *size.builder;
  SmallVector<Index> coordinates = getCoordinates(first);
  SmallVector<Point> points{at(start, first)};
  while (int64_t(points.size()) < count) {
    Point next = points.back().advance(loops.back(), b.index(1));
    Index carry = b.index(1);
    for (size_t level = loops.size() - 1; level > 0; --level) {
      const Loop &inner = loops[level], &outer = loops[level - 1];
      Index coordinate = coordinates[level] + carry;
      Value wraps = coordinate == inner.size;
      coordinates[level] = b.select(wraps, 0, coordinate);
      carry = b.select(wraps, 1, 0);
      for (auto [address, from, to] :
           llvm::zip(next.addresses, inner.strides, outer.strides))
        address = address + b.select(wraps, to - from * inner.size, 0);
    }
    points.push_back(next);
  }
  return points;
}

void Nest::forEach(const Point &start, Share share,
                   function_ref<void(const Point &)> body) const {
  if (loops.size() <= 1 || !share.parts.is(1))
    return forEach(start, share.of(size), body);
  KernelBuilder &b = *size.builder;
  Nest outer(b, ArrayRef(loops).drop_back());
  outer.forEach(start, share, [&](const Point &row) {
    Nest(b, loops.back()).forEach(row, share, body);
  });
}

void Nest::forEach(const Point &start, Interval range,
                   function_ref<void(const Point &)> body) const {
  KernelBuilder &b = *size.builder;
  if (loops.size() <= 1)
    return b.loop(range.begin, range.end, 1,
                  [&](Index position) { body(at(start, position)); });
  forEachRun(start, range, [&](const Point &first, Index count) {
    b.loop(0, count, 1, [&](Index position) {
      body(first.advance(loops.back(), position));
    });
  });
}

void Nest::forEachRun(const Point &start, Interval range,
                      function_ref<void(const Point &, Index)> body) const {
  KernelBuilder &b = *size.builder;
  const Loop &inner = loops.back();
  if (loops.size() == 1)
    return body(start.advance(inner, range.begin), range.end - range.begin);
  Nest outer(b, ArrayRef(loops).drop_back());
  Index length = max(inner.size, 1);
  b.loop(range.begin / length, ceilDiv(range.end, length), 1, [&](Index row) {
    Index first = max(range.begin - row * length, 0);
    body(outer.at(start, row).advance(inner, first),
         min(range.end - row * length, length) - first);
  });
}
