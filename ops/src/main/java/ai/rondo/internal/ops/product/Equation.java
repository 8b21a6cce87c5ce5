package ai.rondo.internal.ops.product;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Buffer;
import java.util.ArrayList;
import java.util.List;

/**
 * An Einsum equation. Labels are the bits of a mask: the letters in ASCII order, and below them the
 * axes that an ellipsis stands for, numbered so that they line up from the right.
 */
final class Equation {
  /** The most axes that an ellipsis may stand for, which with the 52 letters fills a long. */
  private static final int MOST_BROADCAST = 12;

  static final int LABELS = Long.SIZE;

  private static final String ELLIPSIS = "...";

  private final String text;
  private final List<String> inputs = new ArrayList<>();
  private final String output;

  Equation(String text, int operands) {
    this.text = text;
    String compact = text.replace(" ", "");
    int arrow = compact.indexOf("->");
    String left = arrow < 0 ? compact : compact.substring(0, arrow);
    for (int from = 0; from <= left.length(); ) {
      int comma = left.indexOf(',', from);
      int end = comma < 0 ? left.length() : comma;
      inputs.add(checked(left.substring(from, end)));
      from = end + 1;
    }
    if (inputs.size() != operands) {
      throw invalid("a term for each of the " + operands + " inputs");
    }
    output = arrow < 0 ? implicitOutput(left) : checked(compact.substring(arrow + 2));
    for (char letter : letters(output).toCharArray()) {
      if (left.indexOf(letter) < 0 || output.indexOf(letter) != output.lastIndexOf(letter)) {
        throw invalid("the output's " + letter + " once there and also in an input");
      }
    }
  }

  /** Returns the label of each axis of an input. */
  int[] input(int index, Buffer value) {
    String term = inputs.get(index);
    int unnamed = value.rank() - letters(term).length();
    boolean fits = unnamed >= 0 && unnamed <= (term.contains(ELLIPSIS) ? MOST_BROADCAST : 0);
    String expected = "the axes \"%s\" of equation \"%s\", with at most %s for an ellipsis";
    value.check("input " + index, fits, expected, term, text, MOST_BROADCAST);
    return labels(term, unnamed);
  }

  /** Returns the label of each axis of the output, given the mask of all the inputs' labels. */
  int[] output(long used) {
    return labels(
        output, output.contains(ELLIPSIS) ? Long.bitCount(used & ((1L << MOST_BROADCAST) - 1)) : 0);
  }

  private static int[] labels(String term, int unnamed) {
    String letters = letters(term);
    int ellipsis = Math.max(0, term.indexOf(ELLIPSIS));
    int[] labels = new int[letters.length() + unnamed];
    for (int i = 0; i < unnamed; i++) {
      labels[ellipsis + i] = MOST_BROADCAST - unnamed + i;
    }
    for (int i = 0; i < letters.length(); i++) {
      char letter = letters.charAt(i);
      labels[i < ellipsis ? i : i + unnamed] =
          MOST_BROADCAST + (letter <= 'Z' ? letter - 'A' : 26 + letter - 'a');
    }
    return labels;
  }

  /** Returns the ellipsis and, in order, the letters that occur once. */
  private static String implicitOutput(String left) {
    StringBuilder term = new StringBuilder(ELLIPSIS);
    for (char letter = 'A'; letter <= 'z'; letter++) {
      if (left.indexOf(letter) >= 0 && left.indexOf(letter) == left.lastIndexOf(letter)) {
        term.append(letter);
      }
    }
    return term.toString();
  }

  private String checked(String term) {
    for (char c : letters(term).toCharArray()) {
      if ((c < 'A' || c > 'Z') && (c < 'a' || c > 'z')) {
        throw invalid("only letters and at most one ellipsis in \"" + term + "\"");
      }
    }
    return term;
  }

  private static String letters(String term) {
    int at = term.indexOf(ELLIPSIS);
    return at < 0 ? term : term.substring(0, at).concat(term.substring(at + ELLIPSIS.length()));
  }

  private InvalidModelException invalid(String expected) {
    return new InvalidModelException("equation is \"" + text + "\", expected " + expected);
  }
}
