package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/**
 * A cursor over the fields of one encoded message. Damage is reported as {@link
 * InvalidDataException}.
 */
final class MessageReader {
  private static final int LONGEST_VARINT = 10;

  /** A subgraph takes three levels, so this lies above the default limit of a session. */
  private static final int MAX_DEPTH = 300;

  private final byte[] data;
  private final int start;
  private final int end;
  private final int depth;
  private final CodedInputStream in;
  private ByteString kept = ByteString.EMPTY;
  private int tag;
  private int fieldStart;
  private int valueStart;
  private long number;

  MessageReader(byte[] data) {
    this(data, 0, data.length, 0);
  }

  private MessageReader(byte[] data, int start, int end, int depth) {
    if (depth > MAX_DEPTH) {
      throw new LimitExceededException(
          "graphs or types are nested more than " + MAX_DEPTH + " messages deep");
    }
    this.data = data;
    this.start = start;
    this.end = end;
    this.depth = depth;
    this.in = CodedInputStream.newInstance(data, start, end - start);
  }

  /** Moves to the next field, if there is one. */
  boolean next() {
    fieldStart = position();
    if (fieldStart == end) {
      return false;
    }
    try {
      tag = in.readTag();
      valueStart = position();
      switch (WireFormat.getTagWireType(tag)) {
        case WireFormat.WIRETYPE_VARINT -> number = in.readInt64();
        case WireFormat.WIRETYPE_FIXED32 -> number = in.readFixed32();
        case WireFormat.WIRETYPE_FIXED64 -> number = in.readFixed64();
        case WireFormat.WIRETYPE_LENGTH_DELIMITED -> skipDelimited();
        default -> throw damaged("has an encoding that ONNX does not use");
      }
      return true;
    } catch (IOException e) {
      throw new InvalidDataException("the data is truncated or damaged at byte " + fieldStart, e);
    }
  }

  private void skipDelimited() throws IOException {
    long length = in.readInt64();
    valueStart = position();
    if (length < 0 || length > end - valueStart) {
      throw new InvalidDataException(
          "the data is truncated or damaged: the field at byte "
              + fieldStart
              + " announces "
              + length
              + " bytes, but "
              + (end - valueStart)
              + " follow");
    }
    in.skipRawBytes((int) length);
  }

  /** Returns the current field's number. */
  int field() {
    return WireFormat.getTagFieldNumber(tag);
  }

  long integer() {
    expect(WireFormat.WIRETYPE_VARINT);
    return number;
  }

  /** Returns prose, in which a bad character does no harm. */
  String text() {
    expect(WireFormat.WIRETYPE_LENGTH_DELIMITED);
    return new String(data, valueStart, position() - valueStart, StandardCharsets.UTF_8);
  }

  /** Returns a name, which must be UTF-8 lest two different ones become equal. */
  String name() {
    String name = text();
    if (!isExact(name)) {
      throw damaged("is a name that is not UTF-8");
    }
    return name;
  }

  /** Returns whether the current field's {@link #text} lost nothing in decoding. */
  boolean isExact(String text) {
    return text.indexOf('\uFFFD') < 0 || bytes().equals(ByteString.copyFromUtf8(text));
  }

  /** Returns a view of the field's bytes. */
  ByteString bytes() {
    expect(WireFormat.WIRETYPE_LENGTH_DELIMITED);
    return view(valueStart, position());
  }

  /** Returns a repeated field's numbers in packed form, whether or not the file packs them. */
  ByteString packed(int wireType) {
    return WireFormat.getTagWireType(tag) == wireType ? view(valueStart, position()) : bytes();
  }

  /** Adds a repeated integer field's numbers to a list. */
  void addIntegers(List<Long> values) {
    if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
      values.add(number);
      return;
    }
    forEachVarint(bytes(), (value, index) -> values.add(value));
  }

  MessageReader message() {
    expect(WireFormat.WIRETYPE_LENGTH_DELIMITED);
    return new MessageReader(data, valueStart, position(), depth + 1);
  }

  /** Returns a new cursor at the start of this message. */
  MessageReader rewound() {
    return new MessageReader(data, start, end, depth);
  }

  /** Sets the current field aside for {@link #extras}. */
  void keep() {
    keep(view(fieldStart, position()));
  }

  /**
   * Sets encoded fields aside. They are copied, so that a model does not hold on to its whole file.
   */
  void keep(ByteString fields) {
    kept = kept.concat(UnsafeByteOperations.unsafeWrap(fields.toByteArray()));
  }

  /** Returns a view of the whole message. */
  ByteString whole() {
    return view(start, end);
  }

  /** Returns the fields that were set aside. */
  RawFields extras() {
    return extras(Map.of(), List.of());
  }

  RawFields extras(Map<String, RawFields> children, List<String> unsupported) {
    return kept.isEmpty() && children.isEmpty()
        ? RawFields.NONE
        : new RawFields(kept, Map.copyOf(children), List.copyOf(unsupported));
  }

  /** Counts the varints in packed bytes. The decoder would cut an overlong one in two. */
  static int countVarints(ByteString packed) {
    int count = 0;
    int length = 0;
    for (ByteString.ByteIterator bytes = packed.iterator(); bytes.hasNext(); ) {
      if (++length > LONGEST_VARINT) {
        throw new InvalidDataException(
            "a list of integers is damaged: one has more than " + LONGEST_VARINT + " bytes");
      }
      if (bytes.nextByte() >= 0 || !bytes.hasNext()) {
        count++;
        length = 0;
      }
    }
    return count;
  }

  /** Takes the numbers of a packed list, one by one. */
  @FunctionalInterface
  interface VarintSink {
    void accept(long value, int index);
  }

  /** Decodes packed varints. */
  static void forEachVarint(ByteString packed, VarintSink sink) {
    CodedInputStream numbers = packed.newCodedInput();
    try {
      for (int i = 0; !numbers.isAtEnd(); i++) {
        sink.accept(numbers.readInt64(), i);
      }
    } catch (IOException e) {
      throw new InvalidDataException("a list of integers is truncated or damaged", e);
    }
  }

  InvalidDataException damaged(String problem) {
    return new InvalidDataException(
        "the data is damaged: field " + field() + " at byte " + fieldStart + " " + problem);
  }

  private void expect(int wireType) {
    if (WireFormat.getTagWireType(tag) != wireType) {
      throw damaged("has wire type " + WireFormat.getTagWireType(tag) + ", expected " + wireType);
    }
  }

  private int position() {
    return start + in.getTotalBytesRead();
  }

  private ByteString view(int from, int to) {
    return UnsafeByteOperations.unsafeWrap(data, from, to - from);
  }
}
