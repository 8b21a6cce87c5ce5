package ai.rondo.internal.onnx;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Extras;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.onnx.Fields.DimensionProto;
import ai.rondo.internal.onnx.Fields.SequenceTypeProto;
import ai.rondo.internal.onnx.Fields.TensorShapeProto;
import ai.rondo.internal.onnx.Fields.TensorTypeProto;
import ai.rondo.internal.onnx.Fields.TypeProto;
import ai.rondo.internal.onnx.Fields.ValueInfoProto;
import ai.rondo.tensor.ElementType;
import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads and writes {@code ValueInfoProto}. An instance reads one type, and notes whether it dropped
 * any detail.
 */
public final class TypeCodec {
  /** The child that holds a type as it was encoded, if it has details such as denotations. */
  private static final String ORIGINAL = "type";

  /** The child whose presence says that the declared type is that of an optional's element. */
  private static final String OPTIONAL = "optional";

  private static final List<String> ELEMENT_NAMES =
      List.of(
          "undefined",
          "float",
          "uint8",
          "int8",
          "uint16",
          "int16",
          "int32",
          "int64",
          "string",
          "bool",
          "float16",
          "double",
          "uint32",
          "uint64",
          "complex64",
          "complex128",
          "bfloat16",
          "float8e4m3fn",
          "float8e4m3fnuz",
          "float8e5m2",
          "float8e5m2fnuz",
          "uint4",
          "int4",
          "float4e2m1",
          "float8e8m0",
          "uint2",
          "int2");

  private boolean lossy;
  private boolean optional;

  private TypeCodec() {}

  /** Names any {@code TensorProto.DataType} number, whether or not Rondo has the type. */
  public static String elementName(long code) {
    return code >= 0 && code < ELEMENT_NAMES.size()
        ? ELEMENT_NAMES.get((int) code)
        : "element type " + code;
  }

  /** Returns whether the extras of a value mark it as an optional. */
  public static boolean isOptional(Extras extras) {
    return RawFields.of(extras).children().containsKey(OPTIONAL);
  }

  /** Returns the extras of a value with that mark. */
  public static Extras markedOptional(Extras extras) {
    RawFields raw = RawFields.of(extras);
    Map<String, RawFields> children = new HashMap<>(raw.children());
    children.put(OPTIONAL, RawFields.NONE);
    return new RawFields(raw.fields(), Map.copyOf(children), raw.unsupported());
  }

  static ValueInfo read(MessageReader in) {
    boolean optional = false;
    String name = "";
    ValueType type = new ValueType.Undeclared();
    Map<String, RawFields> children = Map.of();
    while (in.next()) {
      switch (in.field()) {
        case ValueInfoProto.NAME -> name = in.name();
        case ValueInfoProto.TYPE -> {
          TypeCodec codec = new TypeCodec();
          type = codec.readType(in.message(), true);
          optional = codec.optional;
          boolean exact = !codec.lossy && !(type instanceof ValueType.Undeclared);
          children = exact ? Map.of() : Map.of(ORIGINAL, RawFields.copyOf(in.bytes()));
        }
        default -> in.keep();
      }
    }
    ValueInfo value = new ValueInfo(name, type, in.extras(children, List.of()));
    return optional ? value.asOptional() : value;
  }

  private ValueType readType(MessageReader in, boolean outermost) {
    ValueType type = new ValueType.Undeclared();
    while (in.next()) {
      switch (in.field()) {
        case TypeProto.TENSOR_TYPE -> type = readTensorType(in);
        case TypeProto.SEQUENCE_TYPE -> type = readSequenceType(in);
        case TypeProto.MAP_TYPE -> type = unsupported("map", in);
        case TypeProto.SPARSE_TENSOR_TYPE -> type = unsupported("sparse tensor", in);
        case TypeProto.OPTIONAL_TYPE ->
            type = outermost ? readOptionalType(in) : unsupported("optional", in);
        case TypeProto.OPAQUE_TYPE -> type = unsupported("opaque", in);
        default -> lossy = true;
      }
    }
    return type;
  }

  private ValueType readOptionalType(MessageReader parent) {
    ValueType element = readElementType(parent);
    optional = !(element instanceof ValueType.Unsupported);
    return optional ? element : unsupported("optional " + element, parent);
  }

  private ValueType readSequenceType(MessageReader parent) {
    ValueType element = readElementType(parent);
    return element instanceof ValueType.OfTensor tensor
        ? new ValueType.OfSequence(tensor)
        : unsupported("sequence of " + element, parent);
  }

