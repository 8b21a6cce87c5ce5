package ai.rondo.internal.ops.resize;

/**
 * How one axis is resized. The numbers are floats, as in onnxruntime and PyTorch: which sample is
 * the nearest can depend on how they round.
 *
 * @param axis the axis
 * @param from its size in the input
 * @param to its size in the output
 * @param scale the factor that was asked for, of which {@code to / from} is the rounded result
 * @param start where the region of interest starts, as a share of the axis
 * @param end where it ends
 */
record Stretch(int axis, int from, int to, float scale, float start, float end) {
  /** The values of {@code coordinate_transformation_mode}. */
  enum Coordinates {
    HALF_PIXEL,
    HALF_PIXEL_SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    TF_HALF_PIXEL_FOR_NN,
    TF_CROP_AND_RESIZE
  }

  boolean changesNothing() {
    return from == to && scale == 1 && start == 0 && end == 1;
  }

  /** Returns where a position of the output lies in the input. */
  float source(Coordinates coordinates, int x) {
    return switch (coordinates) {
      case HALF_PIXEL -> (x + 0.5f) / scale - 0.5f;
      case HALF_PIXEL_SYMMETRIC ->
          from / 2f * (1 - to / (scale * from)) + (x + 0.5f) / scale - 0.5f;
      case PYTORCH_HALF_PIXEL -> to > 1 ? (x + 0.5f) / scale - 0.5f : 0;
      case ALIGN_CORNERS -> to > 1 ? x * (from - 1f) / (to - 1) : 0;
      case ASYMMETRIC -> x / scale;
      case TF_HALF_PIXEL_FOR_NN -> (x + 0.5f) / scale;
      case TF_CROP_AND_RESIZE ->
          to > 1
              ? start * (from - 1) + x * (end - start) * (from - 1) / (to - 1)
              : 0.5f * (start + end) * (from - 1);
    };
  }
}
