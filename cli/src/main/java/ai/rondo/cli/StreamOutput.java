package ai.rondo.cli;

import ai.rondo.audio.WavWriter;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.frames.Layout;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * Where the results of {@code rondo stream} go, as they come. A <i>feed</i> takes some more of the
 * source through the model, leaves its results here, and returns false once the source has ended.
 */
final class StreamOutput {
  final Queue<String> lines = new ArrayDeque<>();
  final Queue<float[]> audio = new ArrayDeque<>();

  private final Optional<Path> file;
  private final Terminal terminal;
  private long clipped;

  StreamOutput(Arguments arguments, Terminal terminal) {
    file = arguments.path("output");
    this.terminal = terminal;
  }

  boolean isAudio() {
    return file.filter(name -> name.toString().toLowerCase(Locale.ROOT).endsWith(".wav"))
        .isPresent();
  }

  /** Rows on a terminal show the progress themselves, and a bar would garble them. */
  boolean leavesRoomForABar() {
    return file.isPresent() || !Progress.hasConsole();
  }

  void writeAudio(int rate, BooleanSupplier feed) {
    clipped = WavWriter.write(file.orElseThrow(), rate, drained(audio, feed));
  }

  void writeLines(BooleanSupplier feed) {
    Iterator<String> all = drained(lines, feed);
    if (file.isEmpty()) {
      all.forEachRemaining(
          line -> {
            terminal.csv(line);
            // This stops at once when the reader has gone, as head does.
            terminal.requireOutput();
          });
      return;
    }
    AtomicFile.stream(
        file.get(),
        channel -> {
          Writer out = Channels.newWriter(channel, StandardCharsets.UTF_8);
          while (all.hasNext()) {
            out.append(all.next()).append('\n');
          }
          out.flush();
        });
  }

  /** Ends a layout, and refuses a source of so many rows or samples if it has given no line. */
  static void finish(Layout layout, long length, String unit, int frame) {
    if (!layout.finish()) {
      throw new InvalidDataException(
          "the file has %d %s, expected at least one frame of %d, and enough for a result"
              .formatted(length, unit, frame));
    }
  }

  /** Says what the lines leave out of a source that does not end with a whole frame. */
  void noteLeftOut(boolean delayed, long rest, String unit) {
    terminal.note(
        delayed
            ? "the model cannot end at this length, so the results that need more "
                + unit
                + " are left out"
            : "the last " + rest + " " + unit + " make no whole frame, and are left out");
  }

  /** Says what has been written. */
  void report() {
    if (clipped > 0) {
      terminal.note(clipped + " samples of the result lay beyond full scale, and are clipped");
    }
    file.ifPresent(name -> terminal.note("wrote " + name));
  }

  private static <T> Iterator<T> drained(Queue<T> results, BooleanSupplier feed) {
    return new Iterator<>() {
      private boolean more = true;

      @Override
      public boolean hasNext() {
        while (results.isEmpty() && more) {
          more = feed.getAsBoolean();
        }
        return !results.isEmpty();
      }

      @Override
      public T next() {
        return results.remove();
      }
    };
  }
}
