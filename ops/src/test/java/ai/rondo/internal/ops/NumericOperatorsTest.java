package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.internal.ops.SingleNode.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The corners of the element-wise, reducing and normalising operators, against known values. */
class NumericOperatorsTest {
  private static final float NAN = Float.NaN;
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final long ODD = (1L << 60) + 1;
  private static final Map<String, Attribute> NONE = Map.of();

  @Test
  void int64IsExactBeyondWhatADoubleHolds() {
    assertThat(run("Add", longs(ODD), longs(2))).isEqualTo(longs(ODD + 2));
    assertThat(run("Div", longs(3 * ODD, -7), longs(3))).isEqualTo(longs(ODD, -2));
    assertThat(run("Pow", longs(3, -1, 2, 0), longs(39, -3, -1, 0)))
        .isEqualTo(longs(4052555153018976267L, -1, 0, 1));
    assertThat(run("Greater", longs(ODD, ODD - 1), longs(ODD - 1)).toBooleanArray())
        .containsExactly(true, false);
    assertThat(run("Clip", longs(0), longs(ODD))).isEqualTo(longs(ODD));
    assertThat(run("ReduceSum", longs(ODD, 2))).isEqualTo(longs(ODD + 2));
    assertThat(run("CumSum", longs(ODD, 2), longs(0))).isEqualTo(longs(ODD, ODD + 2));
    assertThat(run("ArgMax", longs(ODD - 1, ODD))).isEqualTo(longs(1));
    assertThat(run("TopK", longs(ODD - 1, ODD), longs(1))).isEqualTo(longs(ODD));
  }

  @Test
  void narrowIntegersWrapAround() {
    Tensor bytes = longs(-128, 100).cast(ElementType.INT8);
    assertThat(run("Add", bytes, bytes).toLongArray()).containsExactly(0, -56);
    assertThat(run("Neg", bytes).toLongArray()).containsExactly(-128, -100);
  }

  @Test
  void nanPropagates() {
    Tensor x = floats(1, NAN, 3);
    for (String operator :
        List.of(
            "Relu",
            "Sigmoid",
            "Tanh",
            "Elu",
            "Selu",
            "Gelu",
            "Erf",
            "HardSwish",
            "LeakyRelu",
            "Softplus",
            "Softsign",
            "ThresholdedRelu",
            "Sign",
            "Clip",
            "Softmax")) {
      assertThat(run(operator, x).toFloatArray()[1]).as(operator).isNaN();
    }
    assertThat(run("Max", x, floats(2))).isEqualTo(floats(2, NAN, 3));
    assertThat(run("ReduceMin", x)).isEqualTo(floats(NAN));
    assertThat(run("ArgMin", x)).isEqualTo(longs(1));
    assertThat(run("TopK", x, longs(2))).isEqualTo(floats(NAN, 3));
    assertThat(run("LessOrEqual", x, x).toBooleanArray()).containsExactly(true, false, true);
  }

  @Test
  void subnormalResultsKeepTheirLogarithms() {
    Tensor x = floats(-88, -95, 0);
    for (String operator : List.of("Exp", "Sigmoid", "Softplus", "Softmax")) {
      assertThat(Arrays.copyOf(run("Log", run(operator, x)).toFloatArray(), 2))
          .as(operator)
          .containsExactly(new float[] {-88, -95}, within(1e-3f));
    }
  }

  @Test
  void extremesKeepTheirLimits() {
    Tensor x = floats(-INFINITY, -1e20f, -50, 50, 1e20f, INFINITY);
    assertThat(run("Erf", x)).isEqualTo(floats(-1, -1, -1, 1, 1, 1));
    assertThat(run("Gelu", floats(-1e20f, -50, 50, 1e20f))).isEqualTo(floats(-0f, -0f, 50, 1e20f));
    assertThat(run("Softplus", floats(-1e20f, 1e20f))).isEqualTo(floats(0, 1e20f));
    assertThat(run("Softmax", floats(-INFINITY, 1e30f))).isEqualTo(floats(0, 1));
    assertThat(run("LogSoftmax", floats(-1000, 1000))).isEqualTo(floats(-2000, 0));
    assertThat(run("ReduceLogSumExp", floats(-INFINITY, -INFINITY))).isEqualTo(floats(-INFINITY));
    assertThat(run("Pow", floats(1, -1), floats(NAN, INFINITY))).isEqualTo(floats(1, 1));
    assertThat(run("Pow", floats(10), floats(2, 7, -INFINITY))).isEqualTo(floats(100, 1e7f, 0));
    assertThat(run("Pow", floats(-2), floats(3, 0.5f))).isEqualTo(floats(-8, NAN));
    assertThat(run("Elu", x)).isEqualTo(floats(-1, -1, -1, 50, 1e20f, INFINITY));
    assertThat(run("Mul", floats(0, -0f), floats(-2))).isEqualTo(floats(-0f, 0));
    assertThat(run("IsInf", x).toBooleanArray())
        .containsExactly(true, false, false, false, false, true);
  }

