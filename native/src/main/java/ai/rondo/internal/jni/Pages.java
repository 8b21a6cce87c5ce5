package ai.rondo.internal.jni;

import ai.rondo.error.LimitExceededException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Allocates memory off the heap, as direct buffers. So the JVM counts it, bounds it by {@code
 * -XX:MaxDirectMemorySize}, and frees it once nothing refers to it.
 *
 * <p>A model whose inputs keep changing their length drops a workspace on every run, and makes too
 * little other garbage to set off a collection. So pages that are given back are used again. They
 * are held weakly meanwhile, and the next collection frees those that nobody has taken.
 *
 * <p>Only garbage on the heap sets off a collection, and a dropped session may leave almost none.
 * So each new page is paid for with garbage, and dead pages take less room than the heap's own
 * garbage.
 */
class Pages {
  private static final int LINE = 64;
  private static final int SYSTEM_PAGE = 4096;

  /** A buffer's index is an int, and it needs room to be aligned. */
  private static final long MOST_BYTES = Integer.MAX_VALUE - 2L * SYSTEM_PAGE;

  /** The first pages are not paid for, so that a small application starts no slower. */
  private static final long FREE_BYTES = 16 << 20;

  /** The bytes of garbage for each byte of a page. */
  private static final int PRICE = 2;

  /** Every collector takes an array of this size for an ordinary young object. */
  private static final int GARBAGE_BYTES = 1 << 14;

  /**
   * Refers to the buffer and not to its page. A young collection may free the page and keep the
   * buffer, whose cleaner has grown old, and that memory must still be found.
   */
  private static final class Spare extends WeakReference<ByteBuffer> {
    final int start;

    Spare(Page page) {
      super(page.whole);
      start = page.start;
    }
  }

  private final Map<Integer, Deque<Spare>> spare = new HashMap<>();
  private final AtomicInteger allocated = new AtomicInteger();
  private final AtomicLong unpaid = new AtomicLong(-FREE_BYTES);

  /** An array that is stored here cannot be optimised away. */
  @SuppressWarnings("UnusedVariable")
  private volatile byte @Nullable [] garbage;

  /** Returns a page of at least so many bytes, with undefined contents. */
  Page take(long bytes) {
    // There are four sizes between two powers of two, so at most a fifth of a page is unused.
    long step = Math.max(4 * LINE, Long.highestOneBit(bytes) / 4);
    long size = Math.max(bytes, Math.min((bytes + step) / step * step, MOST_BYTES));
    Page page = size > MOST_BYTES ? null : reuse((int) size);
    return page != null ? page : allocate(size);
  }

  /** Takes back a page that will not be used again. */
  synchronized void give(Page page) {
    Deque<Spare> shelf = spare.get(page.bytes.capacity());
    if (shelf == null) {
      shelf = new ArrayDeque<>();
      spare.put(page.bytes.capacity(), shelf);
    }
    shelf.push(new Spare(page));
  }

  private synchronized @Nullable Page reuse(int size) {
    Deque<Spare> shelf = spare.get(size);
    Page page = null;
    while (page == null && shelf != null && !shelf.isEmpty()) {
      Spare next = shelf.pop();
      ByteBuffer whole = next.get();
      page = whole == null ? null : new Page(whole, next.start, size);
    }
    return page;
  }

  /** Returns a new page of zeros, which starts a cache line. */
  Page allocate(long bytes) {
    if (bytes > MOST_BYTES) {
      throw new LimitExceededException(
          "a tensor of "
              + bytes
              + " bytes is over the 2 GiB that the native kernels can address;"
              + " use a smaller batch, or start Java with -Drondo.native=false");
    }
    // The system starts all large buffers at one place in its pages, where they would evict each
    // other from the first-level cache. So each starts some lines further in than the last.
    int skip =
        bytes < 16 * SYSTEM_PAGE
            ? 0
            : (allocated.getAndIncrement() * 11 * LINE) & (SYSTEM_PAGE - 1);
    pay(bytes);
    ByteBuffer whole = newBuffer((int) bytes + LINE + skip);
    return new Page(whole, (int) (-Library.addressOf(whole) & (LINE - 1)) + skip, (int) bytes);
  }

  private void pay(long bytes) {
    for (long owed = unpaid.addAndGet(bytes); owed > 0; ) {
      garbage = new byte[GARBAGE_BYTES];
      owed = unpaid.addAndGet(-GARBAGE_BYTES / PRICE);
    }
  }

  private ByteBuffer newBuffer(int bytes) {
    WeakReference<Object> uncollected = new WeakReference<>(new Object());
    try {
      return ByteBuffer.allocateDirect(bytes);
    } catch (OutOfMemoryError e) {
      if (uncollected.refersTo(null)) {
        throw refusal(bytes, "", e);
      }
    }
    // The JVM asks for a collection before it refuses, but -XX:+DisableExplicitGC ignored that.
    long most = Runtime.getRuntime().maxMemory();
    for (long made = 0; made < most && !uncollected.refersTo(null); made += GARBAGE_BYTES) {
      garbage = new byte[GARBAGE_BYTES];
    }
    try {
      return ByteBuffer.allocateDirect(bytes);
    } catch (OutOfMemoryError e) {
      throw refusal(bytes, ", or leave out -XX:+DisableExplicitGC", e);
    }
  }

  private static LimitExceededException refusal(int bytes, String otherWay, Throwable cause) {
    return new LimitExceededException(
        "the JVM refused "
            + bytes
            + " bytes off the heap; raise -XX:MaxDirectMemorySize, which by default is -Xmx"
            + otherWay,
        cause);
  }
}
