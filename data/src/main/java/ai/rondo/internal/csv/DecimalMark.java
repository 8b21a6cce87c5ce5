package ai.rondo.internal.csv;

import java.util.regex.Pattern;

/** The two ways to write a fraction. Under each, the other mark may group thousands. */
public enum DecimalMark {
  POINT('.', ','),
  COMMA(',', '.');

  private final char mark;
  private final Pattern grouping;
  private final Pattern number;

  DecimalMark(char mark, char other) {
    String group = "[" + other + "'\u2019 \u00a0\u202f]";
    this.mark = mark;
    this.grouping = Pattern.compile(group);
    String digits = "(?:\\d++|[1-9]\\d{0,2}(?:G\\d{3}){1,6})(?:M\\d*+)?|M\\d++";
    String spelled = digits.replace("G", group).replace("M", "[" + mark + "]");
    this.number = Pattern.compile("[-+\u2212]?(?:" + spelled + ")(?:[eE][-+]?\\d++)?");
  }

  boolean reads(String cell) {
    return number.matcher(cell).matches();
  }

  /** Returns a cell that this mark {@link #reads}, spelled as Java spells numbers. */
  String plain(String cell) {
    return grouping.matcher(cell).replaceAll("").replace(mark, '.').replace('\u2212', '-');
  }
}
