package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.CellLayout;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a run of batch rows, with its working memory. Tracks share nothing that they
 * write, so they may run on different threads, and a row's results don't depend on its track.
 */
final class Track {
  /** More temporary vectors than any cell needs for one row. */
  private static final int CELL_TEMPORARIES = 48;

  /**
   * An R with this many elements or more fills a core's cache, so each thread should read only a
   * part of it.
   */
  private static final int LARGE_RECURRENCE = 1 << 17;

  /**
   * The most threads that share one track's products with such an R. Only one of them computes the
   * gates, so more would mostly wait.
   */
  private static final int THREADS_PER_TRACK = 4;

  /**
   * How many input rows, taken from several steps, are multiplied by W in one product. They must be
   * enough to spread the cost of reading W, and few enough that their sums are still in the cache
   * when the steps use them.
   */
  private static final int BLOCK_ROWS = 128;

  final Operands operands;
  final int direction;

  /** The {@link Schedule} rank of the first row. */
  final int firstRank;

  final int rows;

  /** One for each thread that may share the columns of its products. */
  final Multiplier[] multipliers;

  /** The steps whose inputs one product projects. */
  final int blockSteps;

  final Frame frame;
  final Vectors vectors;
  final State[] carried;
  private final List<Projection> recurrence = new ArrayList<>();
  private final int stateStride;

  /** Whether step k is each row's k-th from its own end, not the same time in all rows. */
  private final boolean countsFromEnds;

  private Track(
      Operands operands,
      Projection.@Nullable Source r,
      int direction,
      int firstRank,
      int rows,
      int threads) {
    this.operands = operands;
    this.frame = operands.frame;
    this.direction = direction;
    this.firstRank = firstRank;
    this.rows = rows;
    this.countsFromEnds = operands.layer.quantized && operands.layer.isReversed(direction);
    this.blockSteps = Math.max(1, Math.min(operands.sizes.steps, BLOCK_ROWS / Math.max(1, rows)));
    this.multipliers = new Multiplier[threads];
    Arrays.setAll(multipliers, thread -> operands.multiplier(blockSteps * rows));
    this.vectors = new Vectors(frame, operands, operands.sizes.hidden, CELL_TEMPORARIES);
    this.stateStride = Frame.roundUp(vectors.size, Frame.SLACK);
    this.carried = operands.layer.kind.states();
    for (int part = 0; r != null && part < r.parts(); part++) {
      recurrence.add(r.projection(this, part, true));
    }
  }

  /**
   * Splits a node's work for so many tasks: by direction first, and then by batch rows or, where R
   * is large or the rows are few, by the columns of each product.
   */
  static List<Track> split(Operands operands, Projection.@Nullable Source r, int tasks) {
    int batch = operands.sizes.batch;
    int directions = operands.layer.directions;
    int threads = operands.layer.quantized ? 1 : Math.max(1, tasks / directions);
    Buffer recurrence = operands.find(Input.R);
    boolean large = recurrence != null && recurrence.size() / directions >= LARGE_RECURRENCE;
    int groups = Math.max(1, Math.min(batch, large ? threads / THREADS_PER_TRACK : threads));
    List<Track> tracks = new ArrayList<>();
    for (int direction = 0; direction < directions; direction++) {
      for (int group = 0; group < groups; group++) {
        int first = share(batch, group, groups);
        int rows = share(batch, group + 1, groups) - first;
        tracks.add(new Track(operands, r, direction, first, rows, threads / groups));
      }
    }
    return tracks;
  }

  /** Returns where one of several nearly equal shares of a range starts. */
  static int share(int total, int index, int shares) {
    return (int) ((long) total * index / shares);
  }

  boolean has(Input input) {
    return operands.find(input) != null;
  }

  /** Copies this direction's part of an input into the frame. */
  void load(Input input, int to) {
    Buffer source = operands.get(input);
    frame.load(1, to, 0, source, direction * source.dim(1), 0, source.dim(1));
  }

  int recurrenceParts() {
    return recurrence.size();
  }

  /** Returns the product with a part of this direction's R. */
  Projection recurrence(int part) {
    return recurrence.get(part);
  }

