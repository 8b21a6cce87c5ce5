package ai.rondo.internal.cases;

import java.util.Locale;

/** Makes untrusted text safe to show. */
public final class Printable {
  private Printable() {}

  /**
   * Escapes, as Java would, each character that steers a terminal, breaks a line, reorders text or
   * is forbidden in XML.
   */
  public static String of(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            point -> {
              if (isPlain(point)) {
                safe.appendCodePoint(point);
              } else {
                safe.append(String.format(Locale.ROOT, "\\u%04x", point));
              }
            });
    return safe.toString();
  }

  /** Returns printable text that may also stand in an XML element or a quoted attribute. */
  public static String xml(String text) {
    return of(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&apos;");
  }

  private static boolean isPlain(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.UNASSIGNED,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }
}
