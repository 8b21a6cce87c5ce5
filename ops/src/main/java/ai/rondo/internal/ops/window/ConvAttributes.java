package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** The attributes of a convolution, which are those of its window and the number of its groups. */
public final class ConvAttributes extends WindowAttributes {
  public final int groups;

  public ConvAttributes(Attributes attributes) {
    super(attributes);
    groups = attributes.getSize("group", 1);
  }

  /** Refuses a W whose shape fits no input. */
  public void checkFilters(int[] w) {
    if (w.length < 3 || w[0] % groups != 0 || Shapes.size(w, 2, w.length) == 0) {
      throw new InvalidDataException(
          String.format(
              "W has shape %s, expected two axes and a kernel that isn't empty, with the first axis"
                  + " a multiple of group %s",
              Shapes.format(w), groups));
    }
  }

  /** Checks X against W, and returns the window that slides over X or, if transposed, over Y. */
  Window window(Buffer x, Buffer w, boolean transposed) {
    checkFilters(w.shape());
    int[] kernel = Arrays.copyOfRange(w.shape(), 2, w.rank());
    Window window = transposed ? transposed(x, kernel) : forward(x, kernel);
    long channels = transposed ? w.dim(0) : (long) w.dim(1) * groups;
    x.check("X", x.dim(1) == channels, "%s channels for W %s and group %s", channels, w, groups);
    return window;
  }
}
