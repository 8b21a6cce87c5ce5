package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.onnx.Fields.TensorProto;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.internal.tensor.Float16;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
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

  TensorReader(MessageReader in, TensorSource source) {
    this.in = in;
    this.source = source;
    while (in.next()) {
      switch (in.field()) {
        case TensorProto.DIMS -> in.addIntegers(dims);
        case TensorProto.DATA_TYPE -> dataType = in.integer();
        case TensorProto.SEGMENT -> segmented = true;
        case TensorProto.NAME -> name = in.name();
        case TensorProto.RAW_DATA, TensorProto.STRING_DATA -> addData(in.bytes());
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
    return !segmented && (dataType == 0 || ElementType.fromOnnxCode(dataType).isPresent());
  }

  /** Describes a tensor that is not supported. */
  String describe() {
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
    long count = count(label);
    if (mixed || (external && !data.isEmpty())) {
      throw new InvalidDataException(label + " has its elements in more than one place");
    }
    if (dataField != TensorProto.RAW_DATA && dataField != typedField(type)) {
      throw new InvalidDataException(
          label + " is " + type + ", but has its elements in the field of another type");
    }
    boolean varints = dataField == TensorProto.INT32_DATA || dataField == TensorProto.INT64_DATA;
    long found = varints ? MessageReader.countVarints(data) : data.size();
    long expected = varints ? count : count * type.bytes();
    if (!external && found != expected) {
      throw new InvalidDataException(
          label
              + " is declared as "
              + type
              + dims.toString().replace(" ", "")
              + ", but holds "
              + found
              + (varints ? " values" : " bytes")
              + (count > Shapes.MAX_SIZE ? "" : ", expected " + expected));
    }
    int[] shape = shape(label, count);
    source.reserve(label, count * Storage.of(type).bytes());
    if (varints) {
      return fromVarints(type, shape);
    }
    return ElementBytes.decode(
        type,
        shape,
        external
            ? source.readExternal(label, externalData, expected)
            : data.asReadOnlyByteBuffer());
  }

  /** Counts the elements, stopping just above what an array holds. */
  private long count(String label) {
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

  private int[] shape(String label, long count) {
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
    long[] values = MessageReader.varints(data);
    if (type != ElementType.FLOAT16) {
      Storage.narrow(type, values, values.length);
      return new DenseTensor(type, shape, values);
    }
    float[] floats = new float[values.length];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = Float16.fromBits((short) values[i]);
    }
    return new DenseTensor(type, shape, floats);
  }

  private static int typedField(ElementType type) {
    return switch (type) {
      case FLOAT -> TensorProto.FLOAT_DATA;
      case DOUBLE -> TensorProto.DOUBLE_DATA;
      case INT64 -> TensorProto.INT64_DATA;
      case FLOAT16, INT8, UINT8, INT32, BOOL -> TensorProto.INT32_DATA;
    };
  }
}
