//===- Solvers.cpp - Factorizations and triangular systems ----------------===//
//
// Each spends its time in one step, which subtracts multiples of some rows from
// another row. That row stays in registers meanwhile.
//
//===----------------------------------------------------------------------===//

#include "Routines.h"
#include "latebind/Dialect/Native/NativeOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

/// This many vectors of a row share the cost of reading a multiplier.
static constexpr int64_t kVectorsPerMultiplier = 8;

namespace {

/// One matrix of a row of them.
struct DenseMatrix {
  DenseMatrix(RoutineBuilder &b, Value matrices, Index which)
      : rows(b.getSize(matrices, 1)), columns(b.getSize(matrices, 2)),
        start(b.getStart(matrices) + which * rows * columns) {}

  Address at(IndexLike row, IndexLike column) const {
    return start + columns * row + column;
  }

  Index rows, columns;
  Address start;
};

/// The numbers that some rows are multiplied by: one for each, `stride` apart.
struct Multipliers {
  Address first;
  IndexLike stride;
  Interval rows;
};

/// Writes one matrix of a result, a row at a time.
class RowSolver {
public:
  RowSolver(RoutineBuilder &b, DenseMatrix result, int64_t lanes)
      : b(b), result(result), lanes(fitLanes(lanes, result.columns)) {}

  void eliminate(const DenseMatrix &input);
  void factorByCholesky(const DenseMatrix &input);
  void substitute(const DenseMatrix &matrix, const DenseMatrix &right,
                  bool isLower);

private:
  void subtractRows(const DenseMatrix &source, Index row, Index firstColumn,
                    const Multipliers &multipliers);
  void mapRow(Index row, function_ref<Value(Value, Index column)> compute);
  Index findPivot(Index step);
  void swapRows(Index upper, Index lower);
  void eliminateInPanel(Index step, Index panel, Lanes used);

  RoutineBuilder &b;
  DenseMatrix result;
  int64_t lanes;
};

} // namespace

/// Sets a row, from `firstColumn` on, to that of `source` less the multiples of
/// other rows of the result.
void RowSolver::subtractRows(const DenseMatrix &source, Index row,
                             Index firstColumn,
                             const Multipliers &multipliers) {
  auto emitColumns = [&](Index column, Lanes used) {
    auto subtract = [&](Index other, ValueRange rest) -> Values {
      Value factor = arith::NegFOp::create(
          b, b.loadScalar(multipliers.first + other * multipliers.stride));
      return {b.multiplyAdd(b.load(result.at(other, column), 1, used),
                            b.splat(factor, used.count), rest[0])};
    };
    Value rest = b.fold(multipliers.rows.begin, multipliers.rows.end, 1,
                        b.load(source.at(row, column), 1, used), subtract)[0];
    b.store(rest, result.at(row, column), 1, used);
  };
  Index column = firstColumn;
  for (int64_t step = kVectorsPerMultiplier * lanes; step > lanes; step /= 2) {
    Index end = result.columns - (result.columns - column) % step;
    b.loop(column, end, step, [&](Index first) { emitColumns(first, {step}); });
    column = end;
  }
  b.vectorLoop(result.columns - column, lanes, [&](Index first, Lanes used) {
    emitColumns(column + first, used);
  });
}

void RowSolver::mapRow(Index row, function_ref<Value(Value, Index)> compute) {
  b.vectorLoop(result.columns, lanes, [&](Index column, Lanes used) {
    Address place = result.at(row, column);
    b.store(compute(b.load(place, 1, used), column), place, 1, used);
  });
}

//===----------------------------------------------------------------------===//
// Elimination
//===----------------------------------------------------------------------===//

Index RowSolver::findPivot(Index step) {
  auto getSize = [&](Index row) -> Value {
    return math::AbsFOp::create(b, b.loadScalar(result.at(row, step)));
  };
  auto keepGreater = [&](Index row, ValueRange best) -> Values {
    Value size = getSize(row), wins = b.exceeds(size, best[1]);
    return {arith::SelectOp::create(b, wins, row.value, best[0]),
            arith::SelectOp::create(b, wins, size, best[1])};
  };
  return b.index(b.fold(step + 1, result.rows, 1, {step.value, getSize(step)},
                        keepGreater)[0]);
}

void RowSolver::swapRows(Index upper, Index lower) {
  b.vectorLoop(result.columns, lanes, [&](Index column, Lanes used) {
    Value rising = b.load(result.at(lower, column), 1, used);
    b.store(b.load(result.at(upper, column), 1, used), result.at(lower, column),
            1, used);
    b.store(arith::NegFOp::create(b, rising), result.at(upper, column), 1,
            used);
  });
}

