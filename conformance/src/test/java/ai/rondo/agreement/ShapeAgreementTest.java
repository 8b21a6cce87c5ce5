package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Seeded nodes of every version of the shape operators, against onnxruntime. */
class ShapeAgreementTest {
  /** The newest opset that onnxruntime runs. */
  private static final int REFERENCE_OPSET = 26;

  private static final int DRAWS = 8;
  private static final Tolerance EXACT = new Tolerance(0, 0);
  private static final ElementType[] TYPES = {FLOAT, DOUBLE, INT64, INT32};

  private final SplittableRandom random = new SplittableRandom(7);

  /** Completes a node, given the opset and a tensor of some type that the version takes. */
  private interface Draw {
    void fill(Agreement node, int opset, Tensor data);
  }

  private void check(String operator, Draw draw) {
    check(operator, TYPES, draw);
  }

  private void check(String operator, ElementType[] types, Draw draw) {
    assertThat(Schemas.versions(operator)).isNotEmpty();
    for (Schema schema : Schemas.versions(operator)) {
      int opset = Math.min(Math.max(schema.version(), Schemas.MIN_OPSET), REFERENCE_OPSET);
      for (int i = 0; i < DRAWS; i++) {
        ElementType type = types[i % types.length];
        int[] shape = random.ints(random.nextInt(2, 5), 1, 6).toArray();
        shape[random.nextInt(shape.length)] = random.nextInt(1, 20);
        Agreement node = Agreement.node(operator, opset);
        draw.fill(node, opset, data(schema.input(0).types().contains(type) ? type : FLOAT, shape));
        node.assertAgrees(EXACT);
      }
    }
  }

  private Tensor data(ElementType type, int... shape) {
    return Agreement.random(type, random.nextLong(), shape);
  }

  private Agreement operand(Agreement node, Tensor value) {
    return random.nextBoolean() ? node.constant(value) : node.input(value);
  }

  private Agreement list(Agreement node, boolean asInput, String name, long... values) {
    return asInput
        ? operand(node, Tensor.of(values, values.length))
        : node.attribute(name, Attribute.ints(values));
  }

  private long spelled(int axis, int rank, int opset) {
    return opset >= 11 && random.nextBoolean() ? axis - rank : axis;
  }

  private int axis(Agreement node, int rank, int opset) {
    int axis = random.nextInt(rank);
    node.attribute("axis", Attribute.of(spelled(axis, rank, opset)));
    return axis;
  }

