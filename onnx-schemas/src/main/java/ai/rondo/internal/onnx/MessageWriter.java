package ai.rondo.internal.onnx;

import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Extras;
import ai.rondo.internal.tensor.Shapes;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Encodes one message as a rope, so that weights are not copied again at each level of nesting. */
final class MessageWriter {
  private static final int MAX_HEADER_BYTES = 15;

  private ByteString encoded = ByteString.EMPTY;

  /** Returns a message of one field. */
  static ByteString of(int field, ByteString value) {
    MessageWriter out = new MessageWriter();
    out.bytes(field, value);
    return out.finish();
  }

  void integer(int field, long value) {
    header(field, WireFormat.WIRETYPE_VARINT, value);
  }

  void real(int field, float value) {
    header(field, WireFormat.WIRETYPE_FIXED32, Float.floatToRawIntBits(value));
  }

  void bytes(int field, ByteString value) {
    header(field, WireFormat.WIRETYPE_LENGTH_DELIMITED, value.size());
    append(value);
  }

  void text(int field, String value) {
    bytes(field, ByteString.copyFromUtf8(value));
  }

  /** Writes a text unless it is empty. */
  void optionalText(int field, String value) {
    if (!value.isEmpty()) {
      text(field, value);
    }
  }

  void texts(int field, List<String> values) {
    for (String value : values) {
      text(field, value);
    }
  }

  /** Returns the message, with the fields that were kept when it was read. */
  ByteString finish(Extras extras) {
    append(RawFields.of(extras).fields());
    return encoded;
  }

  ByteString finish() {
    return encoded;
  }

  private void header(int field, int wireType, long value) {
    byte[] bytes = new byte[MAX_HEADER_BYTES];
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      out.writeTag(field, wireType);
      if (wireType == WireFormat.WIRETYPE_FIXED32) {
        out.writeFixed32NoTag((int) value);
      } else {
        out.writeInt64NoTag(value);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    append(UnsafeByteOperations.unsafeWrap(bytes, 0, out.getTotalBytesWritten()));
  }

  private void append(ByteString bytes) {
    if ((long) encoded.size() + bytes.size() > Shapes.MAX_SIZE) {
      throw new LimitExceededException(
          "the data is larger than the 2 GiB that one ONNX file can hold");
    }
    encoded = encoded.concat(bytes);
  }
}
