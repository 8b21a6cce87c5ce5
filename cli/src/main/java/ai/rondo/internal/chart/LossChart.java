package ai.rondo.internal.chart;

import ai.rondo.data.Fit.Epoch;
import ai.rondo.internal.chart.Chart.Line;
import ai.rondo.internal.chart.Chart.Panel;
import java.util.List;

/** Draws the losses by epoch, on a logarithmic scale if all are positive. */
public final class LossChart {
  private LossChart() {}

  /** Returns the chart. The title may be any text. */
  public static Chart of(String title, List<Epoch> history) {
    List<Line> lines =
        List.of(
            new Line("training", Chart.BLUE, 1, history.stream().map(Epoch::training).toList()),
            new Line(
                "validation", Chart.ORANGE, 1, history.stream().map(Epoch::validation).toList()));
    boolean positive =
        lines.stream().flatMap(line -> line.values().stream()).noneMatch(loss -> loss <= 0);
    return new Chart(List.of(new Panel(title, "epoch", Integer::toString, positive, lines)));
  }
}
