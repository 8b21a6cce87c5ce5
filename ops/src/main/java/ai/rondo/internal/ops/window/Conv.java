package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Epilogue;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Conv and ConvTranspose: checks their operands, and plans each as {@link Convolution}s. */
final class Conv implements Operator {
  private final Backend backend;
  private final WindowAttributes attributes;
  private final int groups;
  private final boolean transposed;
  private final Epilogue epilogue;
  private final Pooling pooling;
  private final @Nullable List<Filters> constant;

  /** Reads the attributes of a node, whose second input is W. */
  private Conv(NodeDefinition node, boolean transposed, boolean packs) {
    groups = groups(node.attributes());
    backend = node.backend();
    attributes = new WindowAttributes(node.attributes());
    this.transposed = transposed;
    epilogue = Epilogue.of(node.attributes());
    pooling = new Pooling(node.attributes().getLongs(FusedAttributes.POOL));
    Tensor w = packs ? node.constant(1) : null;
    constant = w == null ? null : node.packed(1, packingKey(w.shape().length - 2), this::pack);
  }

  static int groups(Attributes attributes) {
    long group = attributes.getLong("group");
    if (group < 1 || group > Shapes.MAX_SIZE) {
      throw new InvalidModelException("group is " + group + ", expected 1 to " + Shapes.MAX_SIZE);
    }
    return (int) group;
  }

  static void checkChannels(Buffer x, long expected, Buffer w, int groups) {
    if (x.dim(1) != expected) {
      throw new InvalidDataException(
          "X is " + x + ", expected " + expected + " channels for W " + w + " and group " + groups);
    }
  }

  static Operator forward(NodeDefinition node) {
    return new Conv(node, /* transposed= */ false, /* packs= */ true);
  }

  static Operator transposed(NodeDefinition node) {
    return new Conv(node, /* transposed= */ true, /* packs= */ true);
  }

  /**
   * Returns the convolution that takes dY to dX for a gradient node, which keeps its W as it is.
   */
  static Conv adjoint(NodeDefinition gradient, boolean transposed) {
    return new Conv(gradient, !transposed, /* packs= */ false);
  }

  /** Returns all that the packed form depends on, besides W. */
  private Object packingKey(int rank) {
    List<Integer> key = new ArrayList<>(List.of(groups));
    for (int axis = 0; transposed && axis < rank; axis++) {
      key.add(attributes.period(axis));
    }
    return List.of(Conv.class, key);
  }

  private List<Filters> pack(DenseTensor w) {
    FilterView.check(w.dims(), groups);
    List<Filters> filters = new ArrayList<>();
    for (FilterView view : views(w.dims())) {
      filters.add(Filters.constant(view, w, backend));
    }
    return filters;
  }

  private List<FilterView> views(int[] w) {
    return transposed
        ? new Transposition(w, groups, attributes).views()
        : List.of(FilterView.forward(w, groups));
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    Buffer w = call.input(1);
    Buffer bias = call.optionalInput(2);
    FilterView.check(w.shape(), groups);
    int[] kernel = Arrays.copyOfRange(w.shape(), 2, w.rank());
    Window window = transposed ? attributes.transposed(x, kernel) : attributes.forward(x, kernel);
    checkChannels(x, transposed ? w.dim(0) : (long) w.dim(1) * groups, w, groups);
    int outputs = transposed ? Shapes.dimension((long) w.dim(1) * groups) : w.dim(0);
    if (bias != null && (bias.rank() != 1 || bias.size() != outputs)) {
      throw new InvalidDataException("B is " + bias + ", expected [" + outputs + "] for W " + w);
    }
    int[] shape =
        transposed
            ? window.inputShape(x.dim(0), outputs)
            : pooling.over(window).outputShape(x.dim(0), outputs);
    return plan(call, window, new Operands(x, bias, epilogue, call.output(0, x.type(), shape)));
  }

  /** Plans for checked operands. The window slides over X or, if this is transposed, over Y. */
  Step plan(Call call, Window window, Operands operands) {
    if (constant != null) {
      return plan(call, window, operands, constant);
    }
    Buffer w = call.input(1);
    List<Filters> filters = new ArrayList<>();
    List<Step> steps = new ArrayList<>();
    for (FilterView view : views(w.shape())) {
      Filters variable = Filters.variable(view, w.type(), backend, call);
      filters.add(variable);
      steps.add(() -> variable.load(w.array()));
    }
    steps.add(plan(call, window, operands, filters));
    return new Steps(steps);
  }

  private Step plan(Call call, Window window, Operands operands, List<Filters> filters) {
    return transposed
        ? new Transposition(call.input(1).shape(), groups, attributes)
            .plan(call, backend, window, filters, operands)
        : operands.by(window, filters.get(0), pooling).plan(call, backend);
  }
}
