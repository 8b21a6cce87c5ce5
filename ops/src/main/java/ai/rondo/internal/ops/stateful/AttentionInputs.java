package ai.rondo.internal.ops.stateful;

import ai.rondo.internal.kernel.AttentionKernel.Head;
import ai.rondo.internal.kernel.AttentionKernel.Operand;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/** The checked inputs of a LinearAttention node, and where each head finds its part of them. */
final class AttentionInputs {
  static final int PAST = 3;
  static final int DECAY = 4;
  static final int BETA = 5;

  final AttentionRule rule;
  final Buffer q;
  final Buffer k;
  final Buffer v;
  final @Nullable Buffer past;
  final @Nullable Buffer beta;

  /** The exponentials of the input {@code decay}, once {@link #exponentials} has run. */
  final @Nullable Buffer decay;

  final Step exponentials;
  final int rows;
  final int steps;
  final int keys;
  final int values;

  /** The number of queries that read each head. */
  final int queries;

  final float scale;

  AttentionInputs(AttentionRule rule, Call call) {
    call.useBackEnd();
    this.rule = rule;
    int heads = rule.heads();
    q = call.input(0);
    q.check("query", q.rank() == 3, "[batch, steps, q_num_heads · key size]");
    rows = q.dim(0);
    steps = q.dim(1);
    keys = headSize("query", q, "q_num_heads", rule.queryHeads());
    k = sequence(call, 1, "key");
    long allKeys = (long) heads * keys;
    boolean shared = k.dim(2) > 0 && k.dim(2) % keys == 0 && allKeys % k.dim(2) == 0;
    k.check("key", rule.standard() ? k.dim(2) == allKeys : shared, "a last axis of %s", allKeys);
    v = sequence(call, 2, "value");
    values = headSize("value", v, "kv_num_heads", heads);
    queries = Math.max(1, rule.queryHeads() / heads);
    scale = rule.scale() != 0 ? rule.scale() : (float) (1 / Math.sqrt(keys));
    past = call.has(PAST) ? InputChecks.shaped("past_state", call.input(PAST), stateShape()) : null;
    beta = rule.delta() ? gate(call, BETA, "beta", 1) : null;
    if (rule.gated()) {
      Buffer logs = gate(call, DECAY, "decay", allKeys);
      Buffer factors = call.scratch(ElementType.FLOAT, logs.shape());
      decay = factors;
      exponentials =
          () ->
              rule.backend()
                  .arrays()
                  .map(Op.EXP, 0, 0, logs.array(), 0, factors.array(), 0, logs.size());
    } else {
      decay = null;
      exponentials = Step.NONE;
    }
  }

  private static int headSize(String name, Buffer x, String attribute, int heads) {
    boolean divides = x.dim(2) > 0 && x.dim(2) % heads == 0;
    x.check(name, divides, "a last axis that is a multiple of %s, which is %s", attribute, heads);
    return x.dim(2) / heads;
  }

  private Buffer sequence(Call call, int input, String name) {
    Buffer x = call.input(input);
    boolean fits = x.rank() == 3 && x.dim(0) == rows && x.dim(1) == steps;
    return x.check(name, fits, "three axes, with the batch and steps of query, which is %s", q);
  }

  /** Returns an input that has an element for each head in a step, or else so many. */
  private Buffer gate(Call call, int input, String name, long otherwise) {
    Buffer x = sequence(call, input, name);
    boolean fits = x.dim(2) == rule.heads() || x.dim(2) == otherwise;
    return x.check(name, fits, "a last axis of %s or %s", rule.heads(), otherwise);
  }

  int[] stateShape() {
    return new int[] {rows, rule.heads(), keys, values};
  }

  int[] resultShape() {
    return new int[] {rows, steps, Shapes.dimension((long) rule.heads() * queries * values)};
  }

  /** Returns the number of elements in one head's state. */
  int stateSize() {
    return Shapes.size(new int[] {keys, values});
  }

  /** Returns the number of factors by which one head's state decays in a step. */
  int decays() {
    return decay == null ? 1 : decay.dim(2) / rule.heads();
  }

  long flops() {
    return 2 * (3L + queries) * v.size() * keys;
  }

  /** Returns the arguments that all calls of the kernel have in common. */
  Head newHead() {
    Head head = new Head();
    head.keys = keys;
    head.values = values;
    head.queries = queries;
    head.scale = scale;
    head.decaysByRow = decays() > 1;
    return head;
  }

  /**
   * Returns where a head's part of a sequence starts at step t. Heads are numbered through all
   * rows. If a step has fewer parts of this size than there are heads, neighbours share one.
   */
  int at(Buffer x, int size, int head, int t) {
    int heads = rule.heads();
    int part = (int) ((long) (head % heads) * (x.dim(2) / size) / heads);
    return (head / heads * steps + t) * x.dim(2) + part * size;
  }

  /** Points the kernel at the inputs of a head, from step t on. */
  void aim(Head call, int head, int t) {
    aim(call.q, q, queries * keys, head, t);
    aim(call.k, k, keys, head, t);
    aim(call.v, v, values, head, t);
    aim(call.decay, decay, decays(), head, t);
    aim(call.rate, beta, 1, head, t);
  }

  void aim(Operand operand, @Nullable Buffer x, int size, int head, int t) {
    if (x != null) {
      operand.set(x.array(), at(x, size, head, t), x.dim(2));
    }
  }

  /** Copies a head's part of some states to a place. States that are left out are zeros. */
  void copyState(@Nullable Buffer states, int head, Object target, int at) {
    int size = keys * values;
    if (states == null) {
      Runs.clear(target, at, size);
    } else {
      Runs.copy(states.array(), head * size, target, at, size);
    }
  }
}
