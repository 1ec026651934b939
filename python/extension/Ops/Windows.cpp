//===- Windows.cpp - Binds what works on windows and blocks ---------------===//

#include "Binding.h"

#include "latebind/Dialect/Late/Builder/Blocks.h"
#include "latebind/Dialect/Late/Builder/Images.h"
#include "latebind/Dialect/Late/Builder/Windows.h"

using namespace latebind;
using namespace latebind::graph;
using namespace latebind::python;

/// A dict of the attributes of `late.resize`, any of which may be left out.
template <>
struct python::Reader<ResizeOptions> {
  static ResizeOptions read(const Argument &given) {
    auto update = [&](auto &field, const char *key) {
      if (!given[key].get().is_none())
        field = given[key].as<decltype(field)>();
    };
    ResizeOptions options;
    update(options.coordinates, "coordinates");
    update(options.rounding, "rounding");
    update(options.antialias, "antialias");
    update(options.cubicCoefficient, "cubic_coefficient");
    update(options.excludeOutside, "exclude_outside");
    update(options.cubicSteps, "cubic_steps");
    return options;
  }
};

static const OpFamily windowFamily([](OpTable &ops) {
  ops.def("conv_transpose", graph::convTranspose);
  ops.def("depthwise_conv", graph::depthwiseConv);
  ops.def("channel_pool", graph::channelPool);
  ops.def("extract_patches", graph::extractPatches);

  ops.def("space_to_depth", graph::spaceToDepth);
  ops.def("depth_to_space", graph::depthToSpace);
  ops.def("space_to_batch", graph::spaceToBatch);
  ops.def("batch_to_space", graph::batchToSpace);

  ops.def("resize", graph::resize);
  ops.def("crop_to_box", graph::cropToBox);
  ops.def("pad_to_box", graph::padToBox);
  ops.def("crop_or_pad", graph::cropOrPad);
  ops.def("fit_aspect_ratio", graph::fitAspectRatio);
  ops.def("rgb_to_grayscale", graph::rgbToGrayscale);
  ops.def("standardize_images", graph::standardizeImages);
});
