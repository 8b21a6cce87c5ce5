package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.compile.Pipeline;
import ai.rondo.internal.file.Envelope;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.StoredElements;
import ai.rondo.tensor.ElementType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The bytes of a stream's state. Version 1, big-endian:
 *
 * <pre>
 * "RNDS", int32 version, the 32 bytes of the {@link Fingerprint}
 * int32 number of states; 0 before the first step
 * each state: int32 ONNX element type, int32 rank, int32 dimensions, then its {@link StoredElements}
 * int32 CRC-32 of all the above
 * </pre>
 *
 * <p>Declared states come in the order of their inputs' names, and then hidden ones in that of
 * {@link Fingerprint#inStoredOrder}. Earlier releases wrote no hidden states beside declared ones,
 * and release 0.1.0 only those of recurrent nodes.
 */
final class Snapshots {
  private static final Envelope ENVELOPE = new Envelope("snapshot", 0x524E4453, 1);

  private final StreamPlan plan;
  private final byte[] fingerprint;

  /** How many of the states are paired. */
  private final int paired;

  /** By position in a snapshot: which of the plan's states it holds. */
  private final int[] order;

  /** Makes the snapshots of a plan's streams, with the fingerprint of one form of its model. */
  Snapshots(StreamPlan plan, Model digested) {
    this.plan = plan;
    Fingerprint model = new Fingerprint(digested, Set.of());
    model.learn(plan.model.pipeline().source().graph());
    List<String> inputs = plan.inputNames(plan.stateInputs);
    paired = inputs.size() - plan.hidden.size();
    fingerprint =
        paired == 0
            ? model.with(plan.hidden)
            : model.with(
                inputs.subList(0, paired),
                Arrays.stream(plan.stateOutputs, 0, paired).mapToObj(plan.results::get).toList());
    order =
        IntStream.concat(
                IntStream.range(0, paired),
                model.inStoredOrder(plan.hidden).stream()
                    .mapToInt(state -> inputs.indexOf(state.input())))
            .toArray();
  }

  /** Returns the snapshot of a stream's states, or of none. */
  byte[] write(DenseTensor[] states) {
    long length = Fingerprint.BYTES + Integer.BYTES;
    for (DenseTensor state : states) {
      length +=
          (2L + state.dims().length) * Integer.BYTES
              + StoredElements.length(state, 0, state.size());
    }
    return ENVELOPE.seal(length, out -> putStates(out.put(fingerprint), states));
  }

  private void putStates(ByteBuffer out, DenseTensor[] states) {
    out.putInt(states.length);
    for (int i = 0; i < states.length; i++) {
      DenseTensor state = states[order[i]];
      out.putInt(state.type().onnxCode()).putInt(state.dims().length);
      for (int size : state.dims()) {
        out.putInt(size);
      }
      StoredElements.put(out, state, 0, state.size());
    }
  }

  /** Returns the states of a snapshot, checked against their declarations. */
  DenseTensor[] read(byte[] snapshot) {
    ByteBuffer in = ENVELOPE.open(snapshot);
    try {
      byte[] found = new byte[Fingerprint.BYTES];
      in.get(found);
      Pipeline forms = plan.model.pipeline();
      // Release 0.1.0 digested a model after it had expanded its Gradient nodes.
      Snapshots writer =
          Arrays.equals(found, fingerprint) || forms.source().equals(forms.written())
              ? this
              : new Snapshots(plan, forms.source());
      if (!Arrays.equals(found, writer.fingerprint)) {
        throw new InvalidDataException(
            "the snapshot is from a different model, or from a stream that carries other states");
      }
      return writer.readStates(in);
    } catch (BufferUnderflowException e) {
      throw new InvalidDataException("the snapshot is damaged: it ends too early", e);
    }
  }

  /** A snapshot holds all the states, or none, or the first ones, which an earlier release kept. */
  private DenseTensor[] readStates(ByteBuffer in) {
    int count = in.getInt();
    long earlier =
        paired > 0 ? paired : plan.hidden.stream().filter(HiddenState::isRecurrent).count();
    if (count != 0 && count != order.length && count != earlier) {
      throw ENVELOPE.damaged("it has " + count + " states, expected " + order.length);
    }
    DenseTensor[] states = new DenseTensor[count == 0 ? 0 : order.length];
    for (int i = 0; i < states.length; i++) {
      int state = order[i];
      states[state] =
          i < count
              ? readState(in)
              : StreamPlan.copyOf(Objects.requireNonNull(plan.defaults[state]));
    }
    if (in.hasRemaining()) {
      throw ENVELOPE.damaged(in.remaining() + " bytes follow the last state");
    }
    for (int state = 0; state < states.length; state++) {
      Signature.check(plan.state(state), states[state]);
    }
    if (count < states.length
        && plan.hidden.stream()
            .anyMatch(
                state ->
                    state.output() != HiddenState.LAST && (paired > 0 || !state.isRecurrent()))) {
      StreamPlan.warn(
          "The snapshot is from an earlier release, which dropped some of the model's state; that"
              + " part starts afresh, as it then did at each step");
    }
    return states;
  }

  private static DenseTensor readState(ByteBuffer in) {
    int code = in.getInt();
    ElementType type =
        ElementType.fromOnnxCode(code)
            .orElseThrow(() -> ENVELOPE.damaged("a state has the element type " + code));
    int rank = in.getInt();
    requireRoom(rank, Integer.BYTES, in);
    int[] shape = new int[rank];
    for (int axis = 0; axis < shape.length; axis++) {
      shape[axis] = in.getInt();
    }
    requireRoom(Shapes.size(shape), StoredElements.bytes(type), in);
    return StoredElements.get(in, type, shape);
  }

  private static void requireRoom(int count, int bytesEach, ByteBuffer in) {
    if (count < 0 || count > in.remaining() / bytesEach) {
      throw ENVELOPE.damaged(
          "it announces " + count + " values, but " + in.remaining() + " bytes are left");
    }
  }
}
