package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.KernelExtension;
import ai.rondo.internal.kernel.KernelProvider;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Pages of just the size asked for, from {@code guard.c}. Each touches forbidden memory at its end
 * or, at random, its start, and is forbidden itself once it is given back. So the VM stops if the C
 * goes one byte too far, or uses a page that was released.
 */
public final class GuardedPages extends Pages implements KernelExtension {
  /** Names the library that was built from {@code guard.c}. */
  static final String LIBRARY = "rondo.guard";

  /** The system allows a process about 65,000 mappings, and a page takes two. */
  private static final int PAGES_PER_COLLECTION = 8_000;

  private static final Cleaner CLEANER = Cleaner.create();
  private static final AtomicInteger MAPPED = new AtomicInteger();

  static {
    System.load(System.getProperty(LIBRARY));
  }

  /** As the first service on the class path, this class puts whole sessions between guard pages. */
  @Override
  public KernelProvider extend(KernelProvider java) {
    System.out.println("between guard pages");
    return new NativeProvider(Library.load(), java, this);
  }

  /** Returns a page full of NaN, which spoils the result of a step that relies on its contents. */
  @Override
  Page take(long bytes) {
    return guarded(bytes, 0xFF);
  }

  @Override
  Page allocate(long bytes) {
    return guarded(bytes, 0);
  }

  @Override
  synchronized void give(Page page) {
    forbid(page.address, page.bytes.capacity());
  }

  private static Page guarded(long bytes, int filling) {
    if (MAPPED.incrementAndGet() % PAGES_PER_COLLECTION == 0) {
      System.gc();
    }
    ByteBuffer buffer = map(bytes, ThreadLocalRandom.current().nextInt(4) == 0, filling);
    Page page = new Page(buffer, 0, buffer.capacity());
    long address = page.address;
    CLEANER.register(buffer, () -> unmap(address, bytes));
    return page;
  }

  private static native ByteBuffer map(long bytes, boolean atStart, int filling);

  private static native void forbid(long address, long bytes);

  private static native void unmap(long address, long bytes);
}
