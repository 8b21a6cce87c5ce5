package ai.rondo.internal.time;

import java.time.LocalDateTime;
import java.util.List;

/**
 * The dates of a series, and those that will follow.
 *
 * @param dates the ascending date of each row
 * @param calendar gives the dates after the last row
 */
public record Timeline(Dates dates, Calendar calendar) {
  /** Returns a row's date. The row may lie beyond the last. */
  public LocalDateTime date(int row) {
    List<LocalDateTime> known = dates.values();
    LocalDateTime date = known.get(Math.min(row, known.size() - 1));
    for (int beyond = known.size(); beyond <= row; beyond++) {
      date = calendar.after(date);
    }
    return date;
  }
}
