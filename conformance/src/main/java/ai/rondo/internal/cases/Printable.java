package ai.rondo.internal.cases;

import java.util.function.IntPredicate;

/** Makes untrusted text safe to show. */
public final class Printable {
  private Printable() {}

  /**
   * Escapes, as Java would, each character that steers a terminal, breaks a line, reorders text or
   * is forbidden in XML.
   */
  public static String of(String text) {
    return escaped(text, Printable::isPlain);
  }

  private static String escaped(String text, IntPredicate kept) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int point : text.codePoints().toArray()) {
      safe.append(kept.test(point) ? Character.toString(point) : "\\u%04x".formatted(point));
    }
    return safe.toString();
  }

  /**
   * Returns text that may stand in an XML element or a quoted attribute. It keeps the marks that
   * join letters or set their direction, which Persian names and emoji need.
   */
  public static String xml(String text) {
    return escaped(text, point -> isPlain(point) || Character.getType(point) == Character.FORMAT)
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
