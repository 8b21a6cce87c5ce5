package ai.rondo.internal.frames;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.feed.TableShapes;
import ai.rondo.internal.graph.FreeAxes;
import ai.rondo.internal.table.Tensors;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * What a stream's steps are fed, apart from their states.
 *
 * @param data the name of the input that takes the frames
 * @param type its declaration
 * @param constants the inputs that are the same in every step
 */
public record Ports(String data, ValueType.OfTensor type, Map<String, Tensor> constants) {
  private static final Pattern RATE = Pattern.compile("(?i)sr|fs|rate|sampl(e|ing)_?rate");

  /**
   * Fills a sample-rate input, and takes the one that is then left for the frames.
   *
   * @param inputs the model's inputs that are no states
   * @param given the constants that the user gives
   */
  public static Ports of(List<ValueInfo> inputs, Map<String, Tensor> given, OptionalInt rate) {
    Map<String, Tensor> constants = new HashMap<>(given);
    for (ValueInfo input : inputs) {
      if (!given.containsKey(input.name())
          && inputs.size() > 1
          && RATE.matcher(input.name()).matches()
          && input.type() instanceof ValueType.OfTensor declared) {
        int hertz =
            rate.orElseThrow(() -> new InvalidDataException("input " + input + " needs --rate"));
        int[] shape = new int[declared.shape() == null ? 0 : declared.shape().size()];
        Arrays.fill(shape, 1);
        constants.put(
            input.name(),
            Tensors.convert(Tensor.of(new long[] {hertz}, shape), declared.elementType()));
      }
    }
    List<ValueInfo> left =
        inputs.stream().filter(input -> !constants.containsKey(input.name())).toList();
    if (left.size() != 1 || !(left.get(0).type() instanceof ValueType.OfTensor type)) {
      throw new InvalidDataException(
          "the inputs left for the frames are "
              + left
              + ", expected one tensor; --state OUT=IN pairs a state, and --input NAME=FILE gives a"
              + " constant");
    }
    return new Ports(left.get(0).name(), type, constants);
  }

  /** Returns how many rows of this width fill the input, if its size is fixed but for a batch. */
  public OptionalInt fixedRows(int width) {
    List<Dimension> shape = type.shape();
    if (shape == null || !TableShapes.isFixedButForBatch(shape)) {
      return OptionalInt.empty();
    }
    long size =
        shape.stream()
            .filter(Dimension::isFixed)
            .mapToLong(Dimension::size)
            .reduce(1, Math::multiplyExact);
    return size % width == 0 ? OptionalInt.of(Math.toIntExact(size / width)) : OptionalInt.empty();
  }

  /** Returns the shape in which the input takes these rows, all as one sequence. */
  int[] shape(int rows, int width) {
    String problem =
        "a frame and its context make "
            + rows
            + (width == 1 ? " values" : " rows of " + width)
            + ", which do not fit input \""
            + data
            + "\" ("
            + type
            + "); see --frame and --context";
    if (fixedRows(width).orElse(rows) != rows) {
      throw new InvalidDataException(problem);
    }
    int[] shape;
    try {
      shape = TableShapes.fit(new int[] {rows, width}, type);
    } catch (InvalidDataException e) {
      throw new InvalidDataException(problem, e);
    }
    // Rows along a batch axis would be run as so many separate streams.
    List<Dimension> declared = type.shape();
    for (int axis = 0; declared != null && shape.length > 1 && axis < shape.length; axis++) {
      if (shape[axis] > 1 && FreeAxes.namesBatch(declared.get(axis))) {
        throw new InvalidDataException(problem);
      }
    }
    return shape;
  }
}
