package ai.rondo.internal.time;

import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The dates on which a series has a value: the slots of one step, less those that are closed again
 * and again, as nights and weekends are.
 */
public final class Calendar {
  /** Office hours use a quarter of their slots. A step that leaves far more empty is not theirs. */
  private static final int MOST_SLOTS_PER_DATE = 100;

  private static final Duration DAY = Duration.ofDays(1);
  private static final Duration WEEK = Duration.ofDays(7);

  private final Step step;
  private Predicate<LocalDateTime> open = date -> true;

  private Calendar(Step step) {
    this.step = step;
  }

  /** Returns the calendar that fits some distinct, ascending dates best, if there are two. */
  public static Optional<Calendar> of(List<LocalDateTime> dates) {
    Calendar best = null;
    long fewest = Long.MAX_VALUE;
    for (Step step : dates.size() < 2 ? List.<Step>of() : Step.candidates(dates)) {
      Calendar calendar = new Calendar(step);
      if (fewest > 0 && calendar.spans(dates)) {
        calendar.closeRecurringGaps(dates);
        long faults = calendar.faults(dates);
        best = faults < fewest ? calendar : best;
        fewest = Math.min(fewest, faults);
      }
    }
    return Optional.ofNullable(best);
  }

  /** Returns 1 for dates that fill a calendar, and less the more are absent or out of place. */
  static double regularity(List<LocalDateTime> dates) {
    List<LocalDateTime> sorted = dates.stream().distinct().sorted().toList();
    return of(sorted)
        .map(calendar -> sorted.size() / (double) (sorted.size() + calendar.faults(sorted)))
        .orElse(0.0);
  }

  /** Counts the open slots that lack one of some ascending dates, and the dates that lack one. */
  public long faults(List<LocalDateTime> dates) {
    if (!spans(dates)) {
      return Long.MAX_VALUE;
    }
    long met = dates.stream().filter(step::meets).filter(this::has).count();
    long taken = dates.stream().filter(this::has).map(step::slot).distinct().count();
    return slots(dates).count() - taken + dates.size() - Math.min(met, taken);
  }

  /** Returns the date of the slot that is nearest to a date. */
  public LocalDateTime nearest(LocalDateTime date) {
    return step.date(step.slot(date));
  }

  /** Returns whether a date's slot is open. */
  public boolean has(LocalDateTime date) {
    return open.test(nearest(date));
  }

  /** Returns the date of the first open slot after a date's. */
  public LocalDateTime after(LocalDateTime date) {
    long slot = step.slot(date) + 1;
    while (!open.test(step.date(slot))) {
      slot++;
    }
    return step.date(slot);
  }

  /**
   * Returns the numbers of rows in which such series usually repeat, shortest first: a day and a
   * week for steps up to a day, and a year for longer ones.
   */
  public List<Integer> seasons() {
    boolean brief = step.length().compareTo(DAY) <= 0;
    List<Integer> seasons = new ArrayList<>();
    for (Duration cycle : brief ? List.of(DAY, WEEK) : List.of(Duration.ofDays(366))) {
      long slots = cycle.dividedBy(step.length());
      if (slots <= WEEK.toMinutes()) {
        // Two neighbouring days may hold a weekend, so the fullest of seven cycles counts.
        long rows =
            LongStream.range(0, 7)
                .map(i -> slots(i * slots, (i + 1) * slots - 1).count())
                .max()
                .orElseThrow();
        seasons.add((int) rows);
      }
    }
    return seasons.stream().filter(rows -> rows > 1).toList();
  }

  /** Returns whether the step is one that people keep records in, from seconds to years. */
  boolean isUsual() {
    long seconds = Math.max(1, step.length().toSeconds());
    return step.months() > 0
        ? 12 % step.months() == 0
        : DAY.toSeconds() % seconds == 0 || step.length().equals(WEEK);
  }

  private boolean spans(List<LocalDateTime> dates) {
    long slots = step.slot(dates.get(dates.size() - 1)) - step.slot(dates.get(0));
    return slots <= (long) MOST_SLOTS_PER_DATE * dates.size();
  }

  private LongStream slots(List<LocalDateTime> dates) {
    return slots(step.slot(dates.get(0)), step.slot(dates.get(dates.size() - 1)));
  }

  private LongStream slots(long first, long last) {
    return LongStream.rangeClosed(first, last).filter(slot -> open.test(step.date(slot)));
  }

  private void closeRecurringGaps(List<LocalDateTime> dates) {
    Set<Long> present = dates.stream().map(step::slot).collect(Collectors.toSet());
    ToLongFunction<LocalDateTime> time = date -> date.toLocalTime().toNanoOfDay();
    ToLongFunction<LocalDateTime> weekday = date -> date.getDayOfWeek().getValue();
    close(dates, present, 2, time);
    // A weekend is so common a gap that one is enough.
    close(dates, present, 1, date -> weekday.applyAsLong(date) / 6);
    close(dates, present, 2, weekday);
    close(dates, present, 2, date -> 8 * time.applyAsLong(date) + weekday.applyAsLong(date));
    long daysApart = step.length().equals(DAY) ? slots(dates).count() / dates.size() : 0;
    if (daysApart >= 10 && daysApart <= 16) {
      // Two or three times a month, such as on the 15th and the last day.
      close(dates, present, 2, d -> d.plusDays(1).getDayOfMonth() == 1 ? 31 : d.getDayOfMonth());
    }
    close(dates, present, 2, LocalDateTime::getMonthValue);
  }

  /**
   * Closes the places in a cycle, such as the days of the week, that hardly ever have a date. A
   * place must have been empty six times, or {@code least} times if that explains most of the gaps.
   */
  private void close(
      List<LocalDateTime> dates,
      Set<Long> present,
      int least,
      ToLongFunction<LocalDateTime> place) {
    long[] slots = slots(dates).toArray();
    long absent = LongStream.of(slots).filter(slot -> !present.contains(slot)).count();
    if (absent == 0) {
      return;
    }
    Map<Long, Tally> tallies = new HashMap<>();
    for (long slot : slots) {
      long key = place.applyAsLong(step.date(slot));
      tallies
          .computeIfAbsent(key, unseen -> new Tally())
          .add(present.contains(slot), key != place.applyAsLong(step.date(slot - 1)));
    }
    double usual = tallies.values().stream().mapToDouble(Tally::share).max().orElseThrow();
    tallies.values().removeIf(tally -> tally.share() > usual / 10 || tally.streak > 1);
    long explained =
        tallies.values().stream().filter(t -> t.visits >= least).mapToLong(t -> t.slots).sum();
    tallies.values().removeIf(tally -> tally.visits < (2 * explained >= absent ? least : 6));
    open = open.and(date -> !tallies.containsKey(place.applyAsLong(date)));
  }

  /** What has been seen at one place in a cycle. */
  private static final class Tally {
    int slots;
    int present;

    /** How often the cycle has come round to the place. */
    int visits;

    /** The latest slots in a row that had a date. A shop that now opens on Sundays stays open. */
    int streak;

    void add(boolean hasDate, boolean newVisit) {
      slots++;
      present += hasDate ? 1 : 0;
      visits += newVisit ? 1 : 0;
      streak = hasDate ? streak + 1 : 0;
    }

    double share() {
      return (double) present / slots;
    }
  }
}
