package ai.rondo.benchmark;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A measured row.
 *
 * @param work what was timed
 * @param against what it was compared with
 * @param outcomes by column, in the table's order; a column that was not measured is absent
 */
record Line(String work, String against, Map<Column, Outcome> outcomes) {
  /** Returns the geometric means of some lines' speed-ups, in the columns that all of them have. */
  static Line meanOf(List<Line> lines, String work) {
    Line first = lines.get(0);
    Map<Column, Outcome> means = new LinkedHashMap<>();
    for (Column column : first.outcomes.keySet()) {
      List<Outcome> all =
          lines.stream().flatMap(line -> Stream.ofNullable(line.outcomes.get(column))).toList();
      if (all.size() == lines.size()) {
        IntStream rivals = IntStream.range(0, all.get(0).speedUps().size());
        means.put(column, new Outcome(Double.NaN, rivals.mapToObj(i -> mean(all, i)).toList()));
      }
    }
    return new Line(work, first.against, means);
  }

  private static double mean(List<Outcome> outcomes, int rival) {
    double logs = outcomes.stream().mapToDouble(each -> Math.log(each.speedUps().get(rival))).sum();
    return Math.exp(logs / outcomes.size());
  }
}
