package ai.rondo.internal.ops.stateful;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.ArrayKernels.Repeats;
import ai.rondo.internal.kernel.AttentionKernel;
import ai.rondo.internal.kernel.AttentionKernel.Head;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Takes one head of linear attention back through its steps. With G as the gradient of the state S,
 * and D as the state before, once it has decayed, a step is undone by
 *
 * <pre>
 * dq = scale · S dy        G += scale · q ⊗ dy
 * du = Gᵀk                 dk = G u
 * dv = β du                dβ = du · (v − Dᵀk)       without a rate, dv = du
 * dk −= D dv               G −= k ⊗ dv               only with a rate
 * dlog decay = Σ G ⊙ D     G = decay ⊙ G
 * </pre>
 *
 * <p>The states of all T steps would take too much memory. So a first pass keeps one state in √T,
 * and the others are computed again, a block at a time.
 */
final class BackwardHead {
  private final AttentionInputs in;
  private final Buffer dy;
  private final @Nullable Buffer dPresent;
  private final @Nullable Buffer[] gradients;
  private final AttentionKernel kernel;
  private final ArrayKernels arrays;
  private final RunContext context;
  private final Head forward;
  private final Head outer;
  private final int size;
  private final int block;
  private final int blocks;

  // One buffer holds all the working values, which start at these places.
  private final Buffer memory;
  private final int work;
  private final int g;
  private final int starts;
  private final int states;
  private final int u;
  private final int du;
  private final int zeros;
  private final int spare;
  private final int dots;
  private long taken;

  BackwardHead(
      Call call,
      AttentionInputs in,
      Buffer dy,
      @Nullable Buffer dPresent,
      @Nullable Buffer[] gradients) {
    this.in = in;
    this.dy = dy;
    this.dPresent = dPresent;
    this.gradients = gradients;
    kernel = in.rule.backend().provider().attention();
    arrays = in.rule.backend().arrays();
    context = call.context();
    forward = in.newHead();
    forward.queries = 1;
    outer = in.newHead();
    outer.queries = 1;
    outer.steps = 1;
    outer.scale = 1;
    size = in.stateSize();
    block = Math.max(1, (int) Math.sqrt(in.steps));
    blocks = (in.steps + block - 1) / block;
    work = take(forward.workSize());
    g = take(size);
    starts = take((blocks + 1L) * size);
    states = take((block + 1L) * size);
    u = take(in.values);
    du = take(in.values);
    zeros = take(in.values);
    spare = take(in.values);
    dots = take(in.keys);
    memory = call.scratch(ElementType.FLOAT, Shapes.dimension(taken));
  }

  private int take(long count) {
    taken += count;
    return Shapes.dimension(taken - count);
  }

  /** Adds to the gradients what comes from one head, which are numbered through all rows. */
  void run(int head) {
    Object m = memory.array();
    forward.work.set(m, work, 0);
    forward.y.set(m, spare, 0);
    outer.work.set(m, work, 0);
    Runs.clear(m, zeros, in.values);
    in.copyState(in.past, head, m, starts);
    for (int i = 0; i < blocks - 1; i++) {
      advance(head, i * block, block, starts + i * size);
    }
    in.copyState(dPresent, head, m, g);
    for (int i = blocks - 1; i >= 0; i--) {
      int first = i * block;
      int count = Math.min(block, in.steps - first);
      Runs.copy(m, starts + i * size, m, states, size);
      for (int t = 0; t < count; t++) {
        advance(head, first + t, 1, states + t * size);
      }
      for (int t = count - 1; t >= 0; t--) {
        undo(head, first + t, states + t * size);
      }
    }
    Buffer dPast = gradients[AttentionInputs.PAST];
    if (dPast != null) {
      Runs.copy(m, g, dPast.array(), head * size, size);
    }
    outer.letGo();
  }

