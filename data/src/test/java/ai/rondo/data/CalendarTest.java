package ai.rondo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a {@link Series} finds its calendar. 2024-01-01 is a Monday. */
class CalendarTest {
  private final List<String> notes = new ArrayList<>();

  @TempDir Path folder;

  private static Stream<LocalDate> days(String first, String last) {
    return LocalDate.parse(first).datesUntil(LocalDate.parse(last).plusDays(1));
  }

  private static Stream<LocalDateTime> hours(String first, String last, int from, int to) {
    return days(first, last)
        .flatMap(day -> IntStream.rangeClosed(from, to).mapToObj(hour -> day.atTime(hour, 0)));
  }

  private static boolean isWeekday(LocalDate day) {
    return day.getDayOfWeek().getValue() <= 5;
  }

  private static Predicate<Object> except(String... dates) {
    return date -> !List.of(dates).contains(date.toString());
  }

  /** Reads a file in which the n-th date has the value n. */
  private Series read(Stream<?> dates, CsvOptions options) throws IOException {
    StringBuilder text = new StringBuilder("date,v\n");
    int[] count = {0};
    dates.forEachOrdered(date -> text.append(date + "," + ++count[0] + "\n"));
    return read(text.toString(), options).get(0);
  }

  private Series read(Stream<?> dates) throws IOException {
    return read(dates, CsvOptions.defaults());
  }

  private List<Series> read(String text, CsvOptions options) throws IOException {
    return Series.read(
        Files.writeString(folder.resolve("s.csv"), text), options.withNotes(notes::add));
  }

  private static List<String> next(Series series, int count) {
    return IntStream.range(0, count).mapToObj(i -> series.label(series.rows() + i)).toList();
  }

  private static int season(Series series) {
    return Windowing.of(List.of(series), 1).season();
  }

  @Test
  void anAbsentDateIsAMissingValue() throws IOException {
    List<LocalDate> dates = days("2024-01-01", "2024-01-05").filter(except("2024-01-03")).toList();
    assertThat(read(dates.stream()).values().toDoubleArray()).containsExactly(1, 2, 2, 3, 4);
    assertThat(notes).anyMatch(note -> note.contains("absent, first 2024-01-03"));
    assertThat(read(dates.stream(), CsvOptions.defaults().withMissing(Missing.DROP)).rows())
        .isEqualTo(4);
    assertThatThrownBy(
            () -> read(dates.stream(), CsvOptions.defaults().withMissing(Missing.REFUSE)))
        .hasMessageContaining("absent, first 2024-01-03");
  }

  @Test
  void weekendsAreSkippedAndAHolidayIsFilled() throws IOException {
    Series series =
        read(
            days("2024-01-01", "2024-01-25")
                .filter(CalendarTest::isWeekday)
                .filter(except("2024-01-15")));
    assertThat(series.rows()).isEqualTo(19);
    assertThat(next(series, 2)).containsExactly("2024-01-26", "2024-01-29");
    assertThat(season(series)).isEqualTo(5);
  }

  @Test
  void nightsAndAShortSaturdayAreSkipped() throws IOException {
    Series series =
        read(
            hours("2024-01-01", "2024-02-02", 9, 16)
                .filter(hour -> hour.getDayOfWeek() != DayOfWeek.SUNDAY)
                .filter(hour -> isWeekday(hour.toLocalDate()) || hour.getHour() < 11)
                .filter(except("2024-01-10T12:00")));
    assertThat(series.rows()).isEqualTo(25 * 8 + 4 * 2);
    assertThat(next(series, 3))
        .containsExactly("2024-02-03T09:00", "2024-02-03T10:00", "2024-02-05T09:00");
  }

  @Test
  void officeHoursKeepTheirLocalTimeIntoSummer() throws IOException {
    Series series =
        read(
            hours("2024-03-18", "2024-04-12", 9, 16)
                .map(hour -> hour.atZone(ZoneId.of("Europe/Berlin")).toOffsetDateTime()));
    assertThat(series.rows()).isEqualTo(26 * 8);
    assertThat(next(series, 1)).containsExactly("2024-04-13T09:00+02:00");
    assertThat(season(series)).isEqualTo(8);
  }

