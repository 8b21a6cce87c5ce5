package ai.rondo.internal.time;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjuster;
import java.time.temporal.TemporalAdjusters;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An endless row of evenly spaced dates, called slots. Slot 0 is the origin.
 *
 * @param micros the microseconds between slots; for months, their average
 * @param day moves a date to its place in the month, such as the 30th or the last weekday
 */
record Step(LocalDateTime origin, long micros, TemporalAdjuster day) {
  static final long DAY = 86_400_000_000L;
  private static final long MONTH = ChronoUnit.MONTHS.getDuration().toNanos() / 1000;

  /**
   * Returns the steps that may have made two or more ascending dates, the plainest first: the usual
   * distance in round units and as it is, and the greatest divisor of all distances.
   */
  static List<Step> candidates(List<LocalDateTime> dates) {
    List<Long> gaps =
        IntStream.range(1, dates.size())
            .mapToObj(i -> Math.max(1, between(dates.get(i - 1), dates.get(i))))
            .toList();
    long usual = median(gaps, gap -> gap);
    long unit =
        Stream.of(MONTH, 7 * DAY, DAY, DAY / 24, DAY / 1440, DAY / 86400, 1L)
            .filter(one -> 0.85 * one <= usual)
            .findFirst()
            .orElseThrow();
    return Stream.of(
            Math.round((double) usual / unit) * unit,
            usual,
            gaps.stream().reduce(0L, Step::divisor))
        .distinct()
        .map(micros -> micros % MONTH == 0 ? monthly(dates, micros) : fixed(dates, micros))
        .toList();
  }

  /** Returns the slot that is nearest to a date. */
  long slot(LocalDateTime date) {
    return Math.round((double) between(origin, date) / micros);
  }

  LocalDateTime date(long slot) {
    return micros % MONTH == 0
        ? origin.plusMonths(slot * micros / MONTH).with(day)
        : origin.plus(slot * micros, ChronoUnit.MICROS);
  }

  /** Returns whether a date lies on a slot, give or take a logger's jitter or summer time. */
  boolean meets(LocalDateTime date) {
    return 20 * Math.abs(between(date(slot(date)), date)) <= micros;
  }

  /** Returns whether people keep records at such a step. */
  boolean isUsual() {
    return DAY % micros == 0
        || micros == 7 * DAY
        || (micros % MONTH == 0 && 12 * MONTH % micros == 0);
  }

  /** The slots pass through the latest dates, except any that a holiday has moved. */
  private static Step fixed(List<LocalDateTime> dates, long micros) {
    LocalDateTime last = dates.get(dates.size() - 1);
    List<LocalDateTime> latest = dates.subList(Math.max(0, dates.size() - 9), dates.size());
    long early = median(latest, date -> between(date, last) % micros);
    return new Step(last.minus(early, ChronoUnit.MICROS), micros, date -> date);
  }

  /** Takes the place in the month that explains the most dates. */
  private static Step monthly(List<LocalDateTime> dates, long micros) {
    int usual = median(dates, LocalDateTime::getDayOfMonth);
    DayOfWeek weekday = median(dates, LocalDateTime::getDayOfWeek);
    List<TemporalAdjuster> places =
        List.of(
            dayOfMonth(31, 0),
            dayOfMonth(usual, 0),
            dayOfMonth(31, -1),
            dayOfMonth(usual, 1),
            TemporalAdjusters.lastInMonth(weekday),
            TemporalAdjusters.dayOfWeekInMonth((usual + 6) / 7, weekday));
    Comparator<TemporalAdjuster> byDates =
        Comparator.comparingLong(day -> dates.stream().filter(d -> d.with(day).equals(d)).count());
    return new Step(dates.get(dates.size() - 1), micros, Collections.max(places, byDates));
  }

  /** A day, or the last of a shorter month, moved off a weekend by steps of {@code shift} days. */
  private static TemporalAdjuster dayOfMonth(int day, int shift) {
    return TemporalAdjusters.ofDateAdjuster(
        date -> {
          date = date.withDayOfMonth(Math.min(day, date.lengthOfMonth()));
          while (shift != 0 && date.getDayOfWeek().getValue() > 5) {
            date = date.plusDays(shift);
          }
          return date;
        });
  }

  private static <T, K extends Comparable<K>> K median(List<T> items, Function<T, K> key) {
    return items.stream().map(key).sorted().toList().get((items.size() - 1) / 2);
  }

  private static long between(LocalDateTime from, LocalDateTime to) {
    return ChronoUnit.MICROS.between(from, to);
  }

  private static long divisor(long a, long b) {
    return b == 0 ? a : divisor(b, a % b);
  }
}