  /** Takes a state through some steps from t on, and puts the result behind it. */
  private void advance(int head, int t, int steps, int state) {
    in.aim(forward, head, t);
    forward.steps = steps;
    forward.before.set(memory.array(), state, 0);
    forward.after.set(memory.array(), state + size, 0);
    kernel.advance(forward);
    forward.letGo();
    context.checkCancelled();
  }

  /** Undoes step t, given the state before it, behind which lies the state after it. */
  private void undo(int head, int t, int before) {
    Object m = memory.array();
    int n = in.values;
    int kAt = in.at(in.k, in.keys, head, t);
    int vAt = in.at(in.v, n, head, t);
    outer.q.set(in.k.array(), kAt, 0);
    for (int query = 0; query < in.queries; query++) {
      int qAt = in.at(in.q, in.queries * in.keys, head, t) + query * in.keys;
      int dyAt = in.at(dy, in.queries * n, head, t) + query * n;
      arrays.map(Op.AFFINE, in.scale, 0, dy.array(), dyAt, m, spare, n);
      addDots(0, qAt, in.keys, n, before + size, spare, 0);
      addOuter(g, in.q, qAt, spare, du);
    }

    // The state after the step is no longer needed, so D takes its place.
    Buffer decay = in.decay;
    int decayed = decay == null ? before : before + size;
    int decayAt = decay == null ? 0 : in.at(decay, in.decays(), head, t);
    if (decay != null) {
      scaleRows(in.decays(), size / in.decays(), before, decay, decayAt, decayed);
    }
    Buffer beta = in.beta;
    if (beta == null) {
      Runs.copy(in.v.array(), vAt, m, u, n);
    } else {
      int betaAt = in.at(beta, 1, head, t);
      addOuter(decayed, in.k, kAt, zeros, u);
      arrays.map(Op.SUBTRACT, in.v.array(), vAt, m, u, m, u, n);
      addDots(AttentionInputs.BETA, betaAt, 1, n, du, u, 0);
      scaleRows(1, n, u, beta, betaAt, u);
      scaleRows(1, n, du, beta, betaAt, du);
    }
    addDots(1, kAt, in.keys, n, g, u, 0);
    add(2, vAt, du, n);
    if (beta != null) {
      arrays.map(Op.AFFINE, -1, 0, m, du, m, du, n);
      addDots(1, kAt, in.keys, n, decayed, du, 0);
      addOuter(g, in.k, kAt, du, spare);
    }
    if (decay != null) {
      int each = size / in.decays();
      addDots(AttentionInputs.DECAY, decayAt, in.decays(), each, g, decayed, each);
      scaleRows(in.decays(), each, g, decay, decayAt, g);
    }
  }

  /** Computes matrix += x ⊗ y, and then result = matrixᵀk. That is one plain step of the kernel. */
  private void addOuter(int matrix, Buffer x, int xAt, int y, int result) {
    outer.k.set(x.array(), xAt, 0);
    outer.v.set(memory.array(), y, 0);
    outer.y.set(memory.array(), result, 0);
    outer.before.set(memory.array(), matrix, 0);
    outer.after.set(memory.array(), matrix, 0);
    kernel.advance(outer);
  }

  /** Adds to an input's gradient the dot product of each row of a with b, or with a row of b. */
  private void addDots(int input, int at, int rows, int n, int a, int b, int bRow) {
    if (gradients[input] != null) {
      Object m = memory.array();
      arrays.foldRows(Fold.DOT, 1, rows, n, m, a, n, m, b, bRow, m, dots);
      add(input, at, dots, rows);
    }
  }

  private void add(int input, int at, int terms, int n) {
    Buffer gradient = gradients[input];
    if (gradient != null) {
      arrays.map(Op.ADD, gradient.array(), at, memory.array(), terms, gradient.array(), at, n);
    }
  }

  private void scaleRows(int rows, int n, int from, Buffer factors, int at, int to) {
    Object m = memory.array();
    arrays.mapRows(
        Op.MULTIPLY, 0, 0, Repeats.SECOND, rows, n, m, from, n, factors.array(), at, 1, m, to, n);
  }
}
