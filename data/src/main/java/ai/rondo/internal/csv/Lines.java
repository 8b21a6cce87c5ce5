package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import com.glaforge.i18n.io.SmartEncodingInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.regex.Pattern;

/** The lines of a file, without the marks that would mislead a CSV parser. */
final class Lines {
  private static final Charset WESTERN = Charset.forName("windows-1252");

  /** Byte-order marks, NUL, and the Ctrl-Z with which old DOS programs end a file. */
  private static final Pattern INVISIBLE = Pattern.compile("[\ufeff\\x00\\x1a]");

  private static final Pattern UNCLOSED_QUOTE = Pattern.compile("(?<=[,;|\\s])\"(?=[^\"]*$)");

  private Lines() {}

  /** Decodes a stream, whose encoding is told from its first {@code lookahead} bytes. */
  static Iterator<String> of(InputStream in, int lookahead) throws IOException {
    Reader text = new SmartEncodingInputStream(in, lookahead, WESTERN, true).getReader();
    return new BufferedReader(text).lines().map(Lines::clean).iterator();
  }

  /** Returns lines as one text again. */
  static Reader joined(Iterator<String> lines) {
    return new Reader() {
      private String line = "";
      private int done;

      @Override
      public int read(char[] buffer, int offset, int length) {
        if (done == line.length()) {
          if (!lines.hasNext()) {
            return -1;
          }
          line = lines.next() + "\n";
          done = 0;
        }
        int count = Math.min(length, line.length() - done);
        line.getChars(done, done + count, buffer, offset);
        done += count;
        return count;
      }

      @Override
      public void close() {}
    };
  }

  private static String clean(String raw) {
    if (raw.startsWith("PK\3\4")) {
      throw new InvalidDataException("is a workbook or a zip archive; save the sheet as CSV");
    }
    if (raw.contains("\0\0\0")) {
      throw new InvalidDataException("holds binary data, expected text");
    }
    String line = INVISIBLE.matcher(raw).replaceAll("");
    // A quote that a comment leaves open would swallow the rows after it.
    boolean open =
        line.stripLeading().startsWith("# ") && line.chars().filter(c -> c == '"').count() % 2 == 1;
    return open ? UNCLOSED_QUOTE.matcher(line).replaceAll("") : line;
  }
}
