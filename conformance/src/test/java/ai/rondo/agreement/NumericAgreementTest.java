package ai.rondo.agreement;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the element-wise, reducing and normalising operators against onnxruntime. */
class NumericAgreementTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Abs",
        "Atan",
        "Ceil",
        "Cos",
        "Elu",
        "Erf",
        "Exp",
        "Floor",
        "HardSigmoid",
        "HardSwish",
        "LeakyRelu",
        "Log",
        "Neg",
        "Not",
        "Reciprocal",
        "Relu",
        "Round",
        "Selu",
        "Sigmoid",
        "Sign",
        "Sin",
        "Softplus",
        "Softsign",
        "Sqrt",
        "Tanh",
        "ThresholdedRelu"
      })
  void functions(String operator) {
    NodeDraw.checkAll(
        operator, 2, draw -> draw.input(draw.shape(0)).reals("alpha", "beta", "gamma"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "tanh"})
  void gelu(String approximate) {
    NodeDraw.checkAll(
        "Gelu",
        2,
        draw -> draw.input(draw.shape(1)).attribute("approximate", Attribute.of(approximate)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"IsInf", "IsNaN"})
  void classes(String operator) {
    Tensor x =
        Tensor.of(
            new double[] {0, -1, Double.NaN, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY},
            5);
    NodeDraw.checkAll(
        operator,
        4,
        draw -> draw.input(x.cast(draw.type())).flags("detect_negative", "detect_positive"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Add",
        "Sub",
        "Mul",
        "Div",
        "And",
        "Or",
        "Xor",
        "Equal",
        "Less",
        "LessOrEqual",
        "Greater",
        "GreaterOrEqual"
      })
  void pairs(String operator) {
    NodeDraw.checkAll(
        operator,
        10,
        draw -> {
          int[] shape = draw.shape(0);
          draw.input(draw.within(shape)).input(draw.within(shape));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"Max", "Min", "Sum", "Mean"})
  void variadic(String operator) {
    NodeDraw.checkAll(
        operator,
        6,
        draw -> {
          int[] shape = draw.shape(0);
          for (int i = draw.below(4); i >= 0; i--) {
            draw.input(draw.version() < 8 ? shape : draw.within(shape));
          }
        });
  }

  @Test
  void mod() {
    NodeDraw.checkAll(
        "Mod",
        3,
        draw -> {
          int[] shape = draw.shape(0);
          draw.input(draw.within(shape))
              .input(draw.within(shape))
              .attribute("fmod", Attribute.of(draw.type().isFloatingPoint() ? 1 : draw.below(2)));
        });
  }

  @Test
  void pow() {
    NodeDraw.checkAll(
        "Pow",
        6,
        draw -> {
          int[] shape = draw.shape(0);
          ElementType exponent =
              draw.version() >= 12 && (draw.below(2) == 0 || draw.type() == ElementType.BFLOAT16)
                  ? ElementType.INT64
                  : draw.type();
          draw.input(draw.within(shape)).input(draw.values(exponent, 0, 3, draw.within(shape)));
        });
    for (float exponent : new float[] {-1, 0, 0.5f, 1, 2, 3, 4, 2.5f}) {
      Agreement.node("Pow", 15)
          .input(Agreement.random(ElementType.FLOAT, 1, 37))
          .constant(Tensor.of(new float[] {exponent}))
          .assertAgrees();
    }
  }

  @Test
  void pRelu() {
    NodeDraw.checkAll(
        "PRelu",
        8,
        draw -> {
          int[] shape = draw.shape(0);
          draw.input(shape).input(draw.within(shape));
        });
  }

  @Test
  void where() {
    NodeDraw.checkAll(
        "Where",
        4,
        draw -> {
          int[] shape = draw.shape(0);
          draw.input(draw.values(ElementType.BOOL, 0, 1, draw.within(shape)))
              .input(draw.within(shape))
              .input(draw.within(shape));
        });
  }

  @Test
  void clip() {
    NodeDraw.checkAll(
        "Clip",
        5,
        draw -> {
          draw.input(draw.shape(1)).reals(draw.below(2) == 0 ? "min" : "max");
          for (int bounds = draw.version() < 11 ? 0 : draw.below(3); bounds > 0; bounds--) {
            draw.input();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ReduceL1",
        "ReduceL2",
        "ReduceLogSumExp",
        "ReduceMax",
        "ReduceMean",
        "ReduceMin",
        "ReduceProd",
        "ReduceSum",
        "ReduceSumSquare"
      })
  void reductions(String operator) {
    NodeDraw.checkAll(
        operator,
        8,
        draw -> {
          int[] shape = draw.shape(1);
          long[] axes =
              IntStream.range(0, shape.length)
                  .filter(axis -> draw.below(2) == 0)
                  .mapToLong(axis -> draw.spelled(axis, shape.length))
                  .toArray();
          // Products of larger values would overflow, each type in its own way.
          double bound = operator.equals("ReduceProd") ? 1.3 : 5;
          draw.input(draw.values(draw.type(), -bound, bound, shape))
              .flags("keepdims", "noop_with_empty_axes");
          if (!draw.hasAttribute("axes")) {
            draw.input(Tensor.of(axes, axes.length));
          } else if (axes.length > 0) {
            draw.attribute("axes", Attribute.ints(axes));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"ArgMax", "ArgMin", "Softmax", "LogSoftmax"})
  void alongAnAxis(String operator) {
    NodeDraw.checkAll(
        operator,
        8,
        draw -> {
          int[] shape = draw.shape(1);
          draw.input(shape)
              .attribute("axis", Attribute.of(draw.spelled(draw.below(shape.length), shape.length)))
              .flags("keepdims", "select_last_index");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"CumSum", "CumProd"})
  void runningTotals(String operator) {
    NodeDraw.checkAll(
        operator,
        8,
        draw -> {
          int[] shape = draw.shape(1);
          draw.input(shape)
              .input(Tensor.of(new int[] {draw.spelled(draw.below(shape.length), shape.length)}))
              .flags("exclusive", "reverse");
        });
  }

  @Test
  void topK() {
    NodeDraw.checkAll(
        "TopK",
        8,
        draw -> {
          int[] shape = draw.shape(1);
          int axis = draw.below(shape.length);
          long k = 1L + draw.below(shape[axis]);
          draw.input(shape)
              .attribute("axis", Attribute.of(draw.spelled(axis, shape.length)))
              .flags("largest")
              .outputs(2);
          if (draw.hasAttribute("k")) {
            draw.attribute("k", Attribute.of(k));
          } else {
            draw.input(Tensor.of(new long[] {k}, 1));
          }
        });
  }

  @Test
  void batchNormalization() {
    NodeDraw.checkAll(
        "BatchNormalization",
        6,
        draw -> {
          int[] shape = draw.shape(2);
          int[] each = {shape[1]};
          boolean special = draw.below(2) == 0;
          if (special && draw.hasAttribute("spatial")) {
            each = Arrays.copyOfRange(shape, 1, shape.length);
            draw.attribute("spatial", Attribute.of(0));
          } else if (special && draw.hasAttribute("training_mode")) {
            draw.attribute("training_mode", Attribute.of(1)).outputs(3);
          }
          draw.input(shape)
              .input(each)
              .input(each)
              .input(each)
              .positiveInput(each)
              .reals("epsilon", "momentum");
        });
  }

  @Test
  void instanceNormalization() {
    NodeDraw.checkAll(
        "InstanceNormalization",
        6,
        draw -> {
          int[] shape = draw.shape(3);
          draw.input(shape)
              .input(shape[1])
              .input(shape[1])
              .attribute("epsilon", Attribute.of(0.01f));
        });
  }

  @Test
  void layerNormalization() {
    NodeDraw.checkAll(
        "LayerNormalization",
        20,
        draw -> {
          int[] shape = draw.shape(1);
          int axis = draw.below(shape.length);
          draw.input(shape)
              .attribute("axis", Attribute.of(draw.spelled(axis, shape.length)))
              .attribute("epsilon", Attribute.of(0.01f))
              .outputs(1 + draw.below(3));
          for (int i = draw.below(2); i >= 0; i--) {
            draw.input(
                draw.below(2) == 0
                    ? Arrays.copyOfRange(shape, axis, shape.length)
                    : draw.within(shape));
          }
        });
  }
}