  /** Reads what a sequence or an optional holds, which both give in the same field. */
  private ValueType readElementType(MessageReader parent) {
    ValueType element = new ValueType.Undeclared();
    for (MessageReader in = parent.message(); in.next(); ) {
      if (in.field() == SequenceTypeProto.ELEM_TYPE) {
        element = readType(in.message(), false);
      } else {
        lossy = true;
      }
    }
    return element;
  }

  private ValueType readTensorType(MessageReader parent) {
    long code = 0;
    List<Dimension> shape = null;
    for (MessageReader in = parent.message(); in.next(); ) {
      switch (in.field()) {
        case TensorTypeProto.ELEM_TYPE -> code = in.integer();
        case TensorTypeProto.SHAPE -> shape = readShape(in.message());
        default -> lossy = true;
      }
    }
    if (code == 0) {
      return new ValueType.Undeclared();
    }
    Optional<ElementType> type = ElementType.fromOnnxCode(code);
    return type.isPresent()
        ? new ValueType.OfTensor(type.get(), shape)
        : unsupported("tensor of " + elementName(code), parent);
  }

  private List<Dimension> readShape(MessageReader in) {
    List<Dimension> shape = new ArrayList<>();
    while (in.next()) {
      if (in.field() == TensorShapeProto.DIM) {
        shape.add(readDimension(in.message()));
      } else {
        lossy = true;
      }
    }
    return shape;
  }

  private Dimension readDimension(MessageReader in) {
    Dimension dimension = Dimension.of("");
    while (in.next()) {
      if (in.field() == DimensionProto.DIM_PARAM) {
        dimension = Dimension.of(in.name());
      } else if (in.field() == DimensionProto.DIM_VALUE && in.integer() >= 0) {
        dimension = Dimension.of(in.integer());
      } else {
        lossy = true;
      }
    }
    return dimension;
  }

  private static ValueType unsupported(String description, MessageReader type) {
    return new ValueType.Unsupported(description, RawFields.copyOf(type.whole()));
  }

  static ByteString write(ValueInfo value) {
    MessageWriter out = new MessageWriter();
    out.text(ValueInfoProto.NAME, value.name());
    ByteString original = RawFields.of(value.extras()).child(ORIGINAL).fields();
    TypeCodec codec = new TypeCodec();
    boolean unchanged =
        codec.readType(new MessageReader(original.toByteArray()), true).equals(value.type())
            && codec.optional == value.isOptional();
    ByteString type =
        unchanged
            ? original
            : value.isOptional()
                ? writeHolder(TypeProto.OPTIONAL_TYPE, value.type())
                : writeType(value.type());
    if (!type.isEmpty() || RawFields.of(value.extras()).children().containsKey(ORIGINAL)) {
      out.bytes(ValueInfoProto.TYPE, type);
    }
    return out.finish(value.extras());
  }

  private static ByteString writeType(ValueType type) {
    if (type instanceof ValueType.OfTensor tensor) {
      MessageWriter out = new MessageWriter();
      out.integer(TensorTypeProto.ELEM_TYPE, tensor.elementType().onnxCode());
      List<Dimension> shape = tensor.shape();
      if (shape != null) {
        out.bytes(TensorTypeProto.SHAPE, writeShape(shape));
      }
      return MessageWriter.of(TypeProto.TENSOR_TYPE, out.finish());
    }
    if (type instanceof ValueType.OfSequence sequence) {
      return writeHolder(TypeProto.SEQUENCE_TYPE, sequence.element());
    }
    return type instanceof ValueType.Unsupported other
        ? RawFields.of(other.extras()).fields()
        : ByteString.EMPTY;
  }

  /** Writes the type of a sequence or of an optional. */
  private static ByteString writeHolder(int field, ValueType element) {
    return MessageWriter.of(
        field, MessageWriter.of(SequenceTypeProto.ELEM_TYPE, writeType(element)));
  }

  private static ByteString writeShape(List<Dimension> shape) {
    MessageWriter out = new MessageWriter();
    for (Dimension dimension : shape) {
      MessageWriter dim = new MessageWriter();
      if (dimension.isFixed()) {
        dim.integer(DimensionProto.DIM_VALUE, dimension.size());
      } else {
        dim.optionalText(DimensionProto.DIM_PARAM, dimension.symbol());
      }
      out.bytes(TensorShapeProto.DIM, dim.finish());
    }
    return out.finish();
  }
}
