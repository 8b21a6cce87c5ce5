package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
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
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a stream's state. Version 2, big-endian:
 *
 * <pre>
 * "RNDS", int32 version, the 32 bytes of the {@link Fingerprint}
 * int64 position: the number of steps that the model has run
 * int32 number of tensors; 0 before the first step
 * each tensor, in the order of the keys: int64 key, int32 ONNX element type, int32 rank,
 *     int32 dimensions, then its {@link StoredElements}
 * int32 CRC-32 of all the above
 * </pre>
 *
 * <p>The tensors are the states, and what the {@link Backlog} remembers of the inputs. Each is
 * keyed by a value of the model's file, so a snapshot does not depend on how Rondo has rewritten
 * the model. {@link OldSnapshots} reads version 1.
 */
final class Snapshots {
  /**
   * All that a stream holds.
   *
   * @param states none before the first step
   * @param inputs by fed input: what is remembered of it, if anything
   */
  @SuppressWarnings(
      "ArrayRecordComponent") // It is never compared, and a copy would only cost time.
  record Saved(DenseTensor[] states, long position, @Nullable DenseTensor[] inputs) {}

  static final Envelope ENVELOPE = new Envelope("snapshot", 0x524E4453, 2);

  private final StreamPlan plan;
  private final byte[] fingerprint;

  /** By key: the index of a state or, counting on from the last of those, of a fed input. */
  private final SortedMap<Long, Integer> slots = new TreeMap<>();

  private volatile @Nullable OldSnapshots old;

  Snapshots(StreamPlan plan) {
    this.plan = plan;
    Fingerprint model = new Fingerprint(plan.model.pipeline().written(), Set.of());
    List<String> paired = plan.pairedInputs();
    fingerprint = model.with(paired, plan.pairedOutputs());
    paired.forEach(input -> add(model.key(List.of(input), 0)));
    if (!plan.hidden.isEmpty()) {
      model.follow(plan.folded().graph());
    }
    plan.hidden.forEach(state -> add(model.key(state)));
    plan.inputNames(plan.fedInputs).forEach(input -> add(model.key(List.of(input), 0)));
  }

  /**
   * Of two states with one key, which are computed alike or lie in a row, the later takes the next.
   */
  private void add(long key) {
    long free = key;
    while (slots.containsKey(free)) {
      free++;
    }
    slots.put(free, slots.size());
  }

  byte[] write(Saved saved) {
    Map<Long, DenseTensor> tensors = new TreeMap<>();
    int states = saved.states.length;
    long length = Fingerprint.BYTES + Long.BYTES + Integer.BYTES;
    for (Map.Entry<Long, Integer> slot :
        states == plan.stateInputs.length ? slots.entrySet() : Set.<Map.Entry<Long, Integer>>of()) {
      int at = slot.getValue();
      DenseTensor tensor = at < states ? saved.states[at] : saved.inputs[at - states];
      if (tensor != null) {
        tensors.put(slot.getKey(), tensor);
        length +=
            Long.BYTES
                + (2L + tensor.dims().length) * Integer.BYTES
                + StoredElements.length(tensor, 0, tensor.size());
      }
    }
    return ENVELOPE.seal(
        length,
        out -> {
          out.put(fingerprint).putLong(saved.position).putInt(tensors.size());
          tensors.forEach((key, tensor) -> put(out.putLong(key), tensor));
        });
  }

  private static void put(ByteBuffer out, DenseTensor tensor) {
    out.putInt(tensor.type().onnxCode()).putInt(tensor.dims().length);
    for (int size : tensor.dims()) {
      out.putInt(size);
    }
    StoredElements.put(out, tensor, 0, tensor.size());
  }

  /** Returns what a snapshot holds, checked against the model's declarations. */
  Saved read(byte[] snapshot) {
    try {
      if (OldSnapshots.isOld(snapshot)) {
        OldSnapshots reader = old;
        if (reader == null) {
          reader = new OldSnapshots(plan, plan.model.pipeline().written());
          old = reader;
        }
        return new Saved(reader.read(snapshot), 0, new DenseTensor[plan.fedInputs.length]);
      }
      return read(ENVELOPE.open(snapshot));
    } catch (BufferUnderflowException e) {
      throw new InvalidDataException("the snapshot is damaged: it ends too early", e);
    }
  }

  private Saved read(ByteBuffer in) {
    byte[] found = new byte[Fingerprint.BYTES];
    in.get(found);
    if (!Arrays.equals(found, fingerprint)) {
      throw mismatch();
    }
    long position = in.getLong();
    int count = in.getInt();
    if (position < 0 || position > Long.MAX_VALUE >> 24 || count < 0) {
      throw ENVELOPE.damaged("it has " + count + " tensors at step " + position);
    }

    int states = plan.stateInputs.length;
    @Nullable DenseTensor[] tensors = new DenseTensor[slots.size()];
    for (int i = 0; i < count; i++) {
      Integer slot = slots.get(in.getLong());
      if (slot == null) {
        throw mismatch();
      }
      DenseTensor tensor = readState(in);
      Signature.check(
          plan.program
              .inputs()
              .get(slot < states ? plan.stateInputs[slot] : plan.fedInputs[slot - states]),
          tensor);
      tensors[slot] = tensor;
    }
    if (in.hasRemaining()) {
      throw ENVELOPE.damaged(in.remaining() + " bytes follow the last state");
    }
    DenseTensor[] values =
        Arrays.stream(tensors, 0, states).filter(Objects::nonNull).toArray(DenseTensor[]::new);
    if (count > 0 && values.length < states) {
      throw mismatch();
    }
    return new Saved(values, position, Arrays.copyOfRange(tensors, states, tensors.length));
  }

  static InvalidDataException mismatch() {
    return new InvalidDataException(
        "the snapshot is from a different model, or from a stream that carries other states");
  }

  static DenseTensor readState(ByteBuffer in) {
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
