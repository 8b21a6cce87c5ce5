package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.ActivationOperators;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Conv and ConvTranspose: checks their operands, and plans each as {@link Convolution}s. */
public final class Conv implements Operator {
  private final Backend backend;
  private final ConvAttributes attributes;
  private final int groups;
  private final boolean transposed;
  private final Formula epilogue;
  private final Pooling pooling;
  private final @Nullable List<Filters> constant;

  /**
   * Reads the attributes of a node, whose second input is W.
   *
   * @param packs whether to pack a constant W at load; a gradient node keeps its W as it is
   */
  public Conv(NodeDefinition node, boolean transposed, boolean packs) {
    backend = node.backend();
    attributes = new ConvAttributes(node.attributes());
    groups = attributes.groups;
    this.transposed = transposed;
    epilogue = ActivationOperators.fused(node.attributes());
    pooling = new Pooling(node.attributes().getLongs(FusedAttributes.POOL));
    Tensor w = packs ? node.constant(1) : null;
    constant = w == null ? null : node.packed(1, packingKey(w.shape().length - 2), this::pack);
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
    attributes.checkFilters(w.dims());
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
  public RowAxes rowAxes(Call call) {
    return RowAxes.FIRST;
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    Buffer x = call.input(0);
    Buffer w = call.input(1);
    Buffer bias = call.optionalInput(2);
    Window window = attributes.window(x, w, transposed);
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
      Filters variable = new Filters(view, w.type(), backend, call);
      filters.add(variable);
      steps.add(() -> variable.load(w.array()));
    }
    steps.add(plan(call, window, operands, filters));
    return Step.inOrder(steps);
  }

  private Step plan(Call call, Window window, Operands operands, List<Filters> filters) {
    return transposed
        ? new Transposition(call.input(1).shape(), groups, attributes)
            .plan(call, backend, window, filters, operands)
        : operands.by(window, filters.get(0), pooling).plan(call, backend);
  }
}
