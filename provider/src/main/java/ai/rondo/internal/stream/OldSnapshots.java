package ai.rondo.internal.stream;

import ai.rondo.graph.Model;
import ai.rondo.internal.file.Envelope;
import ai.rondo.internal.load.Pipeline;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.tensor.DenseTensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Reads version 1 of {@link Snapshots}, which releases 0.1.0 and 0.2.0 wrote. It has no position
 * and no keys: the fingerprint is followed by the int32 number of states, and by the states.
 *
 * <p>Paired states come in the order of their inputs' names, and have no hidden ones beside them.
 * Hidden states come in the order of {@link Fingerprint#inStoredOrder}, and release 0.1.0 wrote
 * only those of recurrent nodes.
 */
final class OldSnapshots {
  private static final Envelope ENVELOPE = new Envelope("snapshot", Snapshots.ENVELOPE.magic(), 1);

  private final StreamPlan plan;
  private final byte[] fingerprint;

  /** By position in a snapshot: which of the plan's states it holds. */
  private final int[] order;

  /** How many of those the shortest snapshot of a started stream holds. */
  private final long fewest;

  /** Takes the form of the model that was digested. */
  OldSnapshots(StreamPlan plan, Model digested) {
    this.plan = plan;
    Fingerprint model = new Fingerprint(digested, Set.of());
    model.learn(plan.model.pipeline().source().graph());
    List<String> paired = plan.pairedInputs();
    if (paired.isEmpty()) {
      // No release carried the state of a node that a rewrite has made up.
      List<HiddenState> hidden =
          plan.hidden.stream()
              .filter(
                  state ->
                      state.node().inputs().stream()
                          .allMatch(input -> input.isEmpty() || model.knows(input)))
              .toList();
      fingerprint = model.with(hidden);
      order = model.inStoredOrder(hidden).stream().mapToInt(plan.hidden::indexOf).toArray();
      fewest = hidden.stream().filter(HiddenState::isRecurrent).count();
    } else {
      fingerprint = model.with(paired, plan.pairedOutputs());
      order = IntStream.range(0, paired.size()).toArray();
      fewest = order.length;
    }
  }

  static boolean isOld(byte[] snapshot) {
    return snapshot.length >= Long.BYTES
        && ByteBuffer.wrap(snapshot).getInt(Integer.BYTES) == ENVELOPE.version();
  }

  /** Returns the states of a snapshot. Those that it lacks start afresh. */
  DenseTensor[] read(byte[] snapshot) {
    ByteBuffer in = ENVELOPE.open(snapshot);
    byte[] found = new byte[Fingerprint.BYTES];
    in.get(found);
    Pipeline forms = plan.model.pipeline();
    // Release 0.1.0 digested a model after it had expanded its Gradient nodes.
    OldSnapshots writer =
        Arrays.equals(found, fingerprint) || forms.source().equals(forms.written())
            ? this
            : new OldSnapshots(plan, forms.source());
    if (!Arrays.equals(found, writer.fingerprint)) {
      throw Snapshots.mismatch();
    }
    return writer.readStates(in);
  }

  private DenseTensor[] readStates(ByteBuffer in) {
    int count = in.getInt();
    if (count != 0 && count != order.length && count != fewest) {
      throw ENVELOPE.damaged("it has " + count + " states, expected " + order.length);
    }
    DenseTensor[] states = new DenseTensor[count == 0 ? 0 : plan.stateInputs.length];
    for (int i = 0; i < count; i++) {
      states[order[i]] = Snapshots.readState(in);
    }
    if (in.hasRemaining()) {
      throw ENVELOPE.damaged(in.remaining() + " bytes follow the last state");
    }

    boolean lacking = false;
    for (int state = 0; state < states.length; state++) {
      if (states[state] == null) {
        states[state] = StreamPlan.copyOf(Objects.requireNonNull(plan.defaults[state]));
        lacking |=
            plan.hidden.get(state - states.length + plan.hidden.size()).output()
                != HiddenState.LAST;
      }
      Signature.check(plan.state(state), states[state]);
    }
    if (lacking) {
      StreamPlan.warn(
          "The snapshot is from an earlier release, which dropped some of the model's state; that"
              + " part starts afresh, as it then did at each step");
    }
    return states;
  }
}