  @Test
  void otherRecurringGapsAreSkipped() throws IOException {
    assertThat(
            next(
                read(
                    days("2024-01-01", "2024-02-02")
                        .filter(day -> isWeekday(day) && day.getDayOfWeek().getValue() % 2 == 1)),
                2))
        .containsExactly("2024-02-05", "2024-02-07");
    assertThat(
            next(
                read(
                    days("2023-01-01", "2024-01-31")
                        .filter(
                            day ->
                                day.getDayOfMonth() == 15 || day.plusDays(1).getDayOfMonth() == 1)),
                2))
        .containsExactly("2024-02-15", "2024-02-29");
    Series school =
        read(
            days("2021-01-01", "2024-06-01")
                .filter(
                    day ->
                        day.getDayOfMonth() == 1
                            && day.getMonthValue() != 7
                            && day.getMonthValue() != 8));
    assertThat(next(school, 1)).containsExactly("2024-09-01");
    assertThat(season(school)).isEqualTo(10);
  }

  @Test
  void datesThatAreAbsentByChanceCloseNothing() throws IOException {
    Random chance = new Random(1);
    Series series =
        read(
            hours("2024-01-01", "2024-01-21", 0, 23)
                .filter(hour -> hour.getHour() % 23 == 0 || chance.nextInt(5) > 0));
    assertThat(series.rows()).isEqualTo(21 * 24);
  }

  @Test
  void oneOpenSaturdayDoesNotShiftTheWeek() throws IOException {
    Series series =
        read(
            days("2024-01-01", "2024-04-26")
                .filter(day -> isWeekday(day) || day.toString().equals("2024-04-13")));
    assertThat(series.rows()).isEqualTo(17 * 5);
    assertThat(next(series, 1)).containsExactly("2024-04-29");
    assertThat(notes).anyMatch(note -> note.contains("left out, first 2024-04-13"));
  }

  @Test
  void aDateThatIsALittleOffKeepsItsStep() throws IOException {
    Series weekly =
        read(Stream.of("2024-03-01", "2024-03-08", "2024-03-15", "2024-03-22", "2024-03-28"));
    assertThat(weekly.rows()).isEqualTo(5);
    assertThat(next(weekly, 1)).containsExactly("2024-04-05");

    Random jitter = new Random(1);
    LocalDateTime start = LocalDateTime.of(2024, 1, 1, 0, 0);
    assertThat(
            read(IntStream.range(0, 200)
                    .mapToObj(
                        i -> start.plusMinutes(i).plus(Duration.ofMillis(jitter.nextInt(2000)))))
                .rows())
        .isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({
    "yy.MM.dd, 2023-01-02, 2024-11-27, 2024-11-28",
    "yy.MM.dd, 2024-01-01, 2024-12-31, 2025-01-01",
    "dd.MM.yy, 2023-01-02, 2024-11-27, 2024-11-28",
    "yy/MM/dd, 2012-01-20, 2012-03-10, 2012-03-11",
    "MM/dd/yy, 2012-01-20, 2012-03-10, 2012-03-11",
    "yyMMdd, 2023-01-02, 2023-03-10, 2023-03-11"
  })
  void theOrderThatMakesACalendarIsTaken(String pattern, String first, String last, String next)
      throws IOException {
    assertThat(next(read(days(first, last).map(DateTimeFormatter.ofPattern(pattern)::format)), 1))
        .containsExactly(next);
  }

  @ParameterizedTest
  @CsvSource({"dd/MM/uuuu, 1", "MM/dd/uuuu, 1", "dd/MM/uuuu, 3", "MM/dd/uuuu, 3"})
  void theFirstsOfMonthsAreNotDaysInJanuary(String pattern, int months) throws IOException {
    Stream<LocalDate> firsts =
        IntStream.range(0, 60 / months)
            .mapToObj(i -> LocalDate.of(2020, 1, 1).plusMonths((long) i * months));
    assertThat(next(read(firsts.map(DateTimeFormatter.ofPattern(pattern)::format)), 1))
        .containsExactly("2025-01-01");
  }

  @Test
  void aMistypedYearIsRefused() {
    assertThatThrownBy(
            () -> read(Stream.concat(days("2024-01-01", "2024-03-01"), Stream.of("2042-03-02"))))
        .hasMessageContainingAll("no regular calendar", "2042-03-02 in row 63");
  }

  @Test
  void aShortSeriesTakesTheCalendarOfTheOthers() throws IOException {
    StringBuilder text = new StringBuilder("id,date,v\nnew,2024-01-19,5\n");
    days("2024-01-01", "2024-01-19")
        .filter(CalendarTest::isWeekday)
        .forEach(day -> text.append("old," + day + ",2\n"));
    assertThat(next(read(text.toString(), CsvOptions.defaults()).get(0), 1))
        .containsExactly("2024-01-22");
  }
}
