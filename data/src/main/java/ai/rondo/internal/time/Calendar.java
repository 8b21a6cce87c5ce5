package ai.rondo.internal.time;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The dates on which a series has a value: the slots of one step, less those that are closed again
 * and again, as nights and weekends are.
 */
public record Calendar(Step step, LongPredicate open) {
  /** Office hours use a quarter of their slots. A step that leaves far more empty is not theirs. */
  private static final long MOST_SLOTS_PER_DATE = 100;

  /** Returns the calendar that fits some distinct, ascending dates best, if there are two. */
  public static Optional<Calendar> of(List<LocalDateTime> dates) {
    return (dates.size() < 2 ? List.<Step>of() : Step.candidates(dates))
        .stream()
            .map(step -> new Calendar(step, slot -> true))
            .filter(calendar -> calendar.spans(dates))
            .map(calendar -> calendar.withoutRecurringGaps(dates))
            .min(Comparator.comparingLong(calendar -> calendar.faults(dates)));
  }

  /** Returns 1 for dates that fill a calendar, and less the more are absent or out of place. */
  static double regularity(List<LocalDateTime> dates) {
    List<LocalDateTime> all = dates.stream().distinct().sorted().toList();
    return of(all).map(best -> all.size() / (double) (all.size() + best.faults(all))).orElse(0.0);
  }

  /** Counts the open slots that lack one of some ascending dates, and the dates that lack one. */
  public long faults(List<LocalDateTime> dates) {
    long met = dates.stream().filter(step::meets).filter(this::has).count();
    long taken = dates.stream().filter(this::has).map(step::slot).distinct().count();
    return spans(dates)
        ? slots(dates).count() - taken + dates.size() - Math.min(met, taken)
        : Long.MAX_VALUE;
  }

  /** Returns whether the slot that is nearest to a date is open. */
  public boolean has(LocalDateTime date) {
    return open.test(step.slot(date));
  }

  /** Returns the dates of the open slots after the one that is nearest to a date, without end. */
  public Stream<LocalDateTime> after(LocalDateTime date) {
    return LongStream.iterate(step.slot(date) + 1, slot -> slot + 1)
        .filter(open)
        .mapToObj(step::date);
  }

  /** Returns the date of the slot that is nearest to a date. */
  public LocalDateTime nearest(LocalDateTime date) {
    return step.date(step.slot(date));
  }

  /** Returns the time from one slot to the next; for months, the average. */
  public Duration spacing() {
    return Duration.of(step.micros(), ChronoUnit.MICROS);
  }

  /** Returns the rows in a day and in a week or, for steps of over a day, in a year. */
  public List<Integer> seasons() {
    return (step.micros() <= Step.DAY ? Stream.of(1, 7) : Stream.of(366))
        .map(days -> days * Step.DAY / step.micros())
        .filter(slots -> slots <= 7 * 1440)
        // A day may lie in a weekend, so the fullest of seven counts.
        .map(n -> LongStream.range(0, 7).map(i -> slots(i * n + 1, i * n + n).count()).max())
        .map(rows -> (int) rows.orElseThrow())
        .toList();
  }

  private boolean spans(List<LocalDateTime> dates) {
    return step.slot(dates.get(dates.size() - 1)) - step.slot(dates.get(0))
        <= MOST_SLOTS_PER_DATE * dates.size();
  }

  private LongStream slots(List<LocalDateTime> dates) {
    return slots(step.slot(dates.get(0)), step.slot(dates.get(dates.size() - 1)));
  }

  private LongStream slots(long first, long last) {
    return LongStream.rangeClosed(first, last).filter(open);
  }

  private Calendar withoutRecurringGaps(List<LocalDateTime> dates) {
    Set<Long> present = dates.stream().map(step::slot).collect(Collectors.toSet());
    // A weekend is so common a gap that one is enough.
    Calendar weekly =
        closing(dates, present, 2, LocalDateTime::toLocalTime)
            .closing(dates, present, 1, date -> date.getDayOfWeek().getValue() > 5)
            .closing(dates, present, 2, LocalDateTime::getDayOfWeek)
            .closing(dates, present, 2, date -> List.of(date.getDayOfWeek(), date.toLocalTime()));
    // Wages come two or three times a month, such as on the 15th and on the last day.
    long apart = step.micros() == Step.DAY ? weekly.slots(dates).count() / dates.size() : 0;
    return weekly
        .closing(
            dates,
            present,
            2,
            d ->
                apart < 10 || apart > 16 || d.plusDays(1).getDayOfMonth() == 1
                    ? 0
                    : d.getDayOfMonth())
        .closing(dates, present, 2, LocalDateTime::getMonth);
  }

  /**
   * Closes the places in a cycle, such as the days of the week, that hardly ever have a date. A
   * place must have been empty six times, or {@code least} times if that explains most of the gaps.
   *
   * @param present the slots of the dates
   */
  private Calendar closing(
      List<LocalDateTime> dates, Set<Long> present, int least, Function<LocalDateTime, ?> cycle) {
    long absent = slots(dates).filter(slot -> !present.contains(slot)).count();
    if (absent == 0) {
      return this;
    }
    Function<Long, ?> place = cycle.compose(step::date);
    Map<Object, Tally> closed = new HashMap<>();
    for (long slot : slots(dates).toArray()) {
      Tally tally = closed.computeIfAbsent(place.apply(slot), unseen -> new Tally());
      tally.slots++;
      tally.dates += present.contains(slot) ? 1 : 0;
      tally.streak = present.contains(slot) ? tally.streak + 1 : 0;
      tally.visits += place.apply(slot).equals(place.apply(slot - 1)) ? 0 : 1;
    }
    double usual = closed.values().stream().mapToDouble(t -> t.dates / t.slots).max().orElseThrow();
    closed
        .values()
        .removeIf(t -> t.dates / t.slots > usual / 10 || t.streak > 1 || t.visits < least);
    boolean explains = 2 * closed.values().stream().mapToLong(t -> t.slots).sum() >= absent;
    closed.values().removeIf(tally -> !explains && tally.visits < 6);
    return closed.isEmpty()
        ? this
        : new Calendar(step, open.and(slot -> !closed.containsKey(place.apply(slot))));
  }

  /**
   * What one place in a cycle has had: its slots, its dates, the times that the cycle came round to
   * it, and its latest dates in a row. By those, a shop that now opens on Sundays stays open.
   */
  private static final class Tally {
    int slots;
    double dates;
    int visits;
    int streak;
  }
}
