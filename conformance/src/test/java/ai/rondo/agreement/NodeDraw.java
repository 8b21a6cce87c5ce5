package ai.rondo.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.conformance.Tolerance;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One seeded node, at one version of its operator and on one element type, to be held against
 * onnxruntime.
 */
final class NodeDraw {
  private static final int[] SIZES = {1, 2, 3, 5, 16, 17, 35};
  private static final Tolerance HALF = new Tolerance(4e-3, 4e-3);

  /** One unit in the last of its 8 bits. */
  private static final Tolerance BFLOAT = new Tolerance(0x1p-7, 2e-5);

  private final Schema schema;
  private final ElementType type;
  private final Random random;
  private final Map<String, Attribute> attributes = new TreeMap<>();
  private final List<Tensor> operands = new ArrayList<>();
  private int outputs = 1;

  private NodeDraw(Schema schema, ElementType type, Random random) {
    this.schema = schema;
    this.type = type;
    this.random = random;
  }

  /** Checks several nodes for each version of an operator and each type that its data may have. */
  static void checkAll(String operator, int floatDraws, Consumer<NodeDraw> recipe) {
    Random random = new Random(operator.hashCode() + Long.getLong("rondo.test.seed", 0));
    assertThat(Schemas.versions(operator)).isNotEmpty();
    for (Schema schema : Schemas.versions(operator)) {
      for (ElementType type : new TreeSet<>(data(schema).types())) {
        for (int i = 0; i < (type == ElementType.FLOAT ? floatDraws : 1); i++) {
          NodeDraw draw = new NodeDraw(schema, type, random);
          recipe.accept(draw);
          draw.assertAgrees();
        }
      }
    }
  }

  private static Schema.Parameter data(Schema schema) {
    return schema.input(schema.operator().equals("Where") ? 1 : 0);
  }

  int version() {
    return schema.version();
  }

  ElementType type() {
    return type;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean hasAttribute(String name) {
    return schema.attributes().containsKey(name);
  }

  /** Returns a small shape, some of whose axes are longer than a vector. */
  int[] shape(int leastRank) {
    int[] shape = new int[leastRank + below(5 - leastRank)];
    do {
      Arrays.setAll(shape, axis -> SIZES[below(SIZES.length)]);
    } while (Shapes.size(shape) > 2000);
    return shape;
  }

  /** Returns a shape that broadcasts to this one. */
  int[] within(int[] shape) {
    return Arrays.stream(shape)
        .skip(below(2) * (long) below(shape.length + 1))
        .map(size -> below(3) == 0 ? 1 : size)
        .toArray();
  }

  /** Returns an axis that, in the versions that allow it, may count from the end. */
  int spelled(int axis, int rank) {
    return version() >= 11 && random.nextBoolean() ? axis - rank : axis;
  }

  /** Returns values in steps of ¼, so that some are equal, but never 0 unless they are bools. */
  Tensor values(ElementType of, double low, double high, int... shape) {
    boolean unsigned = of == ElementType.UINT8 || of == ElementType.UINT16;
    double[] values = new double[Shapes.size(shape)];
    for (int i = 0; i < values.length; i++) {
      double value = Math.rint(4 * random.nextDouble(unsigned ? 0 : low, high)) / 4;
      values[i] =
          of == ElementType.BOOL
              ? below(2)
              : Math.abs(value) < (of.isFloatingPoint() ? 0.25 : 1) ? 1 : value;
    }
    return Tensor.of(values, shape).cast(of);
  }

  NodeDraw input(Tensor value) {
    operands.add(value);
    return this;
  }

  NodeDraw input(int... shape) {
    return input(values(type, -5, 5, shape));
  }

  NodeDraw positiveInput(int... shape) {
    return input(values(type, 0, 3, shape));
  }

  NodeDraw attribute(String name, Attribute value) {
    attributes.put(name, value);
    return this;
  }

  /** Gives each of these attributes that this version has 0, 1 or no value. */
  NodeDraw flags(String... names) {
    return sometimes(names, () -> Attribute.of(below(2)));
  }

  /** Gives each of these attributes that this version has a value up to 1, or none. */
  NodeDraw reals(String... names) {
    return sometimes(names, () -> Attribute.of(random.nextFloat(0.1f, 1)));
  }

  void outputs(int count) {
    outputs = count;
  }

  private NodeDraw sometimes(String[] names, Supplier<Attribute> value) {
    for (String name : names) {
      if (hasAttribute(name) && below(3) > 0) {
        attribute(name, value.get());
      }
    }
    return this;
  }

  private void assertAgrees() {
    Tolerance tolerance =
        type == ElementType.FLOAT16
            ? HALF
            : type == ElementType.BFLOAT16 ? BFLOAT : Agreement.FLOAT;
    Map<String, Tensor> inputs = new TreeMap<>();
    for (Tensor operand : operands) {
      inputs.put("in" + inputs.size(), operand);
    }
    // onnxruntime's ReduceLogSumExp on integers cuts the fraction off every term.
    ElementType reference = schema.operator().equals("ReduceLogSumExp") ? ElementType.FLOAT : type;
    try {
      Agreement.assertAgrees(model(type), model(reference), inputs, tolerance);
    } catch (UnsupportedModelException e) {
      // onnxruntime has no kernel for this type, and the values are small enough for a float one.
      Agreement.assertAgrees(model(type), model(ElementType.FLOAT), inputs, tolerance);
    }
  }

  /** Returns the node, between casts if it is to compute in another type. */
  private Model model(ElementType computed) {
    // Cast and Identity, which stand around the node, know bfloat16 from opset 13 on.
    int oldest = type == ElementType.BFLOAT16 ? 13 : Schemas.MIN_OPSET;
    GraphBuilder graph =
        new GraphBuilder(schema.operator() + attributes, Math.max(version(), oldest));
    List<Wire> wires = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      Wire input =
          graph.input(ValueInfo.of("in" + i, new ValueType.OfTensor(operands.get(i).type(), null)));
      wires.add(
          computed != type && schema.input(i).types().contains(computed)
              ? cast(input, computed)
              : input);
    }
    List<Wire> results = graph.op(schema.operator(), attributes, outputs, wires);
    for (int i = 0; i < outputs; i++) {
      Wire result = results.get(i);
      String variable = schema.outputs().get(i).typeVariable();
      boolean follows =
          computed != type
              && schema.inputs().stream()
                  .anyMatch(
                      input ->
                          input.types().contains(computed)
                              && !variable.isEmpty()
                              && input.typeVariable().equals(variable));
      Wire typed =
          !follows
              ? result
              : cast(type.isFloatingPoint() ? result : cast(result, ElementType.INT64), type);
      graph.output(typed, ValueInfo.undeclared("out" + i));
    }
    return graph.buildModel();
  }

  private static Wire cast(Wire value, ElementType to) {
    return value.apply("Cast", Map.of("to", Attribute.of(to.onnxCode())));
  }
}
