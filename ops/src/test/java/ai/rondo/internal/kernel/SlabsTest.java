package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlabsTest {
  @Test
  void roomIsZeroedAlignedAndNeverShared() {
    Random random = new Random(5);
    int[] lengths = random.ints(60, 1, 200_000).toArray();
    Room[] rooms = new Room[lengths.length];
    for (int i = 0; i < rooms.length; i++) {
      rooms[i] = Slabs.allocate(ElementType.FLOAT, lengths[i], true);
      assertThat(rooms[i].offset() % Room.LINE).isEqualTo(Room.LEAD);
      assertThat(holdsOnly(rooms[i], lengths[i], 0)).isTrue();
      Arrays.fill(
          (float[]) rooms[i].array(), rooms[i].offset(), rooms[i].offset() + lengths[i], i + 1f);
    }
    for (int i = 0; i < rooms.length; i++) {
      assertThat(holdsOnly(rooms[i], lengths[i], i + 1f)).isTrue();
    }
  }

  private static boolean holdsOnly(Room room, int length, float value) {
    float[] floats = (float[]) room.array();
    return IntStream.range(0, length).allMatch(i -> floats[room.offset() + i] == value);
  }
}
