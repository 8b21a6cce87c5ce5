package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Device;
import java.lang.ref.Reference;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The commands that one thread has written for commands.c. A command is a list of 32-bit words: its
 * kind, its length, and then the fields of its C structure, in their order.
 *
 * <p>A place in a region is written together with the extent that the command touches there, which
 * is checked. The C checks nothing. The tape keeps every page that it names alive.
 */
final class Tape {
  /** The kinds of command, in the order of the table in commands.c. */
  enum Kind {
    MAP,
    FOLD,
    COPY,
    PRODUCT,
    PACK,
    CELLS,
    SLOPES,
    GATES,
    CORRELATE,
    SEGMENTS,
    SPREAD,
    GATHER,
    BYTES,
    RANGES,
    FOURIER,
    PATCHES,
    ATTENTION
  }

  /** The multiply-adds that one call may take: about a millisecond. */
  static final int CALL_WORK = 1 << 25;

  /** The cost of reading and writing one element, in multiply-adds. */
  static final int ELEMENT_WORK = 32;

  /** The most elements that one element-wise command or copy takes. */
  static final int CALL_ELEMENTS = CALL_WORK / ELEMENT_WORK;

  /** Commands that are not being recorded are run once they have this many words. */
  private static final int BATCH_WORDS = 1 << 10;

  /** A step with more words than this writes its commands again on every run. */
  private static final int MOST_RECORDED_WORDS = 1 << 18;

  /** The end of a call, after so many words, and what Java does before the next one. */
  record Cut(int words, Runnable action) {}

  /**
   * What a step wrote.
   *
   * @param work the work after the last cut
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Recorded(int[] words, Object[] pages, List<Cut> cuts, long work)
      implements Device.Commands {
    @Override
    public long bytes() {
      // A replay has a copy of the words.
      return Integer.BYTES * (2L * words.length + pages.length);
    }
  }

  private final Pages pages;

  /** Null if each command runs at once, as those that pack constants do. */
  private final @Nullable Runnable checkCancelled;

  private final ArrayList<Page> named = new ArrayList<>();
  private int[] words = new int[64];

  // The words up to `done` have run, those up to `size` are whole commands, and those up to `next`
  // belong to the command that is being written.
  private int done;
  private int size;
  private int next;

  private long work;
  private @Nullable List<Cut> cuts;
  private @Nullable Page code;
  private IntBuffer codeWords = IntBuffer.allocate(0);

  Tape(Pages pages, @Nullable Runnable checkCancelled) {
    this.pages = pages;
    this.checkCancelled = checkCancelled;
  }

  @SuppressWarnings("EnumOrdinal")
  Tape begin(Kind kind) {
    next = size;
    return put(kind.ordinal()).put(0);
  }

  Tape put(int value) {
    if (next == words.length) {
      words = Arrays.copyOf(words, 2 * next);
    }
    words[next++] = value;
    return this;
  }

  Tape put(boolean value) {
    return put(value ? 1 : 0);
  }

  Tape putFloat(double value) {
    return put(Float.floatToRawIntBits((float) value));
  }

  /** Writes the start of a table. The command has its own copy, which nothing can change. */
  Tape put(int[] table, int length) {
    if (next + length > words.length) {
      words = Arrays.copyOf(words, 2 * (next + length));
    }
    System.arraycopy(table, 0, words, next, length);
    next += length;
    return this;
  }

  /** Writes the address of a run, or a null pointer for a null region. */
  Tape run(@Nullable Object region, long at, long count) {
    if (region == null) {
      return put(0).put(0);
    }
    NativeRegion memory = (NativeRegion) region;
    if (count != 0) {
      Objects.checkFromIndexSize(at, count, memory.length);
    }
    return address(memory, at);
  }

  /** Writes the address of the elements {@code at + i * row + j * column}, and checks them all. */
  Tape matrix(@Nullable Object region, long at, int rows, int row, int columns, int column) {
    return box(region, at, 1, 0, rows, row, columns, column);
  }

  /** Does likewise for three axes, each a count and then a stride. Strides may be negative. */
  Tape box(
      @Nullable Object region,
      long at,
      int planes,
      int plane,
      int rows,
      int row,
      int columns,
      int column) {
    if (region == null) {
      return put(0).put(0);
    }
    NativeRegion memory = (NativeRegion) region;
    if ((planes | rows | columns) < 0) {
      throw new IndexOutOfBoundsException("a box of " + planes + " by " + rows + " by " + columns);
    }
    if (planes > 0 && rows > 0 && columns > 0) {
      long deep = (planes - 1L) * plane;
      long down = (rows - 1L) * row;
      long across = (columns - 1L) * column;
      // Each axis is checked by itself first, so that their sum cannot overflow.
      Objects.checkIndex(
          Math.max(Math.abs(deep), Math.max(Math.abs(down), Math.abs(across))), memory.length);
      Objects.checkIndex(
          at + Math.min(0, deep) + Math.min(0, down) + Math.min(0, across), memory.length);
      Objects.checkIndex(
          at + Math.max(0, deep) + Math.max(0, down) + Math.max(0, across), memory.length);
    }
    return address(memory, at);
  }

  private Tape address(NativeRegion region, long at) {
    Page page = region.page();
    if (named.isEmpty() || named.get(named.size() - 1) != page) {
      named.add(page);
    }
    long address = page.address + Float.BYTES * at;
    return put((int) address).put((int) (address >>> Integer.SIZE));
  }

  /** Completes a command that costs so many multiply-adds. */
  void end(long cost) {
    words[size + 1] = next - size;
    size = next;
    work += cost;
    if (checkCancelled == null) {
      flush();
      release();
    } else if (work >= CALL_WORK) {
      cut(checkCancelled);
      checkCancelled.run();
    } else if (size > (cuts == null ? BATCH_WORDS : MOST_RECORDED_WORDS)) {
      cuts = null;
      send();
    }
  }

  /** Runs what is waiting, and ends a recording without a result. */
  void flush() {
    cuts = null;
    if (size > 0) {
      send();
      work = 0;
    }
  }

  /**
   * Runs what is waiting and, if a step is being recorded, notes what to do here on each replay.
   */
  void cut(Runnable action) {
    send();
    work = 0;
    if (cuts != null) {
      cuts.add(new Cut(size, action));
    }
  }

  boolean isRecording() {
    return cuts != null;
  }

  private void send() {
    int count = size - done;
    if (count > 0) {
      Page page = code;
      if (page == null || codeWords.capacity() < count) {
        release();
        page = pages.take((long) Integer.BYTES * Math.max(count, 2 * BATCH_WORDS));
        code = page;
        codeWords = page.bytes.asIntBuffer();
      }
      codeWords.put(0, words, done, count);
      try {
        Library.execute(page.address, count);
      } finally {
        Reference.reachabilityFence(this);
      }
    }
    done = size;
    if (cuts == null) {
      discard();
    }
  }

  void discard() {
    done = 0;
    size = 0;
    cuts = null;
    named.clear();
  }

  /** Runs a step, and returns what it wrote unless that cannot be replayed. */
  @Nullable Recorded record(Runnable step) {
    flush();
    work = 0;
    cuts = new ArrayList<>();
    try {
      step.run();
      send();
      return cuts == null
          ? null
          : new Recorded(Arrays.copyOf(words, size), named.toArray(), cuts, work);
    } finally {
      discard();
      if (words.length > 4 * BATCH_WORDS) {
        words = new int[2 * BATCH_WORDS];
        named.trimToSize();
      }
    }
  }

  /** Gives back the page from which commands are run. */
  void release() {
    if (code != null) {
      pages.give(code);
    }
    code = null;
  }
}
