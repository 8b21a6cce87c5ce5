package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.onnx.Fields.TensorProto;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One {@code TensorProto}. Its elements are decoded only on request, once their number has been
 * checked.
 */
final class TensorReader {
  private static final int EXTERNAL = 1;

  /** About what a string and its array take beyond their characters. */
  private static final int STRING_OVERHEAD = 48;

  private final MessageReader in;
  private final TensorSource source;
  private final List<Long> dims = new ArrayList<>();
  private final Map<String, String> externalData = new HashMap<>();
  private String name = "";
  private long dataType;
  private boolean external;
  private boolean segmented;
  private ByteString data = ByteString.EMPTY;
  private int dataField = TensorProto.RAW_DATA;
  private boolean mixed;
  private long strings;
  private long stringBytes;
  private boolean binary;

  TensorReader(MessageReader in, TensorSource source) {
    this.in = in;
    this.source = source;
    while (in.next()) {
      switch (in.field()) {
        case TensorProto.DIMS -> in.addIntegers(dims);
        case TensorProto.DATA_TYPE -> dataType = in.integer();
        case TensorProto.SEGMENT -> segmented = true;
        case TensorProto.NAME -> name = in.name();
        case TensorProto.RAW_DATA -> addData(in.bytes());
        case TensorProto.STRING_DATA -> addString();
        case TensorProto.FLOAT_DATA -> addData(in.packed(WireFormat.WIRETYPE_FIXED32));
        case TensorProto.DOUBLE_DATA -> addData(in.packed(WireFormat.WIRETYPE_FIXED64));
        case TensorProto.INT32_DATA, TensorProto.INT64_DATA, TensorProto.UINT64_DATA ->
            addData(in.packed(WireFormat.WIRETYPE_VARINT));
        case TensorProto.EXTERNAL_DATA -> Entries.readProperty(in.message(), externalData);
        case TensorProto.DATA_LOCATION -> external = in.integer() == EXTERNAL;
        default -> in.keep();
      }
    }
  }

  private void addData(ByteString more) {
    if (!more.isEmpty()) {
      mixed |= !data.isEmpty() && dataField != in.field();
      dataField = in.field();
      data = data.concat(more);
    }
  }

  /** Only measures a string, so that it is kept no sooner than its memory has been granted. */
  private void addString() {
    String text = in.text();
    binary |= !in.isExact(text);
    strings++;
    stringBytes += STRING_OVERHEAD + (long) Character.BYTES * text.length();
  }

  String name() {
    return name;
  }

  RawFields extras() {
    return in.extras();
  }

  /** Returns the extras for a place where the name means nothing, and so is one of them. */
  RawFields extrasWithName() {
    if (name.isEmpty()) {
      return extras();
    }
    MessageWriter out = new MessageWriter();
    out.text(TensorProto.NAME, name);
    return RawFields.copyOf(out.finish(extras()));
  }

  /**
   * Returns whether {@link #decode} can represent this tensor. One with no type is left for it to
   * refuse.
   */
  boolean isSupported() {
    return !segmented
        && !binary
        && (dataType == 0 || ElementType.fromOnnxCode(dataType).isPresent());
  }

  /** Describes a tensor that is not supported. */
  String describe() {
    if (binary) {
      return "a tensor of strings that are not UTF-8";
    }
    return segmented ? "a segment of a tensor" : "a tensor of " + TypeCodec.elementName(dataType);
  }

  /**
   * Returns the whole message with any external data brought in, so that it can be written
   * anywhere.
   */
  ByteString selfContained(String label) {
    if (!external) {
      return in.whole();
    }
    MessageWriter out = new MessageWriter();
    out.bytes(
        TensorProto.RAW_DATA,
        UnsafeByteOperations.unsafeWrap(source.readExternal(label, externalData, -1)));
    out.integer(TensorProto.DATA_LOCATION, 0);
    return in.whole().concat(out.finish());
  }

