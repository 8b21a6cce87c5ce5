package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MatMul, Gemm and Einsum on random shapes, at every version, against onnxruntime. */
class ProductAgreementTest {
  private static final Tolerance LONG_SUMS = new Tolerance(1e-4, 2e-4);

  private final Random random = new Random(3);

  @ParameterizedTest
  @ValueSource(ints = {7, 9, 13})
  void matMul(int opset) {
    random.setSeed(opset);
    int[][] batches = {{}, {}, {1}, {3}, {2, 1}, {2, 3}, {1, 1, 3}};
    ElementType[] types = {FLOAT, FLOAT, DOUBLE, INT32, INT64};
    for (int i = 0; i < 50; i++) {
      ElementType type = types[random.nextInt(opset >= 9 ? 5 : 3)];
      int depth = size();
      int[] a =
          i % 7 == 0
              ? new int[] {depth}
              : stack(batches[random.nextInt(batches.length)], size(), depth);
      int[] b =
          i % 5 == 0
              ? new int[] {depth}
              : stack(batches[random.nextInt(batches.length)], depth, size());
      fedOrConstant(Agreement.node("MatMul", opset).input(values(type, a)), values(type, b))
          .assertAgrees(LONG_SUMS);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 9, 11, 13})
  void gemm(int opset) {
    random.setSeed(opset);
    float[] factors = {1, 1, 1, 0, -0.5f};
    for (int i = 0; i < 40; i++) {
      ElementType type = i % 4 == 0 ? DOUBLE : FLOAT;
      int rows = size();
      int depth = size();
      int columns = size();
      int transA = random.nextInt(2);
      int transB = random.nextInt(2);
      Agreement node =
          Agreement.node("Gemm", opset)
              .input(transA == 1 ? values(type, depth, rows) : values(type, rows, depth));
      fedOrConstant(
          node, transB == 1 ? values(type, columns, depth) : values(type, depth, columns));
      int[][] addends = {{}, {1}, {columns}, {1, columns}, {rows, 1}, {rows, columns}};
      if (opset < 11 || i % 5 != 0) {
        node.input(values(type, addends[random.nextInt(addends.length)]));
      }
      node.attribute("transA", Attribute.of(transA))
          .attribute("transB", Attribute.of(transB))
          .attribute("alpha", Attribute.of(factors[random.nextInt(factors.length)]))
          .attribute("beta", Attribute.of(factors[random.nextInt(factors.length)]))
          .assertAgrees(LONG_SUMS);
    }
  }

  @Test
  void productsOfManyBlocksAndThreads() {
    for (int[] size :
        new int[][] {{1, 700, 3000}, {210, 300, 130}, {5, 2100, 333}, {3000, 64, 20}}) {
      Tensor a = values(FLOAT, size[0], size[1]);
      Tensor b = values(FLOAT, size[1], size[2]);
      Tensor c = values(FLOAT, size[2]);
      Agreement.node("Gemm", 13).input(a, b, c).assertAgrees(LONG_SUMS);
      Agreement.node("Gemm", 13).input(a).constant(b, c).assertAgrees(LONG_SUMS);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ij,jk->ik",
        "ij,jk",
        "kj,ij",
        "bhid,bhjd->bhij",
        "bhij,bhjd->bihd",
        "ij->ji",
        "ij->",
        "ijk->j",
        "ii->i",
        "ii",
        "iji->ij",
        "i,i",
        "i,j->ji",
        "ij,kl->il",
        "ij,jk,kl->li",
        "bi,ijk,bk->bj",
        "ij,ij,ij->i",
        "...ij,...jk->...ik",
        "i...,i...->...",
        "...ii ->...i",
        ",ij->ij",
        "Ba,aA->AB"
      })
  void einsum(String equation) {
    for (ElementType type : List.of(FLOAT, DOUBLE, INT64)) {
      int[] sizes = random.ints(128, 1, 7).toArray();
      Agreement node = Agreement.node("Einsum", 12).attribute("equation", Attribute.of(equation));
      for (String term : equation.replaceAll("->.*| ", "").replace("...", "yz").split(",", -1)) {
        node.input(values(type, term.chars().map(label -> sizes[label]).toArray()));
      }
      node.assertAgrees();
    }
  }

  @Test
  void einsumBroadcastsAxesOfOne() {
    Agreement.node("Einsum", 12)
        .attribute("equation", Attribute.of("...ij,...jk->...ik"))
        .input(values(FLOAT, 2, 1, 3, 4), values(FLOAT, 1, 5, 4, 2))
        .assertAgrees();
  }

  private Agreement fedOrConstant(Agreement node, Tensor value) {
    return random.nextBoolean() ? node.input(value) : node.constant(value);
  }

  private static int[] stack(int[] batch, int rows, int columns) {
    return IntStream.concat(Arrays.stream(batch), IntStream.of(rows, columns)).toArray();
  }

  private int size() {
    return 1 + random.nextInt(random.nextBoolean() ? 4 : 70);
  }

  private Tensor values(ElementType type, int... shape) {
    return Agreement.random(type, random.nextLong(), shape);
  }
}
