package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

/** The stored snapshots of streams that hold frames back. */
class DelayedSnapshotTest extends DelayedNetworks {
  /**
   * Version 2, after the frames 1 to 5 of {@link #movingSum}. Every later release must restore it.
   */
  private static final String GOLDEN =
      "524e4453000000029d5da837878c900727c5397a474811f6146644acc03f49bc77faa8dffe8fc21e000000"
          + "000000000400000003e0236b9c3180c766000000010000000300000001000000010000000140a000005328"
          + "14c547e342400000000b0000000300000001000000010000000140280000000000006c133c5306702f7f00"
          + "0000010000000300000001000000010000000240400000408000006cc171c5";

  /** y[t] = x[2t − 1] + x[2t] + x[2t + 1], summed up. */
  private SessionStream movingSum() {
    net = new Layers(random, 17, "1", "1", "T");
    Wire ones = net.graph().constant("w", Tensor.of(new float[] {1, 1, 1}, 1, 1, 3));
    Wire y =
        net.x.apply(
            "Conv", Map.of("pads", Attribute.ints(1, 1), "strides", Attribute.ints(2)), ones);
    return open(y.apply("CumSum", net.scalar(2, INT64))).stream();
  }

  @Test
  void aReleasedSnapshotOfEdgePaddingRestores() {
    String released =
        "524e445300000001ce1dd4ef830ee25f46c70a703329bcba7192491c606fe161fba073598f5bfc890000"
            + "000200000001000000030000000100000001000000024040000040800000000000010000000300000001"
            + "00000001000000023f8000003f80000050adf2c8";
    net = new Layers(random, 17, "1", "1", "T");
    Wire padded =
        net.x.apply(
            "Pad", Map.of("mode", Attribute.of("edge")), net.graph().ints(0, 0, 2, 0, 0, 0));
    Wire digits = net.graph().constant("w", Tensor.of(new float[] {100, 10, 1}, 1, 1, 3));
    SessionStream stream = open(padded.apply("Conv", digits)).stream();
    // Release 0.2.0 wrote this after the frames 2, 3 and 4.
    stream.restore(HexFormat.of().parseHex(released));
    assertThat(
            stream.step(Map.of("x", Tensor.of(new float[] {5}, 1, 1, 1))).get("y").toFloatArray())
        .containsExactly(345);
  }

  @Test
  void aSnapshotOfVersion2Restores() {
    SessionStream stream = movingSum();
    stream.step(Map.of("x", Tensor.of(new float[] {1, 2, 3, 4, 5}, 1, 1, 5)));
    assertThat(HexFormat.of().formatHex(stream.snapshot())).isEqualTo(GOLDEN);
    stream = movingSum();
    stream.restore(HexFormat.of().parseHex(GOLDEN));
    assertThat(stream.finish().get("y").toFloatArray()).containsExactly(3 + 9 + 9);
  }

  @Test
  void aSnapshotWithARightChecksumAndWrongNumbersFailsCleanly() {
    SessionStream stream = movingSum();
    for (int offset = 40; offset < GOLDEN.length() / 2 - 4; offset += Integer.BYTES) {
      for (int value : new int[] {-1, 7, Integer.MAX_VALUE}) {
        ByteBuffer altered = ByteBuffer.wrap(HexFormat.of().parseHex(GOLDEN)).putInt(offset, value);
        CRC32 crc = new CRC32();
        crc.update(altered.array(), 0, altered.limit() - Integer.BYTES);
        altered.putInt(altered.limit() - Integer.BYTES, (int) crc.getValue());
        try {
          stream.restore(altered.array());
          assertThat(stream.finish().get("y").size()).isLessThan(3);
        } catch (RondoException e) {
          assertThat(e).isInstanceOfAny(InvalidDataException.class, LimitExceededException.class);
        }
      }
    }
  }
}