  /** Decodes the elements. Messages call the tensor by the label. */
  Tensor decode(String label) {
    if (!isSupported()) {
      throw new UnsupportedModelException(label + " is " + describe());
    }
    ElementType type = ElementType.fromOnnxCode(dataType).orElse(null);
    if (type == null) {
      throw new InvalidDataException(label + " has no element type");
    }
    long count = count(label, dims);
    if (type == ElementType.STRING) {
      return decodeStrings(label, count);
    }
    if (mixed || (external && !data.isEmpty())) {
      throw new InvalidDataException(label + " has its elements in more than one place");
    }
    if (strings > 0 || (dataField != TensorProto.RAW_DATA && dataField != typedField(type))) {
      throw new InvalidDataException(
          label + " is " + type + ", but has its elements in the field of another type");
    }
    boolean varints = dataField == TensorProto.INT32_DATA || dataField == TensorProto.INT64_DATA;
    long found = varints ? MessageReader.countVarints(data) : data.size();
    long expected = varints ? count : count * type.bytes();
    if (!external && found != expected) {
      String wanted = count > Shapes.MAX_SIZE ? "" : ", expected " + expected;
      throw miscounted(label, type, found + (varints ? " values" : " bytes") + wanted);
    }
    int[] shape = shape(label, dims);
    source.reserve(label, count * Storage.of(type).bytes());
    if (varints) {
      return fromVarints(type, shape);
    }
    ByteBuffer bytes =
        external ? source.readExternal(label, externalData, expected) : data.asReadOnlyByteBuffer();
    return ElementBytes.decode(type, shape, bytes);
  }

  private Tensor decodeStrings(String label, long count) {
    if (external || !data.isEmpty()) {
      throw new InvalidDataException(
          label + " is string, but has its elements elsewhere than in string_data");
    }
    if (strings != count) {
      throw miscounted(label, ElementType.STRING, strings + " values");
    }
    int[] shape = shape(label, dims);
    source.reserve(label, stringBytes);
    String[] values = new String[(int) count];
    MessageReader fields = in.rewound();
    for (int i = 0; fields.next(); ) {
      if (fields.field() == TensorProto.STRING_DATA) {
        values[i++] = fields.text();
      }
    }
    return new DenseTensor(ElementType.STRING, shape, values);
  }

  private InvalidDataException miscounted(String label, ElementType type, String found) {
    String declared = type + dims.toString().replace(" ", "");
    return new InvalidDataException(label + " is declared as " + declared + ", but holds " + found);
  }

  /** Counts the elements, stopping just above what an array holds. */
  private static long count(String label, List<Long> dims) {
    long tooMany = Shapes.MAX_SIZE + 1L;
    long count = 1;
    for (long dim : dims) {
      if (dim < 0) {
        throw new InvalidDataException(label + " has the negative dimension " + dim);
      }
      count = Math.min(count * Math.min(dim, tooMany), tooMany);
    }
    return count;
  }

  /** Narrows a tensor's dimensions, if an array can hold it. */
  static int[] shape(String label, List<Long> dims) {
    long count = count(label, dims);
    int[] shape = new int[dims.size()];
    for (int axis = 0; axis < shape.length; axis++) {
      long dim = dims.get(axis);
      if (Math.max(dim, count) > Shapes.MAX_SIZE) {
        throw new LimitExceededException(
            label + " has shape " + dims + ", more than a Java array can hold");
      }
      shape[axis] = (int) dim;
    }
    return shape;
  }

  private Tensor fromVarints(ElementType type, int[] shape) {
    int size = Shapes.size(shape);
    Object array = Storage.of(type).allocate(size);
    MessageReader.forEachVarint(
        data,
        (value, i) -> {
          if (array instanceof long[] longs) {
            longs[i] = value;
          } else if (array instanceof byte[] bytes) {
            bytes[i] = (byte) value;
          } else {
            ((float[]) array)[i] = ElementBytes.fromBits(type, (short) value);
          }
        });
    Storage.narrow(type, array, size);
    return new DenseTensor(type, shape, array);
  }

  private static int typedField(ElementType type) {
    return switch (type) {
      case FLOAT -> TensorProto.FLOAT_DATA;
      case DOUBLE -> TensorProto.DOUBLE_DATA;
      case INT64 -> TensorProto.INT64_DATA;
      case FLOAT16, BFLOAT16, INT8, UINT8, INT16, UINT16, INT32, BOOL -> TensorProto.INT32_DATA;
      case STRING -> TensorProto.STRING_DATA;
    };
  }
}
