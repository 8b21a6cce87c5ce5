package ai.rondo.benchmark;

import ai.rondo.internal.cases.Printable;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Draws one column of the table as SVG. */
final class Chart {
  private static final int LINE = 18;
  private static final int TOP = 50;
  private static final int LEFT = 380;
  private static final int OCTAVE = 80;
  private static final int LOWEST_OCTAVE = -1;
  private static final int HIGHEST_OCTAVE = 4;

  /** What a line is against, if it compares Rondo with another runtime. */
  private static final Pattern PEER =
      Pattern.compile("PyTorch|OpenVINO|(pinned )?onnxruntime(,.*)?");

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  /** Draws the comparisons with other runtimes as bars from 1×, on a logarithmic axis. */
  static String of(String title, List<Line> lines, Column column) {
    List<Line> bars =
        lines.stream().filter(line -> PEER.matcher(line.in(column).against()).matches()).toList();

    Chart chart = new Chart();
    chart.frame(title, TOP + LINE * bars.size());
    for (int i = 0; i < bars.size(); i++) {
      chart.bar(bars.get(i).work(), bars.get(i).in(column).speedUp(), TOP + LINE * i);
    }
    return chart.svg + "</svg>\n";
  }

  private void frame(String title, int bottom) {
    add(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="sans-serif" font-size="12">
        <rect width="100%%" height="100%%" fill="white"/>
        <text x="10" y="18" font-weight="bold">%s</text>
        <text x="10" y="36">Blue bars are gains. Orange bars, to the left of 1×, are losses.</text>
        """,
        x(Double.MAX_VALUE) + 60, bottom + 30, Printable.xml(title));
    for (int octave = LOWEST_OCTAVE; octave <= HIGHEST_OCTAVE; octave++) {
      double x = x(Math.pow(2, octave));
      String label = octave < 0 ? "1/" + (1 << -octave) : Integer.toString(1 << octave);
      add(
          "<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>\n",
          x, TOP, bottom, octave == 0 ? "black" : "#ddd");
      add("<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s×</text>\n", x, bottom + 16, label);
    }
  }

  private void bar(String work, double speedUp, int y) {
    double left = Math.min(x(speedUp), x(1));
    double right = Math.max(x(speedUp), x(1));
    String label = Printable.xml(work);
    add("<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", LEFT - 8, y + 13, label);
    add(
        "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"12\" fill=\"%s\"/>\n",
        left, y + 3, right - left, speedUp < 1 ? "#e69f00" : "#0072b2");
    add("<text x=\"%.1f\" y=\"%d\">%.2f×</text>\n", right + 5, y + 13, speedUp);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Nothing else needs that annotation's library.
  private void add(String format, Object... arguments) {
    svg.append(String.format(Locale.ROOT, format, arguments));
  }

  private static double x(double ratio) {
    double octave = Math.log(ratio) / Math.log(2);
    return LEFT
        + OCTAVE * (Math.max(LOWEST_OCTAVE, Math.min(HIGHEST_OCTAVE, octave)) - LOWEST_OCTAVE);
  }
}