  @Test
  void erfIsAccurateInBothPrecisions() {
    assertThat(run("Erf", Tensor.of(new double[] {0.5, -2, 4}, 3)).toDoubleArray())
        .containsExactly(
            new double[] {0.5204998778130465, -0.9953222650189527, 0.9999999845827421},
            within(2e-15));
    double[] grid = new double[20_000];
    Arrays.setAll(grid, i -> (i - 10_000) / 1024.0);
    Tensor x = Tensor.of(grid, grid.length);
    assertThat(run("Erf", x.cast(ElementType.FLOAT)).cast(ElementType.DOUBLE).toDoubleArray())
        .containsExactly(run("Erf", x).toDoubleArray(), within(4e-7));
  }

  @Test
  void aLargeMeanCostsLayerNormalizationNoDigits() {
    assertThat(run("LayerNormalization", floats(1e6f - 1, 1e6f + 1), floats(1)).toFloatArray())
        .containsExactly(new float[] {-1, 1}, within(1e-5f));
  }

  @Test
  void emptyTensorsWork() {
    assertThat(run("Add", zeros(0, 3), zeros(3))).isEqualTo(zeros(0, 3));
    assertThat(run("Where", zeros(1).cast(ElementType.BOOL), zeros(2, 0), zeros(1)))
        .isEqualTo(zeros(2, 0));
    assertThat(run("Softmax", zeros(2, 0))).isEqualTo(zeros(2, 0));
    assertThat(run("CumSum", zeros(2, 0), longs(1))).isEqualTo(zeros(2, 0));
    assertThat(run("TopK", zeros(2, 3), longs(0))).isEqualTo(zeros(2, 0));
    assertThat(run("LayerNormalization", zeros(2, 0), zeros(0))).isEqualTo(zeros(2, 0));
    assertThat(run("InstanceNormalization", zeros(2, 0, 3), zeros(0), zeros(0)))
        .isEqualTo(zeros(2, 0, 3));
    assertThat(run("BatchNormalization", zeros(0, 2), zeros(2), zeros(2), zeros(2), zeros(2)))
        .isEqualTo(zeros(0, 2));
    assertThat(run("ReduceMax", zeros(0).cast(ElementType.INT32)).toLongArray())
        .containsExactly(Integer.MIN_VALUE);
    assertThat(run("ReduceMin", zeros(0).cast(ElementType.INT8)).toLongArray())
        .containsExactly(127);
  }

  @Test
  void whereRepeatsAMaskAcrossBlocks() {
    float[] x = new float[3 * 300];
    float[] expected = new float[x.length];
    boolean[] mask = new boolean[300];
    for (int i = 0; i < x.length; i++) {
      x[i] = i;
      mask[i % 300] = i % 300 % 7 == 0;
      expected[i] = mask[i % 300] ? -1 : i;
    }
    assertThat(run("Where", Tensor.of(mask, 1, 300), floats(-1), Tensor.of(x, 3, 300)))
        .isEqualTo(Tensor.of(expected, 3, 300));
  }

  @Test
  void badInputIsRefusedWithItsCause() {
    refused("do not broadcast", () -> run("Add", zeros(2, 3), zeros(2)));
    refused("division by zero", () -> run("Div", longs(1), longs(0)));
    refused("division by zero", () -> run("Mod", longs(1), longs(0)));
    refused("division by zero", () -> run("Pow", longs(0), longs(-1)));
    refused("division by zero", () -> run("ReduceMean", longs()));
    refused("fmod is 0", () -> run("Mod", floats(1), floats(1)));
    refused("slope is float[2,3]", () -> run("PRelu", zeros(3), zeros(2, 3)));
    refused("min is float[2]", () -> run("Clip", zeros(2), zeros(2)));
    refused("axis 2 is out of range", () -> run("ReduceSum", zeros(2, 3), longs(2)));
    refused("occurs twice", () -> run("ReduceSum", zeros(2, 3), longs(1, -1)));
    refused("at least one element", () -> run("ArgMax", zeros(0, 3)));
    refused("axis is int64[0]", () -> run("CumSum", zeros(3), longs()));
    refused("k is 4, expected 0 to 3", () -> run("TopK", zeros(3), longs(4)));
    refused("k is -1", () -> run("TopK", zeros(3), longs(-1)));
    refused("out of range for rank 0", () -> run("Softmax", zeros()));
    refused("Scale is float[2]", () -> run("LayerNormalization", zeros(2, 3), zeros(2)));
    refused(
        "B is float[3], expected [2]",
        () -> run("InstanceNormalization", zeros(1, 2, 3), zeros(2), zeros(3)));
    refused(
        "input_var is float[1]",
        () -> run("BatchNormalization", zeros(1, 2), zeros(2), zeros(2), zeros(2), zeros(1)));
    refused(
        "approximate is \"fast\"",
        () -> run("Gelu", Map.of("approximate", Attribute.of("fast")), zeros(1)));
    refused("more elements", () -> run("Mul", zeros(50_000, 1), zeros(50_000)));
  }

  private static void refused(String cause, ThrowingCallable run) {
    assertThatThrownBy(run).isInstanceOf(RondoException.class).hasMessageContaining(cause);
  }

  private static Tensor run(String operator, Tensor... operands) {
    return run(operator, NONE, operands);
  }

  private static Tensor run(
      String operator, Map<String, Attribute> attributes, Tensor... operands) {
    return new SingleNode(operator, 22, attributes)
        .withOutputs(operator.equals("TopK") ? 2 : 1)
        .run(operands);
  }

  private static Tensor zeros(int... shape) {
    return Tensor.zeros(ElementType.FLOAT, shape);
  }
}
