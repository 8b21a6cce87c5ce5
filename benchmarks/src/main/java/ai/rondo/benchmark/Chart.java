package ai.rondo.benchmark;

import ai.rondo.internal.cases.Printable;
import java.util.ArrayList;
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
  private static final Pattern PEER = Pattern.compile("PyTorch|(pinned )?onnxruntime(,.*)?");

  private record Bar(String work, double speedUp) {}

  private Chart() {}

  /** Draws the comparisons with other runtimes as bars from 1×, on a logarithmic axis. */
  static String of(String title, List<Line> lines, Column column) {
    List<Bar> bars = new ArrayList<>();
    for (Line line : lines) {
      Outcome outcome = line.outcomes().get(column);
      if (outcome != null && PEER.matcher(line.against()).matches()) {
        bars.add(new Bar(line.work(), outcome.speedUp()));
      }
    }
    int bottom = TOP + LINE * bars.size();
    StringBuilder svg =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                """
                <svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="18" font-weight="bold">%s</text>
                <text x="10" y="36">Blue bars are gains. Orange bars, to the left of 1×, are losses.</text>
                """,
                x(Double.MAX_VALUE) + 60,
                bottom + 30,
                Printable.xml(title)));
    for (int octave = LOWEST_OCTAVE; octave <= HIGHEST_OCTAVE; octave++) {
      double ratio = Math.pow(2, octave);
      svg.append(
          String.format(
              Locale.ROOT,
              "<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>\n",
              x(ratio),
              TOP,
              bottom,
              octave == 0 ? "black" : "#ddd"));
      svg.append(
          String.format(
              Locale.ROOT,
              "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s×</text>\n",
              x(ratio),
              bottom + 16,
              octave < 0 ? "1/" + (1 << -octave) : 1 << octave));
    }
    for (int i = 0; i < bars.size(); i++) {
      Bar bar = bars.get(i);
      int y = TOP + LINE * i;
      double end = x(bar.speedUp());
      svg.append(
          String.format(
              Locale.ROOT,
              "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
              LEFT - 8,
              y + 13,
              Printable.xml(bar.work())));
      svg.append(
          String.format(
              Locale.ROOT,
              "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"12\" fill=\"%s\"/>\n",
              Math.min(end, x(1)),
              y + 3,
              Math.abs(end - x(1)),
              bar.speedUp() < 1 ? "#e69f00" : "#0072b2"));
      svg.append(
          String.format(
              Locale.ROOT,
              "<text x=\"%.1f\" y=\"%d\">%.2f×</text>\n",
              Math.max(end, x(1)) + 5,
              y + 13,
              bar.speedUp()));
    }
    return svg.append("</svg>\n").toString();
  }

  private static double x(double ratio) {
    return LEFT
        + OCTAVE
            * (Math.max(LOWEST_OCTAVE, Math.min(HIGHEST_OCTAVE, Math.log(ratio) / Math.log(2)))
                - LOWEST_OCTAVE);
  }
}
