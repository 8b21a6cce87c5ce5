package ai.rondo.internal.graph;

import ai.rondo.graph.Dimension;
import java.util.List;
import java.util.regex.Pattern;

/** Tells batch axes from the other axes whose size a model leaves open. */
public final class FreeAxes {
  private static final Pattern BATCH = Pattern.compile("(?i)b|n|bs|.*batch.*");
  private static final Pattern MADE_UP =
      Pattern.compile(
          "|\\?|None|unk__\\d+|.*DynamicDimension.*|s\\d+|.*_dim_\\d+|.*_dynamic_axes_\\d+");

  private FreeAxes() {}

  /** Returns whether a dimension is named as batches usually are. */
  public static boolean namesBatch(Dimension dimension) {
    return BATCH.matcher(dimension.symbol()).matches();
  }

  /**
   * Goes by the axis's name or, if a tool made that up, takes the first open axis for the batch.
   */
  public static boolean isBatch(List<Dimension> shape, int axis) {
    Dimension dimension = shape.get(axis);
    return !dimension.isFixed()
        && (namesBatch(dimension)
            || (MADE_UP.matcher(dimension.symbol()).matches()
                && shape.subList(0, axis).stream().allMatch(Dimension::isFixed)));
  }
}
