package ai.rondo.internal.axes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SizeTest {
  private final Size n = Size.unknown();
  private final Size t = Size.unknown();

  @Test
  void equalExpressionsAreEqual() {
    assertThat(n.times(t).times(Size.of(12)))
        .isEqualTo(t.times(Size.of(3)).times(n.times(Size.of(4))));
    assertThat(t.plus(2).plus(t).minus(t)).isEqualTo(t.plus(2));
    assertThat(t.plus(2).minus(t)).isEqualTo(Size.of(2));
    assertThat(t.times(Size.of(0))).isEqualTo(Size.of(0));
    assertThat(Size.product(List.of())).isEqualTo(Size.ONE);
    assertThat(n).isNotEqualTo(t);
  }

  @Test
  void aQuotientIsGivenOnlyIfItIsSureToBeWhole() {
    Size all = n.times(t).times(Size.of(12));
    assertThat(all.over(n.times(Size.of(4)))).isEqualTo(t.times(Size.of(3)));
    assertThat(t.times(Size.of(4)).plus(2).over(Size.of(2))).isEqualTo(t.times(Size.of(2)).plus(1));
    assertThat(t.plus(2).over(t.plus(2))).isEqualTo(Size.ONE);
    assertThat(all.over(Size.of(5))).isNull();
    assertThat(all.over(t.times(t))).isNull();
    assertThat(t.times(Size.of(2)).plus(1).over(Size.of(2))).isNull();
    assertThat(t.plus(1).over(t)).isNull();
    assertThat(Size.of(0).over(Size.of(0))).isNull();
  }

  @Test
  void aResultWithAFormulaRemembersItsSources() {
    Size sum = n.plus(t);
    assertThat(sum).isEqualTo(t.plus(n));
    assertThat(sum.dependsOn(t)).isTrue();
    assertThat(Size.unknown(sum).times(Size.of(2)).dependsOn(n)).isTrue();
    assertThat(t.plus(1).times(n).dependsOn(t)).isTrue();
    assertThat(sum.dependsOn(Size.unknown())).isFalse();
    assertThat(t.dependsOn(sum)).isFalse();
    assertThat(sum.valueWith(Map.of(n, 2, t, 3))).hasValue(5);
    assertThat(Size.unknown(sum).valueWith(Map.of(n, 2, t, 3))).isEmpty();
  }

  @Test
  void equalQuotientsAreEqual() {
    assertThat(t.plus(5).floorDiv(2)).isEqualTo(t.plus(1).floorDiv(2).plus(2));
    assertThat(t.times(6).plus(3).floorDiv(4)).isEqualTo(t.times(3).plus(1).floorDiv(2));
    assertThat(t.times(-1).floorDiv(4)).isEqualTo(t.plus(3).floorDiv(4).times(-1));
    assertThat(t.minus(t.minus(t.floorDiv(2).times(2))).over(Size.of(2))).isEqualTo(t.floorDiv(2));
    assertThat(n.times(t.plus(-2)).times(4).over(n)).isEqualTo(t.times(4).plus(-8));
  }

  @Test
  void onlyRowsAndPositiveConstantsArePositive() {
    Size rows = Size.positive();
    assertThat(List.of(rows, rows.times(Size.of(3)).plus(-2), Size.ONE)).allMatch(Size::isPositive);
    assertThat(List.of(t, rows.plus(-1), rows.times(Size.of(-1)), Size.of(0)))
        .noneMatch(Size::isPositive);
  }

  @Test
  void anOverflowIsNeverASize() {
    assertThatThrownBy(() -> Size.of(Long.MAX_VALUE).plus(1))
        .isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() -> t.times(Size.of(1L << 40)).times(Size.of(1L << 40)))
        .isInstanceOf(ArithmeticException.class);
  }

  /** A size must be what the same arithmetic gives on numbers. */
  @Property(tries = 300, seed = "1")
  void agreesWithArithmetic(@ForAll long seed) {
    Random random = new Random(seed);
    Map<Size, Integer> values = Map.of(n, 1 + random.nextInt(9), t, 1 + random.nextInt(9));
    Size a = draw(random);
    Size b = draw(random);
    long x = a.valueWith(values).orElseThrow();
    long y = b.valueWith(values).orElseThrow();
    int divisor = 1 + random.nextInt(6);
    assertThat(a.plus(b).valueWith(values)).hasValue(x + y);
    assertThat(a.times(b).valueWith(values)).hasValue(x * y);
    assertThat(a.minus(b).floorDiv(divisor).valueWith(values))
        .hasValue(Math.floorDiv(x - y, divisor));
    assertThat(a.min(b).minus(a.max(b)).valueWith(values)).hasValue(-Math.abs(x - y));
    Size quotient = a.over(b);
    if (quotient != null) {
      assertThat(quotient.valueWith(values).orElseThrow() * y).isEqualTo(x);
    }
  }

  private Size draw(Random random) {
    return List.of(Size.ONE, n, t, n.times(t))
        .get(random.nextInt(4))
        .times(Size.of(1 + random.nextInt(6)))
        .plus(random.nextBoolean() ? 0 : random.nextInt(7));
  }
}
