package ai.rondo.internal.keras.saved;

import ai.rondo.error.UnsupportedModelException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Keras that saved a file. Versions differ in a few formulas and in how masks flow, and a model
 * is imported as its own version computes it.
 *
 * @param version such as "2.2.4-tf" or "3.5.0"
 * @param backEnd such as "theano", or empty for a .keras file, which does not record it
 */
public record Saver(String version, int major, int minor, String backEnd) {
  private static final Pattern VERSION = Pattern.compile("(?s)([23])\\.(\\d{1,4})(\\..*)?");

  static Saver of(Path file, String version, String backEnd) {
    Matcher parts = VERSION.matcher(version);
    if (!parts.matches()) {
      throw new UnsupportedModelException(
          file + " was saved by Keras version \"" + version + "\", expected Keras 2 or 3");
    }
    return new Saver(
        version, Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), backEnd);
  }

  public boolean isKeras3() {
    return major == 3;
  }

  public boolean isAtLeast(int otherMajor, int otherMinor) {
    return major > otherMajor || (major == otherMajor && minor >= otherMinor);
  }

  /** Returns whether this is a Keras 2 from before it became a part of TensorFlow. */
  public boolean isStandalone() {
    return !isAtLeast(2, 4) && !version.endsWith("-tf");
  }

  public boolean isTheano() {
    return backEnd.equals("theano");
  }
}
