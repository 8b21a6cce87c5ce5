package ai.rondo.internal.axes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Where time lies after a Reshape of a value with N rows and T steps. */
class PlaceTest {
  private static final Size N = Size.unknown();
  private static final Size T = Size.unknown();
  private static final Size FOUR = Size.of(4);

  private static Term value(Size... shape) {
    Term term = new Term("v", null, List.of());
    term.shape = List.of(shape);
    return term;
  }

  @Test
  void timeKeepsAnAxisOfItsOwnWhenFeaturesAreSplit() {
    Place place = Place.of(2).regrouped(value(N, FOUR, T), value(N, Size.of(2), Size.of(2), T));
    assertThat(place).isEqualTo(Place.of(3));
    assertThat(place.isWhole()).isTrue();
  }

  @Test
  void flattenedRowsLieOutsideTimeAndComeApartAgain() {
    Term flat = value(N.times(T), FOUR);
    Place place = Place.of(1).regrouped(value(N, T, FOUR), flat);
    assertThat(place).isEqualTo(new Place(0, N, Size.ONE));
    assertThat(place.isWhole()).isFalse();
    assertThat(place.length(flat)).isEqualTo(T);
    assertThat(place.regrouped(flat, value(N, T, FOUR))).isEqualTo(Place.of(1));
  }

  @Test
  void flattenedFeaturesLieInsideTime() {
    Term samples = value(N, T.times(FOUR));
    Place place = Place.of(1).regrouped(value(N, T, FOUR), samples);
    assertThat(place).isEqualTo(new Place(1, Size.ONE, FOUR));
    assertThat(place.length(samples)).isEqualTo(T);
  }

  @Test
  void aReshapeInPlaceOfATransposeTearsTimeApart() {
    Term torn = value(N, FOUR, T);
    assertThat(Place.of(1).regrouped(value(N, T, FOUR), torn).length(torn)).isNull();
  }

  @Test
  void sizesTellNothingOfOneStepOrOfAnUnknownRank() {
    assertThat(Place.of(1).regrouped(value(N, Size.ONE, FOUR), value(N, FOUR, Size.ONE))).isNull();
    assertThat(Place.of(1).regrouped(value(N, T, FOUR), new Term("v", null, List.of()))).isNull();
  }

  @Test
  void aLengthThatDoesNotDivideIsUnknown() {
    assertThat(new Place(0, Size.ONE, FOUR).length(value(T))).isNull();
  }
}
