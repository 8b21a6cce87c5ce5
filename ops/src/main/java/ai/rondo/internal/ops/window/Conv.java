package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.WeightFormat;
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
    constant = w == null ? null : pack(node, DenseTensor.from(w));
  }

  /** Returns all that the packed form depends on, besides W. */
  private Object packingKey(int rank) {
    List<Integer> key = new ArrayList<>(List.of(groups));
    for (int axis = 0; transposed && axis < rank; axis++) {
      key.add(attributes.period(axis));
    }
    return List.of(Conv.class, key);
  }

  private List<Filters> pack(NodeDefinition node, DenseTensor w) {
    attributes.checkFilters(w.dims());
    List<FilterView> views = views(w.dims());
    WeightFormat format = formatOf(node, w, views.get(views.size() - 1));
    return node.packed(
        1,
        packingKey(w.dims().length - 2),
        tensor -> {
          List<Filters> filters = new ArrayList<>();
          for (FilterView view : views) {
            filters.add(Filters.constant(view, tensor, format, backend));
          }
          return filters;
        });
  }

  /** Returns an integer format if the smallest view of W gains by one, and else an exact one. */
  private static WeightFormat formatOf(NodeDefinition node, DenseTensor w, FilterView smallest) {
    int[] shape = smallest.shape();
    // Filters that slide over a single channel are a filter bank, even if they were learned.
    if (shape[shape.length - 1] > 1 && w.size() > 0) {
      // Winograd's method takes nine taps for the price of four, which leaves integers less to
      // save.
      int depth = Shapes.size(shape, 2, shape.length);
      boolean winograd = w.dims().length == 4 && depth == 9 * shape[shape.length - 1];
      depth = winograd && depth >= 9 * WinogradConvolution.FEWEST_CHANNELS ? depth / 9 * 4 : depth;
      WeightFormat format = node.formatOf(1, w.size() / w.dims()[0], depth, shape[1]);
      if (format.isInteger()) {
        return format;
      }
    }
    return WeightFormat.exactFor(w.type());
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
