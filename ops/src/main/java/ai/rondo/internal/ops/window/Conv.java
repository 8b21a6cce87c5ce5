package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.window.FilterLayout.Kind;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Conv and ConvTranspose: checks their operands, and plans each as a {@link Convolution}. */
final class Conv implements Operator {
  private final Backend backend;
  private final WindowAttributes attributes;
  private final FilterLayout layout;
  private final @Nullable Filters constant;

  private Conv(NodeDefinition node, boolean transposed) {
    long groups = node.attributes().getLong("group");
    if (groups < 1 || groups > Shapes.MAX_SIZE) {
      throw new InvalidModelException("group is " + groups + ", expected 1 to " + Shapes.MAX_SIZE);
    }
    backend = node.backend();
    attributes = new WindowAttributes(node.attributes());
    Kind transposedKind = attributes.hasUnitStrides() ? Kind.REVERSED : Kind.SPREAD;
    layout = new FilterLayout(transposed ? transposedKind : Kind.FORWARD, (int) groups);
    constant =
        node.constant(1) == null
            ? null
            : node.packed(
                1, List.of(layout.kind(), groups), w -> Filters.constant(layout, w, backend));
  }

  static Operator forward(NodeDefinition node) {
    return new Conv(node, false);
  }

  static Operator transposed(NodeDefinition node) {
    return new Conv(node, true);
  }

  @Override
  public Step prepare(Call call) {
    Buffer w = call.input(1);
    if (constant != null) {
      return plan(call, constant);
    }
    Filters filters = Filters.variable(layout, w, backend, call);
    Step convolution = plan(call, filters);
    return () -> {
      filters.load(w.array());
      convolution.run();
    };
  }

  private Step plan(Call call, Filters filters) {
    Buffer x = call.input(0);
    Buffer w = call.input(1);
    Buffer bias = call.optionalInput(2);
    int[] kernel = Arrays.copyOfRange(w.shape(), 2, w.rank());
    boolean forward = layout.kind() == Kind.FORWARD;
    Window window = forward ? attributes.forward(x, kernel) : attributes.transposed(x, kernel);
    long inputs = (long) filters.groups * filters.channels;
    if (x.dim(1) != inputs) {
      throw new InvalidDataException(
          "X is "
              + x
              + ", expected "
              + inputs
              + " channels for W "
              + w
              + " and group "
              + filters.groups);
    }
    int outputs = forward ? w.dim(0) : Shapes.dimension((long) w.dim(1) * filters.groups);
    if (bias != null && (bias.rank() != 1 || bias.size() != outputs)) {
      throw new InvalidDataException("B is " + bias + ", expected [" + outputs + "] for W " + w);
    }
    Window gathering = forward ? window : reversed(window);
    Buffer y = call.output(0, x.type(), gathering.outputShape(x.dim(0), outputs));
    if (layout.kind() != Kind.SPREAD || y.size() == 0) {
      return Convolution.plan(
          call, backend, new Convolution.Operands(gathering, filters, x, bias, y));
    }
    // Under a stride, most taps of the reversed window would fall between X's elements. So every
    // tap is applied to every element instead, and the products are added where they belong.
    Buffer products =
        call.scratch(x.type(), x.dim(0), filters.groups, filters.count, window.positions());
    Step spread =
        Convolution.plan(
            call,
            backend,
            new Convolution.Operands(
                Window.pointwise(window.positions()), filters, x, null, products));
    Step overlap = new OverlapAdd(call, backend, window, products, bias, y);
    return () -> {
      spread.run();
      overlap.run();
    };
  }

  /** Returns the window with input and output swapped. It is the transpose if the strides are 1. */
  private static Window reversed(Window window) {
    Axis[] axes = new Axis[window.rank()];
    for (int i = 0; i < axes.length; i++) {
      Axis axis = window.axis(i);
      long before = (axis.kernel() - 1L) * axis.dilation() - axis.before();
      axes[i] = new Axis(axis.output(), axis.kernel(), 1, axis.dilation(), before, 0, axis.input());
    }
    return new Window(axes);
  }
}
