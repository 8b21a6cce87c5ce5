package ai.rondo.internal.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import org.junit.jupiter.api.Test;

class ShapesTest {
  @Test
  void sizesNeverOverflow() {
    assertThat(Shapes.size(new int[0])).isOne();
    assertThat(Shapes.size(new int[] {1 << 30, 1 << 30, 1 << 30, 0})).isZero();
    assertThatThrownBy(() -> Shapes.size(new int[] {1 << 16, 1 << 16}))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("[65536,65536]");
    assertThatThrownBy(() -> Shapes.size(new int[] {-1, -1}))
        .isInstanceOf(InvalidDataException.class);
    assertThatThrownBy(() -> Shapes.dimension(1L << 32)).isInstanceOf(LimitExceededException.class);
  }

  @Test
  void axesCountFromEitherEnd() {
    assertThat(Shapes.axis(-3, 3)).isZero();
    assertThat(Shapes.axis(2, 3)).isEqualTo(2);
    assertThatThrownBy(() -> Shapes.axis(3, 3)).isInstanceOf(InvalidDataException.class);
    assertThatThrownBy(() -> Shapes.axis(-4, 3)).isInstanceOf(InvalidDataException.class);
  }

  @Test
  void broadcastsAsNumpyDoes() {
    assertThat(Shapes.broadcast(new int[] {2, 1, 0}, new int[] {3, 1})).containsExactly(2, 3, 0);
    assertThat(Shapes.broadcastStrides(new int[] {2, 1, 3}, 4)).containsExactly(0, 3, 0, 1);
    assertThatThrownBy(() -> Shapes.broadcast(new int[] {2}, new int[] {0}))
        .hasMessage("shapes [2] and [0] do not broadcast");
  }
}
