package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.internal.ops.SingleNode.longs;
import static ai.rondo.internal.ops.SingleNode.scalar;
import static ai.rondo.internal.ops.SingleNode.strings;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the narrow types and strings against what int64 gives for the same values. */
class ElementTypesTest {
  private static final Tensor A = longs(1, 200, -3, 127, 40000, 0).reshape(2, 3);
  private static final Tensor B = longs(100, 2, 255).reshape(1, 3);

  /** Runs a node on a type and on int64. The operands A and B, and no others, take the type. */
  private static void agrees(ElementType type, SingleNode node, Tensor... operands) {
    Tensor[] narrow = operands.clone();
    Tensor[] wide = operands.clone();
    for (int i = 0; i < operands.length; i++) {
      if (A.equals(operands[i]) || B.equals(operands[i])) {
        narrow[i] = operands[i].cast(type);
        wide[i] = narrow[i].cast(ElementType.INT64);
      }
    }
    Tensor found = node.run(narrow);
    Tensor expected = node.run(wide);
    boolean keepsType =
        expected.type() == ElementType.INT64 && !node.operator().matches("Arg.*|NonZero");
    assertThat(found)
        .as("%s of %s", node, type)
        .isEqualTo(keepsType ? expected.cast(type) : expected);
  }

  @ParameterizedTest
  @EnumSource(names = {"INT8", "UINT8", "INT16", "UINT16", "BFLOAT16", "STRING"})
  void everyTypeMoves(ElementType type) {
    agrees(type, SingleNode.of("Transpose"), A);
    agrees(type, SingleNode.of("Concat", "axis", 0), A, B);
    agrees(type, SingleNode.of("Gather", "axis", 1), A, longs(2, 0));
    agrees(type, SingleNode.of("Expand"), B, longs(9, 3));
    agrees(type, SingleNode.of("Pad", "mode", "edge"), A, longs(1, 2, 0, 9));
    agrees(type, SingleNode.of("ScatterND"), A, longs(1).reshape(1, 1), B);
    agrees(type, SingleNode.of("Where"), longs(1, 0, 1).cast(ElementType.BOOL), A, B);
    agrees(type, SingleNode.of("Equal"), A, B);
    agrees(type, SingleNode.of("Cast", "to", ElementType.DOUBLE.onnxCode()), A);
  }

  @ParameterizedTest
  @EnumSource(names = {"INT8", "UINT8", "INT16", "UINT16"})
  void narrowIntegersComputeAndWrap(ElementType type) {
    for (String operator :
        List.of("Add", "Sub", "Mul", "Div", "Mod", "Max", "Min", "Less", "ai.rondo::Equal")) {
      agrees(type, SingleNode.of(operator), A, B);
    }
    for (String operator : List.of("Abs", "Sign", "ArgMax", "NonZero", "Trilu")) {
      agrees(type, SingleNode.of(operator), A);
    }
    agrees(type, SingleNode.of("Einsum", "equation", "ij,kj->ik"), A, B);
    agrees(type, SingleNode.of("Einsum", "equation", "ij->ij"), A);
    for (String reduction : List.of("add", "mul", "max", "min")) {
      agrees(
          type, SingleNode.of("ScatterND", "reduction", reduction), A, longs(0).reshape(1, 1), B);
    }
  }

  @ParameterizedTest
  @CsvSource({"INT8, -128, 127", "UINT8, 0, 255"})
  void theExtremeOfNoBytesIsThatOfTheirType(ElementType type, long lowest, long highest) {
    Tensor none = Tensor.zeros(type, 0);
    assertThat(SingleNode.of("ReduceMax").run(none)).isEqualTo(longs(lowest).cast(type));
    assertThat(SingleNode.of("ReduceMin").run(none)).isEqualTo(longs(highest).cast(type));
    SingleNode pool =
        SingleNode.of("MaxPool", "kernel_shape", Attribute.ints(1), "pads", Attribute.ints(1, 0));
    assertThat(pool.run(longs(highest).cast(type).reshape(1, 1, 1)).toLongArray())
        .containsExactly(lowest, highest);
  }

  @Test
  void unsignedBytesSteerOtherOperatorsWithoutASign() {
    Tensor index = longs(200).cast(ElementType.UINT8);
    assertThat(SingleNode.of("OneHot").run(index, scalar(256), floats(0, 1)).toFloatArray()[200])
        .isEqualTo(1);
    assertThat(SingleNode.of("Pow").run(Tensor.of(new double[] {2}, 1), index).toDoubleArray())
        .containsExactly(0x1p200);
  }

  @Test
  void theEmptyStringIsTheZeroOfStrings() {
    assertThat(SingleNode.of("Pad").run(strings("a"), longs(1, 0))).isEqualTo(strings("", "a"));
    assertThat(SingleNode.of("NonZero").run(strings("", "0")).toLongArray()).containsExactly(1);
    SingleNode.of("ScatterElements", "reduction", "add")
        .refuses("expected numbers", strings("a"), longs(0), strings("b"));
  }
}
