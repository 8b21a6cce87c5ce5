package ai.rondo.internal.ops.resize;

import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;

/** Resize and its gradient: one {@link AxisPass} for each axis that changes. */
public final class Resize {
  private static final int GRADIENT = 4;

  private final Interpolation interpolation;
  private final Targets targets;
  private final Tensor extrapolation;

  public Resize(NodeDefinition node) {
    Attributes attributes = node.attributes();
    interpolation = new Interpolation(attributes);
    targets = new Targets(node, interpolation.crops());
    extrapolation = Tensor.of(new float[] {attributes.getFloat("extrapolation_value", 0)});
  }

  public Step forward(Call call) {
    Buffer x = call.input(0);
    List<Stretch> stretches = targets.of(call);
    if (stretches.isEmpty()) {
      call.view(0, x, x.shape());
      return Step.NONE;
    }
    boolean numeric = x.type() != ElementType.STRING && x.type() != ElementType.BOOL;
    x.check("X", numeric || interpolation.copies(), "numbers to interpolate between");
    Buffer y = call.output(0, x.type(), resized(x, stretches));
    if (y.size() == 0) {
      return Step.NONE;
    }
    if (interpolation.copies() || x.type().isFloatingPoint()) {
      return forward(call, stretches, x, y);
    }
    Buffer wideX = call.scratch(ElementType.DOUBLE, x.shape());
    Buffer wideY = call.scratch(ElementType.DOUBLE, y.shape());
    Step resize = forward(call, stretches, wideX, wideY);
    Pace pace = new Pace(call);
    Pace.Block round = (first, end) -> roundInto(wideY.doubles(), y, first, end);
    return Step.inOrder(() -> wideX.convert(x), resize, () -> pace.inBlocks(y.size(), round));
  }

  private Step forward(Call call, List<Stretch> stretches, Buffer x, Buffer y) {
    AxisPass[] passes = passes(call, stretches, x, y);
    Tensor outside =
        x.type() == ElementType.STRING ? Tensor.zeros(x.type()) : extrapolation.cast(x.type());
    Object element = DenseTensor.from(outside).array();
    return () -> {
      for (AxisPass pass : passes) {
        pass.forward(element);
      }
    };
  }

  /** {@code ai.rondo::ResizeGrad}: takes the four inputs of Resize and then dY, and gives dX. */
  public Step gradient(Call call) {
    Buffer x = call.input(0);
    List<Stretch> stretches = targets.of(call);
    Buffer dy = InputChecks.shaped("dY", call.input(GRADIENT), resized(x, stretches));
    if (stretches.isEmpty()) {
      call.view(0, dy, dy.shape());
      return Step.NONE;
    }
    Buffer dx = call.output(0, x.type(), x.shape());
    if (dy.size() == 0) {
      return () -> dx.clear();
    }
    AxisPass[] passes = passes(call, stretches, dx, dy);
    return () -> {
      for (int i = passes.length - 1; i >= 0; i--) {
        passes[i].backward();
      }
    };
  }

  private static int[] resized(Buffer x, List<Stretch> stretches) {
    int[] shape = x.shape().clone();
    for (Stretch stretch : stretches) {
      shape[stretch.axis()] = stretch.to();
    }
    return shape;
  }

  /** Plans the passes from X to Y, with working memory between them. */
  private AxisPass[] passes(Call call, List<Stretch> stretches, Buffer x, Buffer y) {
    AxisPass[] passes = new AxisPass[stretches.size()];
    Buffer before = x;
    for (int i = 0; i < passes.length; i++) {
      Buffer after =
          i == passes.length - 1
              ? y
              : call.scratch(x.type(), resized(x, stretches.subList(0, i + 1)));
      passes[i] = new AxisPass(call, interpolation, stretches.get(i), before, after);
      before = after;
    }
    return passes;
  }

  /** Rounds to the nearest integer that the type has, since a cubic can overshoot its range. */
  private static void roundInto(double[] values, Buffer y, int first, int end) {
    boolean unsigned = y.type() == ElementType.UINT8 || y.type() == ElementType.UINT16;
    double count = Math.scalb(1.0, Byte.SIZE * y.type().bytes());
    double lowest = unsigned ? 0 : -count / 2;
    for (int i = first; i < end; i++) {
      y.set(i, Math.max(lowest, Math.min(Math.rint(values[i]), lowest + count - 1)));
    }
  }
}
