package ai.rondo.internal.time;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjuster;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An endless row of evenly spaced dates, called slots. Slot 0 is the origin.
 *
 * @param length the distance between slots; for months, its average
 * @param months the months between slots, or 0 if they lie a fixed duration apart
 * @param day moves a date to its place in the month, such as the 30th or the last weekday
 */
record Step(LocalDateTime origin, Duration length, long months, TemporalAdjuster day) {
  private static final Duration MONTH = ChronoUnit.MONTHS.getDuration();
  private static final List<Duration> UNITS =
      Stream.of("P7D", "P1D", "PT1H", "PT1M", "PT1S", "PT0.000001S").map(Duration::parse).toList();

  /**
   * Returns the steps that may have made two or more ascending dates, the plainest first: whole
   * months, the usual distance rounded and exact, and the greatest divisor of all distances.
   */
  static List<Step> candidates(List<LocalDateTime> dates) {
    List<Long> micros =
        IntStream.range(1, dates.size())
            .mapToObj(i -> Math.max(1, ChronoUnit.MICROS.between(dates.get(i - 1), dates.get(i))))
            .toList();
    long median = micros.stream().sorted().toList().get((micros.size() - 1) / 2);
    long unit =
        UNITS.stream().mapToLong(Step::micros).filter(u -> 0.9 * u <= median).max().orElseThrow();
    List<Step> steps = new ArrayList<>();
    if (median > 0.85 * micros(MONTH)) {
      long months = commonest(micros, gap -> Math.round((double) gap / micros(MONTH)));
      steps.add(monthly(dates, Math.max(1, months)));
    }
    Stream.of(
            commonest(micros, gap -> Math.max(1, Math.round((double) gap / unit)) * unit),
            commonest(micros, gap -> gap),
            micros.stream().reduce(0L, Step::divisor))
        .distinct()
        .forEach(length -> steps.add(fixed(dates, length)));
    return steps;
  }

  /** Returns the slot that is nearest to a date. */
  long slot(LocalDateTime date) {
    return Math.round((double) ChronoUnit.MICROS.between(origin, date) / micros(length));
  }

  LocalDateTime date(long slot) {
    return months > 0
        ? origin.plusMonths(slot * months).with(day)
        : origin.plus(slot * micros(length), ChronoUnit.MICROS);
  }

  /** Returns whether a date lies on a slot, give or take a logger's jitter or summer time. */
  boolean meets(LocalDateTime date) {
    return 20 * Math.abs(ChronoUnit.MICROS.between(date(slot(date)), date)) <= micros(length);
  }

  /** The slots pass through the latest dates, except any that a holiday has moved. */
  private static Step fixed(List<LocalDateTime> dates, long length) {
    LocalDateTime last = dates.get(dates.size() - 1);
    long early =
        commonest(
            dates.subList(Math.max(0, dates.size() - 9), dates.size()),
            date -> ChronoUnit.MICROS.between(date, last) % length);
    return new Step(
        last.minus(early, ChronoUnit.MICROS), Duration.of(length, ChronoUnit.MICROS), 0, d -> d);
  }

  /** Takes the place in the month that explains the most dates. */
  private static Step monthly(List<LocalDateTime> dates, long months) {
    int usual = commonest(dates, LocalDateTime::getDayOfMonth);
    int week = commonest(dates, date -> date.get(ChronoField.ALIGNED_WEEK_OF_MONTH));
    DayOfWeek weekday = commonest(dates, LocalDateTime::getDayOfWeek);
    List<TemporalAdjuster> places =
        List.of(
            dayOfMonth(31, 0),
            dayOfMonth(usual, 0),
            dayOfMonth(31, -1),
            dayOfMonth(usual, 1),
            dayOfMonth(usual, -1),
            TemporalAdjusters.lastInMonth(weekday),
            TemporalAdjusters.dayOfWeekInMonth(week, weekday));
    TemporalAdjuster day =
        Collections.max(
            places,
            Comparator.comparingLong(
                place -> dates.stream().filter(date -> date.with(place).equals(date)).count()));
    return new Step(dates.get(dates.size() - 1), MONTH.multipliedBy(months), months, day);
  }

  /** A day, or the last of a shorter month, moved off a weekend by steps of {@code shift} days. */
  private static TemporalAdjuster dayOfMonth(int day, int shift) {
    return TemporalAdjusters.ofDateAdjuster(
        date ->
            Stream.iterate(
                    date.withDayOfMonth(Math.min(day, date.lengthOfMonth())),
                    moved -> moved.plusDays(shift))
                .filter(moved -> shift == 0 || moved.getDayOfWeek().getValue() <= 5)
                .findFirst()
                .orElseThrow());
  }

  /** Returns the most common of the items' keys, or the least of several. */
  private static <T, K extends Comparable<K>> K commonest(List<T> items, Function<T, K> key) {
    return Collections.max(
            items.stream().collect(Collectors.groupingBy(key, Collectors.counting())).entrySet(),
            Map.Entry.<K, Long>comparingByValue()
                .thenComparing(Map.Entry.comparingByKey(Comparator.reverseOrder())))
        .getKey();
  }

  private static long divisor(long a, long b) {
    return b == 0 ? a : divisor(b, a % b);
  }

  private static long micros(Duration length) {
    return length.getSeconds() * 1_000_000 + length.getNano() / 1000;
  }
}
