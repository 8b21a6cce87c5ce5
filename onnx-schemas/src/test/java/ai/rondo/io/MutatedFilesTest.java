package ai.rondo.io;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.error.RondoException;
import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.internal.onnx.TensorCodec;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * A damaged file is either refused with one of Rondo's exceptions, or read as something that can be
 * written and read again.
 */
class MutatedFilesTest {
  private static final int ROUNDS = 5000;
  private static final Tensor TENSOR = Tensor.of(new int[] {1, 2, 3, 4, 5, 6}, 2, 3);

  @Test
  void models() {
    mutate(
        ReferenceCodec.bytes("ModelProto", ReferenceCodec.resource("everything.textproto")),
        ModelFiles::read,
        ModelFiles::toBytes);
  }

  @Test
  void protobufTensors() {
    mutate(
        ReferenceCodec.bytes("TensorProto", "dims: [1, 3] data_type: 7 int64_data: [-1, 300, 2]"),
        TensorCodec::decode,
        TensorCodec::encode);
  }

  @Test
  void sequences() {
    mutate(
        TensorCodec.encode(new TensorSequence(TENSOR.type(), List.of(TENSOR, TENSOR))),
        bytes -> TensorCodec.decodeSequence(bytes, TENSOR.type()),
        TensorCodec::encode);
  }

  @Test
  void numpyArrays() {
    mutate(NpyCodec.encode(TENSOR), NpyCodec::decode, NpyCodec::encode);
  }

  private static <T> void mutate(
      byte[] original, Function<byte[], T> read, Function<T, byte[]> write) {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes =
          Arrays.copyOf(
              original,
              random.nextInt(10) == 0 ? 1 + random.nextInt(original.length) : original.length);
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        int at = random.nextInt(bytes.length);
        bytes[at] =
            (byte)
                (random.nextBoolean() ? random.nextInt(256) : bytes[at] ^ (1 << random.nextInt(8)));
      }
      T value;
      try {
        value = read.apply(bytes);
      } catch (RondoException e) {
        refused++;
        continue;
      }
      byte[] written = write.apply(value);
      assertThat(write.apply(read.apply(written))).as("round %d", round).isEqualTo(written);
    }
    assertThat(refused).isStrictlyBetween(0, ROUNDS);
  }
}
