package ai.rondo.internal.plan;

import ai.rondo.Limits;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes that part of a workspace holds, and allocates them. Ledgers form a tree whose
 * root enforces the limits.
 */
final class Ledger {
  final Limits limits;
  private final @Nullable Ledger parent;
  private final boolean inBody;

  /** The blocks in the back end's memory that this ledger and its children count. */
  private @Nullable Set<Block> offHeap;

  private long bytes;
  private long overhead;
  private boolean refused;

  Ledger(Limits limits) {
    this(limits, null, false);
  }

  private Ledger(Limits limits, @Nullable Ledger parent, boolean inBody) {
    this.limits = limits;
    this.parent = parent;
    this.inBody = inBody;
  }

  Ledger child() {
    return new Ledger(limits, this, inBody);
  }

  /** Returns a ledger for a loop's body, whose blocks leave room for their tensors to grow. */
  Ledger childForBody() {
    return new Ledger(limits, this, true);
  }

  boolean isInBody() {
    return inBody;
  }

  /** Returns the bytes of tensors and working memory, which {@code maxRunBytes} bounds. */
  long bytes() {
    return bytes;
  }

  /** Returns the bytes of the recording itself, which count only towards the idle pool's bound. */
  long overhead() {
    return overhead;
  }

  void addOverhead(long more) {
    if (parent != null) {
      parent.addOverhead(more);
    }
    overhead += more;
  }

  /** Counts bytes that are about to be allocated or, if negative, were given up. */
  void add(long more) {
    if (parent != null) {
      parent.add(more);
    } else if (more > limits.maxRunBytes() - bytes) {
      refused = true;
      throw overLimit("needs " + more + " bytes on top of " + bytes);
    }
    bytes += more;
  }

  /** Returns whether this root has refused memory since the last call. */
  boolean takeRefusal() {
    boolean was = refused;
    refused = false;
    return was;
  }

  /** Refuses outputs whose copies, which may all be of one buffer, would be over the limit. */
  void checkCopies(long size) {
    if (size > limits.maxRunBytes()) {
      throw overLimit("the outputs take " + size + " bytes");
    }
  }

  private LimitExceededException overLimit(String amount) {
    return new LimitExceededException(
        "%s, which is over the limit of %s for one run (maxRunBytes)"
            .formatted(amount, limits.maxRunBytes()));
  }

  void releaseOffHeap() {
    if (offHeap != null) {
      for (Block block : offHeap.toArray(new Block[0])) {
        block.free();
      }
    }
  }

  /** Gives up everything that this ledger counts. */
  void clear() {
    releaseOffHeap();
    if (bytes != 0) {
      add(-bytes);
    }
    if (overhead != 0) {
      addOverhead(-overhead);
    }
  }

  /** Returns an empty buffer that may be resized, in memory that this ledger counts. */
  Buffer newBuffer() {
    return new Buffer(ElementType.FLOAT, new int[] {0}, new Block(null));
  }

  /** Returns memory that this ledger counts: the device's, if one is given, and otherwise zeros. */
  Block newBlock(@Nullable Device device, ElementType type, int size) {
    Block block = new Block(device);
    block.hold(type, size);
    return block;
  }

  /** Holds a value of the model to its limit. Working memory is held only to that on bytes. */
  void checkElements(int size) {
    if (size > limits.maxTensorElements()) {
      throw new LimitExceededException(
          "a tensor of "
              + size
              + " elements is over the limit of "
              + limits.maxTensorElements()
              + " (maxTensorElements)");
    }
  }

  /**
   * Rounds a size up to one of four steps between two powers of two. A tensor that grows with each
   * iteration then allocates a few times its final size in all, and wastes at most a quarter.
   */
  private static int withRoom(int size) {
    long step = Math.max(1, Integer.highestOneBit(size) / 4);
    return (int) Math.min((size + step - 1) / step * step, Math.max(size, Shapes.MAX_SIZE));
  }

  /** Memory that the ledger counts. It keeps its array for as long as that is large enough. */
  class Block extends Buffer.Memory {
    /** Null on the heap. Commands name a region by its address, so one is never replaced. */
    private final @Nullable Device device;

    private @Nullable Storage storage;
    int capacity;

    Block(@Nullable Device device) {
      this.device = device;
    }

    @Override
    public void reserve(ElementType type, int size) {
      checkElements(size);
      hold(type, size);
    }

    /** As {@link #reserve}, for any number of elements. */
    void hold(ElementType type, int size) {
      Storage wanted = Storage.of(type);
      if (wanted != storage || size > capacity) {
        free();
        allocate(wanted, size);
      }
    }

    /** Makes room for more elements of the type that it holds, and keeps those that it has. */
    void extend(ElementType type, int size) {
      checkElements(size);
      if (size > capacity) {
        Storage held = Storage.of(type);
        Object old = array;
        int length = capacity;
        allocate(held, size);
        System.arraycopy(old, 0, array, 0, length);
        add(-(long) length * held.bytes());
      }
    }

    private void allocate(Storage wanted, int size) {
      int length = inBody ? withRoom(size) : size;
      add((long) length * wanted.bytes());
      storage = wanted;
      capacity = length;
      array = device == null ? wanted.allocate(length) : device.allocate(length);
      for (Ledger ledger = Ledger.this; device != null && ledger != null; ledger = ledger.parent) {
        ledger.offHeap = ledger.offHeap == null ? new HashSet<>() : ledger.offHeap;
        ledger.offHeap.add(this);
      }
    }

    void free() {
      if (array instanceof Region region) {
        region.release();
        for (Ledger ledger = Ledger.this; ledger != null; ledger = ledger.parent) {
          Objects.requireNonNull(ledger.offHeap).remove(this);
        }
      }
      if (storage != null) {
        add(-(long) capacity * storage.bytes());
      }
      storage = null;
      capacity = 0;
      array = EMPTY;
    }
  }
}