  /** Returns the arithmetic for one activation of several adjacent blocks of H values. */
  Vectors vectorsOf(int blocks) {
    return new Vectors(
        frame, operands, Shapes.dimension((long) blocks * vectors.size), Activation.TEMPORARIES);
  }

  /** Sets aside the states of every row, or their gradients. */
  Rows reserveStates() {
    return frame.reserve(rows, statesLength());
  }

  /** Sets aside the sums of every row for so many steps. */
  Rows reserveSums(int steps) {
    return frame.reserve((long) steps * rows, sumsLength());
  }

  /** Describes the rows of states and sums to a fused cell. */
  CellLayout layout(CellForm form, int peepholesAt, int biasAt) {
    int states = Frame.strideOf(statesLength());
    int sums = Frame.strideOf(sumsLength());
    return new CellLayout(form, vectors.size, stateStride, states, sums, peepholesAt, biasAt);
  }

  /** A cell that has no state c may use that place for something else. */
  private long statesLength() {
    return Math.max(2L, carried.length) * stateStride;
  }

  private long sumsLength() {
    return (long) operands.layer.kind.sums * vectors.size;
  }

  /** Returns where a state lies within a row's states. */
  @SuppressWarnings("EnumOrdinal") // The order is a layout in memory, and is never stored.
  int offsetOf(State state) {
    return state.ordinal() * stateStride;
  }

  /** Returns the number of elements in one row's state. */
  int sizeOf(State state) {
    return operands.sizes.of(state);
  }

  /** Returns the steps of the longest row. */
  int steps() {
    return rows == 0 ? 0 : operands.schedule.length(firstRank);
  }

  /** Returns the time step that comes at an index of this direction's walk. */
  int stepAt(int index) {
    return operands.layer.isReversed(direction) && !countsFromEnds ? steps() - 1 - index : index;
  }

  /** Returns how many of this track's rows take part in a step. */
  int rowsAt(int step) {
    return Math.min(rows, operands.schedule.rowsAt(step) - firstRank);
  }

  /** Returns where a row's vector lies in a tensor. */
  int locate(Strided tensor, int step, int row) {
    int time = countsFromEnds ? operands.schedule.length(firstRank + row) - 1 - step : step;
    return tensor.at(time, direction, operands.schedule.row(firstRank + row));
  }

  /** Returns how many of so many rows lie evenly spaced in a tensor. */
  int evenRows(int count) {
    Schedule schedule = operands.schedule;
    return schedule.isReordered() || (countsFromEnds && schedule.hasPadding()) ? 1 : count;
  }

  /** Copies the vectors of the first so many rows from a tensor into the frame. */
  void read(Strided tensor, int step, int count, Rows target, int at, int length) {
    for (int row = 0, even = evenRows(count); row < count; row += even) {
      frame.load(
          even,
          at + row * target.stride,
          target.stride,
          tensor.buffer(),
          locate(tensor, step, row),
          tensor.rowStride(),
          length);
    }
  }

  /** Copies a state of the first so many rows to their place in a tensor. */
  void write(Rows states, State state, int count, Strided tensor, int step) {
    for (int row = 0, even = evenRows(count); row < count; row += even) {
      frame.store(
          even,
          states.at(row) + offsetOf(state),
          states.stride,
          tensor.buffer(),
          locate(tensor, step, row),
          tensor.rowStride(),
          sizeOf(state));
    }
  }

  /** Sets a state of the rows from {@code first} on to a value. */
  void fill(Rows states, State state, int first, double value) {
    Object m = frame.array();
    int at = states.at(first) + offsetOf(state);
    int stride = states.stride;
    operands.arrays.mapRows(
        Op.FILL,
        value,
        0,
        ArrayKernels.Repeats.NEITHER,
        rows - first,
        vectors.width,
        m,
        at,
        stride,
        m,
        at,
        stride,
        m,
        at,
        stride);
  }

  /** Returns how many rows have any steps. The others' final states are 0, whatever came in. */
  int rowsWithSteps() {
    return steps() == 0 ? 0 : rowsAt(0);
  }
}
