package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PanelMemoryTest {
  private final MatrixKernels<Object> kernels = Backends.create(true, 1).matrix(ElementType.FLOAT);

  @Test
  void roomIsZeroedAlignedAndNeverShared() {
    Random random = new Random(5);
    int[] lengths = random.ints(60, 1, 200_000).toArray();
    PanelMemory[] rooms = new PanelMemory[lengths.length];
    for (int i = 0; i < rooms.length; i++) {
      rooms[i] = PanelMemory.allocate(kernels, ElementType.FLOAT, lengths[i]);
      assertThat(rooms[i].offset() % 16).isZero();
      assertThat(holdsOnly(rooms[i], lengths[i], 0)).isTrue();
      Arrays.fill(
          (float[]) rooms[i].array(), rooms[i].offset(), rooms[i].offset() + lengths[i], i + 1f);
    }
    for (int i = 0; i < rooms.length; i++) {
      assertThat(holdsOnly(rooms[i], lengths[i], i + 1f)).isTrue();
    }
  }

  @Test
  void otherTypesGetArraysOfTheirOwn() {
    MatrixKernels<Object> doubles = Backends.create(true, 1).matrix(ElementType.DOUBLE);
    assertThat((double[]) PanelMemory.allocate(doubles, ElementType.DOUBLE, 10_000).array())
        .hasSize(10_000);
  }

  private static boolean holdsOnly(PanelMemory room, int length, float value) {
    float[] floats = (float[]) room.array();
    return IntStream.range(0, length).allMatch(i -> floats[room.offset() + i] == value);
  }
}
