package ai.rondo.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtSession;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Asserts that a model gives the same on Rondo, on both kinds of kernel, and on onnxruntime.
 *
 * <pre>{@code
 * Agreement.node("Gather", 13).input(Agreement.random(FLOAT, 1, 4, 3)).constant(indices)
 *     .attribute("axis", Attribute.of(1)).assertAgrees();
 * }</pre>
 */
public final class Agreement {
  /** What float arithmetic in another order stays within. */
  public static final Tolerance FLOAT = new Tolerance(1e-4, 2e-5);

  /** onnxruntime with no graph optimisations, so that the node under test is the one that runs. */
  public static final Engine REFERENCE =
      Engine.onnxruntime()
          .withSetup(
              options -> options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.NO_OPT));

  private final String operator;
  private final GraphBuilder builder;
  private final List<Wire> operands = new ArrayList<>();
  private final Map<String, Attribute> attributes = new LinkedHashMap<>();
  private final Map<String, Tensor> inputs = new LinkedHashMap<>();
  private int outputs = 1;

  private Agreement(String operator, int opset) {
    this.operator = operator;
    this.builder = new GraphBuilder(operator, opset);
  }

  /** Starts a model of one node. */
  public static Agreement node(String operator, int opset) {
    return new Agreement(operator, opset);
  }

  /** Returns seeded values: from -1 to 1 for floating-point types, and otherwise from 0 to 9. */
  public static Tensor random(ElementType type, long seed, int... shape) {
    SplittableRandom random = new SplittableRandom(seed);
    double[] values = new double[Shapes.size(shape)];
    Arrays.setAll(
        values,
        i ->
            type.isFloatingPoint()
                ? random.nextDouble(-1, 1)
                : random.nextInt(type == ElementType.BOOL ? 2 : 10));
    return Tensor.wrap(values, shape).cast(type);
  }

  /** Adds operands that are fed at run time. */
  public Agreement input(Tensor... values) {
    for (Tensor value : values) {
      String name = "in" + operands.size();
      inputs.put(name, value);
      operands.add(builder.input(ValueInfo.of(name, new ValueType.OfTensor(value.type(), null))));
    }
    return this;
  }

  /** Adds operands that are initializers. */
  public Agreement constant(Tensor... values) {
    for (Tensor value : values) {
      operands.add(builder.constant("weight", value));
    }
    return this;
  }

  /** Leaves an optional operand out. */
  public Agreement omitted() {
    operands.add(builder.wire(""));
    return this;
  }

  /** Sets an attribute. */
  public Agreement attribute(String name, Attribute value) {
    attributes.put(name, value);
    return this;
  }

  /** Sets the number of outputs, which is otherwise 1. */
  public Agreement outputs(int count) {
    outputs = count;
    return this;
  }

  /** Asserts agreement within {@link #FLOAT}. */
  public void assertAgrees() {
    assertAgrees(FLOAT);
  }

  /** Asserts agreement within a tolerance. */
  public void assertAgrees(Tolerance tolerance) {
    for (Wire output : builder.op(operator, attributes, outputs, operands)) {
      builder.output(output, ValueInfo.undeclared(output.name()));
    }
    Model model = builder.buildModel();
    assertAgrees(model, model, inputs, tolerance);
  }

  /** Asserts that any model agrees within {@link #FLOAT}. */
  public static void assertAgrees(Model model, Map<String, ? extends Value> inputs) {
    assertAgrees(model, model, inputs, FLOAT);
  }

  /**
   * Asserts that a model on Rondo agrees with another, such as its portable form, on onnxruntime.
   */
  public static void assertAgrees(
      Model model, Model reference, Map<String, ? extends Value> inputs, Tolerance tolerance) {
    Map<String, ? extends Value> expected = REFERENCE.run(reference, inputs);
    for (boolean vector : new boolean[] {true, false}) {
      Engine rondo = Engine.rondo(SessionOptions.defaults().withVectorKernels(vector));
      tolerance
          .compare(rondo.run(model, inputs), expected)
          .forEach(
              (name, comparison) ->
                  assertThat(comparison.mismatch())
                      .as(
                          "output %s of %s at %s on %s, vector kernels: %s",
                          name, model.graph().name(), model.opsets(), inputs, vector)
                      .isEmpty());
    }
  }
}
