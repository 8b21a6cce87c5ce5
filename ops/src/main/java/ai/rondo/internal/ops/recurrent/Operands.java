package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A recurrent node's inputs for one set of shapes, checked, with the geometry that follows. */
final class Operands {
  final Layer layer;
  final Sizes sizes;
  final ElementType type;
  final ArrayKernels arrays;
  final MatrixKernels matrix;
  final Schedule schedule;
  final Frame frame;
  final RunContext context;

  /** The working memory of kernels, to be taken only while the step is prepared. */
  final Scratch scratch;

  private final Map<Input, Buffer> inputs = new EnumMap<>(Input.class);
  private final @Nullable PackedWeights outputProjection;

  Operands(Layer layer, @Nullable Weights wp, Call call) {
    call.useBackEnd();
    List<Input> formal = layer.kind.inputs();
    for (int i = 0; i < formal.size(); i++) {
      if (call.has(i)) {
        inputs.put(formal.get(i), call.input(i));
      }
    }
    this.layer = layer;
    sizes = new Sizes(layer, inputs);
    sizes.check();
    if (sizes.hidden == Sizes.UNKNOWN) {
      throw new InvalidDataException(
          "hidden_size is missing, and cannot be told from W, which is " + inputs.get(Input.W));
    }
    type = call.input(0).type();
    arrays = layer.backend.arrays();
    schedule = new Schedule(sizes.steps, sizes.batch, inputs.get(Input.LENGTHS), call);
    context = call.context();
    matrix = layer.backend.matrix(type);
    frame = new Frame(matrix.lead());
    scratch = frame.scratch(call);
    outputProjection = wp == null ? null : wp.bind(call, this);
  }

  /**
   * Reads this run's lengths, and packs its Wp if there is one that can differ from the last run's.
   */
  void refresh() {
    schedule.update();
    if (outputProjection != null) {
      outputProjection.refresh();
    }
  }

  Projection.Source outputProjection() {
    return Objects.requireNonNull(outputProjection);
  }

  /** Returns a multiplier for one thread's products of up to so many rows. */
  Multiplier multiplier(int rows) {
    return matrix.multiplier(rows, Math.max(sizes.features, sizes.gates * sizes.hidden), scratch);
  }

  /** Rounds a product's columns up so that it has no tail; the rest spills into a row's slack. */
  int padded(int columns) {
    return Frame.roundUp(columns, matrix.wholeColumns());
  }

  /** Returns an input, or null if it is omitted. */
  @Nullable Buffer find(Input input) {
    return inputs.get(input);
  }

  /** Returns an input that is known to be there. */
  Buffer get(Input input) {
    return Objects.requireNonNull(inputs.get(input));
  }

  /** Returns the type of values between the operators, which float16 would round. */
  ElementType wideType() {
    return Storage.isHalf(type) ? ElementType.FLOAT : type;
  }

  int[] shapeOf(Output output) {
    int t = sizes.steps;
    int d = layer.directions;
    int n = sizes.batch;
    int h = sizes.of(output.state);
    if (output.everyStep) {
      return layer.batchFirst ? new int[] {n, t, d, h} : new int[] {t, d, n, h};
    }
    return layer.batchFirst ? new int[] {n, d, h} : new int[] {d, n, h};
  }

  /** Views an output, or its gradient. */
  Strided view(Output output, Buffer buffer) {
    if (!output.everyStep) {
      return view(output.state.initial, buffer);
    }
    int[] strides = Shapes.strides(buffer.shape());
    return layer.batchFirst
        ? new Strided(buffer, strides[1], strides[2], strides[0])
        : new Strided(buffer, strides[0], strides[1], strides[2]);
  }

  /** Views X or a state's first value, or the gradient of one. */
  Strided view(Input input, Buffer buffer) {
    int[] strides = Shapes.strides(buffer.shape());
    if (input == Input.MASK) {
      return new Strided(buffer, 0, sizes.hidden, strides[0]);
    }
    int other = strides[layer.batchFirst ? 1 : 0];
    int row = strides[layer.batchFirst ? 0 : 1];
    return input == Input.X
        ? new Strided(buffer, other, 0, row)
        : new Strided(buffer, 0, other, row);
  }

  /** Returns the floating-point operations of a product, over all steps, with W, R or Wp. */
  long flopsOf(Input weights) {
    Buffer matrix = inputs.get(weights);
    return matrix == null ? 0 : (long) (2.0 * sizes.steps * sizes.batch * matrix.size());
  }
}
