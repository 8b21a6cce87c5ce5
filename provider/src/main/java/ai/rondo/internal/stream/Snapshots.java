package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.file.Envelope;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The bytes of a stream's state. Version 1, big-endian:
 *
 * <pre>
 * "RNDS", int32 version, the 32 bytes of the {@link Fingerprint}
 * int32 number of states; 0 before the first step
 * each state: int32 ONNX element type, int32 rank, int32 dimensions, then the elements
 *             (float and float16 as float32, double as float64, all others as int64)
 * int32 CRC-32 of all the above
 * </pre>
 *
 * <p>Declared states come in the order of their inputs' names, hidden ones in that of {@link
 * Fingerprint#inStoredOrder}.
 */
final class Snapshots {
  private static final Envelope ENVELOPE = new Envelope("snapshot", 0x524E4453, 1);

  private Snapshots() {}

  static byte[] write(byte[] fingerprint, DenseTensor[] states) {
    long length = Fingerprint.BYTES + Integer.BYTES;
    for (DenseTensor state : states) {
      length +=
          (2L + state.dims().length) * Integer.BYTES
              + (long) state.size() * Storage.of(state.type()).bytes();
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
      putElements(out, state.array(), 0, state.size());
    }
  }

  /** Returns the states of a snapshot that has this fingerprint: either so many, or none. */
  static DenseTensor[] read(byte[] snapshot, byte[] fingerprint, int count) {
    ByteBuffer in = ENVELOPE.open(snapshot);
    try {
      byte[] found = new byte[Fingerprint.BYTES];
      in.get(found);
      if (!Arrays.equals(found, fingerprint)) {
        throw new InvalidDataException(
            "the snapshot is from a different model, or from a stream that carries other states");
      }
      return readStates(in, count);
    } catch (BufferUnderflowException e) {
      throw new InvalidDataException("the snapshot is damaged: it ends too early", e);
    }
  }

  static void putElements(ByteBuffer out, Object array, int from, int count) {
    int bytes = Long.BYTES;
    if (array instanceof float[] floats) {
      out.asFloatBuffer().put(floats, from, count);
      bytes = Float.BYTES;
    } else if (array instanceof double[] doubles) {
      out.asDoubleBuffer().put(doubles, from, count);
    } else {
      out.asLongBuffer().put((long[]) array, from, count);
    }
    out.position(out.position() + count * bytes);
  }

  private static DenseTensor[] readStates(ByteBuffer in, int expected) {
    int count = in.getInt();
    if (count != 0 && count != expected) {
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
    int[] shape = new int[fitting(in.getInt(), Integer.BYTES, in)];
    for (int axis = 0; axis < shape.length; axis++) {
      shape[axis] = in.getInt();
    }
    Storage storage = Storage.of(type);
    int size = fitting(Shapes.size(shape), storage.bytes(), in);
    Object array = storage.allocate(size);
    if (array instanceof float[] floats) {
      in.asFloatBuffer().get(floats);
    } else if (array instanceof double[] doubles) {
      in.asDoubleBuffer().get(doubles);
    } else {
      in.asLongBuffer().get((long[]) array);
    }
    in.position(in.position() + size * storage.bytes());
    Storage.narrow(type, array, size);
    return new DenseTensor(type, shape, array);
  }

  private static int fitting(int count, int bytesEach, ByteBuffer in) {
    if (count < 0 || count > in.remaining() / bytesEach) {
      throw ENVELOPE.damaged(
          "it announces " + count + " values, but " + in.remaining() + " bytes are left");
    }
    return count;
  }
}
