package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;

/** A step's working memory, in one array, so that a vector in it is just an {@code int} offset. */
final class Frame {
  /** The spare elements after every area and row, into which padded work may spill. */
  static final int SLACK = 32;

  /** The least work that is worth a larger array, which then starts on a cache line. */
  private static final long FLOPS_TO_ALIGN = 4_000_000;

  private long size;
  private final boolean onHeap;
  private boolean holdsPanels;
  private Buffer.Memory memory = new Buffer.Memory();

  /** Starts after so many elements; see {@link MatrixKernels#lead}. */
  Frame(int lead) {
    size = lead;
    onHeap = lead > 0;
  }

  /** Sets aside an area, and returns its offset. */
  int reserve(long length) {
    int at = (int) size;
    size = Shapes.dimension(size + withSlack(length));
    return at;
  }

  /** Sets aside a matrix. */
  Rows reserve(long rows, long columns) {
    int stride = strideOf(columns);
    return new Rows(this, reserve((long) Shapes.dimension(rows) * stride), stride);
  }

  /** Returns working memory for kernels, in which packed matrices are part of this frame. */
  Scratch scratch(Call call) {
    return new Scratch() {
      @Override
      public Supplier<Object> array(ElementType type, int length) {
        return call.kernelScratch().array(type, length);
      }

      @Override
      public Room room(ElementType type, int length, int lead) {
        holdsPanels = true;
        return new Room(Frame.this::array, reserve(length));
      }
    };
  }

  /**
   * Takes the memory for all that has been reserved. Its contents are undefined at the start of a
   * run.
   */
  void allocate(Call call, ElementType type, long flops) {
    int aligned = Room.alignedLength((int) size);
    // Aligning the array to a cache line means enlarging it. That makes products with packed
    // matrices a fifth faster, so it is always worth it for those. Other work gains little, so then
    // the array may at most double.
    boolean align =
        onHeap
            && flops >= FLOPS_TO_ALIGN
            && type != ElementType.DOUBLE
            && (holdsPanels || 2 * size >= aligned);
    memory = call.scratch(type, align ? aligned : (int) size).memory();
  }

  Object array() {
    return memory.array;
  }

  /** Copies vectors from a tensor, where they are a stride apart, into rows of this frame. */
  void load(int rows, int at, int rowStride, Buffer tensor, int from, int stride, int length) {
    Runs.copyRows(rows, length, tensor.array(), from, stride, array(), at, rowStride);
  }

  /** Copies vectors the other way. */
  void store(int rows, int at, int rowStride, Buffer tensor, int to, int stride, int length) {
    Runs.copyRows(rows, length, array(), at, rowStride, tensor.array(), to, stride);
  }

  /** Returns the distance between the rows of a matrix. */
  static int strideOf(long columns) {
    return Shapes.dimension(withSlack(columns));
  }

  /** Rounds up to a multiple. */
  static int roundUp(int length, int multiple) {
    return Shapes.dimension((length + multiple - 1L) / multiple * multiple);
  }

  /** Returns an odd number of cache lines, so that rows spread over all the cache's sets. */
  private static long withSlack(long length) {
    return ((length + SLACK + Room.LINE - 1) / Room.LINE | 1) * Room.LINE;
  }
}
