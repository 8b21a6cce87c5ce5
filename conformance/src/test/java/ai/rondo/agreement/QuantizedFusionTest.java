package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The patterns that quantisers write: how they are fused, and that onnxruntime agrees. */
class QuantizedFusionTest extends QuantizedDraws {
  private Wire dequantized(Wire bytes, ElementType type, int axis, int... channels) {
    return bytes.apply(
        "DequantizeLinear",
        Map.of("axis", Attribute.of(axis)),
        scale(channels),
        weight(bytes(type, channels)));
  }

  @Test
  void pairsAroundProductsBecomeIntegerProducts() {
    Tolerance sums = new Tolerance(1e-4, 1e-4);
    List<String> ran =
        check(
            20,
            sums,
            sums,
            () -> {
              ElementType type = byteType();
              int depth = size(20);
              int columns = 1 + size(20);
              int[] channels = random.nextBoolean() ? new int[0] : new int[] {columns};
              Wire a = dequantized(fed(bytes(type, 4, depth)), type, 1);
              output(
                  a.matMul(dequantized(weight(bytes(type, depth, columns)), type, 1, channels)),
                  FLOAT);
              Wire transposed = dequantized(weight(bytes(type, columns, depth)), type, 0, channels);
              output(a.matMul(transposed.transpose(1, 0)), FLOAT);
              output(
                  a.apply(
                      "Gemm",
                      Map.of(
                          "transB",
                          Attribute.of(1),
                          "alpha",
                          Attribute.of(2f),
                          "beta",
                          Attribute.of(3f)),
                      transposed,
                      maybe(reals(-1, 1, columns))),
                  FLOAT);

              Convolution c = convolution();
              int filters = c.shapes().get(1)[0];
              output(
                  graph.op(
                      "Conv",
                      c.attributes(),
                      dequantized(fed(bytes(type, c.shapes().get(0))), type, 1),
                      dequantized(weight(bytes(type, c.shapes().get(1))), type, 0, filters),
                      maybe(reals(-1, 1, filters))),
                  FLOAT);

              int axis = random.nextInt(2);
              Wire table = dequantized(weight(bytes(type, columns, columns)), type, axis, channels);
              output(
                  table.apply("Gather", fed(integers(INT32, -columns, columns - 1, 2, 3))), FLOAT);
            });
    assertThat(ran)
        .contains("com.microsoft::MatMulIntegerToFloat")
        .doesNotContain("MatMul", "Gemm", "ConvInteger");
  }

  /** The sums are compared exactly, also those of Winograd's method. */
  @Test
  void aConvolutionWhoseSumsBecomeFloatsRunsOnLevelsInFloats() {
    Tolerance exact = new Tolerance(0, 0);
    List<String> ran =
        check(
            20,
            exact,
            exact,
            () -> {
              Convolution drawn = convolution();
              List<int[]> wide = List.of(new int[] {1, 24, 9, 8}, new int[] {16, 24, 3, 3});
              for (boolean winograd : new boolean[] {false, true}) {
                List<int[]> shapes = winograd ? wide : drawn.shapes();
                Wire sums =
                    graph.op(
                        "ConvInteger",
                        winograd ? Map.of("pads", Attribute.ints(1, 1, 1, 1)) : drawn.attributes(),
                        fed(bytes(UINT8, shapes.get(0))),
                        weight(bytes(UINT8, shapes.get(1))),
                        fed(bytes(UINT8)),
                        weight(bytes(UINT8)));
                output(sums.apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode()))), FLOAT);
              }
            });
    assertThat(ran).contains("Conv").doesNotContain("ConvInteger");
  }

  @Test
  void aRoundTripThroughBytesStaysInFloats() {
    Tolerance exact = new Tolerance(0, 0);
    float[] edges = {Float.NaN, 1e30f, Float.NEGATIVE_INFINITY, 0.125f, 0.375f, -0.125f, -1e-3f};
    List<String> ran =
        check(
            20,
            exact,
            exact,
            () -> {
              Wire zero = weight(bytes(byteType()));
              Wire scale = scale();
              Wire quarter = weight(Tensor.of(new float[] {0.25f}).reshape());
              Wire bytes = fed(reals(-9, 9, 3, 41)).apply("QuantizeLinear", scale, zero);
              output(bytes.apply("DequantizeLinear", scale, zero), FLOAT);
              bytes = fed(Tensor.of(edges, edges.length)).apply("QuantizeLinear", quarter, zero);
              output(bytes.apply("DequantizeLinear", scale, zero), FLOAT);
            });
    assertThat(ran).contains("Round").doesNotContain("QuantizeLinear", "DequantizeLinear");
  }

  @Test
  void scalesAlongTheDepthKeepAProductInFloats() {
    List<String> ran =
        check(
            1,
            Agreement.FLOAT,
            Agreement.FLOAT,
            () ->
                output(
                    dequantized(fed(bytes(INT8, 2, 3)), INT8, 1)
                        .matMul(dequantized(weight(bytes(INT8, 3, 3)), INT8, 0, 3)),
                    FLOAT));
    assertThat(ran).contains("MatMul");
  }

  @Test
  void aDynamicQuantisersFiveNodesBecomeOne() {
    List<String> ran =
        check(
            5,
            Agreement.FLOAT,
            Agreement.FLOAT,
            () -> {
              List<Wire> x =
                  graph.op("DynamicQuantizeLinear", Map.of(), 3, List.of(fed(reals(-1, 1, 3, 7))));
              Wire sums =
                  x.get(0)
                      .apply(
                          "MatMulInteger",
                          weight(bytes(UINT8, 7, 5)),
                          x.get(2),
                          weight(bytes(UINT8, 5)));
              Wire scaled =
                  sums.apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode())))
                      .mul(x.get(1).mul(scale(5)));
              output(weight(reals(-1, 1, 5)).add(scaled), FLOAT);
            });
    assertThat(ran)
        .contains("com.microsoft::DynamicQuantizeMatMul")
        .doesNotContain("Cast", "Add", "DynamicQuantizeLinear");
  }
}
