package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.longs;
import static ai.rondo.internal.ops.SingleNode.scalar;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What onnxruntime cannot vouch for in the shape operators: refusals and extreme arguments. */
class ShapeEdgesTest {
  private static final Tensor X = Tensor.of(new float[] {0, 1, 2, 3, 4, 5}, 2, 3);

  private static Tensor run(
      String operator, Map<String, Attribute> attributes, Tensor... operands) {
    return new SingleNode(operator, 21, attributes).run(operands);
  }

  private static void refuses(String message, String operator, Tensor... operands) {
    refuses(message, operator, Map.of(), operands);
  }

  private static void refuses(
      String message, String operator, Map<String, Attribute> attributes, Tensor... operands) {
    assertThatThrownBy(() -> run(operator, attributes, operands))
        .isInstanceOfAny(InvalidDataException.class, LimitExceededException.class)
        .hasMessageContaining(message);
  }

  @Test
  void refusesShapesThatDoNotFit() {
    refuses("float[2,3] to [4,-1]", "Reshape", X, longs(4, -1));
    refuses("any size", "Reshape", Tensor.zeros(FLOAT, 0, 3), longs(0, 2, -1));
    refuses("only one dimension", "Reshape", X, longs(-1, -1));
    refuses("no dimension 2", "Reshape", X, longs(6, 1, 0));
    refuses("has size 3", "Squeeze", X, longs(1));
    refuses("twice", "Unsqueeze", X, longs(0, -4));
    refuses("axis 3", "Flatten", Map.of("axis", Attribute.of(3)), X);
    refuses("twice", "Transpose", Map.of("perm", Attribute.ints(0, 0)), X);
    refuses("do not broadcast", "Expand", X, longs(2));
    refuses("expected 2 values", "Tile", X, longs(2));
    refuses(
        "tensor 1 is float[3,2]", "Concat", Map.of("axis", Attribute.of(0)), X, X.reshape(3, 2));
    refuses("add up to 2", "Split", X, longs(3));
    refuses("expected 4 values", "Pad", X, longs(1, 1));
    refuses("leave nothing", "Pad", X, longs(-3, 0, 0, 0));
    refuses(
        "leave nothing",
        "Pad",
        Map.of("mode", Attribute.of("edge")),
        Tensor.zeros(FLOAT, 0),
        longs(1, 1));
    refuses("steps[0] is 0", "Slice", X, longs(0), longs(1), longs(0), longs(0));
    refuses("as many", "Slice", X, longs(0), longs(1, 1));
    refuses("rank 2", "Trilu", X.reshape(6));
    refuses("delta is 0", "Range", scalar(0), scalar(1), scalar(0));
    refuses("negative", "ConstantOfShape", longs(-1));
    refuses("values is", "OneHot", longs(0), scalar(2), X);
    refuses("updates is", "ScatterND", X, longs(0), X);
    refuses("indices is", "GatherND", X, longs(0, 0, 0));
    refuses("indices is", "GatherND", X, scalar(0));
    refuses("indices is", "GatherElements", X, Tensor.zeros(INT64, 1, 4));
  }

  @Test
  void refusesIndicesOutOfRange() {
    refuses("index 2 is out of range, expected -2 to 1", "Gather", X, longs(0, 2));
    refuses("index 4294967296", "Gather", X, longs(1L << 32));
    refuses("index -3", "GatherElements", X, longs(-3).reshape(1, 1));
    refuses("index 3", "GatherND", X, longs(1, 3));
    refuses("index 2", "ScatterElements", X, longs(2).reshape(1, 1), Tensor.zeros(FLOAT, 1, 1));
    refuses("index 2", "ScatterND", X, longs(2), Tensor.zeros(FLOAT, 3));
    refuses("sequence_lens[1] is 3", "ReverseSequence", X, longs(1, 3, 1));
  }

  @Test
  void refusesSizesBeforeAllocating() {
    refuses("Java array", "Expand", X, longs(1 << 30, 1 << 30, 1, 1));
    refuses("Java array", "Tile", X, longs(1 << 30, 1 << 30));
    refuses("Java array", "Pad", X, longs(Long.MAX_VALUE, 0, Long.MAX_VALUE, 0));
    refuses("Java array", "Range", scalar(Long.MIN_VALUE), scalar(Long.MAX_VALUE), scalar(1));
  }

  @Test
  void refusesACastToAnUnsupportedType() {
    assertThatThrownBy(() -> SingleNode.of("Cast", "to", 14).run(X))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("to is");
  }

  @Test
  void handlesExtremeBounds() {
    assertThat(
            run(
                    "Range",
                    Map.of(),
                    scalar(Long.MIN_VALUE),
                    scalar(Long.MAX_VALUE),
                    scalar(Long.MAX_VALUE))
                .toLongArray())
        .containsExactly(Long.MIN_VALUE, -1, Long.MAX_VALUE - 1);
    assertThat(
            run(
                    "Slice",
                    Map.of(),
                    X,
                    longs(Long.MAX_VALUE),
                    longs(Long.MIN_VALUE),
                    longs(1),
                    longs(Long.MIN_VALUE))
                .toFloatArray())
        .containsExactly(2, 5);
    assertThat(run("Trilu", Map.of(), X, scalar(Long.MIN_VALUE))).isEqualTo(X);
  }

  @Test
  void handlesEmptyTensors() {
    Tensor empty = Tensor.zeros(FLOAT, 0, 3);
    assertThat(run("Slice", Map.of(), empty, longs(-1), longs(-9), longs(0), longs(-1)))
        .isEqualTo(empty);
    assertThat(run("Transpose", Map.of(), empty).shape()).containsExactly(3, 0);
    assertThat(run("Gather", Map.of(), X, longs())).isEqualTo(empty);
    assertThat(run("Tile", Map.of(), X, longs(0, 1))).isEqualTo(empty);
    assertThat(run("Pad", Map.of(), empty, longs(1, 0, 0, 0))).isEqualTo(Tensor.zeros(FLOAT, 1, 3));
    assertThat(run("NonZero", Map.of(), empty).shape()).containsExactly(2, 0);
  }

  @Test
  void padsWiderThanTheData() {
    SingleNode reflect = SingleNode.of("Pad", "mode", "reflect");
    SingleNode wrap = SingleNode.of("Pad", "mode", "wrap");
    for (int size = 2; size < 5; size++) {
      Tensor data = longs(LongStream.range(0, size).toArray());
      for (int after = 0; after < 14; after++) {
        long[] reflected = reflect.run(data, longs(13, after)).toLongArray();
        long[] wrapped = wrap.run(data, longs(13, after)).toLongArray();
        for (int i = 0; i < 13 + size + after; i++) {
          int phase = Math.floorMod(i - 13, 2 * size - 2);
          assertThat(reflected[i]).isEqualTo(Math.min(phase, 2 * size - 2 - phase));
          assertThat(wrapped[i]).isEqualTo(Math.floorMod(i - 13, size));
        }
      }
    }
  }
}
