//===- Adjoint.cpp - A gradient that is being summed ----------------------===//

#include "Adjoint.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

#include <map>

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

Tensor autodiff::zerosLike(Tensor like) {
  Type type = like.getElementType();
  if (auto reference = dyn_cast<RefType>(type))
    type = reference.getElementType();
  return zeros(like.getBuilder(), type, Size::allOf(like));
}

Tensor autodiff::placeAlong(Tensor part, int64_t axis, const Size &offset,
                            const Size &length) {
  SizeList amounts(2 * part.getRank(), 0);
  amounts[2 * axis] = offset;
  amounts[2 * axis + 1] = length - offset - Size::of(part, axis);
  return padBy(part, amounts);
}

static Tensor toMatrix(Tensor x) {
  SizeList shape = Size::allOf(x);
  if (shape.size() <= 2)
    return x;
  return reshape(x, {productOf(ArrayRef(shape).drop_back()), shape.back()});
}

Tensor Adjoint::Product::build() const {
  Tensor left = toMatrix(lhs);
  return matmul(left, toMatrix(rhs), /*transposeLhs=*/true);
}

/// Joins the pieces that touch, as those of a split do, and pads each run.
static void addPieces(Adjoint &sum, ArrayRef<Adjoint::Piece> pieces,
                      Tensor like) {
  std::multimap<std::pair<int64_t, int64_t>, Tensor> parts;
  for (const Adjoint::Piece &piece : pieces)
    parts.emplace(std::pair(piece.axis, piece.offset), piece.part);
  while (!parts.empty()) {
    auto [axis, begin] = parts.begin()->first;
    Tensors run;
    for (int64_t end = begin; parts.count({axis, end});
         end += run.back().getStaticSize(axis).value_or(0))
      run.push_back(parts.extract(parts.lower_bound({axis, end})).mapped());
    sum.add(placeAlong(run.size() == 1 ? run[0] : concat(run, axis), axis,
                       begin, Size::of(like, axis)));
  }
}

void Adjoint::add(const Adjoint &other) {
  if (other.whole)
    add(*other.whole);
  pieces.append(other.pieces);
  rows.append(other.rows);
  products.append(other.products);
}

Tensor Adjoint::build(Tensor like) {
  if (like.getBuilder().hasError())
    return like.getBuilder().wrap(Value());
  for (const Product &product : std::exchange(products, {}))
    add(product.build());
  addPieces(*this, std::exchange(pieces, {}), like);
  if (!whole)
    whole = zerosLike(like);
  for (const Rows &term : std::exchange(rows, {}))
    whole = scatterMerged(*whole, term.axis + 1, term.indices, term.updates,
                          Reduction::Sum);
  return *whole;
}
