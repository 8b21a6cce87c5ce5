package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;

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
 */
final class Snapshots {
  private static final int MAGIC = 0x524E4453;
  private static final int VERSION = 1;
  private static final int FIXED_BYTES = 4 * Integer.BYTES + Fingerprint.BYTES;

  private Snapshots() {}

  static byte[] write(byte[] fingerprint, DenseTensor[] states) {
    long length = FIXED_BYTES;
    for (DenseTensor state : states) {
      length +=
          (2L + state.dims().length) * Integer.BYTES
              + (long) state.size() * Storage.of(state.type()).bytes();
    }
    if (length > Shapes.MAX_SIZE) {
      throw new LimitExceededException(
          "a snapshot of " + length + " bytes is more than a Java array can hold");
    }
    ByteBuffer out =
        ByteBuffer.allocate((int) length)
            .putInt(MAGIC)
            .putInt(VERSION)
            .put(fingerprint)
            .putInt(states.length);
    for (DenseTensor state : states) {
      out.putInt(state.type().onnxCode()).putInt(state.dims().length);
      for (int size : state.dims()) {
        out.putInt(size);
      }
      putElements(out, state.array(), 0, state.size());
    }
    return out.putInt(checksum(out.array())).array();
  }

  /** Returns the states of a snapshot that has this fingerprint: either so many, or none. */
  static DenseTensor[] read(byte[] snapshot, byte[] fingerprint, int count) {
    ByteBuffer in = ByteBuffer.wrap(snapshot);
    if (snapshot.length < FIXED_BYTES || in.getInt() != MAGIC) {
      throw new InvalidDataException(
          "these " + snapshot.length + " bytes are not the snapshot of a stream");
    }
    int version = in.getInt();
    if (version != VERSION) {
      throw new InvalidDataException(
          "the snapshot has format version " + version + ", expected " + VERSION);
    }
    if (in.getInt(snapshot.length - Integer.BYTES) != checksum(snapshot)) {
      throw damaged("its checksum is wrong");
    }
    if (!Arrays.equals(
        snapshot,
        in.position(),
        in.position() + Fingerprint.BYTES,
        fingerprint,
        0,
        Fingerprint.BYTES)) {
      throw new InvalidDataException(
          "the snapshot is from a different model, or from a stream that carries other states");
    }
    in.position(in.position() + Fingerprint.BYTES).limit(snapshot.length - Integer.BYTES);
    try {
      return readStates(in, count);
    } catch (BufferUnderflowException e) {
      throw new InvalidDataException("the snapshot is damaged: it ends within a state", e);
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
      throw damaged("it has " + count + " states, expected " + expected);
    }
    DenseTensor[] states = new DenseTensor[count];
    for (int i = 0; i < count; i++) {
      states[i] = readState(in);
    }
    if (in.hasRemaining()) {
      throw damaged(in.remaining() + " bytes follow the last state");
    }
    return states;
  }

  private static DenseTensor readState(ByteBuffer in) {
    int code = in.getInt();
    ElementType type =
        ElementType.fromOnnxCode(code)
            .orElseThrow(() -> damaged("a state has the element type " + code));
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
      throw damaged("it announces " + count + " values, but " + in.remaining() + " bytes are left");
    }
    return count;
  }

  private static int checksum(byte[] snapshot) {
    CRC32 crc = new CRC32();
    crc.update(snapshot, 0, snapshot.length - Integer.BYTES);
    return (int) crc.getValue();
  }

  private static InvalidDataException damaged(String reason) {
    return new InvalidDataException("the snapshot is damaged: " + reason);
  }
}
