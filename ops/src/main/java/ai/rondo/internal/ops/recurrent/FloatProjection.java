package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.RunContext;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Takes one {@link Track}'s products with W or R, and shares their columns among threads. */
final class FloatProjection implements Projection, Workers.Task {
  /** The panels that the product reads side by side for a single row. */
  private static final int STRIP_PANELS = 4;

  /**
   * A product of fewer rows takes as long as one of this many, since reading the weights is what
   * takes the time.
   */
  private static final int FEWEST_ROWS = 4;

  /** From this many rows on, it matters little which cache the weights come from. */
  private static final int MANY_ROWS = 16;

  /**
   * A worker thread stays awake between the steps of a sequence, so it is worth using for work that
   * is smaller than usual by this factor.
   */
  private static final int AWAKE_DISCOUNT = 4;

  /**
   * In a step with more multiply-adds than this, the overhead of its kernel calls is negligible.
   */
  private static final int SMALL_STEP = 1 << 23;

  private final PackedMatrix matrix;
  private final int width;
  private final Multiplier[] multipliers;
  private final Workers workers;
  private final RunContext context;
  private final int threads;
  private final int strip;
  private final int strips;
  private final boolean alternates;
  private final boolean isSmall;
  private boolean rightToLeft;

  // The product under way, for the workers.
  private final AtomicInteger claimed = new AtomicInteger();
  private int tasks;
  private int rows;
  private @Nullable Rows a;
  private int from;
  private @Nullable Rows start;
  private @Nullable Rows c;
  private int to;

  /**
   * Plans the products with a matrix.
   *
   * @param alternates whether products of few rows read the matrix in opposite orders on alternate
   *     calls, so that each starts on the part that the last one left in cache
   */
  FloatProjection(Track track, PackedMatrix matrix, boolean alternates) {
    Operands operands = track.operands;
    this.matrix = matrix;
    this.width = operands.padded(matrix.columns());
    this.multipliers = track.multipliers;
    this.workers = operands.layer.backend.workers();
    this.context = operands.context;
    this.threads = multipliers.length;
    this.strip = STRIP_PANELS * operands.matrix.columnUnit();
    this.strips = Frame.roundUp(width, strip) / strip;
    this.alternates = alternates;
    this.isSmall =
        tasksFor(track.rows) == 1 && (long) track.rows * matrix.depth() * width <= SMALL_STEP;
  }

  private int tasksFor(int count) {
    long work = 2L * Math.max(count, FEWEST_ROWS) * matrix.depth() * width;
    return threads == 1
        ? 1
        : Math.min(Math.min(strips, threads), workers.tasksFor(AWAKE_DISCOUNT * work));
  }

  @Override
  public @Nullable PackedMatrix fusible() {
    return isSmall ? matrix : null;
  }

  @Override
  public void multiply(int rows, Rows a, int from, @Nullable Rows start, Rows c, int to) {
    this.tasks = tasksFor(rows);
    this.rows = rows;
    this.a = a;
    this.from = from;
    this.start = start;
    this.c = c;
    this.to = to;
    if (tasks > 1) {
      claimed.set(0);
      context.flush();
      workers.run(tasks, this);
    } else {
      multiplyStrips(0, 0, strips);
    }
    rightToLeft = !rightToLeft;
  }

  /**
   * For few rows each task has fixed strips, which stay in its core's cache. For many, tasks claim
   * ever shorter runs of strips, so that they finish together even if one core is slower.
   */
  @Override
  public void run(int task) {
    if (rows < MANY_ROWS) {
      multiplyStrips(task, Track.share(strips, task, tasks), Track.share(strips, task + 1, tasks));
      context.flush();
      return;
    }
    for (int first = claimed.get(); first < strips; first = claimed.get()) {
      int end = first + Math.max(1, (strips - first) / (2 * tasks));
      if (claimed.compareAndSet(first, end)) {
        multiplyStrips(task, first, end);
        // A task that only left commands would claim all the strips before it had done any.
        context.flush();
      }
    }
  }

  private void multiplyStrips(int task, int first, int end) {
    Rows left = Objects.requireNonNull(a);
    Rows result = Objects.requireNonNull(c);
    Object m = result.array();
    int column = first * strip;
    if (start != null) {
      multipliers[task].start(m, start.at(0) + to + column, start.stride);
    }
    multipliers[task]
        .left(m, left.at(0) + from, left.stride)
        .result(m, result.at(0) + to + column, result.stride)
        .columnRange(column, Math.min(end * strip, width) - column)
        .rightToLeft(alternates && rightToLeft && rows < FEWEST_ROWS)
        .multiply(rows, matrix);
  }
}
