package ai.rondo.internal.chart;

import ai.rondo.data.Backtest.Prediction;
import ai.rondo.data.Series;
import ai.rondo.data.Windowing;
import ai.rondo.internal.chart.Chart.Line;
import ai.rondo.internal.chart.Chart.Panel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Draws each predicted column of each series: its recent history, and the forecasts from it. */
public final class ForecastChart {
  private static final int MOST_PANELS = 12;

  /** The history is as long as this many horizons, so that the forecast stays easy to see. */
  private static final int HORIZONS_SHOWN = 12;

  private static final int LEAST_ROWS_SHOWN = 100;

  private ForecastChart() {}

  /** Returns the chart. Of forecasts that overlap, it shows the last and those that abut on it. */
  public static Chart of(
      Windowing windowing, List<Prediction> predictions, Consumer<String> notes) {
    Map<Series, List<Prediction>> bySeries =
        predictions.stream()
            .collect(
                Collectors.groupingBy(Prediction::series, LinkedHashMap::new, Collectors.toList()));
    int count = bySeries.size() * windowing.targets().size();
    if (count > MOST_PANELS) {
      notes.accept("the plot shows the first " + MOST_PANELS + " of " + count + " charts");
    }
    List<Panel> panels = new ArrayList<>();
    for (List<Prediction> some : bySeries.values()) {
      for (int i = 0; i < windowing.targets().size() && panels.size() < MOST_PANELS; i++) {
        panels.add(panel(windowing, some, i));
      }
    }
    return new Chart(panels);
  }

  private static Panel panel(Windowing windowing, List<Prediction> predictions, int column) {
    Series series = predictions.get(0).series();
    String name = windowing.targets().get(column);
    int horizon = windowing.horizon();
    double[] history = series.values(List.of(name)).toDoubleArray();
    int shown = Math.max(LEAST_ROWS_SHOWN, Math.max(windowing.window(), HORIZONS_SHOWN * horizon));
    int first = Math.max(0, history.length - shown);
    List<Line> lines = new ArrayList<>();
    lines.add(
        new Line(
            "history", Chart.BLUE, first, Arrays.stream(history).skip(first).boxed().toList()));
    for (int i = predictions.size() - 1; i >= 0 && predictions.get(i).row() > first; i -= horizon) {
      Prediction prediction = predictions.get(i);
      double[] values = prediction.values().toDoubleArray();
      // Each forecast sets out from the last value that it knew.
      List<Double> points = new ArrayList<>(List.of(history[prediction.row() - 1]));
      for (int at = column; at < values.length; at += windowing.targets().size()) {
        points.add(values[at]);
      }
      lines.add(new Line("forecast", Chart.ORANGE, prediction.row() - 1, points));
    }
    return new Panel(
        series.name().isEmpty() ? name : series.name() + ": " + name,
        series.dateColumn().orElse("step"),
        series::label,
        false,
        lines);
  }
}
