package ai.rondo.internal.steps;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.ports.TableShapes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.tensor.Tensors;
import ai.rondo.tensor.ElementType;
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
 * @param data the input that takes the frames
 * @param type its element type
 * @param constants the inputs that are the same in every step
 */
public record StepInputs(Port data, ElementType type, Map<String, Tensor> constants) {
  private static final Pattern RATE = Pattern.compile("(?i)sr|fs|sampl(e|ing)_?rate");

  /**
   * Fills a sample-rate input, and takes the one that is then left for the frames.
   *
   * @param inputs the model's inputs that are no states
   * @param given the constants that the user gives
   */
  static StepInputs of(
      Ports ports, List<ValueInfo> inputs, Map<String, Tensor> given, OptionalInt rate) {
    Map<String, Tensor> constants = new HashMap<>(given);
    for (ValueInfo input : inputs) {
      if (!given.containsKey(input.name())
          && inputs.size() > 1
          && takesRate(input)
          && input.type() instanceof ValueType.OfTensor declared) {
        int hertz =
            rate.orElseThrow(
                () -> new InvalidDataException("input " + input + " needs AudioOptions.withRate"));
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
              + ", expected one tensor; AudioOptions.withStates pairs a state, and"
              + " AudioOptions.withInputs gives a constant");
    }
    return new StepInputs(ports.of(left.get(0)), type.elementType(), constants);
  }

  /** A float that is only named "rate" is as likely to set a speed or a decay. */
  static boolean takesRate(ValueInfo input) {
    return RATE.matcher(input.name()).matches()
        || (input.name().equalsIgnoreCase("rate")
            && input.type() instanceof ValueType.OfTensor declared
            && !declared.elementType().isFloatingPoint());
  }

  /** Returns how many rows of this width fill the input, if its size is fixed but for a batch. */
  public OptionalInt fixedRows(int width) {
    List<Dimension> shape = Inputs.declaredShape(data.declared());
    if (shape == null || !TableShapes.isFixedButForBatch(data)) {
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
  public int[] shape(int rows, int width) {
    String problem =
        "a frame and its context make "
            + rows
            + (width == 1 ? " values" : " rows of " + width)
            + ", which do not fit input \""
            + data.name()
            + "\" ("
            + data.declared().type()
            + "); see AudioOptions.withFrame and AudioOptions.withContext";
    if (fixedRows(width).orElse(rows) != rows) {
      throw new InvalidDataException(problem);
    }
    int[] shape;
    try {
      shape =
          TableShapes.fit(
              takesTimeLast() ? new int[] {width, rows} : new int[] {rows, width}, data);
    } catch (InvalidDataException e) {
      throw new InvalidDataException(problem, e);
    }
    // Rows along a batch axis would be run as so many separate streams.
    if (shape.length > 1 && data.isOpenBatch(data.batchAxis()) && shape[data.batchAxis()] > 1) {
      throw new InvalidDataException(problem);
    }
    return shape;
  }

  /** Returns the inputs of the step for a table of rows, which is to have a {@link #shape}. */
  public Map<String, Tensor> with(Tensor table, int[] shape) {
    Tensor laidOut = takesTimeLast() ? Slices.transposed(table) : table;
    return with(Tensors.convert(laidOut.reshape(shape), type));
  }

  /** Returns the inputs of the step for a frame that has the input's type and shape. */
  public Map<String, Tensor> with(Tensor frame) {
    Map<String, Tensor> inputs = new HashMap<>(constants);
    inputs.put(data.name(), frame);
    return Map.copyOf(inputs);
  }

  /** Returns whether time comes after the columns, as in a convolution's [N,C,T]. */
  private boolean takesTimeLast() {
    return data.dimensions().size() > 2 && data.timeAxis() == data.dimensions().size() - 1;
  }
}
