package ai.rondo.internal.time;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * What leads from each date of a series to the next.
 *
 * @param name such as "1 month" or "15 minutes"
 * @param after gives the date that follows one
 * @param season the steps after which such series usually repeat, or 1 if they don't
 */
public record Step(String name, UnaryOperator<LocalDateTime> after, int season) {
  private static final Duration DAY = Duration.ofDays(1);
  private static final Duration WEEK = Duration.ofDays(7);
  private static final int WEEKS_IN_YEAR = 52;

  /** Returns the step that explains most of some ascending dates, if there are two that differ. */
  static Optional<Step> of(List<LocalDateTime> dates) {
    List<LocalDateTime> distinct = dates.stream().distinct().toList();
    if (distinct.size() < 2) {
      return Optional.empty();
    }
    List<Step> candidates = new ArrayList<>();
    long months =
        commonest(
            distinct,
            (from, to) -> YearMonth.from(from).until(YearMonth.from(to), ChronoUnit.MONTHS));
    if (months > 0) {
      int season = 12 % months == 0 ? (int) (12 / months) : 1;
      String name = months % 12 == 0 ? count(months / 12, "year") : count(months, "month");
      candidates.add(
          new Step(
              name,
              date -> date.plusMonths(months).with(TemporalAdjusters.lastDayOfMonth()),
              season));
      candidates.add(new Step(name, date -> date.plusMonths(months), season));
    }
    Duration length = commonest(distinct, Duration::between);
    candidates.add(new Step(name(length), date -> date.plus(length), season(length)));
    if (distinct.stream().noneMatch(Step::isWeekend)) {
      candidates.add(new Step("1 weekday", Step::nextWeekday, 5));
    }
    return candidates.stream().min(Comparator.comparingInt(step -> step.gaps(distinct).length));
  }

  /** Returns the indices of the dates that neither repeat the one before them nor follow it. */
  int[] gaps(List<LocalDateTime> dates) {
    return IntStream.range(1, dates.size())
        .filter(i -> !dates.get(i).equals(dates.get(i - 1)))
        .filter(i -> !dates.get(i).equals(after.apply(dates.get(i - 1))))
        .toArray();
  }

  /** Returns the most common distance between neighbours, or the least of several. */
  private static <T extends Comparable<T>> T commonest(
      List<LocalDateTime> dates, BiFunction<LocalDateTime, LocalDateTime, T> distance) {
    Map<T, Integer> counts = new TreeMap<>();
    for (int i = 1; i < dates.size(); i++) {
      counts.merge(distance.apply(dates.get(i - 1), dates.get(i)), 1, Integer::sum);
    }
    return counts.entrySet().stream().max(Map.Entry.comparingByValue()).orElseThrow().getKey();
  }

  private static int season(Duration length) {
    if (length.equals(WEEK)) {
      return WEEKS_IN_YEAR;
    }
    Duration cycle = length.equals(DAY) ? WEEK : DAY;
    long steps = cycle.dividedBy(length);
    return length.multipliedBy(steps).equals(cycle) && steps <= Integer.MAX_VALUE ? (int) steps : 1;
  }

  private static String name(Duration length) {
    for (String unit : List.of("week", "day", "hour", "minute", "second")) {
      Duration one = ChronoUnit.valueOf(unit.toUpperCase(Locale.ROOT) + "S").getDuration();
      if (one.multipliedBy(length.dividedBy(one)).equals(length)) {
        return count(length.dividedBy(one), unit);
      }
    }
    return length.toNanos() / 1e9 + " seconds";
  }

  private static String count(long number, String unit) {
    return number + " " + unit + (number == 1 ? "" : "s");
  }

  private static boolean isWeekend(LocalDateTime date) {
    return date.getDayOfWeek() == DayOfWeek.SATURDAY || date.getDayOfWeek() == DayOfWeek.SUNDAY;
  }

  private static LocalDateTime nextWeekday(LocalDateTime date) {
    return date.plusDays(date.getDayOfWeek() == DayOfWeek.FRIDAY ? 3 : 1);
  }
}
