package ai.rondo.internal.keras;

import ai.rondo.internal.tensor.Shapes;
import java.util.Set;

/**
 * The size of one axis of a value.
 *
 * @param size what it is in Keras, or {@link #UNKNOWN}
 * @param symbol its name if the ONNX model may take other sizes, and else empty
 * @param lengths the symbols of the inputs' axes that it follows from
 */
record Dim(int size, String symbol, Set<String> lengths) {
  static final int UNKNOWN = -1;
  static final Dim BATCH = new Dim(UNKNOWN, "N", Set.of());

  static Dim of(long size) {
    return new Dim(Shapes.dimension(size), "", Set.of());
  }

  boolean isOpen() {
    return !symbol.isEmpty();
  }

  boolean isKnown() {
    return size != UNKNOWN;
  }

  @Override
  public String toString() {
    return isKnown() ? Integer.toString(size) : "None";
  }
}
