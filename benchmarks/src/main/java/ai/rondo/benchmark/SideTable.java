package ai.rondo.benchmark;

import java.util.List;

/** Rows that have a table of their own, which is measured with the native kernels only. */
interface SideTable {
  /** Returns what the ids of its rows start with. */
  String group();

  String head();

  String line(Line line, Column column);

  /** Returns the lines that sum the measured ones up. */
  List<String> summary(List<Line> lines, Column column);
}
