//===- Indexing.cpp - Binds the ops that pick and place elements ----------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Masking.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Segments.h"
#include "latebind/Dialect/Late/Builder/Sorting.h"
#include "latebind/Dialect/Late/Builder/Sparse.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

template <>
struct python::Reader<SegmentKind> {
  static SegmentKind read(const Argument &name) {
    return name.choose<SegmentKind>({{"sum", SegmentKind::Sum},
                                     {"prod", SegmentKind::Prod},
                                     {"min", SegmentKind::Min},
                                     {"max", SegmentKind::Max},
                                     {"mean", SegmentKind::Mean},
                                     {"sqrt_n", SegmentKind::SqrtN}});
  }
};

/// A tuple of the indices, the values and the dense shape.
template <>
struct python::Reader<SparseTensor> {
  static SparseTensor read(const Argument &triple) {
    auto parts = triple.as<Tensors>();
    if (parts.size() != 3)
      triple.refuse("three tensors");
    return {parts[0], parts[1], parts[2]};
  }
};

static const OpFamily indexingFamily([](OpTable &ops) {
  ops.def("flatten_indices", graph::flattenIndices);
  ops.def("unravel", graph::unravel);
  ops.def("gather_last", graph::gatherLast);
  ops.def("gather_nd", graph::gatherNd);
  ops.def("scatter_rows", graph::scatterRows);
  ops.def("scatter_nd", graph::scatterNd);
  ops.def("stitch", graph::stitch);
  ops.def("invert_permutation", graph::invertPermutation);
  ops.def("count_ids", graph::countIds);
  ops.def("bincount", graph::bincount);
  ops.def("true_positions", graph::truePositions);
  ops.def("true_indices", graph::trueIndices);
  ops.def("boolean_mask", graph::booleanMask);
  ops.def("partition", graph::partition);
  ops.def("find_missing", graph::findMissing);
  ops.def("unique", graph::unique);
  ops.def("reverse", graph::reverse);
  ops.def("reverse_sequences", graph::reverseSequences);
  ops.def("roll", graph::roll);
  ops.def("tile", graph::tile);
  ops.def("repeat", graph::repeat);
  ops.def("mirror_pad", graph::mirrorPad);
  ops.def("unsorted_segments", graph::unsortedSegments);
  ops.def("sorted_segments", graph::sortedSegments);
  ops.def("gather_segments", graph::gatherSegments);
  ops.def("sparse_matmul", graph::sparseMatmul);
  ops.def("sort", graph::sort);
  ops.def("argsort", graph::argsort);
  ops.def("nth_element", graph::nthElement);
  ops.def("in_top_k", graph::inTopK);
  ops.def("search_sorted", graph::searchSorted);
  ops.def("dense_to_sparse", graph::denseToSparse);
  ops.def("sparse_to_dense", graph::sparseToDense);
  ops.def("sparse_reorder", graph::sparseReorder);
  ops.def("sparse_transpose", graph::sparseTranspose);
  ops.def("sparse_reshape", graph::sparseReshape);
  ops.def("sparse_retain", graph::sparseRetain);
  ops.def("fill_empty_rows", graph::fillEmptyRows);
  ops.def("combine_sparse_rows", graph::combineSparseRows);
});
