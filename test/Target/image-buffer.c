// The header's size holds for an image of any sides, through padding, strides
// and bands.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{hosts} = %python %root/test/Inputs/hosts.py
// RUN: %{hosts} cortex-m7-small %S/Inputs/image.mlir %s

#include "../Runtime/Inputs/require.h"
#include "image.h"

static char buffer[IMAGE_SHRINK_BUFFER_BYTES(2, 100, 100)];

int main(void) {
  // Each band is a few rows, so this is less than the image would take.
  REQUIRE(sizeof buffer < 100 * 100 * 3 * sizeof(float) / 4);
  for (int height = 1; height <= 100; height += 1 + height / 8) {
    for (int width = 1; width <= 100; width += 1 + width / 8) {
      int batch = 1 + width % 2;
      size_t bytes = IMAGE_SHRINK_BUFFER_BYTES(batch, height, width);
      image_instance *model;
      REQUIRE(!image_create_in(&model, buffer, bytes));
      REQUIRE(!image_shrink_reserve(model, batch, height, width));
    }
  }
  return 0;
}