/// Takes one step in the columns from `panel` on that one vector holds.
void RowSolver::eliminateInPanel(Index step, Index panel, Lanes used) {
  Index best = findPivot(step);
  b.branch(step < best, [&] { swapRows(step, best); });

  Value pivot = b.loadScalar(result.at(step, step));
  Value terms =
      arith::NegFOp::create(b, b.load(result.at(step, panel), 1, used));
  Value isOwnOrLater = b.lanesFrom(step - panel, lanes);
  Value isLater = b.lanesFrom(step - panel + 1, lanes);
  // Below a pivot of zero there are only zeros, which must stay so.
  Value divisor = arith::SelectOp::create(
      b,
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, pivot,
                            b.floatLike(pivot, 0)),
      b.floatLike(pivot, 1), pivot);
  b.loop(step + 1, result.rows, 1, [&](Index row) {
    Value factor = b.splat(
        arith::DivFOp::create(b, b.loadScalar(result.at(row, step)), divisor),
        lanes);
    Value old = b.load(result.at(row, panel), 1, used);
    Value next = arith::SelectOp::create(
        b, isLater, b.multiplyAdd(factor, terms, old),
        arith::SelectOp::create(b, isOwnOrLater, factor, old));
    b.store(next, result.at(row, panel), 1, used);
  });
}

/// The columns after a panel take all of its steps in one pass.
void RowSolver::eliminate(const DenseMatrix &input) {
  b.vectorLoop(result.rows * result.columns, lanes, [&](Index at, Lanes used) {
    b.store(b.load(input.start + at, 1, used), result.start + at, 1, used);
  });
  b.vectorLoop(result.rows, lanes, [&](Index panel, Lanes used) {
    Index end = min(panel + lanes, result.rows);
    b.loop(panel, end, 1,
           [&](Index step) { eliminateInPanel(step, panel, used); });
    b.loop(panel + 1, result.rows, 1, [&](Index row) {
      subtractRows(result, row, end,
                   {result.at(row, 0), 1, {panel, min(row, end)}});
    });
  });
}

//===----------------------------------------------------------------------===//
// Triangles
//===----------------------------------------------------------------------===//

void RowSolver::factorByCholesky(const DenseMatrix &input) {
  Value zero = b.floatLike(result.start.buffer, 0);
  auto mapTriangle = [&](Index row, function_ref<Value(Value)> compute) {
    mapRow(row, [&](Value old, Index column) -> Value {
      return arith::SelectOp::create(b, b.lanesFrom(row - column, lanes),
                                     compute(old), b.splat(zero, lanes));
    });
  };
  auto factorRow = [&](Index row, ValueRange hasFailed) -> Values {
    subtractRows(input, row, row - row % lanes,
                 {result.at(0, row), result.columns, {b.index(0), row}});
    Value pivot = b.loadScalar(result.at(row, row));
    Value root = b.splat(math::SqrtOp::create(b, pivot), lanes);
    mapTriangle(row, [&](Value old) -> Value {
      return arith::DivFOp::create(b, old, root);
    });
    return {b.either(
        hasFailed[0],
        arith::CmpFOp::create(b, arith::CmpFPredicate::OLE, pivot, zero))};
  };
  b.branch(b.fold(0, result.rows, 1, b.flag(false), factorRow)[0], [&] {
    Value nan = b.floatLike(zero, std::numeric_limits<double>::quiet_NaN());
    b.loop(0, result.rows, 1, [&](Index row) {
      mapTriangle(row, [&](Value) { return b.splat(nan, lanes); });
    });
  });
}

void RowSolver::substitute(const DenseMatrix &matrix, const DenseMatrix &right,
                           bool isLower) {
  b.loop(0, result.rows, 1, [&](Index turn) {
    Index row = isLower ? turn : result.rows - 1 - turn;
    Interval solved =
        isLower ? Interval{b.index(0), row} : Interval{row + 1, result.rows};
    subtractRows(right, row, b.index(0), {matrix.at(row, 0), 1, solved});
    Value pivot = b.splat(b.loadScalar(matrix.at(row, row)), lanes);
    mapRow(row, [&](Value rest, Index) -> Value {
      return arith::DivFOp::create(b, rest, pivot);
    });
  });
}

/// Gives `solve` each matrix of the inputs of `op`.
template <typename Routine>
static void
emitSolver(Routine op, const RoutineContext &context,
           function_ref<void(RowSolver &, ArrayRef<DenseMatrix>)> solve) {
  RoutineBuilder b(op);
  Value output = op.getInit();
  int64_t lanes = context.countLanes(output);
  Index rows = b.getSize(output, 1);
  Index cycles = rows * rows * ceilDiv(b.getSize(output, 2), lanes);
  b.forEachRow(
      b.getSize(output, 0), cycles, {}, [&](Index which, ArrayRef<Address>) {
        RowSolver solver(b, {b, output, which}, lanes);
        solve(solver, llvm::map_to_vector<2>(op.getInputs(), [&](Value x) {
                return DenseMatrix(b, x, which);
              }));
      });
}

void latebind::emitRoutine(native::EliminateOp op,
                           const RoutineContext &context) {
  emitSolver(op, context, [](RowSolver &solver, ArrayRef<DenseMatrix> inputs) {
    solver.eliminate(inputs[0]);
  });
}

void latebind::emitRoutine(native::CholeskyOp op,
                           const RoutineContext &context) {
  emitSolver(op, context, [](RowSolver &solver, ArrayRef<DenseMatrix> inputs) {
    solver.factorByCholesky(inputs[0]);
  });
}

void latebind::emitRoutine(native::SubstituteOp op,
                           const RoutineContext &context) {
  emitSolver(op, context, [&](RowSolver &solver, ArrayRef<DenseMatrix> inputs) {
    solver.substitute(inputs[0], inputs[1], op.getLower());
  });
}
