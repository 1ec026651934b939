//===- MatrixRules.cpp - Gradients of linear algebra ----------------------===//

#include "Rules.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Matrices.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

void autodiff::pullBack(Site &s, MatmulOp op) {
  bool flipsLhs = op.getTransposeLhs(), flipsRhs = op.getTransposeRhs();
  auto add = [&](unsigned position, Tensor term) {
    Dims dims = s.getDims(), own = s.getDims(position);
    llvm::copy(ArrayRef(own).take_back(2), dims.end() - 2);
    s.addBroadcast(position, term, dims);
  };
  if (s.wants(0))
    add(0, flipsLhs ? matmul(s.z, s.g, flipsRhs, true)
                    : matmul(s.g, s.z, false, !flipsRhs));
  if (!s.wants(1))
    return;
  // All the rows that meet one matrix make one deep product.
  if (s.z.getRank() == 2 && !flipsLhs)
    return s.getAdjoint(1).products.push_back(
        flipsRhs ? Adjoint::Product{s.g, s.x} : Adjoint::Product{s.x, s.g});
  add(1, flipsRhs ? matmul(s.g, s.x, true, flipsLhs)
                  : matmul(s.x, s.g, !flipsLhs, false));
}

//===----------------------------------------------------------------------===//
// Fourier transforms
//===----------------------------------------------------------------------===//

/// Returns for each bin of a real spectrum how many of the whole one it stands
/// for, times `scale`.
static Tensor countBins(Tensor like, int64_t length, double scale) {
  SmallVector<double> counts(length / 2 + 1, 2 * scale);
  counts.front() = counts.back() = scale;
  return floats(like.getBuilder(), like.getElementType(), counts.size(),
                counts);
}

void autodiff::pullBack(Site &s, FftOp op) {
  int64_t length = op.getLength();
  auto transform = [&](const Tensors &inputs, bool toReal) {
    return s.g.getBuilder().create<FftOp>(s.g.getElementType(), inputs, length,
                                          toReal);
  };
  auto getParts = [](Tensor z) {
    return Tensors{slice(z, Slice::at(0)), slice(z, Slice::at(1))};
  };
  Tensors terms;
  if (op.getToReal()) {
    Tensor spectrum = transform({s.g}, /*toReal=*/false);
    terms = getParts(spectrum * countBins(s.g, length, 1.0 / length));
  } else if (op->getNumOperands() == 1) {
    terms = {transform(getParts(s.g / countBins(s.g, length, 1.0 / length)),
                       /*toReal=*/true)};
  } else {
    // Swapping the two parts before and after conjugates the transform.
    Tensors seed = getParts(s.g);
    terms = getParts(transform({seed[1], seed[0]}, /*toReal=*/false));
    std::swap(terms[0], terms[1]);
  }
  for (auto [position, term] : llvm::enumerate(terms))
    if (s.wants(position))
      s.add(position, term);
}

//===----------------------------------------------------------------------===//
// Solvers
//===----------------------------------------------------------------------===//

static Tensor flip(Tensor matrix) { return swapAxes(matrix, -2, -1); }

static Tensor getTriangle(Tensor matrix, bool isLower) {
  GraphBuilder &b = matrix.getBuilder();
  Tensor all = Size(-1).toScalar(b, 32), none = Size(0).toScalar(b, 32);
  return isLower ? bandPart(matrix, all, none) : bandPart(matrix, none, all);
}

static Tensor getBelowDiagonal(Tensor matrix) {
  return matrix - getTriangle(matrix, /*isLower=*/false);
}

static Tensor substitute(Tensor matrix, Tensor right, bool isLower) {
  return matrix.getBuilder().create<SubstituteOp>(matrix.getElementType(),
                                                  matrix, right, isLower);
}

void autodiff::pullBack(Site &s, SubstituteOp op) {
  Tensor ofRight = substitute(flip(s.x), s.g, !op.getLower());
  if (s.wants(0))
    s.add(0, getTriangle(-matmul(ofRight, s.y, false, true), op.getLower()));
  if (s.wants(1))
    s.add(1, ofRight);
}

/// As in TensorFlow, the matrix is taken to stay symmetric.
void autodiff::pullBack(Site &s, CholeskyOp) {
  Tensor middle =
      getTriangle(matmul(s.y, getTriangle(s.g, false), false, true), true);
  middle = middle + flip(getBelowDiagonal(middle));
  Tensor half = substitute(s.y, middle, /*isLower=*/false);
  s.add(0, 0.5 * substitute(s.y, flip(half), /*isLower=*/false));
}

/// The op factors `P [A B]` as `L [U V]`. It does not give the swaps `P`, but
/// eliminating `[A I]` gives `L^-1 P`.
void autodiff::pullBack(Site &s, EliminateOp) {
  GraphBuilder &b = s.x.getBuilder();
  Type type = s.x.getElementType();
  Size rows = Size::of(s.x, -2), extra = Size::of(s.x, -1) - rows;
  int64_t last = s.x.getRank() - 1;
  auto getSquare = [&](Tensor x) { return crop(x, last, Size(0), rows); };

  Tensor square = getSquare(s.x), count = rows.toScalar(b, 32);
  Tensor identity = zerosLike(square) + eye(count, count, type);
  Tensor steps =
      crop(b.create<EliminateOp>(type, concat({square, identity}, -1)), last,
           rows, rows);

  Tensor factors = getSquare(s.y), seed = getSquare(s.g);
  Tensor upper = getTriangle(factors, false);
  Tensor ofRest = crop(s.g, last, rows, extra);
  Tensor below = matmul(getBelowDiagonal(factors) + identity,
                        getBelowDiagonal(seed), true, false);
  below = below - matmul(ofRest, crop(s.y, last, rows, extra), false, true);
  Tensor above = matmul(getTriangle(seed, false), upper, false, true);
  Tensor middle = getBelowDiagonal(below);
  middle = middle + getTriangle(above, false);
  Tensor ofSquare = flip(substitute(upper, flip(middle), /*isLower=*/false));
  s.add(0, matmul(steps, concat({ofSquare, ofRest}, -1), true, false));
}
