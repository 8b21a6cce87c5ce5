package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What onnxruntime's tools write for BERT and its kin, against onnxruntime. */
class TransformerAgreementTest extends QuantizedDraws {
  private static final String MS = "com.microsoft::";

  private Map<String, Attribute> packing(int depth, int columns) {
    return new HashMap<>(
        Map.of(
            "K", Attribute.of(depth), "N", Attribute.of(columns), "block_size", Attribute.of(16)));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 8})
  void packedWeightsAreUnpackedAtLoad(int bits) {
    Runnable product =
        () -> {
          int depth = size(70);
          int columns = size(5);
          int blocks = (depth + 15) / 16;
          Map<String, Attribute> attributes = packing(depth, columns);
          attributes.put("bits", Attribute.of(bits));
          // onnxruntime has float zero points and groups only for four bits. With groups it ignores
          // packed zero points.
          int form = random.nextInt(bits == 4 ? 3 : 1);
          Wire y =
              graph.op(
                  MS + "MatMulNBits",
                  attributes,
                  fed(reals(-1, 1, 2, 3, depth)),
                  weight(bytes(UINT8, columns, blocks, 2 * bits)),
                  scale(columns, blocks),
                  form > 0
                      ? weight(reals(0, 15, columns, blocks))
                      : maybe(bytes(UINT8, columns, (blocks * bits + 7) / 8)),
                  form == 2 ? weight(integers(INT32, 0, blocks - 1, depth)) : graph.wire(""),
                  maybe(reals(-1, 1, columns)));
          output(y, FLOAT);
        };
    assertThat(check(20, Agreement.FLOAT, Agreement.FLOAT, product))
        .isSubsetOf("MatMul", "Add", "Identity");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void codedWeights(int quantType) {
    Runnable product =
        () -> {
          int depth = size(40);
          int count = depth * size(5);
          Map<String, Attribute> attributes = packing(depth, count / depth);
          attributes.put("quant_type", Attribute.of(quantType));
          Wire codes = weight(bytes(UINT8, (count + 1) / 2));
          Wire scales = weight(reals(1, 2, (count + 15) / 16));
          output(
              fed(reals(-1, 1, 3, depth)).apply(MS + "MatMulBnb4", attributes, codes, scales),
              FLOAT);
        };
    assertThat(check(10, Agreement.FLOAT, Agreement.FLOAT, product))
        .isSubsetOf("MatMul", "Identity");
  }

  @Test
  void largeWeightsAreUnpackedAtLoadToo() {
    Runnable products =
        () -> {
          Map<String, Attribute> attributes = packing(320, 256);
          Wire x = fed(reals(-0.1, 0.1, 2, 320));
          Wire zeros = weight(bytes(UINT8, 256, 10));
          output(
              x.apply(
                  MS + "MatMulNBits",
                  attributes,
                  weight(bytes(UINT8, 256, 20, 8)),
                  scale(256, 20),
                  zeros),
              FLOAT);
          attributes.put("quant_type", Attribute.of(1));
          output(
              x.apply(
                  MS + "MatMulBnb4", attributes, weight(bytes(UINT8, 256 * 160)), scale(256 * 20)),
              FLOAT);
        };
    assertThat(check(1, Agreement.FLOAT, Agreement.FLOAT, products))
        .isSubsetOf("MatMul", "Identity");
  }

  /** Returns a mask in one of its forms, or none. It never hides a row's second position. */
  private Wire mask(int steps, int total) {
    int form = random.nextInt(5);
    if (form < 3) {
      int[] bounds = {total, 2, 1, 0};
      return form == 0 ? graph.wire("") : fed(Tensor.of(Arrays.copyOf(bounds, 2 * form), 2 * form));
    }
    int[] shape = form == 3 ? new int[] {2, total} : new int[] {2, steps, total};
    int[] flags = integers(INT32, 0, 1, shape).toIntArray();
    Arrays.setAll(flags, i -> i % total == 1 ? 1 : flags[i]);
    return fed(Tensor.of(flags, shape));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void attention(boolean quantized) {
    check(
        40,
        Agreement.FLOAT,
        Agreement.FLOAT,
        () -> {
          Map<String, Attribute> attributes = new HashMap<>();
          attributes.put("num_heads", Attribute.of(2));
          attributes.put("unidirectional", Attribute.of(random.nextInt(2)));
          attributes.put("scale", Attribute.of(random.nextInt(2) * 0.3f));
          int steps = 1 + size(3);
          int earlier = random.nextInt(3);
          Wire past = earlier == 0 ? graph.wire("") : fed(reals(-1, 1, 2, 2, 2, earlier, 3));
          Wire mask = mask(steps, earlier + steps);
          Wire bias = weight(reals(-1, 1, 18));
          List<Wire> operands;
          if (quantized) {
            Wire x = fed(bytes(UINT8, 2, steps, 6));
            Wire w = weight(bytes(INT8, 6, 18));
            operands =
                List.of(
                    x,
                    w,
                    bias,
                    scale(),
                    scale(),
                    mask,
                    weight(integers(UINT8, 120, 130)),
                    maybe(integers(INT8, 0, 9)),
                    past);
          } else {
            if (earlier == 0 && random.nextBoolean()) {
              attributes.put("qkv_hidden_sizes", Attribute.ints(4, 4, 10));
            }
            Wire x = fed(reals(-1, 1, 2, steps, 6));
            Wire added = earlier == 0 ? maybe(reals(-1, 1, 2, 2, steps, steps)) : graph.wire("");
            operands = List.of(x, weight(reals(-1, 1, 6, 18)), bias, mask, past, added);
          }
          graph
              .op(
                  MS + (quantized ? "QAttention" : "Attention"),
                  attributes,
                  earlier == 0 ? 1 : 2,
                  operands)
              .forEach(result -> output(result, FLOAT));
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void embeddings(boolean quantized) {
    check(
        12,
        Agreement.FLOAT,
        Agreement.FLOAT,
        () -> {
          Wire none = graph.wire("");
          boolean segments = random.nextBoolean();
          List<Wire> operands = new ArrayList<>(List.of(fed(integers(INT32, 0, 6, 2, 3))));
          operands.add(segments ? fed(integers(INT32, 0, 1, 2, 3)) : none);
          List<Wire> scales = new ArrayList<>();
          List<Wire> zeros = new ArrayList<>();
          for (int[] shape : new int[][] {{7, 8}, {5, 8}, {2, 8}, {8}, {8}}) {
            boolean given = segments || shape[0] != 2;
            operands.add(
                given ? weight(quantized ? bytes(UINT8, shape) : reals(-1, 1, shape)) : none);
            scales.add(given ? scale() : none);
            zeros.add(given ? weight(bytes(UINT8)) : none);
          }
          operands.add(maybe(Tensor.of(new int[] {1, 1, 1, 1, 0, 0}, 2, 3)));
          operands.addAll(quantized ? scales : List.of(maybe(integers(INT32, 0, 4, size(2), 3))));
          operands.addAll(quantized ? zeros : List.of());
          String operator = MS + (quantized ? "Q" : "") + "EmbedLayerNormalization";
          List<Wire> results = graph.op(operator, Map.of(), quantized ? 2 : 3, operands);
          results.forEach(result -> output(result, result == results.get(1) ? INT32 : FLOAT));
        });
  }
}