  private long[] permutation(int size) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, size).boxed().toList());
    Collections.shuffle(order, new Random(random.nextLong()));
    return order.stream().mapToLong(i -> i).toArray();
  }

  private Tensor indices(int size, int... shape) {
    return Tensor.of(random.longs(Shapes.size(shape), -size, size).toArray(), shape);
  }

  @Test
  void views() {
    check("Identity", (node, opset, x) -> node.input(x));
    check("Flatten", (node, opset, x) -> axis(node.input(x), x.shape().length, opset));
    check("Reshape", (node, opset, x) -> list(node.input(x), true, "shape", 0, 1, -1));
    check(
        "Unsqueeze",
        (node, opset, x) ->
            list(node.input(x), opset >= 13, "axes", spelled(3, x.shape().length + 2, opset), 0));
    check("Squeeze", (node, opset, x) -> node.input(x.reshape(1, x.size(), 1)));
    check(
        "Squeeze",
        (node, opset, x) ->
            list(node.input(x.reshape(1, x.size(), 1)), opset >= 13, "axes", spelled(2, 3, opset)));
  }

  @Test
  void casts() {
    // The oldest versions of Cast take neither bfloat16 nor strings.
    ElementType[] all = EnumSet.range(FLOAT, ElementType.UINT16).toArray(new ElementType[0]);
    check(
        "Cast",
        all,
        (node, opset, x) ->
            node.input(x)
                .attribute("to", Attribute.of(all[random.nextInt(all.length)].onnxCode())));
    check(
        "CastLike",
        (node, opset, x) -> node.input(x, data(TYPES[random.nextInt(TYPES.length)], 1)));
  }

  @Test
  void generators() {
    check("Size", (node, opset, x) -> node.input(x));
    check("NonZero", new ElementType[] {FLOAT, BOOL, INT64}, (node, opset, x) -> node.input(x));
    check(
        "Shape",
        (node, opset, x) -> {
          node.input(x);
          if (opset >= 15) {
            node.attribute("start", Attribute.of(random.nextLong(-6, 3)))
                .attribute("end", Attribute.of(random.nextLong(-2, 7)));
          }
        });
    check(
        "ConstantOfShape",
        (node, opset, x) ->
            list(node, true, "shape", 2, random.nextInt(4))
                .attribute("value", Attribute.of(data(x.type(), 1))));
    check(
        "Range",
        (node, opset, x) ->
            DoubleStream.of(
                    random.nextInt(-9, 9), random.nextInt(-9, 9), random.nextBoolean() ? 2.5 : -3)
                .forEach(value -> operand(node, Tensor.of(new double[] {value}).cast(x.type()))));
    check(
        "OneHot",
        (node, opset, x) ->
            axis(
                node.input(data(INT64, x.shape()), Tensor.of(new long[] {7}), data(FLOAT, 2)),
                x.shape().length + 1,
                opset));
  }

  @Test
  void rearrangements() {
    check(
        "Transpose",
        (node, opset, x) ->
            node.input(x).attribute("perm", Attribute.ints(permutation(x.shape().length))));
    check(
        "Tile",
        (node, opset, x) ->
            list(node.input(x), true, "repeats", random.longs(x.shape().length, 1, 4).toArray()));
    check(
        "Expand",
        (node, opset, x) ->
            list(
                node.input(x.reshape(x.size(), 1)),
                true,
                "shape",
                random.nextInt(1, 3),
                1,
                random.nextInt(1, 12)));
    check(
        "Trilu",
        (node, opset, x) ->
            operand(node.input(x), Tensor.of(new long[] {random.nextInt(-6, 6)}))
                .attribute("upper", Attribute.of(random.nextLong(2))));
    check(
        "ReverseSequence",
        (node, opset, x) -> {
          int time = random.nextInt(2);
          list(
                  node.input(x),
                  true,
                  "lens",
                  random.longs(x.shape()[1 - time], 1, x.shape()[time] + 1).toArray())
              .attribute("time_axis", Attribute.of(time))
              .attribute("batch_axis", Attribute.of(1 - time));
        });
  }

  @Test
  void transposesInBlocks() {
    Agreement.node("Transpose", 13).input(data(FLOAT, 301, 2, 517)).assertAgrees(EXACT);
  }

  @Test
  void slice() {
    check(
        "Slice",
        (node, opset, x) -> {
          long[] axes = Arrays.copyOf(permutation(x.shape().length), 2);
          list(node.input(x), opset >= 10, "starts", random.nextInt(-3, 2), -1);
          list(
              node,
              opset >= 10,
              "ends",
              random.nextInt(-1, 9),
              opset >= 10 ? Long.MIN_VALUE : Long.MAX_VALUE);
          list(node, opset >= 10, "axes", axes);
          if (opset >= 10) {
            list(node, true, "steps", random.nextInt(1, 3), -random.nextInt(1, 3));
          }
        });
  }

  @Test
  void concatAndSplit() {
    check(
        "Concat",
        (node, opset, x) -> {
          int axis = axis(node.input(x), x.shape().length, opset);
          node.input(data(x.type(), Dimensions.with(x.shape(), axis, random.nextInt(3))));
        });
    check(
        "Split",
        (node, opset, x) -> {
          int size = x.shape()[axis(node.input(x), x.shape().length, opset)];
          list(node.outputs(2), opset >= 13, "split", size / 3, size - size / 3);
        });
    check(
        "Split",
        (node, opset, x) -> {
          node.input(data(x.type(), opset >= 18 ? 8 : 9, 2)).outputs(3);
          if (opset >= 18) {
            node.attribute("num_outputs", Attribute.of(3));
          }
        });
  }

  @Test
  void pad() {
    String[] modes = {"constant", "reflect", "edge", "wrap"};
    check(
        "Pad",
        new ElementType[] {FLOAT, DOUBLE},
        (node, opset, x) -> {
          String mode = modes[random.nextInt(opset >= 19 ? 4 : 3)];
          int[] shape = x.shape();
          long[] pads = new long[2 * shape.length];
          Arrays.setAll(pads, i -> random.nextInt(shape[i % shape.length]));
          pads[0] = mode.equals("constant") ? -1 : pads[0];
          list(node.input(x), opset >= 11, "pads", pads).attribute("mode", Attribute.of(mode));
          if (opset >= 11) {
            operand(node, data(x.type()));
          } else {
            node.attribute("value", Attribute.of(1.5f));
          }
        });
  }

  @Test
  void gathers() {
    check(
        "Gather",
        (node, opset, x) -> {
          int size = x.shape()[axis(node.input(x), x.shape().length, opset)];
          operand(node, indices(size, random.ints(random.nextInt(3), 1, 4).toArray()));
        });
    check(
        "GatherElements",
        (node, opset, x) -> {
          int[] shape = x.shape();
          int axis = axis(node.input(x), shape.length, opset);
          operand(
              node,
              indices(
                  shape[axis],
                  Dimensions.with(
                      Arrays.stream(shape).map(size -> random.nextInt(size) + 1).toArray(),
                      axis,
                      6)));
        });
    check(
        "GatherND",
        (node, opset, x) -> {
          int[] shape = x.shape();
          if (opset >= 12 && random.nextBoolean()) {
            operand(node.input(x), indices(shape[1], shape[0], 3, 1))
                .attribute("batch_dims", Attribute.of(1));
          } else {
            operand(node.input(x), indices(Math.min(shape[0], shape[1]), 3, 2));
          }
        });
  }

  @Test
  void joinsFixedIndicesThatLieEndToEnd() {
    Tensor runs = Tensor.of(new long[] {4, 5, 6, 7, 0, 1, 8, 9}, 8, 1);
    Agreement.node("Gather", 13)
        .input(data(FLOAT, 3, 10, 2))
        .constant(runs)
        .attribute("axis", Attribute.of(1))
        .assertAgrees(EXACT);
    Agreement.node("ScatterND", 13)
        .input(data(FLOAT, 10, 3))
        .constant(runs)
        .input(data(FLOAT, 8, 3))
        .assertAgrees(EXACT);
  }

  @Test
  void scatters() {
    check(
        "ScatterElements",
        (node, opset, x) -> {
          int axis = axis(reduction(node, opset).input(x), x.shape().length, opset);
          int[] shape = Dimensions.with(x.shape(), axis, 2);
          operand(node, indices(x.shape()[axis], shape)).input(data(x.type(), shape));
        });
    check(
        "ScatterND",
        (node, opset, x) -> {
          int count = Math.min(x.shape()[0], 3);
          operand(
                  reduction(node, opset).input(x),
                  Tensor.of(Arrays.copyOf(permutation(x.shape()[0]), count), count, 1))
              .input(data(x.type(), Dimensions.with(x.shape(), 0, count)));
        });
  }

  private Agreement reduction(Agreement node, int opset) {
    String[] names = {"none", "add", "mul", "max", "min"};
    return opset < 16
        ? node
        : node.attribute("reduction", Attribute.of(names[random.nextInt(opset < 18 ? 3 : 5)]));
  }
}
