package ai.rondo.internal.time;

import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The ascending dates of a series, and those that will follow.
 *
 * @param dates the date of each row
 * @param step what usually lies between two rows
 */
public record Timeline(Dates dates, Step step) {
  /** Finds the step of ascending dates, unless they are all the same. */
  public static Optional<Timeline> of(Dates dates) {
    return Step.of(dates.values()).map(step -> new Timeline(dates, step));
  }

  /** Returns a row's date. The row may lie beyond the last. */
  public LocalDateTime date(int row) {
    List<LocalDateTime> known = dates.values();
    LocalDateTime date = known.get(Math.min(row, known.size() - 1));
    for (int beyond = known.size(); beyond <= row; beyond++) {
      date = step.after().apply(date);
    }
    return date;
  }

  /** Tells of the places where the dates skip, if there are any. */
  public void noteGaps(Consumer<String> notes) {
    int[] gaps = step.gaps(dates.values());
    if (gaps.length > 0) {
      notes.accept(
          "the dates are usually "
              + step.name()
              + " apart, but have "
              + (gaps.length == 1 ? "a gap" : gaps.length + " gaps, the first")
              + " from "
              + dates.text(gaps[0] - 1)
              + " to "
              + dates.text(gaps[0])
              + "; the rows on both sides are taken as neighbours");
    }
  }
}
