package ai.rondo.graph;

import ai.rondo.internal.onnx.TypeCodec;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;

/**
 * A graph's input or output.
 *
 * @param name the value's name
 * @param type its declared type
 * @param extras everything else that the file held
 */
public record ValueInfo(String name, ValueType type, Extras extras) {
  /** Declares a tensor. Each dimension is a number, such as {@code "64"}, or a symbol. */
  public static ValueInfo tensor(String name, ElementType type, String... dimensions) {
    List<Dimension> shape = new ArrayList<>();
    for (String dimension : dimensions) {
      shape.add(
          dimension.matches("\\d{1,18}")
              ? Dimension.of(Long.parseLong(dimension))
              : Dimension.of(dimension));
    }
    return of(name, new ValueType.OfTensor(type, shape));
  }

  /** Declares a value of any type. */
  public static ValueInfo of(String name, ValueType type) {
    return new ValueInfo(name, type, Extras.none());
  }

  /** Names a value without declaring its type. */
  public static ValueInfo undeclared(String name) {
    return of(name, new ValueType.Undeclared());
  }

  /**
   * Returns whether the value is declared as an optional of its type. Such an input may be left
   * out, and such an output is missing from a run's results when it is empty.
   *
   * @since 0.2.0
   */
  public boolean isOptional() {
    return TypeCodec.isOptional(extras);
  }

  /**
   * Returns a copy that is declared as an optional of this type.
   *
   * @since 0.2.0
   */
  public ValueInfo asOptional() {
    return new ValueInfo(name, type, TypeCodec.markedOptional(extras));
  }

  @Override
  public String toString() {
    return name + (isOptional() ? ": optional " : ": ") + type;
  }
}
