package ai.rondo.internal.chart;

import ai.rondo.internal.cases.Printable;
import ai.rondo.internal.file.AtomicFile;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** Line charts, one below another, as an SVG document. Any text is safe to put in them. */
public final class Chart {
  static final String BLUE = "#1f6fb2";
  static final String ORANGE = "#d1620a";

  /**
   * A line through the values at consecutive places. What is not finite is left out.
   *
   * @param name its entry in the legend, which lines of one name share
   * @param colour an SVG colour
   * @param first the place of its first value
   * @param values its heights
   */
  record Line(String name, String colour, int first, List<Double> values) {}

  /**
   * One chart.
   *
   * @param title what stands above it
   * @param across what the places along its bottom are
   * @param label names a place
   * @param logarithmic whether equal heights stand for equal ratios
   * @param lines what it shows
   */
  record Panel(
      String title,
      String across,
      IntFunction<String> label,
      boolean logarithmic,
      List<Line> lines) {}

  private static final int WIDTH = 720;
  private static final int HEIGHT = 360;
  private static final int LEFT = 80;
  private static final int RIGHT = WIDTH - 40;
  private static final int TOP = 48;
  private static final int BOTTOM = HEIGHT - 52;
  private static final int LEVELS = 5;
  private static final int LETTER_WIDTH = 8;
  private static final int LEGEND_SPACING = 90;
  private static final String GREY = "#444";

  private final StringBuilder svg = new StringBuilder();

  Chart(List<Panel> panels) {
    int height = HEIGHT * panels.size();
    add(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\""
            + " font-size=\"13\">",
        WIDTH, height);
    add("<title>%s</title>", Printable.xml(panels.get(0).title()));
    add("<rect width=\"%d\" height=\"%d\" fill=\"white\"/>", WIDTH, height);
    for (int i = 0; i < panels.size(); i++) {
      add("<g transform=\"translate(0 %d)\">", i * HEIGHT);
      new Drawing(panels.get(i)).draw();
      add("</g>");
    }
    add("</svg>");
  }

  /** Writes the document, all or nothing. */
  public void write(Path file) {
    AtomicFile.write(file, svg.toString().getBytes(StandardCharsets.UTF_8));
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

  /** Returns the least of 1, 2 and 5 times a power of ten that is at least this large. */
  private static double round(double least) {
    double power = Math.pow(10, Math.floor(Math.log10(least)));
    return Arrays.stream(new double[] {power, 2 * power, 5 * power})
        .filter(size -> size >= least)
        .findFirst()
        .orElse(10 * power);
  }

  /** A panel with its ranges worked out. */
  private final class Drawing {
    private final Panel panel;
    private final int first;
    private final int last;
    private final double low;
    private final double high;

    Drawing(Panel panel) {
      this.panel = panel;
      first = panel.lines().stream().mapToInt(Line::first).min().orElse(0);
      last =
          panel.lines().stream()
              .mapToInt(line -> line.first + line.values.size() - 1)
              .max()
              .orElse(0);
      DoubleSummaryStatistics range =
          panel.lines().stream()
              .flatMap(line -> line.values().stream())
              .mapToDouble(this::scaled)
              .filter(Double::isFinite)
              .summaryStatistics();
      double least = range.getCount() == 0 ? 0 : range.getMin();
      double most = range.getCount() == 0 ? 0 : range.getMax();
      // A flat line still needs some room, and more than rounding would take away.
      double margin = most > least ? (most - least) / 20 : 0.5;
      margin = Math.max(margin, Math.abs(most) * 1e-4);
      low = least - margin;
      high = most + margin;
    }

    void draw() {
      text(LEFT, 28, "start", "black", panel.title());
      levels();
      places();
      List<Line> legend = new ArrayList<>();
      for (Line line : panel.lines()) {
        if (line(line) && legend.stream().noneMatch(other -> other.name.equals(line.name))) {
          legend.add(line);
        }
      }
      for (int i = 0; i < legend.size(); i++) {
        int x = RIGHT - (legend.size() - 1 - i) * LEGEND_SPACING;
        text(x, 28, "end", legend.get(i).colour(), legend.get(i).name());
      }
    }

    private void levels() {
      double spacing = round((high - low) / (LEVELS + 1));
      for (long i = (long) Math.ceil(low / spacing); i * spacing <= high; i++) {
        double level = i * spacing;
        BigDecimal value =
            panel.logarithmic()
                ? new BigDecimal(Math.pow(10, level), new MathContext(3))
                : new BigDecimal(level, new MathContext(9));
        String plain = value.stripTrailingZeros().toPlainString();
        add("<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>", LEFT, y(level), RIGHT);
        text(
            LEFT - 8,
            y(level) + 4,
            "end",
            GREY,
            plain.length() * LETTER_WIDTH < LEFT ? plain : value.stripTrailingZeros().toString());
      }
    }

    private void places() {
      int room = (panel.label().apply(last).length() + 4) * LETTER_WIDTH;
      int spacing = (last - first) / Math.max((RIGHT - LEFT) / room, 1) + 1;
      for (int place = first; place <= last; place += spacing) {
        add("<path d=\"M%.1f %dv5\" stroke=\"%s\"/>", x(place), BOTTOM, GREY);
        text(x(place), BOTTOM + 20, "middle", GREY, panel.label().apply(place));
      }
      text((LEFT + RIGHT) / 2.0, HEIGHT - 10, "middle", GREY, panel.across());
    }

    /** Draws a line, and returns whether it had anything to show. */
    private boolean line(Line line) {
      List<String> points = new ArrayList<>();
      for (int i = 0; i < line.values().size(); i++) {
        double level = scaled(line.values().get(i));
        if (Double.isFinite(level)) {
          points.add(String.format(Locale.ROOT, "%.1f,%.1f", x(line.first() + i), y(level)));
        }
      }
      if (!points.isEmpty()) {
        // The first point is doubled, so that a single one still shows as a dot.
        add(
            "<polyline points=\"%s %s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\""
                + " stroke-linecap=\"round\" stroke-linejoin=\"round\"/>",
            points.get(0), String.join(" ", points), line.colour());
      }
      return !points.isEmpty();
    }

    private double scaled(double value) {
      return panel.logarithmic() ? Math.log10(value) : value;
    }

    private double x(int place) {
      return LEFT + (RIGHT - LEFT) * (double) (place - first) / Math.max(last - first, 1);
    }

    private double y(double level) {
      return BOTTOM - (BOTTOM - TOP) * (level - low) / (high - low);
    }
  }
}
