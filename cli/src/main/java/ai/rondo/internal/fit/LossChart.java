package ai.rondo.internal.fit;

import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.fit.Epochs.Losses;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Draws the losses by epoch as SVG, on a logarithmic scale if all are positive. */
public final class LossChart {
  private static final int WIDTH = 720;
  private static final int HEIGHT = 420;
  private static final int LEFT = 80;
  private static final int RIGHT = WIDTH - 24;
  private static final int TOP = 48;
  private static final int BOTTOM = HEIGHT - 52;
  private static final int TICKS = 5;

  private final StringBuilder svg = new StringBuilder();
  private final List<Losses> history;
  private final boolean logarithmic;
  private final double low;
  private final double high;

  private LossChart(List<Losses> history) {
    this.history = history;
    DoubleSummaryStatistics range =
        history.stream()
            .flatMapToDouble(epoch -> DoubleStream.of(epoch.training(), epoch.validation()))
            .filter(Double::isFinite)
            .summaryStatistics();
    logarithmic = range.getMin() > 0;
    double least = range.getCount() == 0 ? 0 : scaled(range.getMin());
    double most = range.getCount() == 0 ? 0 : scaled(range.getMax());
    double margin = most > least ? (most - least) / 20 : 0.5;
    low = logarithmic ? least - margin : least;
    high = most + margin;
  }

  /** Returns the document. The title may be any text. */
  public static String svg(String title, List<Losses> history) {
    LossChart chart = new LossChart(history);
    chart.add(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\""
            + " font-size=\"13\">",
        WIDTH, HEIGHT);
    chart.add("<title>%s</title>", Printable.xml(title));
    chart.add("<rect width=\"%d\" height=\"%d\" fill=\"white\"/>", WIDTH, HEIGHT);
    chart.text(LEFT, 28, "start", "black", title);
    chart.axes();
    chart.curve("training", "#1f6fb2", RIGHT - 90, Losses::training);
    chart.curve("validation", "#d1620a", RIGHT, Losses::validation);
    chart.add("</svg>");
    return chart.svg.toString();
  }

  private void axes() {
    for (int tick = 0; tick <= TICKS; tick++) {
      double level = low + (high - low) * tick / TICKS;
      add("<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>", LEFT, y(level), RIGHT);
      text(
          LEFT - 8,
          y(level) + 4,
          "end",
          "#444",
          String.format(Locale.ROOT, "%.3g", logarithmic ? Math.exp(level) : level));
    }
    for (int epoch = 0; epoch < history.size(); epoch += (history.size() + 9) / 10) {
      text(x(epoch), BOTTOM + 20, "middle", "#444", Integer.toString(epoch + 1));
    }
    text((LEFT + RIGHT) / 2.0, HEIGHT - 10, "middle", "#444", "epoch");
  }

  private void curve(String name, String colour, int legendX, ToDoubleFunction<Losses> loss) {
    List<String> points = new ArrayList<>();
    for (int epoch = 0; epoch < history.size(); epoch++) {
      double value = loss.applyAsDouble(history.get(epoch));
      if (Double.isFinite(value)) {
        points.add(String.format(Locale.ROOT, "%.1f,%.1f", x(epoch), y(scaled(value))));
      }
    }
    if (!points.isEmpty()) {
      // The first point is doubled, so that a single epoch still shows as a dot.
      add(
          "<polyline points=\"%s %s\" fill=\"none\" stroke=\"%s\" stroke-width=\"3\""
              + " stroke-linecap=\"round\" stroke-linejoin=\"round\"/>",
          points.get(0), String.join(" ", points), colour);
      text(legendX, 28, "end", colour, name);
    }
  }

  private double scaled(double loss) {
    return logarithmic ? Math.log(loss) : loss;
  }

  private double x(int epoch) {
    return LEFT + (RIGHT - LEFT) * (double) epoch / Math.max(history.size() - 1, 1);
  }

  private double y(double level) {
    return BOTTOM - (BOTTOM - TOP) * (level - low) / (high - low);
  }

  private void text(double x, double y, String anchor, String colour, String text) {
    add(
        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" fill=\"%s\">%s</text>",
        x, y, anchor, colour, Printable.xml(text));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
