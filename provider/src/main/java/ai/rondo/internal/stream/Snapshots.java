package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.Envelope;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.StoredElements;
import ai.rondo.tensor.ElementType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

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
 * <p>Declared states come in the order of their inputs' names, hidden ones in that of {@link
 * Fingerprint#inStoredOrder}. Release 0.1.0 wrote only the recurrent ones among those.
 */
final class Snapshots {
  private static final Envelope ENVELOPE = new Envelope("snapshot", 0x524E4453, 1);

  private Snapshots() {}

  static byte[] write(byte[] fingerprint, DenseTensor[] states) {
    long length = Fingerprint.BYTES + Integer.BYTES;
    for (DenseTensor state : states) {
      length +=
          (2L + state.dims().length) * Integer.BYTES
              + StoredElements.length(state, 0, state.size());
    }
    return ENVELOPE.seal(length, out -> putStates(out.put(fingerprint), states));
  }

  private static void putStates(ByteBuffer out, DenseTensor[] states) {
    out.putInt(states.length);
    for (DenseTensor state : states) {
      out.putInt(state.type().onnxCode()).putInt(state.dims().length);
      for (int size : state.dims()) {
        out.putInt(size);
      }
      StoredElements.put(out, state, 0, state.size());
    }
  }

  /** Returns whether an undamaged snapshot has this fingerprint. */
  static boolean isFrom(byte[] snapshot, byte[] fingerprint) {
    ByteBuffer in = ENVELOPE.open(snapshot);
    if (in.remaining() < Fingerprint.BYTES) {
      throw ENVELOPE.damaged("it ends too early");
    }
    return in.slice().limit(Fingerprint.BYTES).equals(ByteBuffer.wrap(fingerprint));
  }

  /**
   * Returns the states of a snapshot that has this fingerprint: all, or none, or the recurrent ones
   * that come first.
   */
  static DenseTensor[] read(byte[] snapshot, byte[] fingerprint, int count, int recurrent) {
    if (!isFrom(snapshot, fingerprint)) {
      throw new InvalidDataException(
          "the snapshot is from a different model, or from a stream that carries other states");
    }
    ByteBuffer in = ENVELOPE.open(snapshot);
    try {
      return readStates(in.position(in.position() + Fingerprint.BYTES), count, recurrent);
    } catch (BufferUnderflowException e) {
      throw new InvalidDataException("the snapshot is damaged: it ends too early", e);
    }
  }

  private static DenseTensor[] readStates(ByteBuffer in, int expected, int recurrent) {
    int count = in.getInt();
    if (count != 0 && count != expected && count != recurrent) {
      throw ENVELOPE.damaged("it has " + count + " states, expected " + expected);
    }
    DenseTensor[] states = new DenseTensor[count];
    for (int i = 0; i < count; i++) {
      states[i] = readState(in);
    }
    if (in.hasRemaining()) {
      throw ENVELOPE.damaged(in.remaining() + " bytes follow the last state");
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
    requireRoom(Shapes.size(shape), StoredElements.of(type).bytes(), in);
    return StoredElements.get(in, type, shape);
  }

  private static void requireRoom(int count, int bytesEach, ByteBuffer in) {
    if (count < 0 || count > in.remaining() / bytesEach) {
      throw ENVELOPE.damaged(
          "it announces " + count + " values, but " + in.remaining() + " bytes are left");
    }
  }
}
