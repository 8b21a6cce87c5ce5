package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.internal.onnx.Fields.AttributeProto;
import ai.rondo.internal.onnx.Fields.AttributeType;
import com.google.protobuf.ByteString;
import com.google.protobuf.WireFormat;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One {@code AttributeProto}. */
final class AttributeReader {
  /** The child that holds the extras of an attribute's tensor. */
  static final String TENSOR = "t";

  private final MessageReader in;
  private final TensorSource source;
  private final List<Long> ints = new ArrayList<>();
  private final List<Float> floats = new ArrayList<>();
  private final List<String> strings = new ArrayList<>();
  private final Map<String, RawFields> children = new HashMap<>();
  private String name = "";
  private String reference = "";
  private long declaredType;
  private int foundType;
  private boolean binary;
  private @Nullable MessageReader message;

  private AttributeReader(MessageReader in, TensorSource source) {
    this.in = in;
    this.source = source;
    while (in.next()) {
      switch (in.field()) {
        case AttributeProto.NAME -> name = in.name();
        case AttributeProto.REF_ATTR_NAME -> reference = in.name();
        case AttributeProto.TYPE -> declaredType = in.integer();
        default -> readValue();
      }
    }
  }

  /**
   * Reads the attributes of a node or function, which messages call {@code owner}, and collects
   * their extras.
   */
  static Map<String, Attribute> readAll(
      List<MessageReader> messages,
      String owner,
      TensorSource source,
      Map<String, RawFields> extras) {
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    for (MessageReader message : messages) {
      AttributeReader reader = new AttributeReader(message, source);
      String label = "attribute \"" + reader.name + "\" of " + owner;
      Attribute value = reader.value(label);
      if (attributes.put(reader.name, value) != null) {
        throw new InvalidDataException(label + " is given twice");
      }
      if (!(value instanceof Attribute.Unsupported)) {
        message.extras(reader.children, List.of()).addTo(extras, reader.name);
      }
    }
    return attributes;
  }

  /**
   * Returns the dense {@code value} for a Constant's {@code sparse_value}, if Rondo has its type.
   */
  static Optional<Map<String, Attribute>> densified(
      MessageReader attribute, String owner, TensorSource source) {
    for (MessageReader in = attribute.rewound(); in.next(); ) {
      if (in.field() == AttributeProto.SPARSE_TENSOR) {
        SparseReader tensor = new SparseReader(in.message(), source);
        if (tensor.isSupported()) {
          return Optional.of(Map.of("value", Attribute.of(tensor.decode("the value of " + owner))));
        }
      }
    }
    return Optional.empty();
  }

  private void readValue() {
    // ONNX numbers each field that holds a value one above its type: f is 2, and FLOAT is 1.
    int type = in.field() - 1;
    switch (type) {
      case AttributeType.INT, AttributeType.INTS -> in.addIntegers(ints);
      case AttributeType.FLOAT, AttributeType.FLOATS ->
          addFloats(in.packed(WireFormat.WIRETYPE_FIXED32));
      case AttributeType.STRING, AttributeType.STRINGS -> {
        String text = in.text();
        binary |= !in.isExact(text);
        strings.add(text);
      }
      case AttributeType.TENSOR, AttributeType.GRAPH -> message = in.message();
      default -> {
        in.keep();
        return;
      }
    }
    if (foundType != AttributeType.UNDEFINED && foundType != type) {
      throw in.damaged("gives an attribute a second kind of value");
    }
    foundType = type;
  }

  private void addFloats(ByteString packed) {
    if (packed.size() % Float.BYTES != 0) {
      throw in.damaged("ends within a float");
    }
    for (ByteBuffer bytes = packed.asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        bytes.hasRemaining(); ) {
      floats.add(bytes.getFloat());
    }
  }

  private Attribute value(String label) {
    if (!reference.isEmpty()) {
      return new Attribute.Reference(reference, (int) declaredType);
    }
    // The oldest files declare no type, and writers of proto3 leave out a value of zero.
    int type = declaredType == AttributeType.UNDEFINED ? foundType : (int) declaredType;
    if (foundType != AttributeType.UNDEFINED && foundType != type) {
      throw new InvalidDataException(
          label + " is declared with attribute type " + type + ", but holds type " + foundType);
    }
    if (binary) {
      return unsupported("a string that is not UTF-8");
    }
    return switch (type) {
      case AttributeType.UNDEFINED ->
          throw new InvalidDataException(label + " has no type and no value");
      case AttributeType.FLOAT -> new Attribute.Real(last(floats, 0f));
      case AttributeType.INT -> new Attribute.Int(last(ints, 0L));
      case AttributeType.STRING -> new Attribute.Text(last(strings, ""));
      case AttributeType.FLOATS -> new Attribute.Reals(floats);
      case AttributeType.INTS -> new Attribute.Ints(ints);
      case AttributeType.STRINGS -> new Attribute.Texts(strings);
      case AttributeType.TENSOR -> tensor(label);
      case AttributeType.GRAPH -> new Attribute.Body(ModelReader.readGraph(message(label), source));
      case AttributeType.TENSORS -> unsupported("a list of tensors");
      case AttributeType.GRAPHS -> unsupported("a list of graphs");
      case AttributeType.SPARSE_TENSOR, AttributeType.SPARSE_TENSORS ->
          unsupported("a sparse tensor");
      case AttributeType.TYPE_PROTO, AttributeType.TYPE_PROTOS -> unsupported("a type");
      default -> unsupported("a value of attribute type " + type);
    };
  }

  private Attribute tensor(String label) {
    TensorReader tensor = new TensorReader(message(label), source);
    if (!tensor.isSupported()) {
      MessageWriter out = new MessageWriter();
      out.bytes(AttributeProto.T, tensor.selfContained(label));
      out.integer(AttributeProto.TYPE, AttributeType.TENSOR);
      return new Attribute.Unsupported(
          tensor.describe(), RawFields.copyOf(out.finish(in.extras())));
    }
    tensor.extrasWithName().addTo(children, TENSOR);
    return new Attribute.Constant(tensor.decode(label));
  }

  private MessageReader message(String label) {
    if (message == null) {
      throw new InvalidDataException(label + " has no value");
    }
    return message;
  }

  /** Keeps all of the message but its name, which belongs to whoever holds the attribute. */
  private Attribute unsupported(String description) {
    MessageReader fields = in.rewound();
    while (fields.next()) {
      if (fields.field() != AttributeProto.NAME) {
        fields.keep();
      }
    }
    return new Attribute.Unsupported(description, fields.extras());
  }

  private static <T> T last(List<T> values, T fallback) {
    return values.isEmpty() ? fallback : values.get(values.size() - 1);
  }
}
